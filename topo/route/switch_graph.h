/* The switches and the cables between them, packed for many searches. Switches are numbered
 * as in Fabric.switches. */
#pragma once

#include "topo/route/trace.h"

#define DISTANCE_NONE UINT8_MAX

typedef struct {
    uint32_t to;
    PortId port; /* that it leaves by */
} SwitchEdge;

/* What a walk needs of a Node. It borrows the table. */
typedef struct {
    Lft lft;
    PortId first_port;
    uint8_t port_count;
} PackedSwitch;

typedef struct {
    const Fabric *fabric;
    const bool *unlinked;
    PortState least;
    uint32_t *number_of;  /* by NodeId */
    uint32_t *leads_to;   /* by PortId: the switch that data gets to from there, or NONE */
    uint32_t *first_edge; /* by switch, and one more */
    ARRAY(SwitchEdge) edges;
    ARRAY(PackedSwitch) switches;
    uint8_t **distances; /* by the switch that they lead to; made on first use */

    /* For switch_graph_spread. */
    double *amounts;
    Indices levels[DISTANCE_NONE];
    Indices visited;
} SwitchGraph;

/* `unlinked`, by PortId, has both ends of the cables to leave out. It may be NULL. With
 * STATE_ACTIVE, those that carry no data are left out too. */
SwitchGraph switch_graph_make(const Fabric *fabric, const bool *unlinked, PortState least);
void switch_graph_free(SwitchGraph *graph);

/* The switch that a host's port carries data to, or NONE. */
uint32_t switch_graph_leaf(const SwitchGraph *graph, const Port *port);
/* By switch: the fewest hops to this one. */
const uint8_t *switch_graph_distances(SwitchGraph *graph, uint32_t to);

#define ROUTE_PORTS_MAX 64

/* The switch ports that packets leave by, without the cost of a Trace. */
typedef struct {
    PortId ports[ROUTE_PORTS_MAX];
    uint32_t count;
    Fate fate;
} Route;

/* Follows the forwarding tables to one of the port's LIDs. */
void switch_graph_route(const SwitchGraph *graph, uint32_t from, const Port *to, uint32_t lid,
                        Route *route);

/* Flows that enter at one switch. */
typedef struct {
    uint32_t from;
    double amount;
} Inflow;

/* Spreads the flows as adaptive routing does: evenly, at each switch, over the ports with the
 * fewest hops to `to`. It adds them to `load`, by PortId, unless that is NULL, and leaves the
 * switches that they pass in `visited`, farthest first. False if some have no way there. */
bool switch_graph_spread(SwitchGraph *graph, uint32_t to, const Inflow *inflows, size_t count,
                         double *load);

/* The edges of a switch that lead one hop nearer, by these distances. */
#define NEARER_EDGES_EACH(edge, graph, distances, from)                                            \
    for (const SwitchEdge *edge = (graph)->edges.items + (graph)->first_edge[from],                \
                          *edge##_end = (graph)->edges.items + (graph)->first_edge[(from) + 1];    \
         edge != edge##_end; edge++)                                                               \
        if ((distances)[edge->to] < (distances)[from])

/* Host ports, leaf by leaf. */
typedef struct {
    uint32_t leaf;
    Indices ports;
} LeafGroup;

typedef ARRAY(LeafGroup) LeafGroups;

/* Ports that have no leaf are left out. */
LeafGroups leaf_groups_make(const SwitchGraph *graph, const Indices *ports);
void leaf_groups_free(LeafGroups *groups);

/* `senders` counts the group's ports, without `to` itself. */
typedef void RouteVisitor(void *context, const LeafGroup *group, const Port *to, uint32_t senders,
                          const Route *route);

/* The routes from each group to each port of all groups, at its base LID. The ports of a leaf share
 * their way to a destination, so the work is leaves times ports. */
void switch_graph_each_route(const SwitchGraph *graph, const LeafGroups *groups,
                             RouteVisitor *visit, void *context);

static inline const Node *switch_graph_node(const SwitchGraph *graph, uint32_t number)
{
    return fabric_node(graph->fabric, graph->fabric->switches.items[number]);
}
