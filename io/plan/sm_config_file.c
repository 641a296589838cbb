/* opensm.conf has one "NAME VALUE" on each line. The rules are those of osm_subnet.c in OpenSM
 * 3.3.23: the last line for an option holds, a number is C's, only TRUE is true, and a value that
 * does not parse is ignored. No note repeats a value or a malformed line, since either may be a
 * key.
 */
#include "io/plan/plan_files.h"

#include "base/limits.h"
#include "base/lines.h"
#include "base/parse.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#define OPENSM_LINE_BYTES 1022 /* it reads a longer line as several */
#define NOTES_MAX 10
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

typedef struct {
    SmConfig *config;
    Strings *notes;
    uint32_t line, note_count;
    bool has_byte_order_mark;
} Reader;

static void note(Reader *reader, Label what)
{
    if (reader->note_count++ < NOTES_MAX)
        strings_add(reader->notes, "%s:%u: %s", reader->config->file, reader->line, what.text);
}

static char *unquoted(char *value)
{
    const size_t length = strlen(value);
    if (length < 2 || !strchr("\"'", *value) || value[length - 1] != *value)
        return value;
    value[length - 1] = '\0';
    return value + 1;
}

static void set_number(Reader *reader, const SmOption *option, const char *value)
{
    char *end;
    errno = 0;
    const uint64_t number = strtoull(value, &end, 0);
    const bool is_number = *value && !*end && !errno;
    if (is_number && number <= option->max) {
        sm_config_set(reader->config, option->name, label("%" PRIu64, number).text, reader->line);
        return;
    }
    /* A byte that is out of the option's own range is read, and then replaced by the default. */
    if (is_number && number <= UINT8_MAX)
        sm_config_set(reader->config, option->name, NULL, 0);
    note(reader, label("OpenSM ignores this %s, which is %s", option->name,
                       is_number ? "out of range" : "not a number"));
}

static void set_option(Reader *reader, const SmOption *option, const char *value)
{
    SmConfig *config = reader->config;
    const char *earlier = sm_config_text(config, option->name);
    if (option->type == VALUE_NUMBER) {
        set_number(reader, option, value);
    } else if (option->type == VALUE_BOOLEAN) {
        const bool is_true = !strcmp(value, "TRUE");
        if (!is_true && strcasecmp(value, "FALSE") != 0)
            note(reader, label("OpenSM takes this %s for FALSE: only TRUE, in capitals, is true",
                               option->name));
        sm_config_set(config, option->name, is_true ? "TRUE" : "FALSE", reader->line);
    } else if (option->type == VALUE_PER_SL && earlier) {
        sm_config_set(config, option->name, label("%s, %s", earlier, value).text, reader->line);
    } else {
        sm_config_set(config, option->name, *value && strcmp(value, "(null)") != 0 ? value : NULL,
                      reader->line);
    }
}

static bool read_line(void *context, const Line *line, Error *error)
{
    Reader *reader = context;
    reader->line = line->number;
    char *comment = line->text;
    char *value = trim(strsep(&comment, "#"));
    if (!*value)
        return true;
    if (strlen(value) > OPENSM_LINE_BYTES) {
        note(reader, label("OpenSM cuts a line after 1,022 bytes"));
        value[OPENSM_LINE_BYTES] = '\0';
    }
    const char *name = strsep(&value, " \t");
    if (line->number == 1 && reader->has_byte_order_mark)
        note(reader, label("OpenSM ignores this line, since a byte order mark comes before it"));
    else if (!value || !isalpha((unsigned char)*name) || name[strspn(name, NAME_CHARACTERS)])
        note(reader, label("OpenSM ignores this line, which is not NAME VALUE"));
    else {
        const SmOption option = sm_option(name);
        set_option(reader, &option, unquoted(trim(value)));
    }
    return reader->config->settings.count <= LIMIT_SM_OPTIONS ||
           FAIL(error, "more than the limit of %d options", LIMIT_SM_OPTIONS);
}

bool sm_config_read(const char *path, SmConfig *config, Strings *notes, Error *error)
{
    config->file = text_printable(path);
    AUTO_INPUT Input *input = input_open(path, LIMIT_CONFIG_BYTES, error);
    if (!input)
        return false;
    const uint8_t *start;
    const size_t count = input_peek(input, &start);
    if (count >= 2 && (*start >= 0xFE || !start[0] || !start[1]))
        return FAIL(
            error,
            "%s is UTF-16 or binary, in which OpenSM would find no option; copy the file unchanged",
            path);
    Reader reader = {config, notes, .has_byte_order_mark = count && *start == 0xEF};
    if (lines_read(input, read_line, &reader, error) != LINES_READ)
        return false;
    if (reader.note_count > NOTES_MAX)
        strings_add(notes, "%s: and %u more such lines", config->file,
                    reader.note_count - NOTES_MAX);
    return config->settings.count || !reader.note_count ||
           FAIL(error, "%s: OpenSM would use none of its lines; each must be NAME VALUE", path);
}
