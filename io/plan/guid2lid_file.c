#include "io/plan/plan_files.h"

#include "base/limits.h"
#include "base/lines.h"
#include "base/parse.h"
#include "topo/model/labels.h"

#include <string.h>

typedef struct {
    Guid2lid *guid2lid;
    bool in_record; /* no empty line has ended the last record yet */
} Reader;

static const char dropped_record[] =
    "OpenSM drops this record: it is not a GUID with up to 128 LIDs within 0x0001-0xBFFF";

static void add_flaw(Guid2lid *guid2lid, const char *what, uint32_t line)
{
    guid2lid->is_misread |= what != dropped_record;
    ARRAY_EACH (Guid2lidFlaw, flaw, guid2lid->flaws) {
        if (!strcmp(flaw->what, what)) {
            flaw->count++;
            return;
        }
    }
    ARRAY_PUSH(guid2lid->flaws, (Guid2lidFlaw){what, line, 1});
}

static bool read_line(void *context, const Line *line, Error *error)
{
    Reader *reader = context;
    Guid2lid *guid2lid = reader->guid2lid;
    if (line->had_return)
        add_flaw(guid2lid, "the line ends in CR, so OpenSM sees no empty line between records",
                 line->number);
    if (line->indented)
        add_flaw(guid2lid,
                 "the line starts with a blank, which OpenSM takes neither for a record nor for an "
                 "empty line",
                 line->number);
    const bool runs_on = reader->in_record;
    reader->in_record = *line->text;
    if (!*line->text)
        return true;
    if (runs_on)
        add_flaw(guid2lid,
                 "no empty line comes before this one, so OpenSM takes it for part of the last "
                 "record and ignores it",
                 line->number);
    if (*line->text == '#')
        return true;
    const char *at = line->text;
    uint64_t guid, first, last;
    if (!take_number(&at, UINT64_MAX, &guid) || !take_number(&at, UINT64_MAX, &first) ||
        !take_number(&at, UINT64_MAX, &last) || *at)
        return FAIL(error,
                    "expected PORT_GUID FIRST_LID LAST_LID, like 0x0002c90300a1b2c1 0x0004 0x0004");
    if (guid && !starts_with(line->text, guid_label(guid).text))
        add_flaw(guid2lid,
                 "OpenSM finds a record only if its GUID is written as 0x and 16 lower-case digits",
                 line->number);
    if (!guid || !first || first > last || last > LID_MAX || last - first >= 128)
        add_flaw(guid2lid, dropped_record, line->number);
    else
        ARRAY_PUSH(guid2lid->entries,
                   (Guid2lidEntry){guid, (uint16_t)first, (uint16_t)last, line->number});
    return true;
}

bool guid2lid_read(const char *path, Guid2lid *guid2lid, Error *error)
{
    Reader reader = {guid2lid, false};
    guid2lid->file = text_printable(path);
    AUTO_INPUT Input *input = input_open(path, LIMIT_CONFIG_BYTES, error);
    if (!input)
        return false;
    const uint8_t *start;
    if (input_peek(input, &start) && *start >= 0xEF)
        add_flaw(guid2lid, "the file starts with a byte order mark, which OpenSM cannot read", 1);
    return lines_read(input, read_line, &reader, error) == LINES_READ;
}

void guid2lid_free(Guid2lid *guid2lid)
{
    free(guid2lid->file);
    ARRAY_FREE(guid2lid->entries);
    ARRAY_FREE(guid2lid->flaws);
}
