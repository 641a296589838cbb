#include "io/dump/failed_dump.h"

#include "base/memory.h"
#include "base/parse.h"

#include <string.h>
#include <strings.h>

#define ZEROS_SEEN 64      /* no format starts with so many */
#define ERROR_LINES_MAX 10 /* more is a text of its own */

FileProbe probe_begin(Input *input)
{
    static const uint8_t zeros[ZEROS_SEEN];
    const uint8_t *bytes;
    const size_t count = input_peek(input, &bytes);
    return (FileProbe){.compression = input_unsupported_compression(input),
                       .starts_with_zeros =
                           count && !memcmp(bytes, zeros, MIN(count, sizeof zeros))};
}

static bool is_error_of_table_tool(const char *text)
{
    static const char *const tools[] = {"ibroute", "dump_fts", "dump_lfts"};
    static const char *const errors[] = {"iberror", "not found", "No such file",
                                         "Permission denied"};
    return contains_any(text, errors, COUNT_OF(errors)) &&
           contains_any(text, tools, COUNT_OF(tools));
}

void probe_line(FileProbe *probe, const Line *line)
{
    if (!*line->text)
        return;
    if (!probe->lines++)
        TEXT_COPY_PRINTABLE(probe->first_line, line->text);
    if (!*probe->tool_error && (probe->lines <= ERROR_LINES_MAX || strstr(line->text, "iberror")) &&
        is_error_of_table_tool(line->text))
        TEXT_COPY_PRINTABLE(probe->tool_error, line->text);
}

static bool name_has_any(const char *path, const char *const *words, size_t count)
{
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    const char *slash = strrchr(path, '/');
    for (const char *at = slash ? slash + 1 : path; *(at += strcspn(at, letters));) {
        const size_t length = strspn(at, letters);
        for (size_t i = 0; i < count; i++)
            if (length == strlen(words[i]) && !strncasecmp(at, words[i], length))
                return true;
        at += length;
    }
    return false;
}

bool is_named_for_tables(const char *path)
{
    static const char *const tables[] = {"ibroute", "ibroutes", "route",      "routes",  "routing",
                                         "lft",     "lfts",     "fts",        "fdb",     "fdbs",
                                         "table",   "tables",   "forwarding", "unicast", "ucast"};
    static const char *const no_dump[] = {"notes", "readme", "md",  "sh", "py",
                                          "conf",  "pdf",    "png", "svg"};
    return name_has_any(path, tables, COUNT_OF(tables)) &&
           !name_has_any(path, no_dump, COUNT_OF(no_dump));
}

static bool is_start_of_heading(const char *text)
{
    static const char *const headings[] = {
        "Unicast lids [", "dump_ucast_routes:", "osm_ucast_mgr_dump_ucast_routes:"};
    for (size_t i = 0; i < COUNT_OF(headings); i++)
        if (starts_with(headings[i], text) || starts_with(text, headings[i]))
            return true;
    return false;
}

Label probe_failure(const FileProbe *probe, const char *path)
{

    const char *first = probe->first_line;
    if (probe->starts_with_zeros)
        return label("it holds zeros in place of text");
    if (*probe->tool_error || starts_with(first, "ibwarn: [") || starts_with(first, "ibpanic: ["))
        return label("it holds an error message: %s",
                     *probe->tool_error ? probe->tool_error : first);
    if (probe->has_table_lines || (probe->lines == 1 && is_start_of_heading(first)))
        return label("it is cut off, or its tables have no heading");
    if (!is_named_for_tables(path))
        return (Label){""};
    if (probe->compression)
        return label("it is compressed with %s, which fabscan does not read", probe->compression);
    if (probe->is_binary)
        return label("it is not text");
    return probe->lines ? label("it holds none, and begins: %s", first) : label("it is empty");
}
