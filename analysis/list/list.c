#include "analysis/list/list.h"

#include "analysis/table/columns.h"

Table list_table(const List *list, const Fabric *fabric, const Placement *placement)
{
    Table table = {
        list->name,       list->columns,          list->column_count,
        .fabric = fabric, .placement = placement, .rows_are_cables = list->rows_are_cables};
    if (fabric && list->has_row)
        table = table_of_ports(table, list->has_row);
    if (fabric && list->fill)
        list->fill(&table, fabric);
    return table;
}
