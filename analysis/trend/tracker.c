#include "analysis/trend/tracker.h"

#define BER_FACTOR 10 /* a smaller change is noise */
#define REBOOT_DOWNS_MAX 4

struct PortWatch {
    Counters counters;
    double ber[BER_COUNT], first_ber[BER_COUNT];
    Millis first_read, read; /* 0 until its counters are */
    Millis seen;             /* on the fabric */
};

/* By GUID, so that a replaced adapter or switch starts afresh. */
static uint64_t key_of(const Fabric *fabric, const Port *port)
{
    return hash_mix(node_any_guid(fabric, port_node(fabric, port))) + port->number;
}

static const PortWatch *find_watch(const Tracker *tracker, const Fabric *fabric, const Port *port)
{
    const uint32_t index = map_get(&tracker->by_port, key_of(fabric, port));
    return index == NONE ? NULL : &tracker->watches.items[index];
}

static Trend *trend_for(Tracker *tracker, uint32_t watch, unsigned counter)
{
    const uint32_t index = map_number(&tracker->by_counter, (uint64_t)watch << 8 | counter);
    if (index >= tracker->trends.count)
        ARRAY_PUSH(tracker->trends, (Trend){watch, .counter = (uint8_t)counter});
    return &tracker->trends.items[index];
}

/* An adapter's counters start again when its host does. */
static bool far_host_restarted(const Tracker *tracker, const Fabric *fabric, const Port *port)
{
    const Port *peer = port_peer(fabric, port);
    if (!peer || port_on_switch(fabric, peer))
        return false;
    const PortWatch *was = find_watch(tracker, fabric, peer);
    const Counters *now = port_counters(fabric, peer);
    bool fell = !was || was->seen != tracker->last_time;
    for (Counter counter = 0; !fell && now && counter < COUNTER_COUNT; counter++)
        fell = counter_is_known(now, counter) && now->value[counter] < was->counters.value[counter];
    return fell;
}

/* What a link counts when it goes down for a reboot, or for a change of adapter, is no fault. */
static bool is_explained(const Tracker *tracker, const Fabric *fabric, const Port *port,
                         const Counters *before)
{
    const uint64_t downs = counter_growth(before, port_counters(fabric, port), COUNTER_LINK_DOWNED);
    return downs && downs <= REBOOT_DOWNS_MAX && far_host_restarted(tracker, fabric, port);
}

static void add_growth(Tracker *tracker, const Fabric *fabric, const Port *port, uint32_t index)
{
    const PortWatch *watch = &tracker->watches.items[index];
    const Counters *now = port_counters(fabric, port);
    if (!now || !watch->read || is_explained(tracker, fabric, port, &watch->counters))
        return;
    for (Counter counter = 0; counter < ERROR_COUNTER_COUNT; counter++) {
        const bool are_known =
            counter_is_known(now, counter) && counter_is_known(&watch->counters, counter);
        const uint64_t growth = are_known ? counter_growth(&watch->counters, now, counter) : 0;
        if (!growth)
            continue;
        Trend *trend = trend_for(tracker, index, counter);
        spans_spread(&tracker->spans, watch->read, fabric->scan.finished, (double)growth,
                     trend->series);
        trend->total += MIN(growth, UINT64_MAX - trend->total);
        trend->end = spans_index(&tracker->spans, fabric->scan.finished) + 1;
    }
}

/* A series starts once the ratio has left its first value, which stands for the time before. */
static void add_ber(Tracker *tracker, const Fabric *fabric, const Port *port, uint32_t index)
{
    const size_t span = spans_index(&tracker->spans, fabric->scan.finished);
    PortWatch *watch = &tracker->watches.items[index];
    for (BerKind kind = 0; kind < BER_COUNT; kind++) {
        const Ber ber = port_phy(fabric, port)->ber[kind];
        if (!ber_is_known(ber))
            continue;
        const double value = ber_value(ber),
                     first = watch->first_ber[kind] =
                         watch->ber[kind] > 0 ? watch->first_ber[kind] : value;
        const bool is_followed =
            map_get(&tracker->by_counter, (uint64_t)index << 8 | (COUNTER_COUNT + kind)) != NONE;
        watch->ber[kind] = value;
        if (!is_followed && value <= first * 2)
            continue;
        double *series = trend_for(tracker, index, COUNTER_COUNT + kind)->series;
        for (size_t at = is_followed ? span : 0; at < tracker->spans.count; at++)
            series[at] = at < span ? first : value;
    }
}

