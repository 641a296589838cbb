/* Which SM takes over and when, in words and as JSON. */
#pragma once

#include "analysis/failover/takeover.h"

AreaFact failover_summary(const Fabric *fabric, const Failover *failover);
