/* What the plan has and the fabric lacks as a whole, so that one finding stands for its cables: a
 * switch, a director or one of its blades, or a host with all its adapters. */
#pragma once

#include "analysis/compare/cables.h"

typedef enum { ABSENT_SWITCH, ABSENT_ENCLOSURE, ABSENT_HOST } AbsenteeKind;

#define ABSENTEE_SOCKETS_KEPT 8

typedef struct {
    AbsenteeKind kind;
    const char *name;        /* whole for a switch */
    const CableMatch *first; /* one with an end on the fabric, if any has */
    size_t end;              /* which of its ends is the absentee */
    uint32_t cables, anchored, doubted, strayed;
    const Port *sockets[ABSENTEE_SOCKETS_KEPT]; /* where the first anchored ones belong */
    const CableMatch *doubt;                    /* one that shows that it may be there */
    const Node *stand_in;                       /* where the misplaced ones lead, if they agree */
    bool is_proven_gone;
} Absentee;

typedef struct {
    ARRAY(Absentee) list;
    uint32_t *at; /* by twice the cable's index, plus the end; or NONE */
    const CableMatch *cables;
} Absentees;

/* The names of enclosures and hosts are added to `names`, which has to outlive them. */
Absentees absentees_find(const Matching *matching, Strings *names);
void absentees_free(Absentees *absentees);

/* Whether it gets a finding of its own. If not, its cables are reported one by one. */
bool absentee_is_reported(const Absentee *absentee);
bool absentee_is_in_doubt(const Absentee *absentee);
/* Whether such a finding stands for this cable. It may also settle what became of it. */
bool absentees_cover(const Absentees *absentees, CableMatch *cable);
