/* How a fabric departs from its baseline, cause by cause. What follows from a cause is counted
 * under it, and what could not be read is never missing. */
#pragma once

#include "analysis/compare/guid_pairing.h"

/* Worst first. */
typedef enum {
    SWITCH_MISSING,
    NODE_SILENT, /* its cables are up, and it does not answer */
    LINK_MISSING,
    LINK_SLOWED,
    HOST_MISSING,
    LINK_MOVED,
    NODE_REPLACED,
    NODE_NEW,
} DepartureKind;

typedef struct {
    DepartureKind kind;
    const Port
        *was; /* in the baseline: a node's port or a cable's first end. NULL for a new node */
    const Port *now; /* the same, or for a missing node a port that it was cabled to. May be NULL */
    /* What went with it. */
    uint32_t cables, switches, adapters;
    uint32_t whole_hosts;      /* of those adapters, how many were all that their host had */
    uint32_t adapters_in_host; /* for HOST_MISSING */
    uint32_t accomplices;      /* other causes, behind which its switches lie as well */
    /* For a director or a module: so much of the label of `was` names it. */
    uint32_t box_name_length, chips;
} Departure;

typedef struct {
    Pairing pairing;
    ARRAY(Departure) all;
    uint32_t
        *at_port; /* by the new PortId: the departure that its old cable is a part of, or NONE */
    size_t nodes_paired;
    size_t rates_unknown; /* links on which a slowing would not show */
} Departures;

/* Both fabrics have a topology, and must outlive the result. */
Departures departures_find(const Fabric *baseline, const Fabric *fabric);
void departures_free(Departures *departures);
