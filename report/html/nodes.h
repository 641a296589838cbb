/* What the page's script knows of each node: for the search, and for the panel of a switch. */
#pragma once

#include "analysis/findings/finding.h"

#include <stdio.h>

/* A script element that holds JSON. report.js says what its arrays mean. */
void html_nodes(FILE *out, const Fabric *fabric, const Findings *findings);
