/* Finds what became of each expected cable. */
#pragma once

#include "analysis/compare/absence.h"

typedef enum {
    MATCH_PENDING,
    MATCH_IN_PLACE,
    MATCH_MOVED,
    MATCH_MISSING,
    MATCH_UNVERIFIED,
} CableState;

typedef struct {
    const Port *expected[2];
    const Port *sockets[2]; /* the partners of those; either may be NULL */
    const Port *actual[2];  /* the cable that it has become, in the same order; or NULL */
    CableState state;
    Doubt doubt;
} CableMatch;

typedef struct {
    ARRAY(CableMatch) all; /* in the order of Pairing.cables */
    uint32_t *claimed_by;  /* by actual PortId: the match that has the cable there, or NONE */
} CableMatches;

CableMatches cables_match(const Pairing *pairing, const Absence *absences);
void cable_matches_free(CableMatches *matches);

/* Whether the other fabric is known not to have the cable at this port. */
bool cable_is_absent(const Mapping *mapping, const Absence *absences, const Port *port);
/* The one end that is in another socket than expected, while the other is in its own; or 2. */
size_t cable_moved_end(const CableMatch *cable);
