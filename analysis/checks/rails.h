/* The topology area's checks of each host's adapters. */
#pragma once

#include "analysis/findings/finding.h"
#include "topo/shape/shape.h"

extern const Rule rule_rail_mismatch, rule_adapter_missing;

void check_rails(const Fabric *fabric, const Rails *rails, Findings *findings);
