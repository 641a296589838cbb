/* The hosts of a table's rows as one Slurm host list, for scontrol or pdsh. */
#include "report/output/output.h"

#include "base/parse.h"
#include "topo/select/hostlist.h"

#include <string.h>

/* A finding counts by its hosts, unless it is waived; a row about a port, by those on its cable. */
static void add_hosts_of(Row *row, HostSet *hosts)
{
    AUTO_FREE HostSet named = {0};
    bool has_hosts = false;
    for (const Column *column = row->table->columns;
         column < row->table->columns + row->table->column_count; column++) {
        const Cell cell =
            column->key && starts_with(column->key, "hosts") && !column->not_in_hostlist
                ? row_cell(row, column)
                : cell_text(NULL);
        if (column->key && !strcmp(column->key, "waived") && row_cell(row, column).number)
            return;
        has_hosts |= cell.kind == CELL_HOSTS;
        if (cell.kind == CELL_HOSTS)
            host_set_add_all(&named, cell.hosts);
    }
    if (row->host)
        ARRAY_PUSH(*hosts, row->host);
    else if (has_hosts)
        host_set_add_all(hosts, &named);
    else if (row->port)
        host_set_add_cable(hosts, row->fabric, row->port);
}

static void write_hostlist(Output *output, const Table *table, const char *indent)
{
    (void)indent;
    AUTO_FREE HostSet hosts = {0};
    Row row;
    for (size_t index = 0; index < table->row_count; index++)
        if (table_row(table, index, &row))
            add_hosts_of(&row, &hosts);
    host_set_normalize(&hosts);
    AUTO(text_free) Text list = {0};
    if (hostlist_add_hosts(&list, &hosts, hosts.count))
        fprintf(output->stream, "%s\n", text_of(&list));
}

const Format format_hostlist = {
    .name = "hostlist",
    .form = FORM_ROWS,
    .table = write_hostlist,
};
