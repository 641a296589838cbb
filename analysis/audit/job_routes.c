#include "analysis/audit/job_routes.h"

#include "topo/parts/firmware.h"
#include "topo/route/switch_graph.h"

typedef struct {
    JobRoutes *routes;
    const Fabric *fabric;
    bool *is_watched; /* by PortId */
    Map noted;        /* each place with each host port that it has already */
} Walk;

static void note_hosts(Walk *walk, PortId at, const PortId *ports, size_t count)
{
    walk->routes->is_crossed[at] = true;
    if (!walk->is_watched[at] ||
        map_tally(&walk->noted, (uint64_t)at << 33 | (uint64_t)(count > 1) << 32 | ports[0]) > 1)
        return;
    HostSet *hosts = &walk->routes->crossing.items[map_get(&walk->routes->places, at)];
    for (size_t i = 0; i < count; i++)
        host_set_add(hosts, walk->fabric,
                     port_node(walk->fabric, fabric_port(walk->fabric, ports[i])));
}

/* The cable at a switch's port, and that switch. */
static void note_hop(Walk *walk, PortId out, const PortId *ports, size_t count)
{
    const Port *port = fabric_port(walk->fabric, out);
    note_hosts(walk, out, ports, count);
    note_hosts(walk, out - port->number, ports, count);
    if (port->peer != NONE)
        note_hosts(walk, port->peer, ports, count);
}

static void note_route(void *context, const LeafGroup *group, const Port *to, uint32_t senders,
                       const Route *route)
{
    Walk *walk = context;
    const PortId receiver = port_id(walk->fabric, to);
    (void)senders;
    walk->routes->has_unknown |= route->fate == FATE_UNKNOWN;
    for (uint32_t hop = 0; hop < route->count; hop++) {
        note_hop(walk, route->ports[hop], group->ports.items, group->ports.count);
        note_hop(walk, route->ports[hop], &receiver, 1);
    }
    /* A switch with no entry ends the route without a port to leave by. */
    const Port *last = route->count ? fabric_port(walk->fabric, route->ports[route->count - 1])
                                    : fabric_port(walk->fabric, group->ports.items[0]);
    if (route->fate == FATE_NO_ENTRY && last->peer != NONE) {
        const PortId end = port_neighbour(walk->fabric, last)->first_port;
        note_hosts(walk, end, group->ports.items, group->ports.count);
        note_hosts(walk, end, &receiver, 1);
    }
}

/* Shortest paths are the same both ways, so noting each destination notes every host. */
static void note_shortest_paths(Walk *walk, SwitchGraph *graph, const LeafGroups *groups)
{
    AUTO_FREE ARRAY(Inflow) inflows = {0};
    ARRAY_EACH (const LeafGroup, group, *groups)
        ARRAY_PUSH(inflows, (Inflow){group->leaf, 1});
    ARRAY_EACH (const LeafGroup, group, *groups) {
        const uint8_t *distances = switch_graph_distances(graph, group->leaf);
        switch_graph_spread(graph, group->leaf, inflows.items, inflows.count, NULL);
        ARRAY_EACH (const uint32_t, from, graph->visited)
            NEARER_EDGES_EACH (edge, graph, distances, *from)
                note_hop(walk, edge->port, group->ports.items, group->ports.count);
    }
}

static bool follows_tables(const Fabric *fabric)
{
    bool has_table = false;
    NODES_EACH (node, fabric, fabric->switches) {
        if (node_firmware(fabric, node)->adaptive_routing == FEATURE_ON)
            return false;
        has_table |= node->lft.size != 0;
    }
    return has_table;
}

JobRoutes job_routes_make(const Fabric *fabric, const Indices *host_ports, const Indices *watched)
{
    JobRoutes routes = {NEW(bool, fabric->ports.count), .by_tables = follows_tables(fabric)};
    Walk walk = {&routes, fabric, .is_watched = NEW(bool, fabric->ports.count)};
    ARRAY_EACH (const PortId, port, *watched) {
        walk.is_watched[*port] = true;
        if (map_number(&routes.places, *port) >= routes.crossing.count)
            ARRAY_PUSH(routes.crossing, (HostSet){0});
    }
    AUTO(switch_graph_free) SwitchGraph graph =
        switch_graph_make(fabric, NULL, routes.by_tables ? STATE_ACTIVE : STATE_INIT);
    AUTO(leaf_groups_free) LeafGroups groups = leaf_groups_make(&graph, host_ports);
    ARRAY_EACH (const PortId, port, *host_ports)
        if (port_neighbour_switch(fabric, fabric_port(fabric, *port)))
            note_hop(&walk, fabric_port(fabric, *port)->peer, port, 1);
    if (routes.by_tables)
        switch_graph_each_route(&graph, &groups, note_route, &walk);
    else
        note_shortest_paths(&walk, &graph, &groups);
    free(walk.is_watched);
    map_free(&walk.noted);
    return routes;
}

void job_routes_free(JobRoutes *routes)
{
    ARRAY_EACH (HostSet, hosts, routes->crossing)
        ARRAY_FREE(*hosts);
    ARRAY_FREE(routes->crossing);
    map_free(&routes->places);
    free(routes->is_crossed);
}

void job_routes_add_crossing(const JobRoutes *routes, PortId port, HostSet *hosts)
{
    const uint32_t place = map_get(&routes->places, port);
    if (place != NONE)
        host_set_add_all(hosts, &routes->crossing.items[place]);
}
