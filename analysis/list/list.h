/* A table that --list can print. */
#pragma once

#include "analysis/table/columns.h"

typedef struct {
    const char *name;
    Parts needs;
    const Column *columns;
    size_t column_count;
    /* The ports that have a row; and what sets other rows, or orders those. Either may be NULL. */
    bool (*has_row)(const Fabric *fabric, const Port *port);
    void (*fill)(Table *table, const Fabric *fabric);
    bool rows_are_cables;
    bool is_of_an_audit; /* the caller gives its table the items of host_statuses */
    /* Where the order that programs get is not the best for people: the --sort that is. */
    const char *order;
    /* Whether nothing could be read, though no hole says so. May be NULL. */
    bool (*is_unread)(const Fabric *fabric);
} List;

/* It borrows both arguments; free it with table_free. Without a fabric it is empty. */
Table list_table(const List *list, const Fabric *fabric, const Placement *placement);

/* A file here defines each `list_NAME`. */
// clang-format off
#define ALL_LISTS(LIST) \
    LIST(hosts) \
    LIST(nodes) \
    LIST(ports) \
    LIST(links) \
    LIST(lids) \
    LIST(routes) \
    LIST(mroutes) \
    LIST(partitions) \
    LIST(sms) \
    LIST(counters) \
    LIST(traffic) \
    LIST(firmware) \
    LIST(phy) \
    LIST(scan)
// clang-format on

#define LIST_DECLARATION(name) extern const List list_##name;
ALL_LISTS(LIST_DECLARATION)

/* It ends with NULL. */
extern const List *const lists_all[];
