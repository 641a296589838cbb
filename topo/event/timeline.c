#include "topo/event/timeline.h"

#include "base/map.h"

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
