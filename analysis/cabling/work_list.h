/* The cabling audit's jobs as a table, with the plan's own columns on the right. */
#pragma once

#include "analysis/cabling/jobs.h"

#include "analysis/table/table.h"

typedef struct {
    Table table;
    Jobs jobs;
    ARRAY(Column) columns;
    Strings keys;
} WorkList;

/* It borrows the audit. `is_waived` goes by the index of the fault. */
WorkList work_list_make(const Cabling *cabling, const bool *is_waived);
void work_list_free(WorkList *work);
