/* What those who turn the logs' entries into events have in common. */
#pragma once

#include "analysis/log/name_resolver.h"
#include "io/log/logs.h"
#include "topo/event/timeline.h"
#include "topo/parts/sms.h"

#define LIMIT_LOG_EVENTS 100000 /* besides those of the SMs' terms */
#define LIMIT_LOG_TERMS 10000
#define SWEEP_MS 120000                /* at most, if every request times out */
#define EPISODE_GAP_MS (3600 * 1000LL) /* so long without a flap or an error ends a run of them */

/* What an SM's own log has said of it, up to the entry before the one in hand. */
typedef struct {
    SmState state;   /* SM_UNKNOWN until it says; SM_INACTIVE also when it does not run */
    bool is_fresh;   /* it has started, and has been neither standby nor master yet */
    bool is_settled; /* as master, it has finished a sweep */
    bool port_is_down;
    bool has_failed, has_met_other_key; /* since its last change of state */
    Millis last_seen;
} SmStatus;

typedef struct {
    const Logs *logs;
    const NameResolver *resolver;
    Window window;
    Timeline *events;
    Strings *notes;
    SmStatus *statuses;    /* by writer */
    bool *discovers_first; /* by writer: its first change of state is to DISCOVERING */
    uint64_t left_out;
    Millis first_left_out;
} EventBuilder;

static inline SmStatus *sm_status_of(const EventBuilder *builder, const LogEntry *entry)
{
    return &builder->statuses[entry->stream->writer];
}

/* Only a master sweeps and receives traps, so these show one whose log begins in mid-term. */
bool shows_a_master(const LogEntry *entry);
void sm_status_advance(SmStatus *status, const LogEntry *entry);

/* False, and counted as left out, if there are too many events with those `held` for later. */
bool event_builder_has_room(EventBuilder *builder, size_t held, Millis time);
/* The same for a single happening, which leaves some room for those that sum many up. */
bool event_builder_has_spare_room(EventBuilder *builder, Millis time);
/* Adds an event about the port with this GUID, which may be 0, and returns it for a while. */
Event *event_builder_add(EventBuilder *builder, EventKind kind, Millis time, uint64_t guid,
                         Label name, Label detail, const char *source);
/* "once", "twice", "3 times in 4.2 s". */
Label how_often(uint64_t count, Millis span);
