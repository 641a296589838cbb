#include "base/csv.h"

#include "base/parse.h"

#include <string.h>

static bool is_formula(const char *text)
{
    return *skip_blanks(text) && strchr("=+-@", *skip_blanks(text));
}

/* An apostrophe makes a formula text. Semicolons are quoted too, because some spreadsheets split on
 * them. */
void csv_write_text(FILE *stream, const char *text)
{
    const bool needs_quotes =
        is_formula(text) || !*text || strpbrk(text, ",;\"") || is_blank(*text);
    fputs(needs_quotes ? is_formula(text) ? "\"'" : "\"" : "", stream);
    for (; *text; text++) {
        if (*text == '"')
            fputc_unlocked('"', stream);
        fputc_unlocked(*text, stream);
    }
    fputs(needs_quotes ? "\"" : "", stream);
}

/* Moves the cursor to the delimiter or the end. */
static bool take_cell(const char **cursor, char delimiter, char *cell)
{
    const char *at = *cursor + strspn(*cursor, delimiter == '\t' ? " " : " \t");
    at += at[0] == '=' && at[1] == '"'; /* ="007" keeps a spreadsheet from dropping the zeros */
    bool is_quoted = *at == '"';
    for (at += is_quoted; *at && (is_quoted || *at != delimiter); at++) {
        if (is_quoted && *at == '"' && at[1] != '"')
            is_quoted = false;
        else
            *cell++ = *(at += is_quoted && *at == '"');
    }
    *cell = '\0';
    *cursor = at;
    return !is_quoted;
}

bool csv_split(const char *row, char delimiter, Strings *cells)
{
    AUTO_FREE char *cell = mem_copy_text(row);
    bool is_closed;
    do {
        is_closed = take_cell(&row, delimiter, cell);
        const char *text = trim(cell);
        ARRAY_PUSH(*cells, mem_copy_text(text + (*text == '\'' && is_formula(text + 1))));
    } while (*row++);
    return is_closed;
}
