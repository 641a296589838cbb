/* The page's tables. */
#pragma once

#include "analysis/audit/audit.h"
#include "topo/shape/shape.h"

#include <stdio.h>

/* A row for each rule, with its remedy; then the findings, and those that are waived. */
void html_findings(FILE *out, const Fabric *fabric, const Audit *audit);
void html_inventory(FILE *out, const Fabric *fabric, const Shape *shape,
                    const Placement *placement);
