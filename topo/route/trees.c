/* Each group takes time in proportion to its own entries. Whatever was not read counts as one
 * switch that forwards everywhere, so members are called parted only if nothing unread could join
 * them. */
#include "topo/route/trees.h"

#include "topo/parts/multicast.h"
#include "topo/route/digraph.h"
#include "topo/route/trace.h"

#define MLID_SPACE 0x10000
#define UNREAD 0 /* the vertex that stands for all that was not read */

/* One port of one entry. */
typedef struct {
    uint32_t from, to; /* vertices; `to` is NONE unless it leads to a switch */
    uint8_t port;
    PortId arrival; /* at a switch; otherwise NONE */
} Branch;

/* A switch that the group's tree touches. */
typedef struct {
    NodeId node;
    uint32_t first_branch, branch_count;
    uint32_t members;
    PortId first_member;
    uint8_t dead_port; /* the last, since uplinks mostly follow the hosts; 0 if none */
    bool is_blamed;
    /* From the search along cables, whichever way they are used. */
    bool is_reached;
    uint32_t parent;
    PortId entered_by;
} Vertex;

typedef struct {
    const Fabric *fabric;
    TreeReport report;
    Map faults_by_cause;
    bool *is_unread, *borders_unread; /* by NodeId */
    uint32_t *vertex_of;              /* by NodeId; UNREAD if it has none */
    uint16_t *named_for;              /* by PortId: the last group whose entry names it */

    uint16_t lid; /* the group in hand */
    uint32_t members;
    ARRAY(Vertex) vertices;
    ARRAY(Branch) branches;
    Indices order; /* of the search: a vertex comes after its parent */
} Verifier;

/* NULL if that cause is known from an earlier group. */
static TreeFault *note_fault(Verifier *verifier, TreeFaultKind kind, NodeId node, uint8_t port)
{
    TreeReport *report = &verifier->report;
    const uint64_t key = (uint64_t)node << 16 | (uint64_t)port << 8 | kind;
    const uint32_t index = map_number(&verifier->faults_by_cause, key);
    if (index >= report->faults.count)
        ARRAY_PUSH(report->faults, (TreeFault){kind, node, port, .first_lid = verifier->lid,
                                               .members = verifier->members});
    TreeFault *fault = &report->faults.items[index];
    fault->group_count += fault->last_lid != verifier->lid;
    fault->last_lid = verifier->lid;
    return fault->first_lid == verifier->lid ? fault : NULL;
}

static uint32_t vertex_for(Verifier *verifier, NodeId node)
{
    if (verifier->vertex_of[node] == UNREAD) {
        verifier->vertex_of[node] = (uint32_t)verifier->vertices.count;
        ARRAY_PUSH(verifier->vertices, (Vertex){.node = node, .first_member = NONE});
    }
    return verifier->vertex_of[node];
}

static void add_branch(Verifier *verifier, const MulticastEntry *entry)
{
    const Fabric *fabric = verifier->fabric;
    const Node *node = fabric_node(fabric, entry->node);
    const Egress egress = route_egress(fabric, node, entry->port);
    Branch branch = {vertex_for(verifier, entry->node), NONE, entry->port, NONE};
    if (egress.kind == EGRESS_SWITCH) {
        branch.arrival = egress.arrival;
        branch.to = vertex_for(verifier, fabric_port(fabric, egress.arrival)->node);
        verifier->named_for[node->first_port + entry->port] = entry->lid;
    }
    Vertex *vertex = &verifier->vertices.items[branch.from];
    if (egress.kind == EGRESS_UNKNOWN) {
        branch.to = UNREAD;
    } else if (egress.kind == EGRESS_DEAD) {
        vertex->dead_port = entry->port;
        note_fault(verifier, TREE_DEAD_PORT, entry->node, entry->port);
    } else if (egress.kind == EGRESS_ENDPOINT) {
        verifier->members++;
        vertex->first_member = vertex->members++ ? vertex->first_member : egress.arrival;
    }
    if (!vertex->branch_count++)
        vertex->first_branch = (uint32_t)verifier->branches.count;
    ARRAY_PUSH(verifier->branches, branch);
}

/* A packet that takes one branch goes on by these. */
static uint32_t next_branch(const void *context, uint32_t index, uint32_t *cursor)
{
    const Verifier *verifier = context;
    const Branch *branch = &verifier->branches.items[index];
    if (branch->arrival == NONE)
        return NONE;
    const Vertex *next = &verifier->vertices.items[branch->to];
    while (*cursor < next->branch_count) {
        const uint32_t onward = next->first_branch + (*cursor)++;
        if (verifier->branches.items[onward].arrival != NONE &&
            verifier->branches.items[onward].port !=
                fabric_port(verifier->fabric, branch->arrival)->number)
            return onward;
    }
    return NONE;
}

