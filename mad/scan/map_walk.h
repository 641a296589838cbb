/* A short cut to named nodes: a baseline says which way to go, and every GUID on the way is
 * checked.
 */
#pragma once

#include "mad/discover/explorer.h"

/* Finds the agents that the request is about. False on any surprise. */
bool map_walk(Explorer *explorer);
/* Once the fabric is assembled: whether all that was read is as in the map. If so, it takes the
 * map's labels, since only the whole fabric shows which names are shared. */
bool map_confirm(Explorer *explorer);
