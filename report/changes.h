/* The report of --diff. */
#pragma once

#include "analysis/compare/comparison.h"
#include "analysis/table/query.h"
#include "report/output/output.h"

/* A row for each change. It borrows the comparison. */
Table changes_table(const Comparison *comparison);
/* The selection is of that table, by this query. */
void report_comparison(Output *output, const Comparison *comparison, const TableQuery *query,
                       const Selection *selection);
