/* A short cut to a few nodes, in place of walking the whole fabric. It follows the forwarding
 * tables to a LID, or a map to a name, by directed route. It gives up on anything odd, which only
 * the whole fabric can explain. */
#pragma once

#include "mad/discover/explorer.h"

/* Whether the request allows a partial fabric, and says enough to find it. */
bool follow_applies(const ScanRequest *request);
/* Finds the agents and assembles them. False if it gave up, or the engine stopped. */
bool follow_routes(Explorer *explorer);
