/* All ends of a plan on a fabric. Where a name finds nothing, the cables around it may. */
#pragma once

#include "analysis/compare/plan_lookup.h"

/* Ends are numbered from 0, two for each cable, so the far end of `index` is `index ^ 1`. */
typedef struct {
    const CablingPlan *plan;
    const Fabric *fabric;
    FoundEnd *found;
    size_t count;
    bool *is_named; /* by NodeId: some name of the plan stands for it */
    /* By NodeId: the planned end in whose place it is, though it has another name; or NULL. */
    const PlannedEnd **in_place_of;
} PlanEnds;

static inline const PlannedEnd *plan_end(const PlanEnds *ends, size_t index)
{
    return &ends->plan->cables.items[index / 2].ends[index % 2];
}

/* What the cable in the far end's socket leads to, or NULL. */
static inline const Port *plan_end_occupant(const PlanEnds *ends, size_t index)
{
    const Port *socket = ends->found[index ^ 1].port;
    return socket ? port_peer(ends->fabric, socket) : NULL;
}

/* Sets in_place_of, and takes a switch with a factory name for the one whose place it has. */
void place_switches(PlanEnds *ends);
void place_adapters(PlanEnds *ends);
/* Finds adapters that were renumbered or are counted, and ports whose labels say nothing. */
void resolve_ports(PlanEnds *ends);
