/* The parts that the nodes and ports themselves hold. */
#pragma once

#include "topo/model/part.h"

extern const PartKind part_topology, part_switch_info;

/* The unicast forwarding tables. Each lives in its Node, where the route walker wants it. */
extern const PartKind part_routes;
