/* The end of an audit against a cabling plan: the counts, and the work list. */
#pragma once

#include "analysis/findings/area.h"
#include "report/output/output.h"

void report_cabling(Output *output, const Audit *audit);
