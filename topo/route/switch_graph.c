#include "topo/route/switch_graph.h"

#include <string.h>

static uint32_t far_switch(const SwitchGraph *graph, const Port *port)
{
    const Fabric *fabric = graph->fabric;
    const bool is_usable = port_neighbour_switch(fabric, port) &&
                           (graph->least != STATE_ACTIVE || link_is_active(fabric, port)) &&
                           !(graph->unlinked && graph->unlinked[port_id(fabric, port)]);
    return is_usable ? graph->number_of[port_peer(fabric, port)->node] : NONE;
}

SwitchGraph switch_graph_make(const Fabric *fabric, const bool *unlinked, PortState least)
{
    const uint32_t count = (uint32_t)fabric->switches.count;
    SwitchGraph graph = {fabric,
                         unlinked,
                         least,
                         indices_all_none(fabric->nodes.count),
                         indices_all_none(fabric->ports.count),
                         NEW(uint32_t, count + 1),
                         .distances = NEW(uint8_t *, count),
                         .amounts = NEW(double, count)};
    NODES_EACH (node, fabric, fabric->switches) {
        graph.number_of[node_id(fabric, node)] = (uint32_t)graph.switches.count;
        ARRAY_PUSH(graph.switches, (PackedSwitch){node->lft, node->first_port, node->port_count});
    }
    ARRAY_EACH (const Port, port, fabric->ports)
        graph.leads_to[port_id(fabric, port)] = far_switch(&graph, port);
    for (uint32_t number = 0; number < count; number++) {
        NODE_PORTS_EACH (port, fabric, switch_graph_node(&graph, number))
            if (graph.leads_to[port_id(fabric, port)] != NONE)
                ARRAY_PUSH(graph.edges, (SwitchEdge){graph.leads_to[port_id(fabric, port)],
                                                     port_id(fabric, port)});
        graph.first_edge[number + 1] = (uint32_t)graph.edges.count;
    }
    ARRAY_PUSH(graph.edges, (SwitchEdge){NONE, NONE}); /* so that the array is never NULL */
    return graph;
}

void switch_graph_free(SwitchGraph *graph)
{
    for (size_t number = 0; number < graph->fabric->switches.count; number++)
        free(graph->distances[number]);
    for (size_t level = 0; level < COUNT_OF(graph->levels); level++)
        ARRAY_FREE(graph->levels[level]);
    free((void *)graph->distances);
    free(graph->number_of);
    free(graph->leads_to);
    free(graph->first_edge);
    free(graph->amounts);
    ARRAY_FREE(graph->edges);
    ARRAY_FREE(graph->switches);
    ARRAY_FREE(graph->visited);
}

uint32_t switch_graph_leaf(const SwitchGraph *graph, const Port *port)
{
    return node_is_host(port_node(graph->fabric, port))
               ? graph->leads_to[port_id(graph->fabric, port)]
               : NONE;
}

const uint8_t *switch_graph_distances(SwitchGraph *graph, uint32_t to)
{
    if (graph->distances[to])
        return graph->distances[to];
    const size_t count = graph->fabric->switches.count;
    uint8_t *distances = graph->distances[to] = memset(NEW(uint8_t, count), DISTANCE_NONE, count);
    AUTO_FREE Indices queue = {0};
    ARRAY_PUSH(queue, to);
    distances[to] = 0;
    for (size_t next = 0; next < queue.count; next++) {
        const uint32_t from = queue.items[next];
        for (uint32_t at = graph->first_edge[from]; at < graph->first_edge[from + 1]; at++) {
            const uint32_t far = graph->edges.items[at].to;
            if (distances[far] == DISTANCE_NONE && distances[from] + 1 < DISTANCE_NONE) {
                distances[far] = (uint8_t)(distances[from] + 1);
                ARRAY_PUSH(queue, far);
            }
        }
    }
    return distances;
}

/* What becomes of packets that leave by a port which leads to no further switch. */
static Fate last_hop(const SwitchGraph *graph, const Node *node, unsigned out, const Port *to)
{
    const Egress egress = route_egress(graph->fabric, node, out);
    if (egress.kind == EGRESS_UNKNOWN)
        return FATE_UNKNOWN;
    if (egress.kind == EGRESS_DEAD || (graph->unlinked && graph->unlinked[node->first_port + out]))
        return FATE_DEAD_PORT;
    return egress.arrival == port_id(graph->fabric, to) ? FATE_ARRIVES : FATE_MISDELIVERED;
}

