#include "analysis/diff/causes.h"

#include "topo/model/chassis.h"
#include "topo/model/labels.h"

/* One fabric, with the changes that tell what only it has. */
typedef struct {
    const Fabric *fabric;
    const char *verb;
    Map nodes, links; /* the index of the change, by NodeId and by the PortId of either end */
} Side;

static bool holds_node(const Fabric *fabric, const Node *node)
{
    return (uintptr_t)node - (uintptr_t)fabric->nodes.items < fabric->nodes.count * sizeof *node;
}

const Port *change_port(const Fabric *before, const Fabric *after, const Change *change,
                        const Fabric **fabric)
{
    *fabric = holds_node(before, change->node) ? before : after;
    if (!change->node)
        return NULL;
    const bool has_port = change->port >= 0 && change->port <= change->node->port_count;
    return node_port(*fabric, change->node, has_port ? (unsigned)change->port : 0);
}

static Side side_make(const Fabric *fabric, const Changes *changes, bool is_new)
{
    Side side = {fabric, .verb = is_new ? "is new" : "is gone"};
    for (uint32_t index = 0; index < changes->items.count; index++) {
        const Change *change = &changes->items.items[index];
        if (change->kind == (is_new ? CHANGE_NODE_ADDED : CHANGE_NODE_REMOVED))
            map_put(&side.nodes, node_id(fabric, change->node), index);
        if (change->kind == (is_new ? CHANGE_LINK_ADDED : CHANGE_LINK_REMOVED)) {
            const Port *port = node_port(fabric, change->node, (unsigned)change->port);
            map_put(&side.links, port_id(fabric, port), index);
            map_put(&side.links, port->peer, index);
        }
    }
    return side;
}

/* Puts the change under the cause that is added next, unless it has one. */
static bool claim(Causes *causes, uint32_t change)
{
    if (change == NONE || causes->of[change] != NONE)
        return false;
    causes->of[change] = (uint32_t)causes->all.count;
    return true;
}

static uint32_t link_change(const Side *side, const Port *port)
{
    return port ? map_get(&side->links, port_id(side->fabric, port)) : NONE;
}

static void explain_switch(Causes *causes, const Side *side, const Node *node)
{
    const Fabric *fabric = side->fabric;
    const uint32_t head = map_get(&side->nodes, node_id(fabric, node));
    size_t cables = 0, adapters = 0;
    if (!claim(causes, head))
        return;
    NODE_PORTS_EACH (port, fabric, node) {
        const Node *far = port_neighbour(fabric, port);
        claim(causes, link_change(side, port));
        cables += link_change(side, port) != NONE && port_has_cable(fabric, port) &&
                  (far != node || port_is_first_end(fabric, port));
        if (far && far->type != NODE_SWITCH &&
            claim(causes, map_get(&side->nodes, node_id(fabric, far))))
            adapters += !node_is_built_in(fabric, far);
    }
    const Label text = label("%s %s%s%s%s%s", node->label, side->verb, cables ? ", with " : "",
                             cables ? counted(cables, "cable").text : "", adapters ? " and " : "",
                             adapters ? counted(adapters, "adapter").text : "");
    ARRAY_PUSH(causes->all, (Cause){NULL, head, mem_copy_text(text.text)});
}

/* What the port of the old fabric now leads to, as a port of the old fabric; or NULL. */
static const Port *new_peer(const Side *old, const Side *new, const Port *port)
{
    const Port *now = port ? port_counterpart(old->fabric, port, new->fabric) : NULL;
    return link_change(new, now) == NONE
               ? NULL
               : port_counterpart(new->fabric, port_peer(new->fabric, now), old->fabric);
}

