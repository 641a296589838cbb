/* Which cables and switches the routes between some hosts cross. */
#pragma once

#include "topo/model/hosts.h"

typedef struct {
    bool *is_crossed; /* by PortId, at both ends of a cable; port 0 stands for its switch */
    bool by_tables, has_unknown;
    /* For the watched ports only. */
    Map places; /* by PortId: an index into `crossing` */
    ARRAY(HostSet) crossing;
} JobRoutes;

/* It follows the tables, if there are any and no switch is known to route adaptively. `watched` has
 * PortIds. */
JobRoutes job_routes_make(const Fabric *fabric, const Indices *host_ports, const Indices *watched);
void job_routes_free(JobRoutes *routes);
/* Adds the hosts whose routes cross a watched port. */
void job_routes_add_crossing(const JobRoutes *routes, PortId port, HostSet *hosts);
