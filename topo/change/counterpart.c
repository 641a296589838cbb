#include "topo/change/counterpart.h"

/* Twins are paired in their order. */
static const Node *node_with_same_guid(const Fabric *fabric, const Node *node, const Fabric *other)
{
    const Node *first = node->guid ? fabric_find_node(other, node->guid) : NULL;
    if (!first)
        return NULL;
    const size_t index =
        node_id(other, first) + (size_t)(node - fabric_find_node(fabric, node->guid));
    return index < other->nodes.count && other->nodes.items[index].guid == node->guid
               ? &other->nodes.items[index]
               : NULL;
}

const Port *port_counterpart(const Fabric *fabric, const Port *port, const Fabric *other)
{
    const Node *node = port_node(fabric, port);
    const Node *same = node_with_same_guid(fabric, node, other);
    if (same)
        return port->number <= same->port_count ? node_port(other, same, port->number) : NULL;
    const Port *found = port->guid ? fabric_find_port(other, port->guid) : NULL;
    return found && (!node->guid || !port_node(other, found)->guid) ? found : NULL;
}

const Node *node_counterpart(const Fabric *fabric, const Node *node, const Fabric *other)
{
    for (unsigned number = 0; number <= node->port_count; number++) {
        const Port *same = port_counterpart(fabric, node_port(fabric, node, number), other);
        if (same)
            return port_node(other, same);
    }
    return NULL;
}

bool far_end_is_unread(const Fabric *fabric, const Port *port)
{
    return port && (port->link == LINK_SILENT ||
                    (port->link == LINK_UNKNOWN && port_on_switch(fabric, port)));
}

bool port_is_past_the_cut(const Node *node, unsigned number)
{
    return node && node->type == NODE_SWITCH && !node->port_count_known &&
           number > node->port_count;
}

bool has_unlocated_hole(const Fabric *fabric)
{
    ARRAY_EACH (const Hole, hole, fabric->holes)
        if (hole->node == NONE && hole_affects(hole, PART_TOPOLOGY))
            return true;
    return false;
}
