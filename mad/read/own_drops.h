/* A query to a LID that has gone is dropped by some switch, which counts that as an error. */
#pragma once

#include "topo/parts/counters.h"

/* Charges unanswered tries to the switch ports on their way from the scan's origin, and zeroes
 * them. `lost_tries` is by the PortId of their endpoint. */
void own_drops_charge(Fabric *fabric, uint32_t *lost_tries);

/* These carry the totals from one scan to the next, so that both compare with the same baseline. */
void own_drops_remember(Map *totals, const Fabric *fabric);
void own_drops_recall(const Map *totals, Fabric *fabric);
