/* The sections of the HTML page. */
#pragma once

#include "report/document/document.h"
#include "topo/shape/shape.h"

#include <stdio.h>

/* picture.c: the fabric as SVG, with its faults marked. */
void html_picture(FILE *out, const Fabric *fabric, const Shape *shape, const Audit *audit);
/* tables.c: a row for each rule, with its remedy; then the findings, and those that are waived. */
void html_findings(FILE *out, const Document *document);
void html_inventory(FILE *out, const Fabric *fabric, const Shape *shape,
                    const Placement *placement);
/* nodes.c: JSON for the search and the panel of a switch. report.js says what its arrays mean. */
void html_nodes(FILE *out, const Fabric *fabric, const Findings *findings);
