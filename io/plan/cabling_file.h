/* Reads a cabling plan from whatever holds one: a table, a graph, or anything that --load reads. */
#pragma once

#include "topo/model/names.h"
#include "topo/plan/cabling_plan.h"

/* Adds the file's cables to the plan. `names` is for a dump, and may be NULL. Remarks go to
 * `notes`. */
bool cabling_plan_read(const char *path, const NameMap *names, CablingPlan *plan, Strings *notes,
                       Error *error);
