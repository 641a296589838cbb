#include "src/record/downs.h"

#include "topo/model/labels.h"
#include "topo/parts/counters.h"

typedef struct {
    uint64_t times;
    Millis since;
    bool saturated;
} Unseen;

/* A host's own counter starts again when it boots, and cannot be read while it is away. */
static bool is_witness(const Fabric *fabric, const Port *port)
{
    return port->number && (port_on_switch(fabric, port) ||
                            (port->peer != NONE && !port_neighbour_switch(fabric, port)));
}

static Unseen advance(DownCount *count, const Fabric *fabric, const Port *port)
{
    const Counters *counters = port_counters(fabric, port);
    count->seen_down += count->was_cabled && port->link == LINK_NONE;
    if (port->link != LINK_UNKNOWN)
        count->was_cabled = port->link != LINK_NONE;
    if (!counter_is_known(counters, COUNTER_LINK_DOWNED))
        return (Unseen){0};
    const uint64_t value = counters->value[COUNTER_LINK_DOWNED];
    /* One that fell was cleared, and has counted from zero. */
    const uint64_t grown = !count->read_at         ? 0
                           : value >= count->value ? value - count->value
                                                   : value;
    const Unseen unseen = {grown - MIN(grown, count->seen_down), count->read_at,
                           counter_is_saturated(counters, COUNTER_LINK_DOWNED)};
    *count = (DownCount){value, MAX(fabric->scan.started, 1), 0, count->was_cabled};
    return unseen;
}

static Event describe(const Fabric *fabric, const Port *port, const Unseen *unseen)
{
    const Port *peer = port_peer(fabric, port);
    const bool is_host = peer && !port_on_switch(fabric, peer);
    const Port *subject = is_host ? peer : port, *other = is_host ? port : peer;
    const Label name = is_host ? place_label(fabric, peer) : cable_label(fabric, port);
    const Label how_often = unseen->saturated
                                ? label("%s or more", counted(unseen->times, "time").text)
                            : unseen->times == 1 ? label("once")
                                                 : counted(unseen->times, "time");
    Event event = event_make(
        EVENT_FLAPPING, unseen->since, fabric->scan.finished, port_node(fabric, subject)->guid,
        name.text, "%s%s %s %s between two scans, by LinkDownedCounter%s",
        is_host ? ""
        : peer  ? "the cable "
                : "the link at ",
        name.text, is_host ? "left and came back" : "went down and came back", how_often.text,
        unseen->saturated ? ", which is now full and counts no more" : "");
    event.count = unseen->times;
    event.peer_guid = other ? port_node(fabric, other)->guid : 0;
    return event;
}

static int compare_worst_first(const void *left, const void *right)
{
    const Event *a = left, *b = right;
    return a->count != b->count ? ORDER(b->count, a->count) : text_natural_order(a->name, b->name);
}

Timeline downs_update(Downs *downs, const Fabric *fabric)
{
    Downs next = {0};
    AUTO_FREE Unseen *unseen = NEW(Unseen, fabric->ports.count);
    ARRAY_EACH (const Port, port, fabric->ports) {
        if (!is_witness(fabric, port))
            continue;
        const uint64_t key = hash_mix(port_node(fabric, port)->guid) + port->number;
        const uint32_t known = map_get(&downs->index, key);
        DownCount count = known == NONE ? (DownCount){0} : downs->ports.items[known];
        /* Both ends count the same outages: the cable gets the higher figure. */
        const Unseen here = advance(&count, fabric, port);
        const PortId cable = port->peer == NONE || port_is_first_end(fabric, port)
                                 ? port_id(fabric, port)
                                 : port->peer;
        if (here.times > unseen[cable].times)
            unseen[cable] = here;
        map_put(&next.index, key, (uint32_t)next.ports.count);
        ARRAY_PUSH(next.ports, count);
    }
    downs_free(downs);
    *downs = next;

    Timeline events = {0};
    for (PortId id = 0; id < fabric->ports.count; id++)
        if (unseen[id].times)
            ARRAY_PUSH(events, describe(fabric, fabric_port(fabric, id), &unseen[id]));
    ARRAY_SORT(events, compare_worst_first);
    return events;
}

void downs_free(Downs *downs)
{
    map_free(&downs->index);
    ARRAY_FREE(downs->ports);
}
