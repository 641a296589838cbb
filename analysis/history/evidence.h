/* What the snapshots from before and after an incident say about it. */
#pragma once

#include "analysis/history/history.h"
#include "base/error.h"
#include "topo/plan/lid_plan.h"

typedef struct {
    char *before, *after; /* printable paths; may be NULL */
    bool compared;
    bool damaged;  /* a snapshot is there, and cannot be read */
    Error failure; /* why not */
    Strings lids, prefixes, tables, strays;
    Strings
        hardware; /* what was lost or changed, by cause; from the events if nothing was compared */
} Evidence;

/* `plan` may be NULL. */
Evidence evidence_gather(const History *history, const Incident *incident, const LidPlan *plan);
void evidence_free(Evidence *evidence);
