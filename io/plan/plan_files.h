/* Reads the files that say what a fabric should be. Each reader is in the file of its name. */
#pragma once

#include "topo/model/names.h"
#include "topo/plan/cabling_plan.h"
#include "topo/plan/guid2lid.h"
#include "topo/plan/lid_plan.h"
#include "topo/plan/partition_plan.h"
#include "topo/plan/sm_files.h"

#define LIMIT_PARTITION_GRANTS 1048576
#define LIMIT_KEYWORD_PARTITIONS 1024 /* those that name ALL, SELF or the like */
#define LIMIT_SM_OPTIONS 4096         /* different ones in an opensm.conf */

/* docs/inputs.md describes the language. The caller frees the result with lid_plan_free. */
LidPlan *lid_plan_read(const char *path, Error *error);
/* OpenSM's partitions.conf. NULL for one that OpenSM rejects too, or that is beyond the limits. */
PartitionPlan *partition_plan_read(const char *path, Error *error);
/* What OpenSM makes of the file, even of one that it rejects. A NULL path is no file. */
PartitionPlan *partition_plan_read_in_effect(const char *path, Error *error);
/* Adds the cables of a table, a graph, or anything that --load reads. `names` may be NULL. */
bool cabling_plan_read(const char *path, const NameMap *names, CablingPlan *plan, Strings *notes,
                       Error *error);
/* Reads OpenSM's guid2lid file as it was meant, and notes where OpenSM would read it otherwise.
 * The caller frees the result in either case. */
bool guid2lid_read(const char *path, Guid2lid *guid2lid, Error *error);
void guid2lid_free(Guid2lid *guid2lid);
/* Reads opensm.conf as OpenSM does, and notes each line that it would not take as it was meant.
 * The caller frees the result in either case. */
bool sm_config_read(const char *path, SmConfig *config, Strings *notes, Error *error);
/* The same for a directory with opensm.conf, guid2lid, and the files that opensm.conf names. */
bool sm_files_read(const char *directory, SmFiles *files, Strings *notes, Error *error);
void sm_files_free(SmFiles *files);