void tracker_add(Tracker *tracker, const Fabric *fabric)
{
    AUTO_FREE Indices ports = {0}, watches = {0};
    ARRAY_EACH (const Port, port, fabric->ports) {
        const Node *node = port_node(fabric, port);
        /* Twins with one GUID cannot be told apart from one snapshot to the next. */
        if (!port->number || !port_is_present(fabric, port) ||
            fabric_find_node(fabric, node->guid) != node)
            continue;
        const uint32_t index = map_number(&tracker->by_port, key_of(fabric, port));
        if (index >= tracker->watches.count)
            ARRAY_PUSH(tracker->watches, (PortWatch){.read = 0});
        ARRAY_PUSH(ports, port_id(fabric, port));
        ARRAY_PUSH(watches, index);
    }
    for (size_t i = 0; i < ports.count; i++) {
        add_growth(tracker, fabric, fabric_port(fabric, ports.items[i]), watches.items[i]);
        add_ber(tracker, fabric, fabric_port(fabric, ports.items[i]), watches.items[i]);
    }
    tracker->last_time = fabric->scan.finished;
    for (size_t i = 0; i < ports.count; i++) {
        PortWatch *watch = &tracker->watches.items[watches.items[i]];
        const Counters *now = port_counters(fabric, fabric_port(fabric, ports.items[i]));
        watch->seen = tracker->last_time;
        if (!now)
            continue;
        watch->counters = *now;
        watch->read = tracker->last_time;
        watch->first_read = watch->first_read ? watch->first_read : watch->read;
    }
}

/* False if there is nothing to report. */
static bool judge_ber(const Tracker *tracker, const PortWatch *watch, Trend *trend)
{
    const BerKind kind = trend->counter - COUNTER_COUNT;
    trend->end = tracker->spans.count;
    trend->kind = TREND_RISING;
    return watch->ber[kind] >= BER_FACTOR * watch->first_ber[kind];
}

/* A counter that has stopped at its maximum has not gone quiet. */
static void judge_counter(const Tracker *tracker, const PortWatch *watch, Trend *trend)
{
    const Spans *spans = &tracker->spans;
    trend->is_saturated = counter_is_saturated(&watch->counters, trend->counter);
    trend->first = spans_index(spans, watch->first_read + 1);
    trend->end = trend->is_saturated ? trend->end : spans_index(spans, watch->read) + 1;
    trend->kind = series_trend(spans, trend->series, trend->first, trend->end, &trend->weight);
    if (trend->is_saturated)
        trend->kind = TREND_RISING;
    if (trend->kind == TREND_BURST)
        trend->weight = (double)trend->total;
}

static int compare_worst_first(const void *left, const void *right)
{
    const Trend *a = left, *b = right;
    if (a->kind != b->kind)
        return ORDER(a->kind, b->kind);
    if (a->weight != b->weight)
        return ORDER(b->weight, a->weight);
    return a->port != b->port ? ORDER(a->port, b->port) : ORDER(a->counter, b->counter);
}

void tracker_finish(Tracker *tracker, const Fabric *last)
{
    AUTO_FREE PortId *port_of = indices_all_none(tracker->watches.count);
    ARRAY_EACH (const Port, port, last->ports) {
        const uint32_t index =
            port_is_present(last, port) ? map_get(&tracker->by_port, key_of(last, port)) : NONE;
        if (index == NONE)
            continue;
        const PortWatch *watch = &tracker->watches.items[index];
        port_of[index] = port_id(last, port);
        for (Counter counter = 0; counter < ERROR_COUNTER_COUNT; counter++)
            tracker->stuck += counter_is_saturated(&watch->counters, counter) &&
                              map_get(&tracker->by_counter, (uint64_t)index << 8 | counter) == NONE;
    }
    ARRAY_EACH (Trend, trend, tracker->trends) {
        if (port_of[trend->watch] == NONE)
            continue;
        const PortWatch *watch = &tracker->watches.items[trend->watch];
        if (!trend_is_of_ber(trend))
            judge_counter(tracker, watch, trend);
        if (!trend_is_of_ber(trend) || judge_ber(tracker, watch, trend))
            trend->port = fabric_port(last, port_of[trend->watch]);
    }
    ARRAY_KEEP_IF(trend, tracker->trends, trend->port);
    ARRAY_SORT(tracker->trends, compare_worst_first);
}

void tracker_free(Tracker *tracker)
{
    map_free(&tracker->by_port);
    map_free(&tracker->by_counter);
    ARRAY_FREE(tracker->watches);
    ARRAY_FREE(tracker->trends);
}
