/* Tells a history. */
#pragma once

#include "analysis/history/history.h"
#include "report/output/output.h"

typedef enum {
    TOLD_TIMELINE,
    TOLD_INCIDENTS,
    TOLD_MASTERS,
    TOLD_FLAPPING,
    TOLD_SOURCES,
    TOLD_ALL
} Told;

/* The names of the tables, which are their keys in JSON. */
extern const char *const told_names[TOLD_ALL];

/* In CSV, all is the timeline. `plan` may be NULL. False if an incident's snapshot is damaged. */
bool report_history(Output *output, const History *history, Told told, const LidPlan *plan);
