/* The cabling audit: the differences from a plan, as one fault for each thing to do. Two swapped
 * cables are one fault, and so is a missing switch, director, module or host. */
#pragma once

#include "analysis/compare/comparison.h"
#include "analysis/compare/plan_pairing.h"

typedef enum {
    FAULT_MISSING,
    FAULT_MISPLACED,
    FAULT_SWAPPED,
    FAULT_RATE,
    FAULT_UNPLANNED,
    FAULT_UNVERIFIED
} CablingFaultKind;

typedef struct {
    CablingFaultKind kind;
    const Difference *difference; /* of its cable; for a whole node, of one of its cables */
    Doubt doubt;

    /* For a switch, a chassis or a host that is absent as a whole. */
    const char *absent_name; /* otherwise NULL */
    const Node *absent;      /* in the planned fabric; one of several for a chassis or a host */
    Indices cables;          /* DifferenceIds */
    const Node *stand_in;    /* a node that the plan does not name, to which its cables lead */

    const Node *exchanged[2]; /* two switches that seem to have each other's names; or NULL */
} CablingFault;

/* It borrows the fabric and the plan. */
typedef struct {
    const CablingPlan *plan;
    PlannedFabric planned_fabric;
    Comparison comparison;
    size_t planned, correct, wrong, missing, unverified, unplanned;
    size_t unlisted; /* cables that a partial plan lacks, which need not be unplanned */
    ARRAY(CablingFault) faults;
} Cabling;

Cabling cabling_audit(const Fabric *fabric, const CablingPlan *plan);
void cabling_free(Cabling *cabling);

const PlannedPort *planned_port(const Cabling *cabling, const Port *expected);
/* The end at which a crew looks for the cable: a switch's, and if possible one that is there. */
size_t cable_switch_end(const Cabling *cabling, const CableMatch *cable);
