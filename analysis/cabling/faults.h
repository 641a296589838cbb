/* What is wrong with the cabling, as one fault for each thing to do: two swapped cables are one,
 * and so is a missing switch. */
#pragma once

#include "analysis/compare/cables.h"

typedef enum {
    FAULT_MISSING,
    FAULT_MISPLACED,
    FAULT_SWAPPED,
    FAULT_RATE,
    FAULT_UNPLANNED,
    FAULT_UNVERIFIED
} CablingFaultKind;

/* A port on the floor: one of the fabric, or one that only the plan knows. */
typedef struct {
    const char *name;  /* whole; NULL for none */
    const char *order; /* the name that the work list goes by */
    uint8_t port;      /* 0 for none */
} Spot;

/* A plug that a job handles. `from` is NULL for a new one, and `to` for one that stays out. */
typedef struct {
    const Port *from, *to;
} PlugMove;

typedef struct CablingFault {
    CablingFaultKind kind;
    const Port *subject;            /* a switch end if there is one; may be NULL */
    const char *planned_name;       /* the subject, if it is not on the fabric */
    const PlannedCable *planned[2]; /* either may be NULL */
    uint32_t cables;
    Doubt doubt;          /* if it is unverified */
    bool may_be_misnamed; /* two switches seem to have each other's names */
    char *message;

    /* What else a waiver may name: the planned ends, as found and as written. */
    const Port *ports[4]; /* any may be NULL */
    Strings names;
    uint64_t guid; /* of a switch that is missing; 0 if the plan gives none */

    /* The job, unless there is nothing that a crew could do. */
    const char *action;
    Spot at, to;
    char *job;
    PlugMove plugs[2]; /* none for a swap, which waits for nothing */
    bool comes_last;   /* it names sockets that other jobs have to fill or free first */
} CablingFault;

/* It borrows the fabric and the plan. */
typedef struct {
    const CablingPlan *plan; /* NULL if no audit was made */
    const Fabric *fabric;
    size_t planned, correct, wrong, missing, unverified, unplanned;
    size_t unlisted;            /* cables that a partial plan lacks, which need not be unplanned */
    ARRAY(CablingFault) faults; /* in switch and port order */
    Strings conflicts;
    Strings names; /* of absent directors, blades and hosts, which faults borrow */
} Cabling;

Spot spot_of_port(const Fabric *fabric, const Port *port);

Cabling cabling_audit(const Fabric *fabric, const CablingPlan *plan);
void cabling_free(Cabling *cabling);
/* "5,418 planned: 5,414 correct, 2 wrong, 2 missing, 0 unverified; 107 unplanned". */
Label cabling_label(const Cabling *cabling);
