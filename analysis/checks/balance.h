/* The routes area's comparison of the loads on equal cables. */
#pragma once

#include "analysis/findings/finding.h"

extern const Rule rule_route_imbalance;

void check_route_balance(const Fabric *fabric, const uint32_t *load, Findings *findings);
