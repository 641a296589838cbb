/* Applies a name map to a journal, whose sentences have the names that the recorder knew. */
#pragma once

#include "topo/event/timeline.h"
#include "topo/model/names.h"

/* Zeroed but for the map, it knows no name. */
typedef struct {
    const NameMap *map;
    Map index; /* by the hash of an old name: the index of the map's name, if it has one */
    size_t longest;
} Renames;

/* The fabric is as the recorder saved it. */
void renames_learn(Renames *renames, const Fabric *fabric);
void renames_apply(Renames *renames, Timeline *timeline);
