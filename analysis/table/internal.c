#include "analysis/table/internal.h"

#include "topo/model/chassis.h"
#include "topo/parts/counters.h"

bool port_is_internal(const Fabric *fabric, const Port *port)
{
    const Node *neighbour = port_neighbour(fabric, port);
    return node_is_built_in(fabric, port_node(fabric, port)) ||
           (neighbour && node_is_built_in(fabric, neighbour));
}

static bool has_errors(const Fabric *fabric, const Port *port)
{
    const Counters *counters = port ? port_counters(fabric, port) : NULL;
    return counters && counters_error_total(counters);
}

bool port_is_negligible(const Fabric *fabric, const Port *port)
{
    return port_is_internal(fabric, port) && !has_errors(fabric, port) &&
           !has_errors(fabric, port_peer(fabric, port));
}

bool row_is_negligible(const Row *row)
{
    return row->port && port_is_negligible(row->fabric, row->port);
}

size_t fabric_cable_count(const Fabric *fabric)
{
    size_t count = 0;
    PORTS_EACH (port, fabric, fabric->links)
        count += !port_is_internal(fabric, port);
    return count;
}
