#include "topo/event/timeline.h"

#include "base/map.h"

#define SWITCH_AWAITED_MS (3600 * 1000LL)
#define SETTLING_MS 5000

void times_shift(Millis *const *times, size_t count, Millis step)
{
    for (size_t i = 0; i < count; i++)
        *times[i] += *times[i] ? step : 0;
}

Event event_make(EventKind kind, Millis since, Millis time, uint64_t guid, const char *name,
                 const char *format, ...)
{
    AUTO(text_free) Text detail = {0};
    TEXT_ADD_ARGUMENTS(&detail, format);
    return (Event){time,      MIN(since, time),     kind,
                   guid,      text_printable(name), text_printable(text_of(&detail)),
                   .count = 1};
}

void event_add_host(Event *event, const char *name)
{
    Host *host = NEW(Host, 1);
    host->name = text_printable(name);
    ARRAY_PUSH(event->hosts, host);
}

void event_add_hosts(Event *event, const HostSet *hosts)
{
    ARRAY_EACH (const Host *const, host, *hosts)
        if ((*host)->name)
            event_add_host(event, (*host)->name);
}

Event event_copy(const Event *event)
{
    Event copy = *event;
    copy.name = mem_copy_text(event->name);
    copy.detail = mem_copy_text(event->detail);
    copy.reason = event->reason ? mem_copy_text(event->reason) : NULL;
    copy.hosts = (HostSet){0};
    event_add_hosts(&copy, &event->hosts);
    return copy;
}

void event_free(const Event *event)
{
    ARRAY_EACH (const Host *const, host, event->hosts) {
        free((char *)(*host)->name);
        free((Host *)*host);
    }
    free(event->hosts.items);
    free(event->reason);
    free(event->name);
    free(event->detail);
}

void event_append(Event *event, Label more)
{
    AUTO_FREE char *detail = event->detail;
    event->detail = text_format("%s%s", detail, more.text);
}

bool event_is_housekeeping(const Event *event)
{
    return event->kind == EVENT_INCIDENT_OPENED || event->kind == EVENT_INCIDENT_CLOSED;
}

uint64_t event_weight(const Event *event)
{
    if (event->is_consequence)
        return 0;
    if (event->kind == EVENT_FLAPPING || event->kind == EVENT_ROUTES_BROKEN ||
        event->kind == EVENT_SM_ERROR)
        return event->count;
    return event->weight ? event->weight
                         : 1 + (event->cause == REMOVAL_OF_SWITCH ? 1 + event->hosts.count : 0);
}

bool event_is_essential(const Event *event)
{
    static const EventKind kinds[] = {
        EVENT_INCIDENT_OPENED, EVENT_INCIDENT_CLOSED,  EVENT_MASTER_LOST, EVENT_MASTER_ELECTED,
        EVENT_ROUTES_BROKEN,   EVENT_ROUTES_CONVERGED, EVENT_GAP,         EVENT_STOPPED,
        EVENT_TWO_MASTERS};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (event->kind == kinds[i])
            return true;
    return event->cause == REMOVAL_OF_SWITCH;
}

void timeline_free(Timeline *timeline)
{
    ARRAY_EACH (Event, event, *timeline)
        event_free(event);
    ARRAY_FREE(*timeline);
}

static int compare_positions(const void *left, const void *right, void *context)
{
    const Event *events = context;
    const uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    if (events[a].era != events[b].era)
        return ORDER(events[a].era, events[b].era);
    return events[a].time != events[b].time ? ORDER(events[a].time, events[b].time) : ORDER(a, b);
}

void timeline_sort(Timeline *timeline)
{
    AUTO_FREE uint32_t *order = NEW(uint32_t, timeline->count);
    Event *sorted = NEW(Event, timeline->count);
    for (uint32_t i = 0; i < timeline->count; i++)
        order[i] = i;
    sort_items(order, timeline->count, sizeof *order, compare_positions, timeline->items);
    for (size_t i = 0; i < timeline->count; i++)
        sorted[i] = timeline->items[order[i]];
    free(timeline->items);
    timeline->items = sorted;
    timeline->capacity = timeline->count;
}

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

uint32_t *timeline_returns(const Timeline *timeline)
{
    uint32_t *returns = indices_all_none(timeline->count);
    AUTO(map_free) Map next = {0};
    for (uint32_t index = (uint32_t)timeline->count; index--;) {
        const Event *event = &timeline->items[index];
        /* A cable is known by its first end alone, so the host tells it from that node's others. */
        const bool is_cable =
            event->kind == CHANGE_LINK_ADDED || event->kind == CHANGE_LINK_REMOVED;
        if (!event->guid || (is_cable && !event->hosts.count))
            continue;
        const uint64_t key = event->guid ^ (is_cable ? hash_text(event->hosts.items[0]->name) : 0);
        if (event->kind == CHANGE_NODE_ADDED || event->kind == CHANGE_LINK_ADDED)
            map_put(&next, key, index);
        else if (event->kind == CHANGE_NODE_REMOVED || event->kind == CHANGE_LINK_REMOVED)
            returns[index] = map_get(&next, key);
    }
    return returns;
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
