/* What the baseline and the cabling audit share. */
#pragma once

#include "analysis/compare/comparison.h"
#include "analysis/findings/finding.h"

/* Gives a finding the hosts of a difference, and the keys by which it explains other findings.
 * With `folds`, those lose their rows. */
void finding_add_difference(Finding *finding, const Comparison *comparison,
                            const Difference *difference, bool folds);
