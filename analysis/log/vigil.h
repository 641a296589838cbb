/* A standby's watch over the master: the polls that it missed in a row, and its giving up. */
#pragma once

#include "analysis/log/teller.h"

/* A zeroed one has seen nothing. */
typedef struct {
    uint32_t writer;
    const char *source, *path; /* the path that it polled by; may be NULL */
    uint64_t misses;
    Millis first_miss, last_miss, pace; /* pace: between two misses; 0 until there are two */
    Millis master_seen;                 /* the last sign of the master before all this */
    Millis gave_up;                     /* when it began to look for a master; or 0 */
    bool master_left;                   /* it then found the master's port gone */
} Vigil;

static inline Millis vigil_began(const Vigil *vigil)
{
    return vigil->misses ? vigil->first_miss : vigil->gave_up;
}

/* The port that it polled, if a fabric tells. */
Locus vigil_target(const Teller *teller, const Vigil *vigil);
/* Polls that succeed are not logged: a longer pause between misses shows them. Both of these
 * return the run of misses that has thereby ended, which may be empty. */
Vigil vigil_miss(Vigil *vigil, const Sighting *sighting, Millis master_seen);
Vigil vigil_give_up(Vigil *vigil, const Sighting *sighting, Millis master_seen);
/* When the master was last known to be there. */
Millis vigil_last_sign(const Vigil *vigil);
/* Tells what it saw, or returns NULL. `outcome` is for one that did not give up. */
Event *vigil_tell(Teller *teller, const Vigil *vigil, const char *outcome);
