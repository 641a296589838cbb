/* The report of --postmortem. */
#pragma once

#include "analysis/history/history.h"
#include "report/output/output.h"

typedef enum {
    TABLE_TIMELINE,
    TABLE_INCIDENTS,
    TABLE_MASTERS,
    TABLE_FLAPPING,
    TABLE_SOURCES,
    TABLE_ALL
} HistoryTable;

/* The names of the tables, which are their keys in JSON. */
extern const char *const history_table_names[TABLE_ALL];

/* In CSV, all is the timeline. `plan` may be NULL. False if an incident's snapshot is damaged. */
bool report_history(Output *output, const History *history, HistoryTable wanted,
                    const LidPlan *plan);
