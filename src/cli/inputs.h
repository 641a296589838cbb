/* The files that the shared options name. They are read before the fabric is touched. */
#pragma once

#include "io/dump/diags_files.h"
#include "src/cli/option.h"
#include "topo/plan/partition_plan.h"

typedef struct {
    NameMap names;
    LidPlan *plan;
    PartitionPlan *partitions;
    Thresholds thresholds;
    Guid2lid guid2lid;
    const Fabric *old; /* for --diff */
    const Fabric *baseline;
    CablingPlan cabling;
    DiagsConfig config;
} Inputs;

bool inputs_read(const Options *options, Inputs *inputs, Error *error);
void inputs_free(Inputs *inputs);
/* Loads a fabric under the user's names, and says what was passed over. */
const Fabric *inputs_load(const Inputs *inputs, const char *const *paths, size_t count,
                          Error *error);
