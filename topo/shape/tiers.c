#include "topo/shape/tiers.h"

#define TIERS_IN_PRACTICE 6

unsigned switch_host_count(const Fabric *fabric, const Node *node)
{
    unsigned hosts = 0;
    NODE_PORTS_EACH (port, fabric, node) {
        const Node *neighbour = port_neighbour(fabric, port);
        hosts += neighbour && node_is_host(neighbour);
    }
    return hosts;
}

/* A management host or two often hang on a spine. It shows in the neighbours having many more. */
static bool is_leaf(const Fabric *fabric, const Node *node, const unsigned *hosts)
{
    const unsigned own = hosts[node_id(fabric, node)];
    unsigned cables = 0, to_fuller = 0;
    NODE_PORTS_EACH (port, fabric, node) {
        const Node *neighbour = port_neighbour_switch(fabric, port);
        cables += neighbour != NULL;
        to_fuller += neighbour && hosts[node_id(fabric, neighbour)] >= 2 * own;
    }
    return own && (to_fuller < 2 || to_fuller * 2 <= cables);
}

static void climb(const Fabric *fabric, Tiers *tiers, Indices *queue)
{
    for (size_t next = 0; next < queue->count; next++) {
        const NodeId id = queue->items[next];
        tiers->top = MAX(tiers->top, tiers->of[id]);
        NODE_PORTS_EACH (port, fabric, fabric_node(fabric, id)) {
            const Node *above = port_neighbour_switch(fabric, port);
            if (above && !tiers->of[node_id(fabric, above)]) {
                tiers->of[node_id(fabric, above)] = tiers->of[id] + 1;
                ARRAY_PUSH(*queue, node_id(fabric, above));
            }
        }
    }
}

/* How many leaves the first can reach without going above `ceiling`. */
static size_t leaves_in_reach(const Fabric *fabric, const Tiers *tiers, NodeId first,
                              uint32_t ceiling)
{
    AUTO_FREE bool *seen = NEW(bool, fabric->nodes.count);
    AUTO_FREE Indices queue = {0};
    size_t leaves = 0;
    ARRAY_PUSH(queue, first);
    seen[first] = true;
    for (size_t next = 0; next < queue.count; next++) {
        leaves += tiers->of[queue.items[next]] == 1;
        NODE_PORTS_EACH (port, fabric, fabric_node(fabric, queue.items[next])) {
            const NodeId far =
                port_neighbour_switch(fabric, port) ? port_peer(fabric, port)->node : first;
            if (!seen[far] && tiers->of[far] <= ceiling) {
                seen[far] = true;
                ARRAY_PUSH(queue, far);
            }
        }
    }
    return leaves;
}

/* A leaf whose hosts are all down is far from every other leaf, and so comes out on top. A few
 * switches up there that no path between leaves needs are such, and go back down. Above the cores
 * up to half of all switches are, since empty pods are far commoner than a fourth tier. */
static void fold_empty_branches(const Fabric *fabric, Tiers *tiers, NodeId a_leaf)
{
    for (uint32_t ceiling = 2; ceiling < MIN(tiers->top, TIERS_IN_PRACTICE); ceiling++) {
        size_t above = 0, below = 0;
        ARRAY_EACH (const NodeId, id, fabric->switches) {
            above += tiers->of[*id] > ceiling;
            below += tiers->of[*id] == ceiling - 1;
        }
        if (above * 2 >= (ceiling == 2 ? below : fabric->switches.count) ||
            leaves_in_reach(fabric, tiers, a_leaf, ceiling) <
                leaves_in_reach(fabric, tiers, a_leaf, tiers->top))
            continue;
        ARRAY_EACH (const NodeId, id, fabric->switches)
            if (tiers->of[*id] > ceiling)
                tiers->of[*id] = ceiling - MIN(tiers->of[*id] - ceiling, ceiling - 1);
        tiers->top = ceiling;
    }
}

/* Whether nearly all cables of the switch go to the switches that one leaf goes to. `shared` and
 * `counted_for` are by NodeId, and zero between calls. */
