/* Reads the files that say what a fabric should be. Each reader is in the file of its name. */
#pragma once

#include "topo/model/names.h"
#include "topo/plan/cabling_plan.h"
#include "topo/plan/guid2lid.h"
#include "topo/plan/lid_plan.h"
#include "topo/plan/partition_plan.h"

#define LIMIT_PARTITION_GRANTS 1048576
#define LIMIT_KEYWORD_PARTITIONS 1024 /* those that name ALL, SELF or the like */

/* docs/plan.md describes the language. The caller frees the result with lid_plan_free. */
LidPlan *lid_plan_read(const char *path, Error *error);
/* OpenSM's partitions.conf. NULL for one that OpenSM rejects too, or that is beyond the limits. */
PartitionPlan *partition_plan_read(const char *path, Error *error);
/* Adds the cables of a table, a graph, or anything that --load reads. `names` may be NULL. */
bool cabling_plan_read(const char *path, const NameMap *names, CablingPlan *plan, Strings *notes,
                       Error *error);
/* Reads OpenSM's guid2lid file as it was meant, and notes where OpenSM would read it otherwise.
 * The caller frees the result in either case. */
bool guid2lid_read(const char *path, Guid2lid *guid2lid, Error *error);
void guid2lid_free(Guid2lid *guid2lid);
