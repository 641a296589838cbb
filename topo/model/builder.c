#include "topo/model/builder.h"

#include "base/limits.h"
#include "topo/model/names.h"

#include <assert.h>

/* In a draft, `peer` packs the node and the port number. */
static PortId draft_port(NodeId node, uint8_t number)
{
    return node << 8 | number;
}

Label builder_limit_label(void)
{
    return label("more than the limit of %d nodes or %d ports", LIMIT_NODES, LIMIT_PORTS);
}

NodeId builder_add_node(Builder *builder, NodeType type, uint64_t guid, uint8_t port_count)
{
    if (builder->drafts.count >= LIMIT_NODES || builder->port_total + port_count > LIMIT_PORTS)
        return NONE;
    const NodeId id = (NodeId)builder->drafts.count;
    Port *ports = NEW(Port, 1);
    ports[0] = (Port){.peer = NONE};
    ARRAY_PUSH(builder->drafts, (Draft){{.guid = guid, .type = (uint8_t)type}, ports});
    builder_widen(builder, id, port_count);
    return id;
}

bool builder_widen(Builder *builder, NodeId node, uint8_t port_count)
{
    Draft *draft = &builder->drafts.items[node];
    if (port_count <= draft->node.port_count)
        return true;
    const size_t added = (size_t)(port_count - draft->node.port_count);
    if (builder->port_total + added > LIMIT_PORTS)
        return false;
    builder->port_total += added;
    draft->ports = mem_resize(draft->ports, port_count + 1U, sizeof(Port));
    for (unsigned number = draft->node.port_count + 1U; number <= port_count; number++)
        draft->ports[number] = (Port){.peer = NONE, .number = (uint8_t)number};
    draft->node.port_count = port_count;
    return true;
}

Node *builder_node(const Builder *builder, NodeId node)
{
    return &builder->drafts.items[node].node;
}

Port *builder_port(const Builder *builder, NodeId node, uint8_t number)
{
    return &builder->drafts.items[node].ports[number];
}

void builder_describe_port(Builder *builder, NodeId node, uint8_t number, const Port *info)
{
    Port *port = builder_port(builder, node, number);
    const PortId peer = port->peer;
    *port = *info;
    port->number = number;
    port->peer = peer;
    if (peer != NONE)
        port->link = LINK_CABLED;
    else if (port->link == LINK_CABLED)
        port->link = LINK_SILENT; /* until builder_link names the far end */
}

bool builder_link(Builder *builder, NodeId a, uint8_t a_port, NodeId b, uint8_t b_port)
{
    Port *first = builder_port(builder, a, a_port), *second = builder_port(builder, b, b_port);
    if (first->peer == draft_port(b, b_port))
        return true;
    if (first == second || !a_port || !b_port || first->peer != NONE || second->peer != NONE)
        return false;
    first->peer = draft_port(b, b_port);
    second->peer = draft_port(a, a_port);
    first->link = second->link = LINK_CABLED;
    return true;
}

void builder_set_origin(Builder *builder, NodeId node, uint8_t number)
{
    builder->has_origin = true;
    builder->origin_node = node;
    builder->origin_port = number;
}

void builder_add_hole(Builder *builder, Hole hole)
{
    ARRAY_PUSH(builder->holes, hole);
}

void builder_free(Builder *builder)
{
    ARRAY_EACH (Draft, draft, builder->drafts) {
        free(draft->node.alias);
        lft_free(&draft->node.lft);
        free(draft->ports);
    }
    ARRAY_EACH (Hole, hole, builder->holes)
        free(hole->note);
    ARRAY_FREE(builder->drafts);
    ARRAY_FREE(builder->holes);
    *builder = (Builder){0};
}

static uint64_t draft_guid(const Draft *draft)
{
    uint64_t guid = draft->node.guid;
    for (unsigned number = 1; !guid && number <= draft->node.port_count; number++)
        guid = draft->ports[number].guid;
    return guid;
}

/* Twins are ordered by where they hang, so that the order of discovery does not show. */
static uint64_t draft_place(const Builder *builder, const Draft *draft)
{
    for (unsigned number = 1; number <= draft->node.port_count; number++) {
        const PortId peer = draft->ports[number].peer;
        if (peer != NONE)
            return builder_node(builder, peer >> 8)->guid << 8 | (peer & 0xFF);
    }
    return 0;
}

static int compare_drafts(const void *left, const void *right, void *context)
{
    const Builder *builder = context;
    const NodeId a = *(const NodeId *)left, b = *(const NodeId *)right;
    const Draft *first = &builder->drafts.items[a], *second = &builder->drafts.items[b];
    const uint64_t first_guid = draft_guid(first), second_guid = draft_guid(second);
    if (first_guid != second_guid)
        return ORDER(first_guid, second_guid);
    const uint64_t first_place = draft_place(builder, first),
                   second_place = draft_place(builder, second);
    return first_place != second_place ? ORDER(first_place, second_place) : ORDER(a, b);
}

