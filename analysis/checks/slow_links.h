/* The links area's comparison of each cable with its like. */
#pragma once

#include "analysis/findings/finding.h"

extern const Rule rule_link_slower_than_peers;

/* `reported` marks, by PortId, the cables that already have a finding. */
void check_slow_links(const Fabric *fabric, const bool *reported, Findings *findings);
