#include "topo/route/ways.h"

PortId *directed_routes_from(const Fabric *fabric, const Port *origin)
{
    PortId *via = indices_all_none(fabric->nodes.count);
    AUTO_FREE Indices queue = {0};
    ARRAY_PUSH(queue, origin->node);
    for (size_t next = 0; next < queue.count; next++) {
        NODE_PORTS_EACH (port, fabric, fabric_node(fabric, queue.items[next])) {
            const bool may_leave = port_on_switch(fabric, port) || port == origin;
            const NodeId far = may_leave && port_neighbour_switch(fabric, port)
                                   ? port_peer(fabric, port)->node
                                   : origin->node;
            if (far != origin->node && via[far] == NONE) {
                via[far] = port_id(fabric, port);
                ARRAY_PUSH(queue, far);
            }
        }
    }
    return via;
}

bool directed_route_to(const Fabric *fabric, const Port *origin, const PortId *ways,
                       const Port *port, Indices *exits)
{
    bool reached = port == origin;
    exits->count = 0;
    for (PortId hop = port_on_switch(fabric, port) ? ways[port->node] : port->peer;
         !reached && hop != NONE;) {
        const Port *out = fabric_port(fabric, hop);
        ARRAY_PUSH(*exits, hop);
        reached = out->node == origin->node;
        hop = ways[out->node];
    }
    for (size_t near = 0, far = exits->count; near + 1 < far; near++) {
        const PortId swapped = exits->items[near];
        exits->items[near] = exits->items[--far];
        exits->items[far] = swapped;
    }
    return reached;
}
