/* Makes the fabric that a cabling plan describes, and pairs it with the actual one by name. */
#pragma once

#include "analysis/compare/pairing.h"
#include "analysis/compare/plan_ends.h"

/* Where a port of the planned fabric comes from. */
typedef struct {
    const PlannedCable *cable; /* NULL if nothing is planned there */
    const PlannedEnd *end;
    FoundEnd found;
} PlannedPort;

/* Two rows that name one port in different ways, with different far ends. */
typedef struct {
    const Port *port; /* on the actual fabric */
    const PlannedCable *first, *second;
} PlanConflict;

/* It borrows the plan and the actual fabric. */
typedef struct {
    const Fabric *fabric;
    PlannedPort *ports; /* by PortId */
    PlanEnds ends;
    ARRAY(PlanConflict) conflicts;
    size_t cables_over_limit; /* left out, because no fabric may have so many nodes */
} PlannedFabric;

/* The pairing borrows `planned`, which the caller frees after it. */
Pairing pair_by_plan(const CablingPlan *plan, const Fabric *actual, PlannedFabric *planned);
void planned_fabric_free(PlannedFabric *planned);
