/* Finds the agents and their cables. */
#pragma once

#include "base/error.h"
#include "mad/discover/explorer.h"

/* False if the engine stopped, or, with an error, if the local port is unusable. */
bool explore(Explorer *explorer, Error *error);

/* The steps of a partial walk. The first is as above, for the local agent alone. The second queues
 * what it takes to know both ends of a cable; the engine must have run dry since the agent was
 * found. */
bool explore_origin(Explorer *explorer, Error *error);
void explore_cable(Agent *agent, uint8_t number);

/* Turns the agents into a fabric: the ports of one adapter become one node. */
void assemble_fabric(Explorer *explorer);
