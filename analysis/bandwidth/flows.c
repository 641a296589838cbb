#include "analysis/bandwidth/flows.h"

#include <float.h>

#define ROUNDING 1e-9

Traffic traffic_make(SwitchGraph *graph, Routing routing)
{
    const Fabric *fabric = graph->fabric;
    Traffic traffic = {graph, routing, NEW(double, fabric->ports.count),
                       .load = NEW(double, fabric->ports.count)};
    PORTS_EACH (port, fabric, fabric->links)
        traffic.gbps[port_id(fabric, port)] = traffic.gbps[port->peer] =
            rate_data_gbps(link_rate(fabric, port));
    return traffic;
}

void traffic_free(Traffic *traffic)
{
    free(traffic->gbps);
    free(traffic->load);
}

void traffic_move_load(Traffic *traffic, double *sum, double weight, const Indices *links)
{
    for (size_t i = 0; i < (links ? links->count : traffic->graph->fabric->ports.count); i++) {
        const size_t link = links ? links->items[i] : i;
        sum[link] += traffic->load[link] * weight;
        traffic->load[link] = 0;
    }
}

static const Port *port_at(const Traffic *traffic, PortId id)
{
    return fabric_port(traffic->graph->fabric, id);
}

static uint32_t leaf_of(const Traffic *traffic, PortId id)
{
    return traffic->graph->leads_to[id];
}

static bool find_route(const Traffic *traffic, uint32_t leaf, PortId to, Route *route)
{
    switch_graph_route(traffic->graph, leaf, port_at(traffic, to), port_at(traffic, to)->lid,
                       route);
    return route->fate == FATE_ARRIVES;
}

static void add_route(void *context, const LeafGroup *group, const Port *to, uint32_t senders,
                      const Route *route)
{
    Traffic *traffic = context;
    (void)group, (void)to;
    if (route->fate == FATE_ARRIVES)
        for (uint32_t hop = 0; hop < route->count; hop++)
            traffic->load[route->ports[hop]] += senders;
    else if (route->fate == FATE_UNKNOWN)
        traffic->has_unknown = true;
    else
        traffic->lost += senders;
}

static void add_by_tables(Traffic *traffic, const Flow *flow)
{
    Route route;
    find_route(traffic, leaf_of(traffic, flow->from), flow->to, &route);
    add_route(traffic, NULL, NULL, 1, &route);
}

static int compare_destinations(const void *left, const void *right, void *traffic)
{
    return ORDER(leaf_of(traffic, ((const Flow *)left)->to),
                 leaf_of(traffic, ((const Flow *)right)->to));
}

/* Spreads the flows from `first` on that share its destination's leaf, and returns their end. */
static size_t spread_group(Traffic *traffic, const Flows *flows, size_t first, double *load)
{
    const uint32_t to = leaf_of(traffic, flows->items[first].to);
    AUTO_FREE ARRAY(Inflow) inflows = {0};
    size_t end = first;
    for (; end < flows->count && leaf_of(traffic, flows->items[end].to) == to; end++)
        ARRAY_PUSH(inflows, (Inflow){leaf_of(traffic, flows->items[end].from), 1});
    switch_graph_spread(traffic->graph, to, inflows.items, inflows.count, load);
    return end;
}

static bool is_connected(const Traffic *traffic, uint32_t from, uint32_t to)
{
    return switch_graph_distances(traffic->graph, to)[from] != DISTANCE_NONE;
}

void traffic_add_flows(Traffic *traffic, Flows *flows)
{
    const bool is_adaptive = traffic->routing == ROUTING_ADAPTIVE;
    ARRAY_EACH (const Flow, flow, *flows) {
        traffic->load[flow->from]++;
        if (!is_adaptive)
            add_by_tables(traffic, flow);
        else if (is_connected(traffic, leaf_of(traffic, flow->from), leaf_of(traffic, flow->to)))
            traffic->load[port_at(traffic, flow->to)->peer]++;
        else
            traffic->lost++;
    }
    if (is_adaptive)
        ARRAY_SORT_WITH(*flows, compare_destinations, traffic);
    for (size_t first = 0; is_adaptive && first < flows->count;)
        first = spread_group(traffic, flows, first, traffic->load);
}

