/* The tables of an audit. Each borrows what it is given. */
#pragma once

#include "analysis/audit/audit.h"
#include "analysis/table/table.h"

/* The findings from `first` up to `end`. */
Table findings_table(const char *key, const Findings *findings, size_t first, size_t end);

/* The holes that affect `*needs`. */
Table holes_table(const Fabric *fabric, const Parts *needs);
Table rules_table(const Rules *rules);
