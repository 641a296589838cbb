/* Tables for spreadsheets, with an empty line between them. */
#include "report/output/output.h"

#include "base/csv.h"
#include "topo/select/hostlist.h"

static void write_csv_hosts(FILE *stream, const HostSet *hosts)
{
    AUTO(text_free) Text list = {0};
    hostlist_add_hosts(&list, hosts, hosts->count);
    csv_write_text(stream, text_of(&list));
}

/* Without a row, the heading. */
static void write_csv_row(FILE *stream, const Table *table, Row *row)
{
    const char *separator = "";
    for (size_t column = 0; column < table->column_count; column++) {
        if (!table->columns[column].key)
            continue;
        fputs_unlocked(separator, stream);
        separator = ",";
        const Cell cell = row ? row_cell(row, &table->columns[column]) : cell_text(NULL);
        if (!row)
            fputs(table->columns[column].key, stream);
        else if (cell.kind == CELL_TEXT)
            csv_write_text(stream, cell.text);
        else if (cell.kind == CELL_HOSTS)
            write_csv_hosts(stream, cell.hosts);
        else if (cell.kind != CELL_NULL)
            write_scalar(stream, &cell, "");
    }
    fputc('\n', stream);
}

static void write_csv_table(Output *output, const Table *table, const char *indent)
{
    (void)indent;
    FILE *stream = output->stream;
    Row row;
    write_csv_row(stream, table, NULL);
    for (size_t index = 0; index < table->row_count && !ferror(stream); index++)
        if (table_row(table, index, &row))
            write_csv_row(stream, table, &row);
}

const Format format_csv = {
    .name = "csv",
    .form = FORM_ROWS,
    .table = write_csv_table,
    .section = write_empty_line,
};
