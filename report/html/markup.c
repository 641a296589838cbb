#include "report/html/markup.h"

/* The build makes it from report.css. */
extern const char report_css[];

void html_head(FILE *out, const char *title)
{
    fputs("<!DOCTYPE html>\n<html lang=en><head><meta charset=utf-8>\n"
          "<meta name=viewport content=\"width=device-width, initial-scale=1\">\n"
          "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; style-src "
          "'unsafe-inline'; script-src 'unsafe-inline'\">\n",
          out);
    html_element(out, "title", title);
    fprintf(out, "<style>\n%s</style></head><body>\n", report_css);
}

void html_text(FILE *out, const char *text)
{
    for (; *text; text++) {
        if (*text == '<' || *text == '>' || *text == '&' || *text == '"')
            fprintf(out, "&#%d;", *text);
        else
            fputc_unlocked(*text, out);
    }
}

void html_element(FILE *out, const char *tag, const char *text)
{
    fprintf(out, "<%s>", tag);
    html_text(out, text);
    fprintf(out, "</%s>\n", tag);
}

/* A number that is shown as something else brings its value, to be sorted by. */
static void write_cell(FILE *out, Row *row, const Column *column)
{
    const Cell cell = row_cell(row, column);
    Label buffer;
    fputs("<td", out);
    if (cell_is_numeric(&cell) || cell.kind == CELL_LID)
        fprintf(out, " data-n=%.10g", cell.kind == CELL_REAL ? cell.real : (double)cell.number);
    if (cell.node && row->fabric == row->table->fabric)
        fprintf(out, " data-node=%u", node_id(row->fabric, cell.node));
    fputc('>', out);
    html_text(out, cell_shown(&cell, &buffer));
}

void html_table(FILE *out, const Table *table, const char *caption, size_t unfolded_limit)
{
    const Column *end = table->columns + table->column_count;
    size_t rows = 0;
    Row row;
    for (size_t index = 0; index < table->row_count; index++)
        rows += table_row(table, index, &row);
    fprintf(out, "<details id=\"%s\"%s><summary>", table->key,
            rows <= unfolded_limit ? " open" : "");
    html_text(out, label("%s (%s)", caption, grouped_digits(rows).text).text);
    fputs("</summary><table><thead><tr>", out);
    for (const Column *column = table->columns; column < end; column++)
        if (column->title)
            html_element(out, "th", column->title);
    fputs("<tbody>", out);
    for (size_t index = 0; index < table->row_count; index++) {
        if (!table_row(table, index, &row))
            continue;
        fputs("\n<tr>", out);
        for (const Column *column = table->columns; column < end; column++)
            if (column->title)
                write_cell(out, &row, column);
    }
    fputs("</table></details>\n", out);
}
