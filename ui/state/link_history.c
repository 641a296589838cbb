#include "ui/state/link_history.h"

#include "topo/parts/samples.h"
#include "ui/state/bookmark.h"

#include <math.h>

/* NULL unless the port had the same cable then. */
static const Port *same_link_end(const Fabric *before, const Fabric *fabric, const Port *port)
{
    const Port *was = bookmark_port(before, bookmark_of(fabric, port));
    const Port *peer = was ? port_peer(before, was) : NULL;
    return peer && port_key(before, peer) == port_key(fabric, port_peer(fabric, port)) ? was : NULL;
}

/* False if some growth may have gone unseen. */
static bool add_new_errors(const Counters *before, const Counters *now, double *sum)
{
    bool is_whole = true;
    for (Counter counter = 0; counter < ERROR_COUNTER_COUNT; counter++) {
        const bool is_known = counter_is_known(before, counter) && counter_is_known(now, counter);
        *sum += is_known ? (double)counter_growth(before, now, counter) : 0;
        is_whole &= is_known && !counter_is_saturated(now, counter);
    }
    return is_whole;
}

/* The samples would not do: those of a whole scan leave out the time since the last refresh. */
static double new_errors(const Fabric *before, const Port *was, const Fabric *fabric,
                         const Port *port)
{
    double sum = 0;
    const bool near = add_new_errors(port_counters(before, was), port_counters(fabric, port), &sum),
               far = add_new_errors(port_counters(before, port_peer(before, was)),
                                    port_counters(fabric, port_peer(fabric, port)), &sum);
    return sum > 0 || (near && far) ? sum : NAN;
}

/* Either end may have been measured without the other. */
static double load(const Fabric *fabric, const Port *port)
{
    double near, far;
    return fmax(port_utilization(fabric, port, &near) ? near : NAN,
                port_utilization(fabric, port_peer(fabric, port), &far) ? far : NAN);
}

LinkHistory link_history_extend(const LinkHistory *earlier, const Fabric *before,
                                const Fabric *fabric)
{
    if (!fabric_has_counters(fabric))
        return (LinkHistory){0};
    const LinkHistory history = {MIN(earlier->length + 1, HISTORY_LENGTH),
                                 NEW(LinkSeries, fabric->links.count),
                                 indices_all_none(fabric->ports.count)};
    for (uint32_t link = 0; link < fabric->links.count; link++) {
        const Port *port = fabric_port(fabric, fabric->links.items[link]);
        const Port *was = same_link_end(before, fabric, port);
        const double newest[] = {[SERIES_LOAD] = load(fabric, port),
                                 [SERIES_ERRORS] =
                                     was ? new_errors(before, was, fabric, port) : NAN};
        history.link_of[port_id(fabric, port)] = history.link_of[port->peer] = link;
        for (SeriesKind kind = 0; kind < SERIES_COUNT; kind++) {
            const double *old = was ? link_series(earlier, port_id(before, was), kind) : NULL;
            double *values = history.links[link].values[kind];
            for (size_t i = 0; i + 1 < HISTORY_LENGTH; i++)
                values[i] = old ? old[i + 1] : NAN;
            values[HISTORY_LENGTH - 1] = newest[kind];
        }
    }
    return history;
}

void link_history_free(LinkHistory *history)
{
    free(history->links);
    free(history->link_of);
}

const double *link_series(const LinkHistory *history, PortId port, SeriesKind kind)
{
    return history->length && history->link_of[port] != NONE
               ? history->links[history->link_of[port]].values[kind]
               : NULL;
}

double series_sum(const double *series)
{
    double sum = 0;
    for (size_t i = 0; series && i < HISTORY_LENGTH; i++)
        sum += isnan(series[i]) ? 0 : series[i];
    return sum;
}
