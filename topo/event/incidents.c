#include "topo/event/incidents.h"

#define SWITCH_AWAITED_MS (3600 * 1000LL)
#define SETTLING_MS 5000

static void absorb(Incident *incident, const Event *event)
{
    if (event->kind == EVENT_MASTER_LOST && incident->two_masters && !incident->one_master) {
        incident->one_master = event;
    } else if (event->kind == EVENT_MASTER_LOST) {
        incident->lost = incident->lost ? incident->lost : event;
        incident->elected = incident->subnet_up = NULL;
    } else if (event->kind == EVENT_MASTER_ELECTED) {
        incident->elected = event;
    } else if (event->kind == EVENT_ROUTES_BROKEN) {
        incident->broken = incident->broken ? incident->broken : event;
        incident->worst =
            incident->worst && incident->worst->count >= event->count ? incident->worst : event;
        incident->converged = NULL;
    } else if (event->kind == EVENT_ROUTES_CONVERGED) {
        /* The recorder has verified the routes; OpenSM only says that it has set them. */
        if (event->recording || !incident->converged || !incident->converged->recording)
            incident->converged = event;
        if (event->logged)
            incident->subnet_up = event;
    } else if (!event->recording && event->cause == SLOW_GAVE_UP) {
        incident->gave_up = incident->gave_up ? incident->gave_up : event;
    } else if (event->kind == EVENT_INCIDENT_OPENED) {
        incident->closed = NULL;
        incident->is_recorded |= event->recording != 0;
        incident->before = incident->before || !*event->snapshot ? incident->before : event;
    } else if (event->kind == EVENT_TWO_MASTERS) {
        /* A master that wakes up after a failover is a part of that. */
        incident->two_masters =
            incident->two_masters || incident->lost ? incident->two_masters : event;
    } else if (event->cause == REMOVAL_OF_SWITCH) {
        incident->switch_lost = incident->switch_lost ? incident->switch_lost : event;
    } else if (event->kind == EVENT_GAP) {
        incident->gap = event;
    } else if (event->kind == EVENT_INCIDENT_CLOSED) {
        incident->closed = event;
    }
    if (*event->snapshot && event->kind != EVENT_INCIDENT_OPENED && event->kind != EVENT_GAP)
        incident->after = event;
}

static bool has_own_cause(const Incident *incident)
{
    return incident->lost || incident->two_masters || incident->switch_lost;
}

/* The routes are broken again for a moment when a switch returns. */
static void join(Incident *incident, const Incident *sequel)
{
    if (!incident->broken) {
        incident->broken = sequel->broken;
        incident->converged = sequel->converged ? sequel->converged : incident->converged;
    }
    if (sequel->worst && (!incident->worst || sequel->worst->count > incident->worst->count))
        incident->worst = sequel->worst;
    incident->end = sequel->end;
    incident->closed = sequel->closed;
    incident->after = sequel->after ? sequel->after : incident->after;
}

/* Up to the last event of the scan or sweep that found the switch again. */
static void extend(Incident *incident, const Timeline *timeline, size_t limit)
{
    const Event *back = incident->switch_back;
    while (incident->end < limit &&
           timeline->items[incident->end].time <= back->time + ONE_SWEEP_MS)
        incident->end++;
    incident->closed = back;
    incident->after = *back->snapshot ? back : incident->after;
}

/* The fabric settles without a lost switch, but its outage lasts until it is back. */
static void await_switches(Incidents *incidents, const Timeline *timeline)
{
    AUTO_FREE uint32_t *returns = timeline_returns(timeline);
    size_t kept = 0;
    for (size_t i = 0; i < incidents->count; i++) {
        Incident incident = incidents->items[i];
        const Incident *next = i + 1 < incidents->count ? &incidents->items[i + 1] : NULL;
        const uint32_t back =
            incident.switch_lost ? returns[incident.switch_lost - timeline->items] : NONE;
        incident.switch_back = back == NONE ? NULL : &timeline->items[back];
        const bool is_back_soon =
            incident.switch_back && back >= incident.end &&
            incident.switch_back->time - incident.switch_lost->time <= SWITCH_AWAITED_MS;
        if (is_back_soon && (!next || back < next->first))
            extend(&incident, timeline, next ? next->first : timeline->count);
        if (is_back_soon && next && !has_own_cause(next) && back < next->end &&
            next->opened->time <= incident.switch_back->time + SETTLING_MS)
            join(&incident, &incidents->items[++i]);
        incidents->items[kept++] = incident;
    }
    incidents->count = kept;
}

Incidents timeline_incidents(const Timeline *timeline)
{
    const uint64_t logs = 1;
    size_t last[RECORDINGS_MAX + 1] = {0};
    for (size_t index = 0; index < timeline->count; index++)
        last[timeline->items[index].recording] = index;
    Incidents incidents = {0};
    uint64_t open = 0; /* a bit for each source that is in an incident */
    for (size_t index = 0; index < timeline->count; index++) {
        const Event *event = &timeline->items[index];
        const uint64_t source = 1ULL << event->recording;
        if (event->kind == EVENT_INCIDENT_OPENED) {
            if (!open)
                ARRAY_PUSH(incidents, (Incident){.first = index, .opened = event});
            open |= source;
        }
        if (!open)
            continue;
        Incident *incident = &ARRAY_LAST(incidents);
        absorb(incident, event);
        incident->end = index + 1;
        /* The log of a master that stopped names no successor, and would stay in it for ever. */
        if (event->kind == EVENT_INCIDENT_CLOSED ||
            (event->recording && index == last[event->recording] && incident->elected))
            open &= ~(source | logs);
        if (event->recording && index == last[event->recording])
            open &= ~source;
    }
    await_switches(&incidents, timeline);
    return incidents;
}
