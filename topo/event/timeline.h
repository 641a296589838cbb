/* The events of recordings and logs. */
#pragma once

#include "base/array.h"
#include "base/clock.h"
#include "topo/event/kinds.h"
#include "topo/model/hosts.h"

#define SNAPSHOT_NAME_BYTES 48
#define ONE_SWEEP_MS 1000 /* an SM logs all the ports that it found at once */
#define RECORDINGS_MAX 32 /* in one timeline */

/* All strings are printable. */
typedef struct {
    Millis time;  /* when it was seen */
    Millis since; /* when it was last seen not to have happened: the uncertainty */
    EventKind kind;
    uint64_t guid; /* 0 if none */
    char *name, *detail;
    EventCause cause;
    char snapshot[SNAPSHOT_NAME_BYTES]; /* the file that shows it; may be empty */
    /* Host pairs for routes-broken, times down for link-flapping, otherwise how many changes or
     * errors the event stands for. */
    uint64_t count;
    uint64_t weight;    /* of a recorded change, as change_weight gives it */
    uint64_t peer_guid; /* at the other end of a flapping link or a host's cable; or 0 */

    HostSet hosts;       /* whose own links it is about, or that it cut off; owned */
    bool is_consequence; /* another event of the same time stands for its cause */

    /* These are not in the journal. */
    char *reason; /* from a log: why a master was lost, or what a standby saw; owned, or NULL */
    const char *source; /* the recording's directory or the log's file; borrowed */
    Millis logged;      /* when a log reports it; 0 if none does */

    uint32_t era;       /* how often the recorder's clock had been set back before */
    uint16_t recording; /* which of those given saw it, from 1; 0 if only logs report it */
} Event;

typedef ARRAY(Event) Timeline;

/* A stretch of time, with both ends. */
typedef struct {
    Millis since, until;
} Window;

#define WINDOW_ALL ((Window){INT64_MIN, INT64_MAX})

static inline bool window_meets(Window window, Millis first, Millis last)
{
    return last >= window.since && first <= window.until;
}

static inline bool window_holds(Window window, Millis time)
{
    return window_meets(window, time, time);
}

/* The bounds of the time between two events, each of which happened between two looks. */
static inline Millis shortest_between(const Event *start, const Event *end)
{
    return MAX(end->since - start->time, 0);
}

static inline Millis longest_between(const Event *start, const Event *end)
{
    return MAX(end->time - start->since, 0);
}

/* Moves those of the times that are set, after the clock has jumped. */
void times_shift(Millis *const *times, size_t count, Millis step);

Event event_make(EventKind kind, Millis since, Millis time, uint64_t guid, const char *name,
                 const char *format, ...) PRINTF_LIKE(6);
void event_add_host(Event *event, const char *name);
void event_add_hosts(Event *event, const HostSet *hosts);
Event event_copy(const Event *event);
void event_free(const Event *event);
/* Adds to the detail. */
void event_append(Event *event, Label more);
/* It only marks where an incident begins or ends. */
bool event_is_housekeeping(const Event *event);
/* Ranks the events of one kind, worst highest. */
uint64_t event_weight(const Event *event);
/* Whether an incident's summary rests on it. */
bool event_is_essential(const Event *event);
void timeline_free(Timeline *timeline);
/* By era and time; events of one moment keep their order. */
void timeline_sort(Timeline *timeline);
/* By index: for the removal of a node or a host's cable, the next event that adds it; or NONE. The
 * caller frees the result. */
uint32_t *timeline_returns(const Timeline *timeline);
