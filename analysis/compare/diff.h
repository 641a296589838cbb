/* What changed between two fabrics. What either could not read is unknown, never a change. */
#pragma once

#include "topo/change/changes.h"

/* The changes come kind by kind, in the order of ChangeKind, and switches before hosts. */
Changes fabric_diff(const Fabric *before, const Fabric *after);
/* "topology, subnet managers": those of the parts in which a diff of the fabric can see a change.
 */
Label compared_label(Parts compared);
