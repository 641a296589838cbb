/* What others need of the routes area. */
#pragma once

#include "analysis/findings/area.h"
#include "topo/route/verify.h"

/* "leaf1:21 is down and 14 LIDs still route into it, which cuts off 56 host pairs". */
Label break_label(const Fabric *fabric, const Break *cause);
/* NULL if the area did not run. */
const RouteReport *audit_routes(const Audit *audit);
