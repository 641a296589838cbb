/* The page's tables. */
#pragma once

#include "report/document/document.h"
#include "topo/shape/shape.h"

#include <stdio.h>

/* A row for each rule, with its remedy; then the findings, and those that are waived. */
void html_findings(FILE *out, const Document *document);
void html_inventory(FILE *out, const Fabric *fabric, const Shape *shape,
                    const Placement *placement);
