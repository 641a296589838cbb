#include "topo/parts/seal.h"

#include "topo/model/hosts.h"
#include "topo/parts/registry.h"

static int compare_holes(const void *left, const void *right)
{
    const Hole *a = left, *b = right;
    if (a->kind != b->kind)
        return ORDER(a->kind->number, b->kind->number);
    if (a->node != b->node)
        return ORDER(a->node + 1, b->node + 1); /* those without a node first */
    if (a->port != b->port)
        return ORDER(a->port, b->port);
    const int by_note = text_natural_order(a->note ? a->note : "", b->note ? b->note : "");
    return by_note ? by_note : ORDER(a->cause, b->cause);
}

/* A hundred unread blocks of one table are one hole. */
static void merge_holes(Fabric *fabric)
{
    ARRAY_SORT(fabric->holes, compare_holes);
    size_t kept = 0;
    ARRAY_EACH (Hole, hole, fabric->holes) {
        if (kept && !compare_holes(hole, &fabric->holes.items[kept - 1]))
            free(hole->note);
        else
            fabric->holes.items[kept++] = *hole;
    }
    fabric->holes.count = kept;
}

static bool port_is_sound(const Fabric *fabric, const Port *port)
{
    const Port *peer = port_peer(fabric, port);
    return (port->link == LINK_CABLED) == (peer != NULL) && port->link <= LINK_SILENT &&
           (!peer || port_peer(fabric, peer) == port) && port->lmc <= 7 &&
           port->rate.speed < SPEED_COUNT &&
           (!port->rate.lanes || lanes_are_valid(port->rate.lanes)) &&
           port->speeds_enabled < 1U << SPEED_COUNT;
}

static bool hole_is_sound(const Fabric *fabric, const Hole *hole)
{
    if (hole->cause >= CAUSE_COUNT)
        return false;
    if (hole->node == NONE)
        return hole->note;
    return hole->node < fabric->nodes.count &&
           hole->port <= fabric_node(fabric, hole->node)->port_count;
}

static const char *broken_invariant(const Fabric *fabric)
{
    ARRAY_EACH (const Node, node, fabric->nodes)
        if (node->type < NODE_CA || node->type > NODE_ROUTER ||
            node->port_count > PORT_NUMBER_MAX || node->lft.size > LID_SPACE)
            return "a node";
    ARRAY_EACH (const Port, port, fabric->ports)
        if (!port_is_sound(fabric, port))
            return "a port";

    ARRAY_EACH (const Hole, hole, fabric->holes)
        if (!hole_is_sound(fabric, hole))
            return "a failed query";
    return NULL;
}

const Fabric *fabric_seal(Fabric *fabric, Error *error)
{
    merge_holes(fabric);
    const char *broken = broken_invariant(fabric);
    EACH_PART (part)
        if (!broken && (*part)->seal && !fabric->base) /* what it shares is sealed already */
            broken = (*part)->seal(fabric);
    if (!broken && !fabric->base)
        fabric_group_nodes(fabric);
    fabric->is_sealed = true;
    if (!broken)
        return fabric;
    error_set(error, "the record of %s contradicts the rest", broken);
    fabric_free(fabric);
    return NULL;
}

void fabric_forget(Fabric *fabric, NodeId node)
{
    EACH_PART (part)
        if ((*part)->forget)
            (*part)->forget(fabric, node);
}
