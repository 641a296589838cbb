/* The cabling audit's jobs as a table, with the plan's own columns on the right. */
#pragma once

#include "analysis/cabling/jobs.h"
#include "analysis/findings/area.h"
#include "analysis/table/table.h"

typedef struct {
    Table table;
    Jobs jobs;
    ARRAY(Column) columns;
    Strings keys;
} WorkList;

/* It borrows the audit. The jobs of waived findings are left out. */
WorkList work_list_make(const Audit *audit);
void work_list_free(WorkList *work);
