#pragma once

#include "analysis/findings/finding.h"

extern const Rule rule_link_degraded;

/* Both arrays are by the PortId of a link's first end. Links in `reported` are passed over; those
 * that get a finding of their own join them, and those that share one are put in `explained`. */
void check_degraded_links(const Fabric *fabric, bool *reported, bool *explained,
                          Findings *findings);
