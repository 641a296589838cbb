#include "ui/state/statistics.h"

#include "analysis/table/counter_columns.h"
#include "topo/parts/samples.h"

static bool ranks_before(RankedLink a, RankedLink b)
{
    return a.growth != b.growth ? a.growth > b.growth : a.value > b.value;
}

static void rank(Ranking *ranking, RankedLink link)
{
    size_t place = ranking->count;
    for (; place && ranks_before(link, ranking->items[place - 1]); place--)
        if (place < LINKS_RANKED)
            ranking->items[place] = ranking->items[place - 1];
    if (place < LINKS_RANKED)
        ranking->items[place] = link;
    ranking->count += ranking->count < LINKS_RANKED;
}

/* Either end may have been measured without the other. */
static void rank_link(Statistics *statistics, const Fabric *fabric, const LinkHistory *history,
                      const Port *port)
{
    const PortId id = port_id(fabric, port);
    uint64_t errors;
    double near = -1, far = -1, sent = 0, received = 0;
    if (cable_errors(fabric, port, &errors) && errors)
        rank(&statistics->worst,
             (RankedLink){id, (double)errors, series_sum(link_series(history, id, SERIES_ERRORS))});
    near = port_utilization(fabric, port, &near) ? near : -1;
    far = port_utilization(fabric, port_peer(fabric, port), &far) ? far : -1;
    const Port *busier = near >= far ? port : port_peer(fabric, port);
    if (MAX(near, far) < 0)
        return;
    port_xmit_gbps(fabric, busier, &sent);
    port_rcv_gbps(fabric, busier, &received);
    rank(&statistics->busiest,
         (RankedLink){sent >= received ? port_id(fabric, busier) : busier->peer,
                      .value = MAX(near, far)});
}

Statistics statistics_make(const Fabric *fabric, const LinkHistory *history)
{
    Statistics statistics = {.links = fabric_cable_count(fabric)};
    PORTS_EACH (port, fabric, fabric->links) {
        statistics.unrated += !rate_is_known(link_rate(fabric, port));
        if (!port_is_negligible(fabric, port))
            rank_link(&statistics, fabric, history, port);
    }
    return statistics;
}
