/* Reads OpenSM's partitions.conf. */
#pragma once

#include "base/error.h"
#include "topo/plan/partition_plan.h"

#define LIMIT_PARTITION_GRANTS 1048576
#define LIMIT_KEYWORD_PARTITIONS 1024 /* those that name ALL, SELF or the like */

/* NULL for a file that OpenSM rejects too, or that is beyond the limits. */
PartitionPlan *partition_plan_read(const char *path, Error *error);
