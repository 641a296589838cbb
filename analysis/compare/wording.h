/* A difference from an earlier state of the fabric, in words. */
#pragma once

#include "analysis/compare/comparison.h"

/* "leaf2 is gone, with cn[009-016]". For a cause, it covers all that it explains. */
Label difference_label(const Comparison *comparison, const Difference *difference);
/* "leaf1:3 and leaf2:3", for a swap. */
Label swapped_ports_label(const Comparison *comparison, const Difference *difference);
