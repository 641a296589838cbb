/* Which hosts an incident affected, and for how long. */
#pragma once

#include "topo/event/incidents.h"

typedef enum {
    OUTAGE_LINK_LOST,
    OUTAGE_UNREACHABLE,
    OUTAGE_LID_CHANGED,
    OUTAGE_PREFIX_CHANGED
} OutageReason;

/* Hosts that shared one fate. All is borrowed from the timeline. */
typedef struct {
    uint32_t incident; /* from 1 */
    OutageReason reason;
    const Event *began, *ended; /* NULL if no source shows its end; a new LID has none */
    HostSet hosts;
} Outage;

typedef ARRAY(Outage) Outages;

/* Incident by incident, in the order in which they began. */
Outages outages_find(const Timeline *timeline, const Incidents *incidents);
void outages_free(Outages *outages);
/* Those of one incident. They are not to be freed. */
Outages outages_of(const Outages *all, uint32_t incident);
/* The caller frees the set. */
HostSet outages_hosts(const Outages *outages);
/* Whether the sources show that the incident, which has no outage, affected no host. */
bool incident_spared_all_hosts(const Timeline *timeline, const Incident *incident);
const char *outage_reason_name(OutageReason reason);

/* A new address breaks connections at one moment, and has no end. */
static inline bool outage_is_new_address(const Outage *outage)
{
    return outage->reason == OUTAGE_LID_CHANGED || outage->reason == OUTAGE_PREFIX_CHANGED;
}
