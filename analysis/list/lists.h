/* Every list. */
#pragma once

#include "analysis/list/list.h"

/* A file here defines each `list_NAME`. */
// clang-format off
#define ALL_LISTS(LIST) \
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
