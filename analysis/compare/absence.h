/* What became of the nodes that have no partner, and which of them explain the others. Applied to
 * the backward mapping, it finds the nodes that are new. */
#pragma once

#include "analysis/compare/pairing.h"

typedef enum {
    NODE_PRESENT,
    NODE_GONE,
    NODE_SILENT,  /* its links are up, and it does not answer */
    NODE_UNKNOWN, /* it may be there, unread or under another name */
} NodeState;

typedef struct {
    NodeState state;
    Doubt doubt;
    NodeId cause;      /* the absent node that explains it, which may be itself */
    ChassisId chassis; /* the largest around it that is gone as a whole, or NONE */
    /* One of its ports whose far end is on the other fabric, a silent one first; or NULL. */
    const Port *anchor;
    bool has_left_its_place; /* even if it may be somewhere else that was not read */
} Absence;

/* By the NodeIds of mapping->from. The caller frees it. */
Absence *absences_find(const Pairing *pairing, const Mapping *mapping);
