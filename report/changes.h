/* The report of --diff. */
#pragma once

#include "analysis/compare/diff.h"
#include "analysis/table/query.h"
#include "report/output/output.h"

typedef struct {
    FabricDiff result;
    HostSet hosts; /* of the cell in hand */
} DiffReport;

/* A row for each change. It borrows the report. */
Table changes_table(DiffReport *report);
/* The selection is of that table, by this query. */
void report_diff(Output *output, const FabricDiff *result, const TableQuery *query,
                 const Selection *selection);
