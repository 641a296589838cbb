#include "topo/model/fabric.h"

#include <string.h>

#define VENDOR_MELLANOX 0x2C9
#define DEVICE_AGGREGATION_NODE 0xCF09

void fabric_free_at(const Fabric *const *sealed)
{
    fabric_free(*sealed);
}

Fabric *fabric_derive(const Fabric *from, Parts replaced)
{
    const Fabric *base = from->base ? from->base : from;
    Fabric *fabric = NEW(Fabric, 1);
    atomic_fetch_add(base->borrowers, 1);
    *fabric = *from;
    fabric->base = base;
    fabric->borrowers = NULL;
    fabric->is_sealed = false;
    memset(&fabric->holes, 0, sizeof fabric->holes);
    for (unsigned bit = 0; bit < PART_BITS; bit++)
        fabric->stores[bit] = replaced >> bit & 1 ? (PartStore){0} : base->stores[bit];
    return fabric;
}

static void free_holes_and_stores(Fabric *fabric)
{
    ARRAY_EACH (Hole, hole, fabric->holes)
        free(hole->note);
    ARRAY_FREE(fabric->holes);
    for (unsigned bit = 0; bit < PART_BITS; bit++) {
        const PartStore *store = &fabric->stores[bit];
        if (fabric->base && store->data == fabric->base->stores[bit].data)
            continue;
        if (store->data && store->free)
            store->free(store->data);
        free(store->data);
    }
}

void fabric_clear_groups(Fabric *fabric)
{
    ARRAY_EACH (Chassis, chassis, fabric->chassis)
        free(chassis->name);
    ARRAY_FREE(fabric->chassis);
    map_free(&fabric->chassis_index);
    ARRAY_FREE(fabric->hosts);
    ARRAY_FREE(fabric->adapters);
}

void fabric_clear_names(Fabric *fabric)
{
    fabric_clear_groups(fabric);
    ARRAY_EACH (Node, node, fabric->nodes) {
        free(node->name);
        free(node->short_name);
        free(node->whole_label);
        free(node->label);
        while (node->name_count)
            free(node->names[--node->name_count].text);
        free(node->names);
        node->names = NULL;
    }
    map_free(&fabric->name_index);
    ARRAY_FREE(fabric->name_entries);
}

void fabric_free(const Fabric *sealed)
{
    Fabric *fabric = (Fabric *)sealed;
    if (fabric && fabric->base) {
        AUTO_FREE Fabric *derived = fabric;
        fabric = (Fabric *)derived->base;
        free_holes_and_stores(derived);
    }
    if (!fabric || atomic_fetch_sub(fabric->borrowers, 1))
        return;
    free(fabric->borrowers);
    free_holes_and_stores(fabric);
    fabric_clear_names(fabric);
    ARRAY_EACH (Node, node, fabric->nodes) {
        free(node->alias);
        lft_free(&node->lft);
    }
    ARRAY_FREE(fabric->nodes);
    ARRAY_FREE(fabric->ports);
    ARRAY_FREE(fabric->switches);
    ARRAY_FREE(fabric->links);
    ARRAY_FREE(fabric->endpoints);

    map_free(&fabric->nodes_by_guid);
    map_free(&fabric->ports_by_guid);

    free(fabric->lid_owner);
    free(fabric->lid_owner_count);
    free(fabric);
}

const Node *port_neighbour(const Fabric *fabric, const Port *port)
{
    const Port *peer = port_peer(fabric, port);
    return peer ? port_node(fabric, peer) : NULL;
}

const Node *port_neighbour_switch(const Fabric *fabric, const Port *port)
{
    const Node *neighbour = port_neighbour(fabric, port);
    return neighbour && neighbour->type == NODE_SWITCH ? neighbour : NULL;
}

const Port *port_endpoint(const Fabric *fabric, const Port *port)
{
    return port_on_switch(fabric, port) ? port - port->number : port;
}

bool port_is_present(const Fabric *fabric, const Port *port)
{
    return port_on_switch(fabric, port) ||
           (port->number && (port->link != LINK_UNKNOWN || port->guid));
}

bool port_is_endpoint(const Fabric *fabric, const Port *port)
{
    return port_on_switch(fabric, port) ? port->number == 0 : port_is_present(fabric, port);
}

bool port_is_first_end(const Fabric *fabric, const Port *port)
{
    const Port *peer = port_peer(fabric, port);
    const bool on_switch = port_on_switch(fabric, port);
    return peer && (on_switch == port_on_switch(fabric, peer) ? port < peer : on_switch);
}

