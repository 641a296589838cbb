/* Which rail each host port is in. */
#pragma once

#include "topo/model/hosts.h"

typedef ARRAY(Indices) RailMembers;

/* Divides the ports, and keeps their order. A fabric without rails is one rail. A port is in the
 * rail that its host uses it for, even if it is cabled to another rail's leaf. */
RailMembers rail_members_make(const Fabric *fabric, const Indices *ports);
void rail_members_free(RailMembers *rails);
