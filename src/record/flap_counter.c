#include "src/record/flap_counter.h"

#include "topo/model/labels.h"
#include "topo/parts/counters.h"

typedef struct {
    uint64_t times;
    Millis since;
    bool saturated;
} Flaps;

/* A host's own counter starts again when it boots, and cannot be read while it is away. */
static bool is_witness(const Fabric *fabric, const Port *port)
{
    return port->number && (port_on_switch(fabric, port) ||
                            (port->peer != NONE && !port_neighbour_switch(fabric, port)));
}

static Flaps advance(DownCount *count, const Fabric *fabric, const Port *port)
{
    const Counters *counters = port_counters(fabric, port);
    count->seen_down += count->was_cabled && port->link == LINK_NONE;
    if (port->link != LINK_UNKNOWN)
        count->was_cabled = port->link != LINK_NONE;
    if (!counter_is_known(counters, COUNTER_LINK_DOWNED))
        return (Flaps){0};
    const uint64_t value = counters->value[COUNTER_LINK_DOWNED];
    /* One that fell was cleared, and has counted from zero. */
    const uint64_t grown = !count->read_at         ? 0
                           : value >= count->value ? value - count->value
                                                   : value;
    const Flaps flaps = {grown - MIN(grown, count->seen_down), count->read_at,
                         counter_is_saturated(counters, COUNTER_LINK_DOWNED)};
    *count = (DownCount){value, MAX(fabric->scan.started, 1), 0, count->was_cabled};
    return flaps;
}

static Event describe(const Fabric *fabric, const Port *port, const Flaps *flaps)
{
    const Port *peer = port_peer(fabric, port);
    const bool is_host = peer && !port_on_switch(fabric, peer);
    const Port *subject = is_host ? peer : port, *other = is_host ? port : peer;
    const Label name = is_host ? place_label(fabric, peer) : cable_label(fabric, port);
    const Label how_often = flaps->saturated
                                ? label("%s or more", counted(flaps->times, "time").text)
                            : flaps->times == 1 ? label("once")
                                                : counted(flaps->times, "time");
    Event event = event_make(
        EVENT_FLAPPING, flaps->since, fabric->scan.finished, port_node(fabric, subject)->guid,
        name.text, "%s%s %s %s between two scans, by LinkDownedCounter%s",
        is_host ? ""
        : peer  ? "the cable "
                : "the link at ",
        name.text, is_host ? "left and came back" : "went down and came back", how_often.text,
        flaps->saturated ? ", which is now full and counts no more" : "");
    event.count = flaps->times;
    event.peer_guid = other ? port_node(fabric, other)->guid : 0;
    return event;
}

static int compare_worst_first(const void *left, const void *right)
{
    const Event *a = left, *b = right;
    return a->count != b->count ? ORDER(b->count, a->count) : text_natural_order(a->name, b->name);
}

Timeline flap_counter_update(FlapCounter *flap_counter, const Fabric *fabric)
{
    FlapCounter next = {0};
    AUTO_FREE Flaps *flaps = NEW(Flaps, fabric->ports.count);
    ARRAY_EACH (const Port, port, fabric->ports) {
        if (!is_witness(fabric, port))
            continue;
        const uint64_t key = hash_mix(port_node(fabric, port)->guid) + port->number;
        const uint32_t known = map_get(&flap_counter->index, key);
        DownCount count = known == NONE ? (DownCount){0} : flap_counter->ports.items[known];
        /* Both ends count the same outages: the cable gets the higher figure. */
        const Flaps here = advance(&count, fabric, port);
        const PortId cable = port->peer == NONE || port_is_first_end(fabric, port)
                                 ? port_id(fabric, port)
                                 : port->peer;
        if (here.times > flaps[cable].times)
            flaps[cable] = here;
        map_put(&next.index, key, (uint32_t)next.ports.count);
        ARRAY_PUSH(next.ports, count);
    }
    flap_counter_free(flap_counter);
    *flap_counter = next;

    Timeline events = {0};
    for (PortId id = 0; id < fabric->ports.count; id++)
        if (flaps[id].times)
            ARRAY_PUSH(events, describe(fabric, fabric_port(fabric, id), &flaps[id]));
    ARRAY_SORT(events, compare_worst_first);
    return events;
}

void flap_counter_free(FlapCounter *flap_counter)
{
    map_free(&flap_counter->index);
    ARRAY_FREE(flap_counter->ports);
}
