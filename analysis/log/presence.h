/* Ports that left the fabric and came back. */
#pragma once

#include "analysis/log/event_builder.h"

typedef struct {
    const KeptFact *kept; /* of the last entry about it */
    const char *source;
    uint32_t writer;
    bool is_gone;
    Millis changed_at;
    Millis first_left, last_left; /* in this episode */
    uint32_t departures;
} PortPresence;

/* Zeroed but for the event builder, it knows no port. */
typedef struct {
    EventBuilder *builder;
    Map index; /* by port GUID */
    ARRAY(PortPresence) ports;
} Presence;

/* An SM whose cable is pulled during a sweep logs that the ports beyond it have left, and only then
 * that its own is down. This drops those departures, and comes before the logs are replayed. */
void presence_drop_blind_sweeps(Logs *logs);
/* For FACT_LEFT and FACT_CAME. False if it was known. */
bool presence_take(Presence *presence, const LogEntry *entry);
/* Emits what is pending, and frees it. */
void presence_finish(Presence *presence);

/* Gives a switch the hosts that left or came with it. The events are sorted. */
void presence_group(Timeline *events, const NameResolver *resolver);
/* Makes an incident of each sweep that found a switch gone. The events stay sorted. */
void presence_mark_lost_switches(Timeline *events, const NameResolver *resolver);
