/* The steps of a partial scan. Each asks only for what is not known yet, and gives NULL or false on
 * anything odd. An agent that is passed in may be NULL, from such a step. */
#pragma once

#include "mad/discover/explorer.h"

/* Runs the engine dry. */
bool all_is_well(const Explorer *explorer);
/* The agent behind the port, if the cable carries data. */
Agent *step_across(Agent *agent, uint8_t number);
/* The owner of the LID, if packets from `at` get there. */
Agent *step_to_lid(Agent *at, uint32_t lid);
/* Reads every port of the agent, with its cable's far end. */
bool step_to_all_neighbours(Agent *agent);

/* Whether link-slower-than-peers cannot apply to a link of this rate, given the data rates of all
 * links that are up on its switch. */
typedef ARRAY(double) LinkRates;
bool rate_is_usual(Rate rate, const LinkRates *on_switch);
