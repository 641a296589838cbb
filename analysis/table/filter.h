/* Tests a table's rows against selectors, conditions and a text that is sought. */
#pragma once

#include "analysis/table/condition.h"

typedef struct Filter Filter;

/* It borrows all of these. The table has the conditions' columns, and `search` may be NULL. */
Filter *filter_make(const Table *table, const Selectors *match, const Condition *conditions,
                    size_t count, const char *search);
bool filter_passes(Filter *filter, Row *row);
/* Frees it. False if a condition did not fit its column. `unknown_column` is set to one that was
 * unknown wherever it was tested. */
bool filter_finish(Filter *filter, const char **unknown_column, Error *error);
