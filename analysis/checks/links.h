/* What other areas need of the `links` area. */
#pragma once

#include "analysis/findings/finding.h"

extern const Rule rule_node_unresponsive;