/* A loop is named after its lowest port, wherever the search entered it. */
static void find_loop(Verifier *verifier)
{
    const Fabric *fabric = verifier->fabric;
    AUTO_FREE Indices cycle =
        digraph_find_cycle(&(Digraph){(uint32_t)verifier->branches.count, next_branch, verifier});
    size_t lowest = 0;
    for (size_t i = 0; i < cycle.count; i++) {
        cycle.items[i] =
            fabric_port(fabric, verifier->branches.items[cycle.items[i]].arrival)->peer;
        lowest = cycle.items[i] < cycle.items[lowest] ? i : lowest;
    }
    const Port *port = cycle.count ? fabric_port(fabric, cycle.items[lowest]) : NULL;
    TreeFault *fault = port ? note_fault(verifier, TREE_LOOP, port->node, port->number) : NULL;
    for (size_t i = 0; fault && i < cycle.count; i++)
        ARRAY_PUSH(fault->loop, cycle.items[(lowest + i) % cycle.count]);
}

static bool is_unread(const Verifier *verifier, uint32_t vertex)
{
    return vertex == UNREAD || verifier->is_unread[verifier->vertices.items[vertex].node];
}

/* The switches that this one sends to. A shortest way never turns back, so here it does not
 * matter by which port a packet came. */
static uint32_t next_switch(const void *context, uint32_t index, uint32_t *cursor)
{
    const Verifier *verifier = context;
    const Vertex *vertex = &verifier->vertices.items[index];
    while (index == UNREAD && ++*cursor < verifier->vertices.count)
        if (verifier->borders_unread[verifier->vertices.items[*cursor].node])
            return *cursor;
    while (*cursor < vertex->branch_count) {
        const uint32_t to = verifier->branches.items[vertex->first_branch + (*cursor)++].to;
        if (to != NONE)
            return to;
    }
    return index != UNREAD && is_unread(verifier, index) && (*cursor)++ == vertex->branch_count
               ? UNREAD
               : NONE;
}

static void reach(Verifier *verifier, uint32_t index, uint32_t parent, PortId entered_by)
{
    Vertex *vertex = &verifier->vertices.items[index];
    if (vertex->is_reached)
        return;
    vertex->is_reached = true;
    vertex->parent = parent;
    vertex->entered_by = entered_by;
    ARRAY_PUSH(verifier->order, index);
}

static bool is_named(const Verifier *verifier, PortId port)
{
    return verifier->named_for[port] == verifier->lid;
}

static void reach_neighbours(Verifier *verifier, uint32_t index, const uint32_t *component)
{
    const Fabric *fabric = verifier->fabric;
    uint32_t cursor = 0;
    for (uint32_t next; (next = next_switch(verifier, index, &cursor)) != NONE;)
        if (component[next] == component[index])
            reach(verifier, next, index, NONE);
    if (index == UNREAD)
        return;
    NODE_PORTS_EACH (port, fabric, fabric_node(fabric, verifier->vertices.items[index].node))
        if (port->peer != NONE &&
            (is_named(verifier, port_id(fabric, port)) || is_named(verifier, port->peer)))
            reach(verifier, verifier->vertex_of[port_peer(fabric, port)->node], index, port->peer);
}

static void note_parted(TreeFault *fault, const Vertex *beyond)
{
    if (fault && beyond->members > fault->members_parted) {
        fault->members_parted = beyond->members;
        fault->first_parted = beyond->first_member;
    }
}

/* The cable into this vertex is used one way only. */
static void blame_cable(Verifier *verifier, const Vertex *beyond)
{
    const Port *entry = fabric_port(verifier->fabric, beyond->entered_by);
    const Port *mute =
        is_named(verifier, beyond->entered_by) ? port_peer(verifier->fabric, entry) : entry;
    Vertex *sender = &verifier->vertices.items[verifier->vertex_of[mute->node]];
    sender->is_blamed = true;
    note_parted(sender->branch_count ? note_fault(verifier, TREE_ONE_WAY, mute->node, mute->number)
                                     : note_fault(verifier, TREE_NO_ENTRY, mute->node, 0),
                beyond);
}

/* Follows every cable that the tree uses from `root` on, and blames each that has members
 * beyond it and is used one way only. Each vertex is left with the sum of the members beyond
 * it. Returns a vertex with a dead port, or else the root. */
static const Vertex *search_piece(Verifier *verifier, uint32_t root, const uint32_t *component)
{
    Vertex *vertices = verifier->vertices.items;
    const Vertex *broken = &vertices[root];
    verifier->order.count = 0;
    reach(verifier, root, NONE, NONE);
    for (size_t head = 0; head < verifier->order.count; head++)
        reach_neighbours(verifier, verifier->order.items[head], component);
    for (size_t position = verifier->order.count; --position;) {
        const uint32_t index = verifier->order.items[position];
        const Vertex *vertex = &vertices[index];
        Vertex *parent = &vertices[vertex->parent];
        if (vertex->members && component[index] != component[vertex->parent])
            blame_cable(verifier, vertex);
        parent->first_member = parent->members ? parent->first_member : vertex->first_member;
        parent->members += vertex->members;
        broken = vertex->dead_port && !broken->dead_port ? vertex : broken;
    }
    return broken;
}