bool node_is_aggregation(const Node *node)
{
    return node->type == NODE_CA &&
           (node->is_marked_aggregation ||
            (node->vendor_id == VENDOR_MELLANOX && node->device_id == DEVICE_AGGREGATION_NODE) ||
            strstr(node->description, "Aggregation Node"));
}

bool node_is_host(const Node *node)
{
    return node->type != NODE_SWITCH && !node->is_built_in && !node_is_aggregation(node);
}

bool is_host_with_lid(const Fabric *fabric, const Port *port)
{
    return port && port_lid_count(port) && node_is_host(port_node(fabric, port));
}

uint64_t node_any_guid(const Fabric *fabric, const Node *node)
{
    if (node->guid)
        return node->guid;
    NODE_PORTS_EACH (port, fabric, node)
        if (port->guid)
            return port->guid;
    return 0;
}

Rate link_rate(const Fabric *fabric, const Port *port)
{
    const Port *peer = port_peer(fabric, port);
    if (!peer)
        return port->rate;
    /* FDR10 looks like QDR on an end that lacks the vendor's attribute. */
    const bool peer_knows_more =
        (port->rate.speed == SPEED_QDR && peer->rate.speed == SPEED_FDR10) ||
        (!rate_is_known(port->rate) && rate_is_known(peer->rate)) ||
        rate_equal(port->rate, (Rate){0});
    return peer_knows_more ? peer->rate : port->rate;
}

static bool may_be_active(const Port *port)
{
    return !port || port->state == STATE_UNKNOWN || port->state == STATE_ACTIVE;
}

bool link_is_active(const Fabric *fabric, const Port *port)
{
    return may_be_active(port) && may_be_active(port_peer(fabric, port));
}

const Node *fabric_find_node(const Fabric *fabric, uint64_t guid)
{
    const NodeId id = map_get(&fabric->nodes_by_guid, guid);
    return id == NONE ? NULL : fabric_node(fabric, id);
}

const Port *fabric_find_port(const Fabric *fabric, uint64_t port_guid)
{
    const PortId id = map_get(&fabric->ports_by_guid, port_guid);
    return id == NONE ? NULL : fabric_port(fabric, id);
}

const Port *fabric_lid_owner(const Fabric *fabric, uint32_t lid)
{
    return lid <= LID_MAX && fabric->lid_owner[lid] != NONE
               ? fabric_port(fabric, fabric->lid_owner[lid])
               : NULL;
}

/* Everything but this host's own devices rests on the topology. */
#define ON_THE_FABRIC (~(Parts)PART_LOCAL)

const HoleKind hole_peer = {"peer", "the node behind ", ON_THE_FABRIC, .number = 0};
const HoleKind hole_node = {"node", "", ON_THE_FABRIC, .number = 1};
const HoleKind hole_description = {"description", "the description of ", ON_THE_FABRIC,
                                   .number = 2};
const HoleKind hole_port = {"port", "the state of ", ON_THE_FABRIC, .number = 3};
const HoleKind hole_file = {"file", "", ON_THE_FABRIC, .number = 9};

bool hole_affects(const Hole *hole, Parts needs)
{
    return hole->kind->affects & needs;
}

bool *nodes_with_holes(const Fabric *fabric, Parts needs)
{
    bool *marked = NEW(bool, fabric->nodes.count);
    ARRAY_EACH (const Hole, hole, fabric->holes)
        if (hole->node != NONE && hole_affects(hole, needs))
            marked[hole->node] = true;
    return marked;
}

bool fabric_has_holes(const Fabric *fabric, Parts needs)
{
    ARRAY_EACH (const Hole, hole, fabric->holes)
        if (hole_affects(hole, needs))
            return true;
    return false;
}

bool fabric_may_hide_nodes(const Fabric *fabric)
{
    ARRAY_EACH (const Hole, hole, fabric->holes)
        if (hole->kind != &hole_description && hole_affects(hole, PART_TOPOLOGY))
            return true;
    return fabric->is_partial;
}

const Port *node_first_endpoint(const Fabric *fabric, const Node *node)
{
    NODE_PORTS_EACH (port, fabric, node)
        if (port->guid && port_is_endpoint(fabric, port))
            return port;
    return node_port(fabric, node, 0);
}

uint32_t node_count_ports(const Fabric *fabric, const Node *node,
                          bool (*test)(const Fabric *, const Port *))
{
    uint32_t count = 0;
    NODE_PORTS_EACH (port, fabric, node)
        count += test(fabric, port);
    return count;
}

const Port *node_main_port(const Fabric *fabric, const Node *node)
{
    NODE_PORTS_EACH (port, fabric, node)
        if (node->type != NODE_SWITCH && port->peer != NONE)
            return port;
    return node_port(fabric, node, 0);
}
