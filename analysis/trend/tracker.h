/* Follows every port's error counters through snapshots, which it is given one at a time. Its
 * memory grows with the ports, and not with the snapshots. */
#pragma once

#include "analysis/trend/series.h"
#include "topo/parts/counters.h"
#include "topo/parts/phy.h"

/* One counter, or one bit error ratio, of one port. */
typedef struct {
    uint32_t watch;           /* in Tracker.watches */
    uint8_t counter;          /* a Counter; or COUNTER_COUNT plus a BerKind */
    bool is_saturated;        /* nothing is known from `end` on */
    size_t first, end;        /* the spans in which it is known */
    double series[SPANS_MAX]; /* the growth in each span; of a ratio, its last value there */

    /* Set by tracker_finish. */
    const Port *port; /* in the last snapshot */
    uint64_t total;
    TrendKind kind;
    double weight; /* ranks those of one kind */
} Trend;

typedef struct PortWatch PortWatch;

typedef struct {
    Spans spans;
    Map by_port, by_counter;
    ARRAY(PortWatch) watches;
    ARRAY(Trend) trends;
    Millis last_time;
    size_t stuck; /* counters that were saturated all the time */
} Tracker;

static inline bool trend_is_of_ber(const Trend *trend)
{
    return trend->counter >= COUNTER_COUNT;
}

/* The snapshots come in the order of time, within the spans. */
void tracker_add(Tracker *tracker, const Fabric *fabric);
/* Keeps the trends of the ports that the last snapshot has, worst first. They borrow it. */
void tracker_finish(Tracker *tracker, const Fabric *last);
void tracker_free(Tracker *tracker);
