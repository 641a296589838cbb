#include "topo/route/crossings.h"

#include "topo/route/credit.h"
#include "topo/route/trace.h"

typedef struct {
    const Fabric *fabric;
    Indices leaves;   /* the switches that have hosts */
    ARRAY(Turn) path; /* the one in hand, without its last turn, which leads to the host */
    ARRAY(Wait) waits;
} Walker;

/* False unless the packet arrives: the others are the verifier's to report. */
static bool follow(Walker *walker, NodeId leaf, uint32_t lid)
{
    const Fabric *fabric = walker->fabric;
    const Port *arrival = node_port(fabric, fabric_node(fabric, leaf), 0);
    for (walker->path.count = 0; walker->path.count < fabric->switches.count;) {
        const Node *node = port_node(fabric, arrival);
        const int out = lft_get(&node->lft, lid);
        if (out == LFT_UNREAD || out == LFT_NO_ROUTE)
            return false;
        const Egress egress = route_egress(fabric, node, (unsigned)out);
        if (egress.kind != EGRESS_SWITCH)
            return egress.kind == EGRESS_ENDPOINT &&
                   port_owns_lid(fabric_port(fabric, egress.arrival), lid);
        ARRAY_PUSH(walker->path, (Turn){node->first_port + (unsigned)out, arrival->number});
        arrival = fabric_port(fabric, egress.arrival);
    }
    return false;
}

static uint32_t *find_components(Walker *walker)
{
    const Fabric *fabric = walker->fabric;
    AUTO(dependencies_free) Dependencies dependencies = dependencies_make(fabric);
    for (uint32_t lid = 1; lid <= LID_MAX; lid++) {
        for (size_t leaf = 0;
             leaf < walker->leaves.count && is_host_with_lid(fabric, fabric_lid_owner(fabric, lid));
             leaf++) {
            const bool arrives = follow(walker, walker->leaves.items[leaf], lid);
            for (size_t i = 1; arrives && i < walker->path.count; i++)
                dependencies_add(&dependencies, walker->path.items[i - 1].out,
                                 fabric_port(fabric, walker->path.items[i].out)->number);
        }
    }
    return dependencies_components(&dependencies, fabric);
}

/* The hosts of a leaf share the path, but for the port by which they enter it. */
static bool hand_over(Walker *walker, NodeId leaf, uint32_t lid, CrossingHandler *handler,
                      void *context)
{
    const Fabric *fabric = walker->fabric;
    Turn *first = &walker->waits.items[0].held;
    NODE_PORTS_EACH (port, fabric, fabric_node(fabric, leaf)) {
        const Port *host = port_peer(fabric, port);
        if (first->out == walker->path.items[0].out)
            first->in = port->number;
        for (uint32_t offset = 0; is_host_with_lid(fabric, host) && offset < port_lid_count(host);
             offset++)
            if (!handler(context, &(Crossing){(uint16_t)(host->lid + offset), (uint16_t)lid,
                                              walker->waits.items, walker->waits.count}))
                return false;
    }
    return true;
}

static bool walk_to(Walker *walker, uint32_t lid, const uint32_t *component,
                    CrossingHandler *handler, void *context)
{
    ARRAY_EACH (const NodeId, leaf, walker->leaves) {
        const bool arrives = follow(walker, *leaf, lid);
        const Turn *path = walker->path.items;
        walker->waits.count = 0;
        for (size_t i = 1; arrives && i < walker->path.count; i++)
            if (component[path[i - 1].out] == component[path[i].out])
                ARRAY_PUSH(walker->waits, (Wait){path[i - 1], path[i]});
        if (walker->waits.count && !hand_over(walker, *leaf, lid, handler, context))
            return false;
    }
    return true;
}

bool crossings_walk(const Fabric *fabric, CrossingHandler *handler, void *context)
{
    Walker walker = {.fabric = fabric};
    ARRAY_EACH (const NodeId, id, fabric->switches) {
        bool has_hosts = false;
        NODE_PORTS_EACH (port, fabric, fabric_node(fabric, *id))
            has_hosts |= is_host_with_lid(fabric, port_peer(fabric, port));
        if (has_hosts)
            ARRAY_PUSH(walker.leaves, *id);
    }
    AUTO_FREE uint32_t *component = find_components(&walker);
    bool goes_on = true;
    for (uint32_t lid = 1; lid <= LID_MAX && goes_on; lid++)
        goes_on = !is_host_with_lid(fabric, fabric_lid_owner(fabric, lid)) ||
                  walk_to(&walker, lid, component, handler, context);
    ARRAY_FREE(walker.leaves);
    ARRAY_FREE(walker.path);
    ARRAY_FREE(walker.waits);
    return goes_on;
}
