/* Every change between two fabrics. What either could not read is unknown, never a change. */
#pragma once

#include "analysis/compare/comparison.h"
#include "topo/change/changes.h"
#include "topo/event/timeline.h"

/* It borrows both fabrics. */
typedef struct {
    Diff diff; /* kind by kind, in the order of EventKind, and switches before hosts */
    Comparison comparison;
    uint32_t *first_change; /* by DifferenceId of a cause: the change that stands for it */
} FabricDiff;

FabricDiff fabric_diff(const Fabric *before, const Fabric *after);
void fabric_diff_free(FabricDiff *result);

/* The difference behind a node or link that came or went; otherwise NULL. */
const Difference *change_cause(const FabricDiff *result, const Change *change);
/* The index of the change that stands for the same cause; NONE if that is this one. */
uint32_t change_caused_by(const FabricDiff *result, const Change *change);
/* One of CAUSE_KINDS if it has such a cause, and otherwise its own. */
EventKind change_cause_kind(const FabricDiff *result, const Change *change);
/* The hosts of a cause; for any other change, those of its own cable. The caller frees them. */
HostSet change_hosts(const FabricDiff *result, const Change *change);
/* Ranks the changes of one kind. A cause weighs more than any consequence, which weighs 0. */
uint64_t change_weight(const FabricDiff *result, const Change *change);
/* The sentence of the cause if this change stands for it, and otherwise its own. */
Label change_summary(const FabricDiff *result, const Change *change);

/* The change as an event, which outlives both fabrics. */
Event change_event(const FabricDiff *result, const Change *change);

/* "topology, subnet managers": those of the parts in which a change can show. */
Label compared_label(Parts compared);