static void move_nodes(Builder *builder, Fabric *fabric, NodeId *ids)
{
    const size_t count = builder->drafts.count;
    AUTO_FREE NodeId *order = NEW(NodeId, count);
    for (NodeId id = 0; id < count; id++)
        order[id] = id;
    sort_items(order, count, sizeof *order, compare_drafts, builder);

    fabric->nodes.items = NEW(Node, count);
    fabric->ports.items = NEW(Port, builder->port_total + count);
    for (NodeId id = 0; id < count; id++) {
        Draft *draft = &builder->drafts.items[order[id]];
        ids[order[id]] = id;
        draft->node.first_port = (PortId)fabric->ports.count;
        for (unsigned number = 0; number <= draft->node.port_count; number++) {
            draft->ports[number].node = id;
            fabric->ports.items[fabric->ports.count++] = draft->ports[number];
        }
        fabric->nodes.items[fabric->nodes.count++] = draft->node;
        draft->node = (Node){0};
    }
}

static int compare_endpoints(const void *left, const void *right, void *context)
{
    const PortId a = *(const PortId *)left, b = *(const PortId *)right;
    const Port *first = fabric_port(context, a), *second = fabric_port(context, b);
    const uint32_t first_lid = port_lid_count(first) ? first->lid : LID_SPACE;
    const uint32_t second_lid = port_lid_count(second) ? second->lid : LID_SPACE;
    return first_lid != second_lid ? ORDER(first_lid, second_lid) : ORDER(a, b);
}

static void index_endpoint(Fabric *fabric, const Port *port)
{
    const PortId id = port_id(fabric, port);
    ARRAY_PUSH(fabric->endpoints, id);
    if (port->guid && !fabric_find_port(fabric, port->guid))
        map_put(&fabric->ports_by_guid, port->guid, id);
    for (uint32_t lid = port->lid; port_owns_lid(port, lid); lid++) {
        if (fabric->lid_owner[lid] == NONE)
            fabric->lid_owner[lid] = id;
        if (fabric->lid_owner_count[lid] < UINT8_MAX)
            fabric->lid_owner_count[lid]++;
    }
}

static void build_indexes(Fabric *fabric)
{
    fabric->lid_owner = indices_all_none(LID_SPACE);
    fabric->lid_owner_count = NEW(uint8_t, LID_SPACE);
    ARRAY_EACH (const Node, node, fabric->nodes) {
        if (node->guid && !fabric_find_node(fabric, node->guid))
            map_put(&fabric->nodes_by_guid, node->guid, node_id(fabric, node));
        if (node->type == NODE_SWITCH)
            ARRAY_PUSH(fabric->switches, node_id(fabric, node));
    }
    ARRAY_EACH (Port, port, fabric->ports) {
        if (port_is_first_end(fabric, port))
            ARRAY_PUSH(fabric->links, port_id(fabric, port));
        if (port_is_endpoint(fabric, port))
            index_endpoint(fabric, port);
        else
            port->lid = 0;
    }
    ARRAY_SORT_WITH(fabric->endpoints, compare_endpoints, fabric);
}

Fabric *builder_finish(Builder *builder, NodeId *final_ids)
{
    Fabric *fabric = NEW(Fabric, 1);
    fabric->borrowers = NEW(atomic_uint, 1);
    AUTO_FREE NodeId *own_ids = NEW(NodeId, builder->drafts.count);
    NodeId *ids = final_ids ? final_ids : own_ids;
    move_nodes(builder, fabric, ids);
    ARRAY_EACH (Port, port, fabric->ports)
        if (port->peer != NONE)
            port->peer =
                fabric_node(fabric, ids[port->peer >> 8])->first_port + (port->peer & 0xFF);
    ARRAY_EACH (Hole, hole, builder->holes) {
        hole->node = hole->node == NONE ? NONE : ids[hole->node];
        ARRAY_PUSH(fabric->holes, *hole);
        hole->note = NULL;
    }
    fabric->origin =
        builder->has_origin
            ? fabric_node(fabric, ids[builder->origin_node])->first_port + builder->origin_port
            : NONE;
    build_indexes(fabric);
    fabric_apply_names(fabric, NULL);
    builder_free(builder);
    return fabric;
}

void fabric_add_noted_hole(Fabric *fabric, const HoleKind *kind, HoleCause cause, NodeId node,
                           uint8_t port, const char *note)
{
    assert(!fabric->is_sealed);
    ARRAY_PUSH(fabric->holes,
               (Hole){kind, (uint8_t)cause, port, node, note ? mem_copy_text(note) : NULL});
}

void fabric_add_hole(Fabric *fabric, const HoleKind *kind, HoleCause cause, NodeId node,
                     uint8_t port)
{
    fabric_add_noted_hole(fabric, kind, cause, node, port, NULL);
}
