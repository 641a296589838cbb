/* Which node of a fabric is which of its baseline: by GUID, or else as a replacement, which has its
 * predecessor's name or place. LIDs play no part. */
#pragma once

#include "topo/model/fabric.h"

typedef struct {
    const Fabric *old, *now;
    NodeId *successor;   /* by the old NodeId, or NONE */
    NodeId *predecessor; /* by the new NodeId, or NONE */
    bool *is_replaced;   /* by the old NodeId */
} Pairing;

Pairing pairing_make(const Fabric *old, const Fabric *now);
void pairing_free(Pairing *pairing);

/* NULL if the fabric now has no such port. */
const Port *port_now(const Pairing *pairing, const Port *old);