static bool is_cabled_like_a_leaf(const Fabric *fabric, const Tiers *tiers, const Node *node,
                                  uint32_t *shared, uint32_t *counted_for)
{
    AUTO_FREE Indices leaves = {0};
    uint32_t neighbours = 0, most = 0;
    AUTO(map_free) Map seen = {0};
    NODE_PORTS_EACH (port, fabric, node) {
        const Node *spine = port_neighbour_switch(fabric, port);
        if (!spine || map_tally(&seen, node_id(fabric, spine)) > 1)
            continue;
        neighbours++;
        NODE_PORTS_EACH (down, fabric, spine) {
            const NodeId leaf = down->peer == NONE ? NONE : port_peer(fabric, down)->node;
            if (leaf == NONE || tiers->of[leaf] != 1 || counted_for[leaf] == neighbours)
                continue;
            counted_for[leaf] = neighbours;
            if (!shared[leaf]++)
                ARRAY_PUSH(leaves, leaf);
            most = MAX(most, shared[leaf]);
        }
    }
    ARRAY_EACH (const NodeId, leaf, leaves)
        shared[*leaf] = counted_for[*leaf] = 0;
    return most > 1 && most * 4 > neighbours * 3;
}

/* Under three tiers, a leaf without hosts is as far from the others as a core is. A core joins
 * spines of different pods, though. */
static void lower_empty_leaves(const Fabric *fabric, Tiers *tiers)
{
    AUTO_FREE uint32_t *shared = NEW(uint32_t, fabric->nodes.count),
                       *counted_for = NEW(uint32_t, fabric->nodes.count);
    AUTO_FREE Indices empty = {0};
    size_t cores = 0;
    ARRAY_EACH (const NodeId, id, fabric->switches) {
        cores += tiers->of[*id] == 3;
        if (tiers->of[*id] == 3 &&
            is_cabled_like_a_leaf(fabric, tiers, fabric_node(fabric, *id), shared, counted_for))
            ARRAY_PUSH(empty, *id);
    }
    for (size_t i = 0; empty.count < cores && i < empty.count; i++)
        tiers->of[empty.items[i]] = 1;
}

Tiers tiers_make(const Fabric *fabric)
{
    Tiers tiers = {NEW(uint32_t, fabric->nodes.count), 0};
    AUTO_FREE unsigned *hosts = NEW(unsigned, fabric->nodes.count);
    AUTO_FREE Indices queue = {0};
    ARRAY_EACH (const NodeId, id, fabric->switches)
        hosts[*id] = switch_host_count(fabric, fabric_node(fabric, *id));
    ARRAY_EACH (const NodeId, id, fabric->switches) {
        if (is_leaf(fabric, fabric_node(fabric, *id), hosts)) {
            tiers.of[*id] = 1;
            ARRAY_PUSH(queue, *id);
        }
    }
    climb(fabric, &tiers, &queue);
    if (queue.count)
        fold_empty_branches(fabric, &tiers, queue.items[0]);
    lower_empty_leaves(fabric, &tiers);
    ARRAY_EACH (const NodeId, id, fabric->switches) {
        tiers.of[*id] = MAX(tiers.of[*id], 1); /* those with no host in reach */
        tiers.top = MAX(tiers.top, 1);
    }
    return tiers;
}

void tiers_free(Tiers *tiers)
{
    free(tiers->of);
    *tiers = (Tiers){0};
}

bool port_is_lower_end(const Fabric *fabric, const Tiers *tiers, const Port *port)
{
    const uint32_t own = tiers->of[port->node],
                   far = port->peer == NONE ? 0 : tiers->of[port_peer(fabric, port)->node];
    return own && far && own != far ? own < far : port_is_first_end(fabric, port);
}

Label tier_label(uint32_t tier)
{
    static const char *const names[] = {"host", "leaf", "spine", "core"};
    return tier < COUNT_OF(names) ? label("%s", names[tier]) : label("tier %u", tier);
}

Label tier_count_label(uint32_t tier, size_t count)
{
    if (tier == 1 && count != 1)
        return label("%s leaves", grouped_digits(count).text);
    return counted(count, tier <= 3 ? tier_label(tier).text
                                    : label("%s switch", tier_label(tier).text).text);
}
