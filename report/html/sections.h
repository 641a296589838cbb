/* The sections of the HTML page. */
#pragma once

#include "analysis/findings/host_status.h"
#include "report/document/document.h"
#include "topo/shape/shape.h"

#include <stdio.h>

/* picture.c: the fabric as SVG, with its faults marked. */
void html_picture(FILE *out, const Fabric *fabric, const Shape *shape, const Audit *audit);
/* The name of the switch that the finding reports as missing, or NULL. */
const char *html_absent_switch(const Finding *finding);
/* findings.c: the first causes of each rule, with their remedies; the hosts that are not ok; and
 * the tables of all findings. */
void html_causes(FILE *out, const Document *document);
void html_unfit_hosts(FILE *out, const Fabric *fabric, const HostStatuses *hosts);
void html_findings(FILE *out, const Document *document);
/* inventory.c: the switches, the adapters and the SMs. */
void html_inventory(FILE *out, const Fabric *fabric, const Shape *shape,
                    const Placement *placement);
/* nodes.c: JSON for the search and the panel of a switch. report.js says what its arrays mean. */
void html_nodes(FILE *out, const Fabric *fabric, const Findings *findings);