void switch_graph_route(const SwitchGraph *graph, uint32_t from, const Port *to, uint32_t lid,
                        Route *route)
{
    const PortId delivering = graph->leads_to[port_id(graph->fabric, to)] == NONE ? NONE : to->peer;
    uint32_t count = 0;
    Fate fate = lid_is_unicast(lid) ? FATE_LOOP : FATE_NO_LID;
    while (fate == FATE_LOOP && count < ROUTE_PORTS_MAX) {
        const PackedSwitch *at = &graph->switches.items[from];
        const int out = lft_get(&at->lft, lid);
        if (out == LFT_UNREAD || out == LFT_NO_ROUTE) {
            fate = out == LFT_UNREAD ? FATE_UNKNOWN : FATE_NO_ENTRY;
            break;
        }
        const PortId port = out <= at->port_count ? at->first_port + (PortId)out : NONE;
        if (port != NONE)
            route->ports[count++] = port;
        if (port != NONE && port == delivering)
            fate = FATE_ARRIVES;
        else if (port == NONE || graph->leads_to[port] == NONE)
            fate = last_hop(graph, switch_graph_node(graph, from), (unsigned)out, to);
        else
            from = graph->leads_to[port];
    }
    route->count = count;
    route->fate = fate;
}

static void pour(SwitchGraph *graph, const uint8_t *distances, uint32_t into, double amount)
{
    if (graph->amounts[into] == 0)
        ARRAY_PUSH(graph->levels[distances[into]], into);
    graph->amounts[into] += amount;
}

static void pass_on(SwitchGraph *graph, const uint8_t *distances, uint32_t from, double *load)
{
    unsigned ways = 0;
    NEARER_EDGES_EACH (edge, graph, distances, from)
        ways++;
    const double share = graph->amounts[from] / MAX(ways, 1);
    NEARER_EDGES_EACH (edge, graph, distances, from) {
        pour(graph, distances, edge->to, share);
        if (load)
            load[edge->port] += share;
    }
    graph->amounts[from] = 0;
    ARRAY_PUSH(graph->visited, from);
}

bool switch_graph_spread(SwitchGraph *graph, uint32_t to, const Inflow *inflows, size_t count,
                         double *load)
{
    const uint8_t *distances = switch_graph_distances(graph, to);
    bool all_arrive = true;
    int farthest = 0;
    for (const Inflow *inflow = inflows; inflow < inflows + count; inflow++) {
        all_arrive &= distances[inflow->from] != DISTANCE_NONE;
        if (distances[inflow->from] != DISTANCE_NONE && inflow->amount > 0) {
            pour(graph, distances, inflow->from, inflow->amount);
            farthest = MAX(farthest, distances[inflow->from]);
        }
    }
    graph->visited.count = 0;
    for (int level = farthest; level >= 0; level--) {
        for (size_t i = 0; i < graph->levels[level].count; i++)
            pass_on(graph, distances, graph->levels[level].items[i], load);
        graph->levels[level].count = 0;
    }
    return all_arrive;
}

LeafGroups leaf_groups_make(const SwitchGraph *graph, const Indices *ports)
{
    AUTO(map_free) Map by_leaf = {0};
    LeafGroups groups = {0};
    PORTS_EACH (port, graph->fabric, *ports) {
        const uint32_t leaf = switch_graph_leaf(graph, port);
        if (leaf == NONE)
            continue;
        const uint32_t index = map_number(&by_leaf, leaf);
        if (index >= groups.count)
            ARRAY_PUSH(groups, (LeafGroup){.leaf = leaf});
        ARRAY_PUSH(groups.items[index].ports, port_id(graph->fabric, port));
    }
    return groups;
}

void leaf_groups_free(LeafGroups *groups)
{
    ARRAY_EACH (LeafGroup, group, *groups)
        ARRAY_FREE(group->ports);
    ARRAY_FREE(*groups);
}

static int compare_lids(const void *left, const void *right, void *fabric)
{
    return ORDER(fabric_port(fabric, *(const PortId *)left)->lid,
                 fabric_port(fabric, *(const PortId *)right)->lid);
}

/* A block of LIDs at a time, so that the part of every table that is needed stays in the cache. */
void switch_graph_each_route(const SwitchGraph *graph, const LeafGroups *groups,
                             RouteVisitor *visit, void *context)
{
    AUTO_FREE Indices ports = {0};
    ARRAY_EACH (const LeafGroup, group, *groups)
        ARRAY_EACH (const PortId, port, group->ports)
            ARRAY_PUSH(ports, *port);
    ARRAY_SORT_WITH(ports, compare_lids, graph->fabric);
    for (size_t first = 0; first < ports.count; first += LFT_BLOCK) {
        ARRAY_EACH (const LeafGroup, group, *groups) {
            for (size_t i = first; i < MIN(first + LFT_BLOCK, ports.count); i++) {
                const Port *to = fabric_port(graph->fabric, ports.items[i]);
                const uint32_t senders =
                    (uint32_t)group->ports.count - (graph->leads_to[ports.items[i]] == group->leaf);
                Route route;
                switch_graph_route(graph, group->leaf, to, to->lid, &route);
                if (senders)
                    visit(context, group, to, senders, &route);
            }
        }
    }
}
