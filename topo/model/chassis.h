/* What lies inside one box: a director's chips, and a switch's aggregation node or router. Such
 * links are not cables, and nobody can plug them. */
#pragma once

#include "topo/model/fabric.h"

/* Whether a short name is that of a director's chip, as "ib1/L16/U2" is. */
bool name_is_module(const char *name);
/* Whether two short names are those of modules of one box, as "ib1/L16/U2" and "ib1/S01/U1" are. */
bool names_share_chassis(const char *a, const char *b);
/* Whether the link at this port is inside a box. False if there is none. */
bool link_is_internal(const Fabric *fabric, const Port *port);
/* Whether the port has a link, and that is a cable. */
bool port_has_cable(const Fabric *fabric, const Port *port);
/* An aggregation node, or a router that is a part of its switch. */
bool node_is_built_in(const Fabric *fabric, const Node *node);

/* Whether the port is on such a node, or leads to one. People are spared those; programs are not.
 */
bool port_is_internal(const Fabric *fabric, const Port *port);
size_t fabric_cable_count(const Fabric *fabric); /* the links that are not */

/* For fabric_group_nodes: counts the chip in each chassis that its name shows, and returns the
 * innermost. */
ChassisId chassis_join(Fabric *fabric, const Node *node);
bool fabric_has_chassis(const Fabric *fabric, const char *name);
