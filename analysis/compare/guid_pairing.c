#include "analysis/compare/guid_pairing.h"

#include "topo/change/counterpart.h"
#include "topo/model/names.h"

#include <string.h>

#define SEVERAL (NONE - 1)

const Port *port_now(const Pairing *pairing, const Port *old)
{
    const Port *by_guid = port_counterpart(pairing->old, old, pairing->now);
    if (by_guid || pairing->successor[old->node] == NONE)
        return by_guid;
    const Node *node = fabric_node(pairing->now, pairing->successor[old->node]);
    return old->number <= node->port_count ? node_port(pairing->now, node, old->number) : NULL;
}

static NodeId *counterparts(const Fabric *from, const Fabric *to)
{
    NodeId *nodes = NEW(NodeId, from->nodes.count);
    ARRAY_EACH (const Node, node, from->nodes) {
        const Node *same = node_counterpart(from, node, to);
        nodes[node_id(from, node)] = same ? node_id(to, same) : NONE;
    }
    return nodes;
}

static void replace(Pairing *pairing, NodeId old, NodeId now)
{
    if (now >= SEVERAL || pairing->predecessor[now] != NONE ||
        fabric_node(pairing->old, old)->type != fabric_node(pairing->now, now)->type)
        return;
    pairing->successor[old] = now;
    pairing->predecessor[now] = old;
    /* A cut dump may know a node only by its name. */
    pairing->is_replaced[old] = node_any_guid(pairing->old, fabric_node(pairing->old, old)) &&
                                node_any_guid(pairing->now, fabric_node(pairing->now, now));
}

/* The nodes without a partner, by name. */
static Map index_unpaired(const Fabric *fabric, const NodeId *partners)
{
    Map by_name = {0};
    for (NodeId id = 0; id < fabric->nodes.count; id++) {
        const char *name = fabric_node(fabric, id)->short_name;
        if (partners[id] == NONE && !name_is_default(name))
            map_put(&by_name, hash_text(name),
                    map_get(&by_name, hash_text(name)) == NONE ? id : SEVERAL);
    }
    return by_name;
}

static void pair_by_name(Pairing *pairing)
{
    Map old = index_unpaired(pairing->old, pairing->successor),
        now = index_unpaired(pairing->now, pairing->predecessor);
    for (NodeId id = 0; id < pairing->old->nodes.count; id++) {
        const uint64_t key = hash_text(fabric_node(pairing->old, id)->short_name);
        if (map_get(&old, key) == id)
            replace(pairing, id, map_get(&now, key));
    }
    map_free(&old);
    map_free(&now);
}

/* The node without a predecessor that most of the old one's cables now lead to, or NONE. */
static NodeId node_in_place_of(const Pairing *pairing, const Node *old)
{
    Map votes = {0};
    uint32_t places = 0, most = 0;
    NodeId best = NONE;
    NODE_PORTS_EACH (port, pairing->old, old) {
        const Port *socket =
            port->peer == NONE ? NULL : port_now(pairing, port_peer(pairing->old, port));
        const Port *found = socket ? port_peer(pairing->now, socket) : NULL;
        const uint32_t count =
            found && pairing->predecessor[found->node] == NONE ? map_tally(&votes, found->node) : 0;
        places += socket != NULL;
        if (count > most) {
            most = count;
            best = found->node;
        }
    }
    map_free(&votes);
    return most * 2 > places ? best : NONE;
}

/* Another host in a host's socket is another host. */
static bool may_stand_in(const Node *old, const Node *now)
{
    return old->type == NODE_SWITCH || name_is_default(old->short_name) ||
           name_is_default(now->short_name) || !strcmp(node_first_word(old), node_first_word(now));
}

static void pair_by_place(Pairing *pairing, bool switches)
{
    for (NodeId id = 0; id < pairing->old->nodes.count; id++) {
        const Node *old = fabric_node(pairing->old, id);
        const NodeId now = pairing->successor[id] == NONE && (old->type == NODE_SWITCH) == switches
                               ? node_in_place_of(pairing, old)
                               : NONE;
        if (now != NONE && may_stand_in(old, fabric_node(pairing->now, now)))
            replace(pairing, id, now);
    }
}

Pairing pairing_make(const Fabric *old, const Fabric *now)
{
    Pairing pairing = {old, now, counterparts(old, now), counterparts(now, old),
                       NEW(bool, old->nodes.count)};
    pair_by_name(&pairing);
    pair_by_place(&pairing, true);
    pair_by_place(&pairing, false);
    return pairing;
}

void pairing_free(Pairing *pairing)
{
    free(pairing->successor);
    free(pairing->predecessor);
    free(pairing->is_replaced);
    *pairing = (Pairing){0};
}
