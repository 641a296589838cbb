/* What other areas need of the `topology` area. */
#pragma once

#include "analysis/findings/finding.h"

extern const Rule rule_adapter_missing;
