/* Lays a cabling plan over a fabric: what became of each planned cable. */
#pragma once

#include "analysis/compare/plan_lookup.h"

typedef enum {
    CABLE_PENDING,
    CABLE_IGNORED, /* it is inside a box */
    CABLE_CORRECT,
    CABLE_SLOW,
    CABLE_MISPLACED, /* `actual` is the cable that it has become */
    CABLE_MISSING,
    CABLE_UNVERIFIED,
} CableState;

/* Why a cable is unverified. */
typedef enum {
    DOUBT_UNREAD,
    DOUBT_FACTORY_NAME,
    DOUBT_UNREAD_NAME,
    DOUBT_NAMESAKES,
    DOUBT_RATE,
    DOUBT_FDR10,
} Doubt;

typedef struct {
    const PlannedCable *planned;
    FoundEnd ends[2];
    CableState state;
    Doubt doubt;
    const Port
        *actual[2]; /* the ends of the cable that is there, in the order of the planned ones */
} CableMatch;

typedef struct {
    const Fabric *fabric;
    const CablingPlan *plan;
    ARRAY(CableMatch) cables; /* in the plan's order */
    bool *is_named;           /* by NodeId: the plan names it */
    Indices unplanned;        /* the first end of each cable that no planned one accounts for */
    size_t unlisted;          /* such cables, if the plan is partial; `unplanned` is then empty */
    Strings conflicts;        /* ports that are planned twice under different names */
} Matching;

Matching matching_make(const Fabric *fabric, const CablingPlan *plan);
void matching_free(Matching *matching);

/* What the rate alone makes of a cable that is there: correct, slow or unverified. */
CableState cable_rate_state(const Fabric *fabric, MinimumRate planned, const Port *port);
