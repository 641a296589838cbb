/* Counts flows on directed links, and gives each flow its rate: the least, over its links, of the
 * link's data rate divided by the flows on it. */
#pragma once

#include "topo/route/switch_graph.h"

typedef enum { ROUTING_TABLES, ROUTING_ADAPTIVE, ROUTING_COUNT } Routing;

/* Between two host ports that each have a leaf. */
typedef struct {
    PortId from, to;
} Flow;

typedef ARRAY(Flow) Flows;

typedef struct {
    SwitchGraph *graph;
    Routing routing;
    double *gbps, *load; /* by the PortId of the sending end */
    bool has_unknown;    /* a route, or the rate of a link that is used */
    uint64_t lost;       /* flows that do not arrive */
} Traffic;

Traffic traffic_make(SwitchGraph *graph, Routing routing);
void traffic_free(Traffic *traffic);
/* Adds the load, times `weight`, to `sum`, and clears it. `links` has all that carry any, or is
 * NULL. */
void traffic_move_load(Traffic *traffic, double *sum, double weight, const Indices *links);

/* It may reorder the flows. */
void traffic_add_flows(Traffic *traffic, Flows *flows);
/* A flow from each of the ports to each other. */
void traffic_add_all_to_all(Traffic *traffic, const Indices *ports);

/* The sum of the rates of the flows, as traffic_add_flows left them. No port may receive two. One
 * that is lost has rate 0. */
double traffic_total_gbps(Traffic *traffic, const Flows *flows);
/* The link that leaves each flow the least, by this load; NONE if there is no load. Of equal ones,
 * a host's own link is named, since nothing in the fabric is then worse. */
PortId traffic_bottleneck(Traffic *traffic, const double *load);
