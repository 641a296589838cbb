/* Finds the same node or port in another fabric. Dumps that lack node GUIDs go by port GUID. */
#pragma once

#include "topo/model/fabric.h"

/* NULL if `other` does not have it. */
const Port *port_counterpart(const Fabric *fabric, const Port *port, const Fabric *other);
const Node *node_counterpart(const Fabric *fabric, const Node *node, const Fabric *other);
/* Whether the port may have something on it that is not known. `port` may be NULL. */
bool far_end_is_unread(const Fabric *fabric, const Port *port);
/* Whether a switch may have this port, although the dump ends before it. `node` may be NULL. */
bool port_is_past_the_cut(const Node *node, unsigned number);
/* Whether a part of the topology is unread, and not even its place is known. */
bool has_unlocated_hole(const Fabric *fabric);
