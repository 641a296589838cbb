/* What other areas need of the `topology` area. */
#pragma once

#include "analysis/checks/findings.h"

extern const Rule rule_adapter_missing;
