/* The report of --trend. */
#pragma once

#include "analysis/table/query.h"
#include "analysis/trend/tracker.h"
#include "report/output/output.h"

typedef struct {
    Tracker tracker;
    size_t snapshots;
    double shown[SPANS_MAX]; /* room for one cell's series */
} TrendReport;

/* `last` may be NULL for a table without rows. */
Table trends_table(TrendReport *report, const Fabric *last);
void report_trends(Output *output, const TrendReport *report, const Selection *selection,
                   bool shows_all);
