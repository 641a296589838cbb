/* The topology area's checks of the uplinks in a fat tree. */
#pragma once

#include "analysis/findings/finding.h"
#include "topo/shape/shape.h"
#include "topo/shape/uplinks.h"

extern const Rule rule_uplink_missing, rule_bottleneck;

/* Fills `short_switches`, which must outlive the findings. */
void check_uplinks(const Fabric *fabric, const Shape *shape, ShortSwitches *short_switches,
                   Findings *findings);
