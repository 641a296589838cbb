/* Two switches that have each other's names look like a swap of every cable that they have. */
#pragma once

#include "analysis/compare/comparison.h"

/* By NodeId: the other switch of such a pair, or NONE. The caller frees it. */
NodeId *exchanged_names_find(const Comparison *comparison);
