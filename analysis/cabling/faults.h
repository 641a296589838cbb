/* The cabling audit: the differences from a plan, as one fault for each thing to do. Two swapped
 * cables are one fault, and so is a missing switch, director, module or host. */
#pragma once

#include "analysis/cabling/misfit.h"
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
    NameMisfit misfit; /* if so, the cables of those names are unverified, and have no fault */
} Cabling;

Cabling cabling_audit(const Fabric *fabric, const CablingPlan *plan);
void cabling_free(Cabling *cabling);

const PlannedPort *planned_port(const Cabling *cabling, const Port *expected);
/* The end at which a crew looks for the cable: a switch's, and if possible one that is there. */
size_t cable_switch_end(const Cabling *cabling, const CableMatch *cable);

/* Whether the cable is missing because its host no longer finds the adapter. */
bool fault_is_lost_adapter(const Cabling *cabling, const CablingFault *fault);
/* What is wrong. With `suggests_names`, a name that matches no node comes with the nearest. */
Label fault_label(const Cabling *cabling, const CablingFault *fault, bool suggests_names);
/* What to do about it, after the verb that fault_action gives. */
Label fault_job_label(const Cabling *cabling, const CablingFault *fault);
/* "connect", "move", "swap", "replace", "repair" or "remove"; NULL if a crew can do nothing. */
const char *fault_action(const Cabling *cabling, const CablingFault *fault);
/* "5,418 planned: 5,414 correct, 2 wrong, 2 missing, 0 unverified; 107 unplanned". */
Label cabling_label(const Cabling *cabling);
