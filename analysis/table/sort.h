/* Puts a table's rows in the order of one column. */
#pragma once

#include "analysis/table/table.h"

/* How names are ordered. A zeroed one goes by the whole name, as programs get it. */
typedef struct {
    bool by_label;
    const uint32_t *ranks; /* by NodeId, in that order; saves time, and may be NULL */
} NameOrder;

/* Texts come in natural order, leaf2 before leaf10.
 * Equal rows keep their order, and unknown cells come last either way. */
void rows_sort(Indices *rows, const Table *table, const Column *column, bool descending,
               NameOrder names);
