/* Which links' rates can be compared with each other. */
#pragma once

#include "topo/model/fabric.h"

typedef enum { CABLE_HOST, CABLE_SWITCH, CABLE_KIND_COUNT } CableKind;

/* From a switch to the aggregation node or router in its own chip, whose rate is its own affair.
 * Links between a director's chips can fail as cables do. */
bool leads_to_built_in(const Fabric *fabric, const Port *port);
/* For a switch's port. CABLE_KIND_COUNT for what cannot be compared. */
CableKind cable_kind(const Fabric *fabric, const Port *port);
