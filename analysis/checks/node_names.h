/* The topology area's checks of node names. */
#pragma once

#include "analysis/findings/finding.h"

extern const Rule rule_name_duplicate, rule_name_default;

void check_names(const Fabric *fabric, Findings *findings);
