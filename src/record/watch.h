/* Polls the subnet managers and the local port, and turns what they say into events. */
#pragma once

#include "mad/scan/poll.h"
#include "topo/event/timeline.h"

/* How long an SM may be silent before it is lost: OpenSM's standby waits four polls of 10 s. */
#define SM_PATIENCE_MS 40000

typedef struct Watch Watch;

typedef struct {
    void (*event)(void *context, Event event); /* takes the event */
    /* Something happened that calls for a scan. It comes before the events that it concerns. */
    void (*alarm)(void *context, Millis time, const char *reason);
    /* An SM is slow. That is no incident, but the routes need watching. */
    void (*sm_slow)(void *context);
    void *context;
} WatchListener;

Watch *watch_create(WatchListener listener);
void watch_destroy(Watch *watch);

/* Takes in a scan: routes to the SMs, and SMs that are new. The first is the baseline, and gives no
 * events; `valid_until` is then when it was last known to hold. */
void watch_learn(Watch *watch, const Fabric *fabric, Millis valid_until);
/* Starts a round of polls, except those that are still under way. */
void watch_poll(Watch *watch, Engine *engine);
/* After the engine has dropped its queries. */
void watch_abandon_polls(Watch *watch);
/* The time of day has jumped by so much. */
void watch_shift_clock(Watch *watch, Millis step);

typedef struct {
    bool has_master; /* one counts as master, though it may be slow */
    /* Since when something is missing or has changed that is not yet decided; 0 if nothing. */
    Millis in_doubt_since;
    /* The earliest from which a loss may yet be dated, counting polls under way; 0 if there is
     * none. */
    Millis open_since;
} SmView;

SmView watch_view(const Watch *watch);
