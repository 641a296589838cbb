#include "analysis/log/presence.h"

#include "topo/model/labels.h"
#include "topo/select/hostlist.h"

#include <string.h>

#define SAME_EVENT_MS 60000  /* two masters at once, or clocks that differ */
#define DEPARTURES_LISTED 10 /* in one episode; the rest are only counted */
#define DEPARTURES_FLAPPING 2

/* The switch that a host's port hangs on, or 0. */
static uint64_t neighbour_of(const EventBuilder *builder, uint64_t guid)
{
    const ResolvedPort resolved = resolver_find(builder->resolver, guid);
    const Node *neighbour = resolved.port ? port_neighbour(resolved.fabric, resolved.port) : NULL;
    return neighbour ? neighbour->guid : 0;
}

static void emit(EventBuilder *builder, const PortPresence *port, const char *what, bool is_late)
{
    const Fact *fact = &port->kept->fact;
    if (!event_builder_has_spare_room(builder, port->changed_at))
        return;
    Event *event = event_builder_add(
        builder, port->is_gone ? CHANGE_NODE_REMOVED : CHANGE_NODE_ADDED, port->changed_at,
        fact->guid, resolver_name(builder->resolver, fact->guid, port->kept->about),
        label("%s %s", resolver_place(builder->resolver, fact->guid, port->kept->about).text, what),
        port->source);
    event->peer_guid = neighbour_of(builder, fact->guid);
    event->cause = is_late ? REMOVAL_FOUND_LATE : EVENT_NO_CAUSE;
}

static void end_episode(EventBuilder *builder, PortPresence *port)
{
    const uint64_t guid = port->kept->fact.guid;
    if (port->departures > DEPARTURES_LISTED && window_holds(builder->window, port->changed_at))
        emit(builder, port,
             port->is_gone ? "left for the last time" : "came back for the last time", false);
    if (port->departures >= DEPARTURES_FLAPPING &&
        event_builder_has_room(builder, 0, port->first_left)) {
        const Label place = resolver_place(builder->resolver, guid, port->kept->about);
        Event *event = event_builder_add(
            builder, EVENT_FLAPPING, port->first_left, guid, place,
            label("%s left the fabric %s", place.text,
                  how_often(port->departures, port->last_left - port->first_left).text),
            port->source);
        event->count = port->departures;
        event->peer_guid = neighbour_of(builder, guid);
    }
    port->departures = 0;
}

/* A standby knows the fabric as it was when it started, and on taking over logs all that the
 * master has logged since. One whose own port is down logs that every other port has left. */
static bool is_new_event(const Presence *presence, const PortPresence *port, const LogEntry *entry)
{
    const SmStatus *status = sm_status_of(presence->builder, entry);
    if (status->port_is_down)
        return false;
    if (!port->kept || port->is_gone != (entry->kind == FACT_LEFT))
        return true;
    return status->is_settled && (port->writer == entry->stream->writer ||
                                  llabs(entry->time - port->changed_at) > SAME_EVENT_MS);
}

static Label presence_label(const PortPresence *before, const LogEntry *entry, bool is_late)
{
    if (entry->kind == FACT_LEFT)
        return label(
            "%s", is_late
                      ? "was found gone by an SM that was taking over; it may have left long before"
                      : "left the fabric");
    if (!before->kept || !before->is_gone)
        return label("joined the fabric");
    const uint16_t was = before->kept->fact.lid, now = entry->kept->fact.lid;
    return label(
        "came back after %s%s", duration_label(MAX(entry->time - before->changed_at, 0)).text,
        was == now
            ? ""
            : label(", with LID %s in place of %s", lid_label(now).text, lid_label(was).text).text);
}

/* Backwards, moving what stays to the end. */
static void drop_blind_sweeps(const Logs *logs, Stream *stream)
{
    StoredEntry *entries = stream->entries.items;
    size_t first_kept = stream->entries.count;
    Millis port_down = 0;
    for (size_t i = stream->entries.count; i--;) {
        const FactKind kind = entry_fact(logs, &entries[i])->fact.kind;
        if (kind <= FACT_LAST_OF_STATE || kind == FACT_SUBNET_UP)
            port_down = kind == FACT_PORT_DOWN ? entries[i].time : 0;
        if (kind != FACT_LEFT || !port_down || port_down - entries[i].time > SWEEP_MS)
            entries[--first_kept] = entries[i];
    }
    stream->entries.count -= first_kept;
    if (first_kept)
        memmove(entries, entries + first_kept, stream->entries.count * sizeof *entries);
}

void presence_drop_blind_sweeps(Logs *logs)
{
    ARRAY_EACH (Stream, stream, logs->streams)
        drop_blind_sweeps(logs, stream);
}