/* The cables a-x and b-y have become a-y and b-x. */
static void explain_swap(Causes *causes, const Side *old, const Side *new, const Port *a)
{
    const Fabric *fabric = old->fabric;
    const Port *x = port_peer(fabric, a), *y = new_peer(old, new, a), *b = new_peer(old, new, x);
    if (!y || !b || port_peer(fabric, y) != b || link_change(old, b) == NONE)
        return;
    const uint32_t head = link_change(old, a);
    claim(causes, head);
    claim(causes, link_change(old, b));
    claim(causes, link_change(new, port_counterpart(fabric, a, new->fabric)));
    claim(causes, link_change(new, port_counterpart(fabric, b, new->fabric)));
    /* Either pair of plugs may have been swapped. Two on one switch are the likelier. */
    const bool at_far_ends = a->node != b->node && x->node == y->node && port_on_switch(fabric, x);
    const Port *first = at_far_ends ? x : a, *second = at_far_ends ? y : b;
    const Label text =
        label("%s and %s are swapped: they now lead to %s and %s", port_label(fabric, first).text,
              port_label(fabric, second).text, port_label(fabric, port_peer(fabric, second)).text,
              port_label(fabric, port_peer(fabric, first)).text);
    ARRAY_PUSH(causes->all, (Cause){KIND_SWAPPED, head, mem_copy_text(text.text)});
}

/* The cable's end at `kept` is where it was, and its other end is somewhere else. */
static bool explain_move(Causes *causes, const Side *old, const Side *new, const Port *kept)
{
    const Port *now = port_counterpart(old->fabric, kept, new->fabric);
    const uint32_t added = link_change(new, now);
    if (added == NONE || !port_neighbour_switch(old->fabric, kept) ||
        !port_neighbour_switch(new->fabric, now) || !claim(causes, added))
        return false;
    claim(causes, link_change(old, kept));
    const Label text =
        label("the cable from %s moved from %s to %s", port_label(new->fabric, now).text,
              port_label(old->fabric, port_peer(old->fabric, kept)).text,
              port_label(new->fabric, port_peer(new->fabric, now)).text);
    ARRAY_PUSH(causes->all, (Cause){KIND_MOVED, link_change(old, kept), mem_copy_text(text.text)});
    return true;
}

static void explain_cables(Causes *causes, const Side *old, const Side *new, const Changes *changes)
{
    for (int pass = 0; pass < 2; pass++) {
        for (size_t index = 0; index < changes->items.count; index++) {
            const Change *change = &changes->items.items[index];
            if (change->kind != CHANGE_LINK_REMOVED || causes->of[index] != NONE)
                continue;
            const Port *port = node_port(old->fabric, change->node, (unsigned)change->port);
            if (!pass)
                explain_swap(causes, old, new, port);
            else if (!explain_move(causes, old, new, port_peer(old->fabric, port)))
                explain_move(causes, old, new, port);
        }
    }
}

Causes causes_find(const Fabric *before, const Fabric *after, const Changes *changes)
{
    const size_t count = changes->items.count;
    Causes causes = {.of = indices_all_none(count)};
    Side sides[] = {side_make(before, changes, false), side_make(after, changes, true)};
    ARRAY_EACH (const Change, change, changes->items)
        if ((change->kind == CHANGE_NODE_REMOVED || change->kind == CHANGE_NODE_ADDED) &&
            change->node->type == NODE_SWITCH)
            explain_switch(&causes, &sides[change->kind == CHANGE_NODE_ADDED], change->node);
    explain_cables(&causes, &sides[0], &sides[1], changes);
    for (size_t side = 0; side < COUNT_OF(sides); side++) {
        map_free(&sides[side].nodes);
        map_free(&sides[side].links);
    }
    return causes;
}

void causes_free(Causes *causes)
{
    ARRAY_EACH (const Cause, cause, causes->all)
        free(cause->text);
    ARRAY_FREE(causes->all);
    free(causes->of);
    causes->of = NULL;
}

const Cause *change_cause(const Causes *causes, size_t change)
{
    return causes->of[change] == NONE ? NULL : &causes->all.items[causes->of[change]];
}
