#include "analysis/compare/pairing.h"

#include "topo/change/counterpart.h"
#include "topo/model/names.h"

#define SEVERAL (NONE - 1)

/* A cut dump may know a node only by its name. */
static bool has_guid(const Fabric *fabric, NodeId node)
{
    return node_any_guid(fabric, fabric_node(fabric, node));
}

/* Port by port, since some dumps make a node of each port of an adapter. */
static void map_by_guid(Mapping *mapping)
{
    ARRAY_EACH (const Port, port, mapping->from->ports) {
        const Port *same = port_counterpart(mapping->from, port, mapping->to);
        if (!port->number && !has_guid(mapping->from, port->node))
            mapping->doubts[port->node] = DOUBT_UNREAD;
        if (!same)
            continue;
        mapping->ports[port_id(mapping->from, port)] = port_id(mapping->to, same);
        if (mapping->nodes[port->node] == NONE)
            mapping->nodes[port->node] = same->node;
    }
}

static void replace(Pairing *pairing, NodeId old, NodeId new)
{
    const Fabric *earlier = pairing->forward.from, *actual = pairing->forward.to;
    if (new >= SEVERAL || pairing->backward.nodes[new] != NONE ||
        fabric_node(earlier, old)->type != fabric_node(actual, new)->type)
        return;
    pairing_join(pairing, fabric_node(earlier, old), fabric_node(actual, new));
    pairing->is_replaced[old] = has_guid(earlier, old) && has_guid(actual, new);
}

/* The only node with that name that has no partner; or NONE, or SEVERAL. */
static NodeId unpaired_named(const Mapping *mapping, const char *name)
{
    NodeId found = NONE;
    NAMED_NODES_EACH (entry, mapping->from, name, NAME_SHORT) {
        if (mapping->nodes[entry->node] == NONE && found != NONE)
            return SEVERAL;
        found = mapping->nodes[entry->node] == NONE ? entry->node : found;
    }
    return found;
}

static void pair_by_name(Pairing *pairing)
{
    for (NodeId id = 0; id < pairing->forward.from->nodes.count; id++) {
        const char *name = fabric_node(pairing->forward.from, id)->short_name;
        if (pairing->forward.nodes[id] == NONE && !name_is_default(name) &&
            unpaired_named(&pairing->forward, name) == id)
            replace(pairing, id, unpaired_named(&pairing->backward, name));
    }
}

/* The node without a partner that most of the old one's cables now lead to, or NONE. */
static NodeId node_in_place_of(const Pairing *pairing, const Node *old)
{
    const Mapping *forward = &pairing->forward;
    AUTO(vote_free) Vote vote = {0};
    uint32_t sockets = 0;
    NODE_PORTS_EACH (port, forward->from, old) {
        const Port *socket = mapped_port(forward, port_peer(forward->from, port));
        const Port *found = socket ? port_peer(forward->to, socket) : NULL;
        sockets += socket != NULL;
        if (found && pairing->backward.nodes[found->node] == NONE)
            vote_add(&vote, found->node);
    }
    return vote.most * 2 > sockets ? (NodeId)vote.leader : NONE;
}

/* An adapter that is named for another host is not a replacement. */
static bool may_replace(const Node *old, const Node *new)
{
    return old->type == NODE_SWITCH || name_is_default(old->short_name) ||
           name_is_default(new->short_name) ||
           node_is_called(new, node_first_word(old), NAME_FIRST_WORD);
}

static void pair_by_place(Pairing *pairing, bool switches)
{
    for (NodeId id = 0; id < pairing->forward.from->nodes.count; id++) {
        const Node *old = fabric_node(pairing->forward.from, id);
        if (pairing->forward.nodes[id] != NONE || (old->type == NODE_SWITCH) != switches)
            continue;
        const NodeId new = node_in_place_of(pairing, old);
        if (new != NONE && may_replace(old, fabric_node(pairing->forward.to, new)))
            replace(pairing, id, new);
    }
}

static Doubt may_be_same(const Pairing *pairing, const Port *expected, const Port *actual)
{
    return has_guid(pairing->forward.from, expected->node) &&
                   has_guid(pairing->forward.to, actual->node)
               ? DOUBT_NONE
               : DOUBT_UNREAD;
}

Pairing pair_by_guid(const Fabric *earlier, const Fabric *actual)
{
    Pairing pairing = pairing_make(earlier, actual);
    pairing.may_be_same = may_be_same;
    map_by_guid(&pairing.forward);
    map_by_guid(&pairing.backward);
    pair_by_name(&pairing);
    pair_by_place(&pairing, true);
    pair_by_place(&pairing, false);
    ARRAY_EACH (const PortId, id, earlier->links) {
        ARRAY_PUSH(pairing.cables, *id);
        pairing.rates[*id].rate = link_rate(earlier, fabric_port(earlier, *id));
    }
    return pairing;
}
