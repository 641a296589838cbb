/* Finds nodes by a part of a name, LID or GUID, or by a host list, as one types them. */
#pragma once

#include "topo/model/fabric.h"

/* By NodeId: whether the node matches. The caller frees it. */
bool *nodes_matching(const Fabric *fabric, const char *text);
/* The endpoints that match: those with that address, then the others in the order of `nodes`. */
Indices endpoints_matching(const Fabric *fabric, const Indices *nodes, const char *text);