/* A vertex with members in the component that has the most, or NONE if they all share one. */
static uint32_t main_vertex(const Verifier *verifier, const uint32_t *component)
{
    AUTO_FREE uint32_t *members = NEW(uint32_t, verifier->vertices.count);
    uint32_t best = NONE, most = 0;
    for (uint32_t index = 0; index < verifier->vertices.count; index++) {
        members[component[index]] += verifier->vertices.items[index].members;
        if (members[component[index]] > most) {
            most = members[component[index]];
            best = index;
        }
    }
    return most == verifier->members ? NONE : best;
}

static void find_splits(Verifier *verifier)
{
    AUTO_FREE uint32_t *component =
        digraph_components(&(Digraph){(uint32_t)verifier->vertices.count, next_switch, verifier});
    const uint32_t root = main_vertex(verifier, component);
    if (root != NONE)
        search_piece(verifier, root, component);
    for (uint32_t index = 0; root != NONE && index < verifier->vertices.count; index++) {
        const Vertex *vertex = &verifier->vertices.items[index];
        if (vertex->is_reached || !vertex->members)
            continue;
        const Vertex *broken = search_piece(verifier, index, component);
        note_parted(note_fault(verifier, TREE_ISLAND, broken->node, broken->dead_port), vertex);
    }
}

static void find_loose_ends(Verifier *verifier)
{
    const Vertex *vertices = verifier->vertices.items;
    bool meets_unread = false;
    ARRAY_EACH (const Branch, branch, verifier->branches) {
        if (branch->to == NONE)
            continue;
        if (is_unread(verifier, branch->to) || is_unread(verifier, branch->from))
            meets_unread = true;
        else if (!vertices[branch->to].branch_count && !vertices[branch->to].is_blamed)
            note_fault(verifier, TREE_DEAD_END, vertices[branch->from].node, branch->port);
    }
    verifier->report.groups_unknown += meets_unread;
}

static void verify_group(Verifier *verifier, const Indices *entries)
{
    const MulticastEntry *all = fabric_multicast(verifier->fabric)->items;
    verifier->lid = all[entries->items[0]].lid;
    verifier->members = 0;
    verifier->vertices.count = verifier->branches.count = 0;
    ARRAY_PUSH(verifier->vertices, (Vertex){.node = NONE, .first_member = NONE});
    ARRAY_EACH (const uint32_t, index, *entries)
        add_branch(verifier, &all[*index]);
    find_loop(verifier);
    find_splits(verifier);
    find_loose_ends(verifier);
    for (size_t index = UNREAD + 1; index < verifier->vertices.count; index++)
        verifier->vertex_of[verifier->vertices.items[index].node] = UNREAD;
    verifier->report.groups++;
}

static bool *nodes_bordering_unread(const Fabric *fabric, const bool *unread)
{
    bool *borders = NEW(bool, fabric->nodes.count);
    ARRAY_EACH (const NodeId, id, fabric->switches) {
        const Node *node = fabric_node(fabric, *id);
        borders[*id] = unread[*id] || !node->port_count_known;
        NODE_PORTS_EACH (port, fabric, node) {
            const EgressKind kind = route_egress(fabric, node, port->number).kind;
            borders[*id] |= kind == EGRESS_UNKNOWN ||
                            (kind == EGRESS_SWITCH && unread[port_peer(fabric, port)->node]);
        }
    }
    return borders;
}

TreeReport trees_verify(const Fabric *fabric)
{
    const MulticastEntries *entries = fabric_multicast(fabric);
    Verifier verifier = {.fabric = fabric,
                         .is_unread = nodes_with_holes(fabric, PART_MULTICAST),
                         .vertex_of = NEW(uint32_t, fabric->nodes.count),
                         .named_for = NEW(uint16_t, fabric->ports.count)};
    verifier.borders_unread = nodes_bordering_unread(fabric, verifier.is_unread);
    Indices *by_lid = NEW(Indices, MLID_SPACE);
    for (uint32_t index = 0; index < entries->count; index++)
        if (fabric_node(fabric, entries->items[index].node)->type == NODE_SWITCH)
            ARRAY_PUSH(by_lid[entries->items[index].lid], index);
    for (uint32_t lid = 0; lid < MLID_SPACE; lid++) {
        if (lid >= MULTICAST_LID_FIRST && by_lid[lid].count)
            verify_group(&verifier, &by_lid[lid]);
        ARRAY_FREE(by_lid[lid]);
    }
    free(by_lid);
    free(verifier.is_unread);
    free(verifier.borders_unread);
    free(verifier.vertex_of);
    free(verifier.named_for);
    map_free(&verifier.faults_by_cause);
    ARRAY_FREE(verifier.vertices);
    ARRAY_FREE(verifier.branches);
    ARRAY_FREE(verifier.order);
    return verifier.report;
}

void tree_report_free(TreeReport *report)
{
    ARRAY_EACH (TreeFault, fault, report->faults)
        ARRAY_FREE(fault->loop);
    ARRAY_FREE(report->faults);
}
