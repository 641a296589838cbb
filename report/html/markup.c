#include "report/html/markup.h"

#include "analysis/table/sort.h"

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

static void write_cell(FILE *out, Row *row, const Column *column)
{
    const Cell cell = row_cell(row, column);
    Label buffer;
    fputs("<td", out);

    if (cell.node && row->fabric == row->table->fabric)
        fprintf(out, " data-node=%u", node_id(row->fabric, cell.node));
    fputc('>', out);
    html_text(out, cell_shown(&cell, &buffer));
}

/* The script sorts by these: the rows in the order that --sort gives, and how many at its end are
 * unknown. */
static void write_heading(FILE *out, const Table *table, const Column *column, const Indices *rows)
{
    AUTO_FREE Indices sorted = {0};
    AUTO_FREE uint32_t *place = NEW(uint32_t, table->row_count);
    size_t unknown = 0;
    Row row;
    ARRAY_EACH (const uint32_t, index, *rows) {
        place[*index] = (uint32_t)sorted.count;
        ARRAY_PUSH(sorted, *index);
        table_row(table, *index, &row);
        unknown += row_cell(&row, column).kind == CELL_NULL;
    }
    rows_sort(&sorted, table, column, false, (NameOrder){.by_label = true});
    fprintf(out, "<th data-unknown=%zu data-order=\"", unknown);
    ARRAY_EACH (const uint32_t, index, sorted)
        fprintf(out, index == sorted.items ? "%u" : " %u", place[*index]);
    fputs("\">", out);
    html_text(out, column->title);
}

void html_table(FILE *out, const Table *table, const char *caption, size_t unfolded_limit)
{
    const Column *end = table->columns + table->column_count;
    AUTO_FREE Indices rows = {0};
    Row row;
    for (uint32_t index = 0; index < table->row_count; index++)
        if (table_row(table, index, &row))
            ARRAY_PUSH(rows, index);
    fprintf(out, "<details id=\"%s\"%s><summary>", table->key,
            rows.count <= unfolded_limit ? " open" : "");
    html_text(out, label("%s (%s)", caption, grouped_digits(rows.count).text).text);
    fputs("</summary><table><thead><tr>", out);
    for (const Column *column = table->columns; column < end; column++)
        if (column->title)
            write_heading(out, table, column, &rows);
    fputs("<tbody>", out);
    ARRAY_EACH (const uint32_t, index, rows) {
        table_row(table, *index, &row);
        fputs("\n<tr>", out);
        for (const Column *column = table->columns; column < end; column++)
            if (column->title)
                write_cell(out, &row, column);
    }
    fputs("</table></details>\n", out);
}
