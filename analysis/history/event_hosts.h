/* Finds in the snapshots the hosts that a journal does not name: an earlier release wrote none, and
 * a line has no room for thousands. */
#pragma once

#include "analysis/history/history.h"

/* For the events of the latest incidents. */
void history_complete_hosts(History *history);
