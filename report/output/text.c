/* Sentences and aligned tables, for people. */
#include "report/output/output.h"

#include <string.h>

#define COLUMN_GAP 2

typedef struct {
    size_t width;
    bool is_numeric, is_shown;
} Layout;

/* By column. The caller frees it. */
static Layout *measure(const Table *table)
{
    Layout *layouts = NEW(Layout, table->column_count);
    Row row;
    Label buffer;
    for (size_t column = 0; column < table->column_count; column++)
        if (table->columns[column].title)
            layouts[column] =
                (Layout){strlen(table->columns[column].title), .is_shown = !table->is_terse};
    for (size_t index = 0; index < table->row_count; index++) {
        if (!table_row(table, index, &row))
            continue;
        for (size_t column = 0; column < table->column_count; column++) {
            if (!table->columns[column].title)
                continue;
            const Cell cell = row_cell(&row, &table->columns[column]);
            const size_t width = text_width(cell_shown(&cell, &buffer));
            layouts[column].width = MAX(layouts[column].width, width);
            layouts[column].is_numeric |= cell_is_numeric(&cell);
            layouts[column].is_shown |= cell.kind != CELL_NULL || cell.shown;
        }
    }
    return layouts;
}

/* Without a row, the heading. */
static void write_row(FILE *stream, const Table *table, const Layout *layouts, Row *row,
                      const char *indent)
{
    size_t owed = 0; /* blanks are written only when something follows them */
    Label buffer;
    fputs(indent, stream);
    for (size_t number = 0; number < table->column_count; number++) {
        const Column *column = &table->columns[number];
        if (!layouts[number].is_shown)
            continue;
        const Cell cell = row ? row_cell(row, column) : cell_text(column->title);
        const char *text = cell_shown(&cell, &buffer);
        const size_t slack = layouts[number].width - text_width(text);
        owed += layouts[number].is_numeric ? slack : 0;
        if (*text) {
            fprintf(stream, "%*s%s", (int)owed, "", text);
            owed = 0;
        }
        owed += COLUMN_GAP + (layouts[number].is_numeric ? 0 : slack);
    }
    fputc('\n', stream);
}

static void write_table(Output *output, const Table *table, const char *indent)
{
    AUTO_FREE Layout *layouts = measure(table);
    Row row;
    write_row(output->stream, table, layouts, NULL, indent);
    for (size_t index = 0; index < table->row_count && !ferror(output->stream); index++)
        if (table_row(table, index, &row))
            write_row(output->stream, table, layouts, &row, indent);
}

static void print(Output *output, const char *text)
{
    fputs(text, output->stream);
}

const Format format_text = {
    .name = "text",
    .form = FORM_PROSE,
    .table = write_table,
    .section = write_empty_line,
    .print = print,
};
