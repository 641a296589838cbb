/* The fabric as SVG, with its faults marked. */
#pragma once

#include "analysis/findings/finding.h"
#include "topo/shape/shape.h"

#include <stdio.h>

void html_picture(FILE *out, const Fabric *fabric, const Shape *shape, const Findings *findings);
