/* Remembers the nodes and cables that have gone, so that one that returns is not called new. */
#pragma once

#include "analysis/compare/diff.h"
#include "base/map.h"

/* A zeroed one is empty. */
typedef struct {
    Map index;
    ARRAY(uint64_t) found_gone_at; /* on the steady clock; 0 once it is back */
} Removals;

/* Notes a removal; and if `change` is a return, says so in its event. */
void removals_follow(Removals *removals, const FabricDiff *result, const Change *change,
                     Event *event);
void removals_free(Removals *removals);
