#include "io/dump/csv_sections.h"

#include "base/parse.h"

#include <string.h>
#include <strings.h>

const char *section_marker(char *text, const char *prefix)
{
    if (!starts_with(text, prefix))
        return NULL;
    char *name = text + strlen(prefix),
         *end = name + strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
    if (end == name || end[strspn(end, ",")]) /* a spreadsheet fills the row up */
        return NULL;
    *end = '\0';
    return name;
}

/* ibdiagnet2 does not double the quotes in a description, so only one before a comma closes it. */
static char *take_cell(char **cursor)
{
    char *cell = *cursor + strspn(*cursor, " \t"), *end = cell;
    if (*cell != '"') {
        end += strcspn(cell, ",");
        *cursor = *end ? end + 1 : NULL;
        *end = '\0';
        return trim(cell);
    }
    char *at = cell + 1;
    for (; *at && (*at != '"' || (at[1] && at[1] != ',')); at++) {
        at += at[0] == '"' && at[1] == '"' && at[2] && at[2] != ',';
        *end++ = *at;
    }
    *cursor = *at && at[1] ? at + 2 : NULL;
    *end = '\0';
    return cell;
}

Columns section_columns(char *header, const char *const *names)
{
    Columns columns = {0};
    while (header) {
        const char *cell = take_cell(&header);
        columns.width++;
        for (size_t i = 0; names[i]; i++)
            if (!columns.position[i] && !strcasecmp(cell, names[i]))
                columns.position[i] = columns.width;
    }
    return columns;
}

bool section_cells(char *row, const Columns *columns, Cells *cells)
{
    size_t position = 0;
    for (size_t i = 0; i < SECTION_COLUMNS_MAX; i++)
        cells->of[i] = "";
    while (row) {
        const char *cell = take_cell(&row);
        position++;
        for (size_t i = 0; i < SECTION_COLUMNS_MAX; i++)
            if (columns->position[i] == position && strcmp(cell, "N/A") != 0)
                cells->of[i] = cell;
    }
    return position == columns->width;
}