static void spread_to_leaf(Traffic *traffic, const LeafGroups *groups, const LeafGroup *target)
{
    AUTO_FREE ARRAY(Inflow) inflows = {0};
    size_t senders = 0;
    ARRAY_EACH (const LeafGroup, group, *groups) {
        const size_t flows = group->ports.count * target->ports.count;
        ARRAY_PUSH(inflows, (Inflow){group->leaf, (double)flows});
        if (is_connected(traffic, group->leaf, target->leaf))
            senders += group->ports.count;
        else
            traffic->lost += flows;
    }
    switch_graph_spread(traffic->graph, target->leaf, inflows.items, inflows.count, traffic->load);
    ARRAY_EACH (const PortId, to, target->ports)
        traffic->load[port_at(traffic, *to)->peer] += (double)senders - 1;
}

void traffic_add_all_to_all(Traffic *traffic, const Indices *ports)
{
    AUTO(leaf_groups_free) LeafGroups groups = leaf_groups_make(traffic->graph, ports);
    ARRAY_EACH (const PortId, from, *ports)
        traffic->load[*from] += (double)ports->count - 1;
    if (traffic->routing == ROUTING_TABLES)
        switch_graph_each_route(traffic->graph, &groups, add_route, traffic);
    else
        ARRAY_EACH (const LeafGroup, group, groups)
            spread_to_leaf(traffic, &groups, group);
}

static double share_of(const Traffic *traffic, PortId link)
{
    return traffic->gbps[link] / traffic->load[link];
}

static double gbps_by_tables(const Traffic *traffic, const Flow *flow)
{
    Route route;
    double gbps = find_route(traffic, leaf_of(traffic, flow->from), flow->to, &route)
                      ? share_of(traffic, flow->from)
                      : 0;
    for (uint32_t hop = 0; gbps > 0 && hop < route.count; hop++)
        gbps = MIN(gbps, share_of(traffic, route.ports[hop]));
    return gbps;
}

/* By switch, for those of the last spread: the least share on any way on from there. */
static void find_least_shares(const Traffic *traffic, uint32_t to, double *least)
{
    SwitchGraph *graph = traffic->graph;
    const uint8_t *distances = switch_graph_distances(graph, to);
    for (size_t i = graph->visited.count; i--;) {
        const uint32_t from = graph->visited.items[i];
        double gbps = DBL_MAX;
        NEARER_EDGES_EACH (edge, graph, distances, from)
            gbps = MIN(gbps, MIN(least[edge->to], share_of(traffic, edge->port)));
        least[from] = gbps;
    }
}

double traffic_total_gbps(Traffic *traffic, const Flows *flows)
{
    AUTO_FREE double *least = NEW(double, traffic->graph->fabric->switches.count);
    double total = 0;
    for (size_t index = 0, end = 0; index < flows->count; index++) {
        const Flow *flow = &flows->items[index];
        const uint32_t from = leaf_of(traffic, flow->from), to = leaf_of(traffic, flow->to);
        if (traffic->routing == ROUTING_TABLES) {
            total += gbps_by_tables(traffic, flow);
            continue;
        }
        if (index == end) {
            end = spread_group(traffic, flows, index, NULL);
            find_least_shares(traffic, to, least);
        }
        const double own = MIN(share_of(traffic, flow->from), traffic->gbps[flow->to]);
        total += is_connected(traffic, from, to) ? MIN(own, least[from]) : 0;
    }
    return total;
}

PortId traffic_bottleneck(Traffic *traffic, const double *load)
{
    const Fabric *fabric = traffic->graph->fabric;
    PortId worst = NONE;
    double least = DBL_MAX;
    for (PortId link = 0; link < fabric->ports.count; link++) {
        if (load[link] <= 0)
            continue;
        const Port *port = fabric_port(fabric, link);
        const bool is_between_switches =
            port_on_switch(fabric, port) && port_neighbour_switch(fabric, port);
        const double share =
            traffic->gbps[link] / load[link] * (is_between_switches ? 1 + 2 * ROUNDING : 1);
        traffic->has_unknown |= traffic->gbps[link] == 0;
        if (share < least * (1 - ROUNDING)) {
            least = share;
            worst = link;
        }
    }
    return worst;
}