bool presence_take(Presence *presence, const LogEntry *entry)
{
    EventBuilder *builder = presence->builder;
    const uint32_t at = map_number(&presence->index, entry->kept->fact.guid);
    if (at == presence->ports.count)
        ARRAY_PUSH(presence->ports, (PortPresence){0});
    PortPresence *port = &presence->ports.items[at];
    if (!is_new_event(presence, port, entry))
        return false;
    const bool is_shown = window_holds(builder->window, entry->time);
    if (port->departures && (!is_shown || entry->time - port->changed_at > EPISODE_GAP_MS))
        end_episode(builder, port);
    const PortPresence before = *port;
    port->kept = entry->kept;
    port->source = entry->source;
    port->writer = entry->stream->writer;
    port->is_gone = entry->kind == FACT_LEFT;
    port->changed_at = entry->time;
    if (is_shown && port->is_gone) {
        port->first_left = port->departures++ ? port->first_left : entry->time;
        port->last_left = entry->time;
    }
    const SmStatus *status = sm_status_of(builder, entry);
    const bool is_late = port->is_gone && !status->is_settled && status->state != SM_UNKNOWN;
    if (is_shown && port->departures <= DEPARTURES_LISTED)
        emit(builder, port, presence_label(&before, entry, is_late).text, is_late);
    return true;
}

void presence_finish(Presence *presence)
{
    ARRAY_EACH (PortPresence, port, presence->ports)
        if (port->departures)
            end_episode(presence->builder, port);
    map_free(&presence->index);
    ARRAY_FREE(presence->ports);
}

/* NONE if there is none, or several. */
static uint32_t sole_switch(const Event *events, size_t count, const NameResolver *resolver)
{
    uint32_t found = NONE;
    for (uint32_t i = 0; i < count; i++) {
        if (!resolver_is_switch(resolver, events[i].guid))
            continue;
        if (found != NONE)
            return NONE;
        found = i;
    }
    return found;
}

/* Without a topology, hosts are put under the only switch that left or came in their sweep. */
static void group_sweep(Event *events, size_t count, const NameResolver *resolver)
{
    const uint32_t sole = sole_switch(events, count, resolver);
    AUTO(map_free) Map nodes = {0}, leaders = {0}, named = {0};
    for (uint32_t i = 0; i < count; i++)
        if (!events[i].peer_guid)
            map_put(&nodes, events[i].guid, i);
    for (size_t i = 0; i < count; i++) {
        const uint32_t leader = events[i].peer_guid ? map_get(&nodes, events[i].peer_guid)
                                : i != sole && events[i].hosts.count ? sole
                                                                     : NONE;
        if (leader != NONE) {
            events[i].is_consequence = true;
            if (events[i].hosts.count &&
                map_tally(&named, hash_text(events[i].hosts.items[0]->name) + leader) == 1)
                event_add_hosts(&events[leader], &events[i].hosts);
            map_tally(&leaders, leader);
        }
    }
    for (uint32_t i = 0; i < count; i++)
        if (map_get(&leaders, i) != NONE)
            event_append(&events[i],
                         label(", with %s", events[i].hosts.count
                                                ? hosts_label(&events[i].hosts).text
                                                : counted(map_get(&leaders, i), "adapter").text));
}

static bool is_of_one_sweep(const Timeline *events, size_t first, size_t index)
{
    return index < events->count && events->items[index].kind == events->items[first].kind &&
           events->items[index].time - events->items[first].time <= ONE_SWEEP_MS;
}

void presence_group(Timeline *events, const NameResolver *resolver)
{
    for (size_t first = 0, end = 0; first < events->count; first = end) {
        Event *start = &events->items[first];
        while (is_of_one_sweep(events, first, end))
            end++;
        if (start->kind == CHANGE_NODE_REMOVED || start->kind == CHANGE_NODE_ADDED)
            group_sweep(start, end - first, resolver);
    }
}

static Event incident_mark(EventKind kind, const Event *at)
{
    Event mark = event_make(kind, at->time, at->time, 0, "", "a switch is gone");
    mark.source = at->source;
    mark.logged = at->logged;
    return mark;
}

void presence_mark_lost_switches(Timeline *events, const NameResolver *resolver)
{
    Timeline marked = {0};
    bool in_incident = false;
    for (size_t first = 0, end = 0; first < events->count; first = end) {
        const Event *start = &events->items[first];
        bool opens = false;
        if (event_is_housekeeping(start))
            in_incident = start->kind == EVENT_INCIDENT_OPENED;
        for (end = first; end == first || is_of_one_sweep(events, first, end); end++) {
            Event *event = &events->items[end];
            if (event->kind == CHANGE_NODE_REMOVED && !event->cause &&
                resolver_is_switch(resolver, event->guid))
                event->cause = REMOVAL_OF_SWITCH;
            opens |= event->cause == REMOVAL_OF_SWITCH && !in_incident;
        }
        if (opens)
            ARRAY_PUSH(marked, incident_mark(EVENT_INCIDENT_OPENED, start));
        for (size_t i = first; i < end; i++)
            ARRAY_PUSH(marked, events->items[i]);
        if (opens)
            ARRAY_PUSH(marked, incident_mark(EVENT_INCIDENT_CLOSED, &events->items[end - 1]));
    }
    ARRAY_FREE(*events);
    *events = marked;
}
