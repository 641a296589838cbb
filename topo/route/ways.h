/* Shortest ways through the cables from one port, as directed routes take them. */
#pragma once

#include "topo/model/fabric.h"

/* By NodeId of each switch in reach: the port by which its way leaves the hop before it. The caller
 * frees it. */
PortId *directed_routes_from(const Fabric *fabric, const Port *origin);
/* Sets `exits` to the ports that the way to an endpoint leaves by, in order. False if there is
 * none.
 */
bool directed_route_to(const Fabric *fabric, const Port *origin, const PortId *ways,
                       const Port *port, Indices *exits);
