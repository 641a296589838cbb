/* A standby's watch over the master: the polls that it missed in a row, and its giving up. */
#pragma once

#include "analysis/log/event_builder.h"

/* A zeroed one has seen nothing. */
typedef struct {
    uint32_t writer;
    const char *source, *path; /* the path that it polled by; may be NULL */
    uint64_t misses;
    Millis first_miss, last_miss, pace; /* pace: between two misses; 0 until there are two */
    Millis master_seen;                 /* the last sign of the master before all this */
    Millis gave_up;                     /* when it began to look for a master; or 0 */
    bool is_refused;                    /* the last poll got an error from the port, not silence */
    bool master_left;                   /* it then found the master's port gone */
} MissedPolls;

static inline Millis missed_polls_began(const MissedPolls *polls)
{
    return polls->misses ? polls->first_miss : polls->gave_up;
}

/* The port that it polled, if a fabric shows it. */
ResolvedPort missed_polls_target(const EventBuilder *builder, const MissedPolls *polls);
/* Polls that succeed are not logged: a longer pause between misses shows them. Both of these
 * return the run of misses that has thereby ended, which may be empty. */
MissedPolls missed_polls_add(MissedPolls *polls, const LogEntry *entry, Millis master_seen);
MissedPolls missed_polls_give_up(MissedPolls *polls, const LogEntry *entry, Millis master_seen);
/* When the master was last known to be there. */
Millis missed_polls_last_sign(const MissedPolls *polls);
/* Emits what it saw, or returns NULL. `outcome` is for one that did not give up. */
Event *missed_polls_emit(EventBuilder *builder, const MissedPolls *polls, const char *outcome);
