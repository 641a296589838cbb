#include "topo/shape/tiers.h"

#define TIERS_IN_PRACTICE 6
#define ODD_HOSTS_ONE_IN 4 /* with more hosts above the leaves, the fabric is no tree */

unsigned switch_host_count(const Fabric *fabric, const Node *node)
{
    unsigned hosts = 0;
    NODE_PORTS_EACH (port, fabric, node) {
        const Node *neighbour = port_neighbour(fabric, port);
        hosts += neighbour && node_is_host(neighbour);
    }
    return hosts;
}

/* The switch graph, without parallel cables. The arrays are by NodeId. */
typedef struct {
    const Fabric *fabric;
    Indices *neighbours;
    unsigned *hosts;
    uint32_t *shared; /* for find_second_neighbours, and zero between its calls */
} Graph;

/* A switch that is two cables from another, with the number of neighbours that they share. */
typedef struct {
    NodeId id;
    uint32_t shared;
} SecondNeighbour;
typedef ARRAY(SecondNeighbour) SecondNeighbours;

static Graph graph_make(const Fabric *fabric)
{
    const size_t count = fabric->nodes.count;
    Graph graph = {fabric, NEW(Indices, count), NEW(unsigned, count), NEW(uint32_t, count)};
    AUTO_FREE NodeId *listed_for = indices_all_none(count);
    NODES_EACH (node, fabric, fabric->switches) {
        const NodeId id = node_id(fabric, node);
        graph.hosts[id] = switch_host_count(fabric, node);
        listed_for[id] = id;
        NODE_PORTS_EACH (port, fabric, node) {
            const NodeId far =
                port_neighbour_switch(fabric, port) ? port_peer(fabric, port)->node : id;
            if (listed_for[far] != id)
                ARRAY_PUSH(graph.neighbours[id], far);
            listed_for[far] = id;
        }
    }
    return graph;
}

static void graph_free(Graph *graph)
{
    ARRAY_EACH (const NodeId, id, graph->fabric->switches)
        ARRAY_FREE(graph->neighbours[*id]);
    free(graph->neighbours);
    free(graph->hosts);
    free(graph->shared);
}

/* The switch itself and its own neighbours are left out. The caller frees the result. */
static SecondNeighbours find_second_neighbours(const Graph *graph, NodeId id)
{
    SecondNeighbours found = {0};
    ARRAY_EACH (const NodeId, near, graph->neighbours[id])
        ARRAY_EACH (const NodeId, far, graph->neighbours[*near])
            if (*far != id && !graph->shared[*far]++)
                ARRAY_PUSH(found, (SecondNeighbour){.id = *far});
    ARRAY_EACH (const NodeId, near, graph->neighbours[id])
        graph->shared[*near] = 0;
    ARRAY_EACH (SecondNeighbour, each, found) {
        each->shared = graph->shared[each->id];
        graph->shared[each->id] = 0;
    }
    ARRAY_KEEP_IF(each, found, each->shared);
    return found;
}

/* Management hosts often hang on a spine or a core. Most hosts near a spine are one cable away, and
 * most near a leaf are none or two. Near a core they are two away as well, on fuller leaves of
 * which none is cabled as the core is. */
static bool is_above_the_leaves(const Graph *graph, NodeId id)
{
    const unsigned own = graph->hosts[id];
    AUTO_FREE SecondNeighbours second = find_second_neighbours(graph, id);
    unsigned odd_hosts = 0, even_hosts = own, neighbours_with_hosts = 0, fuller = 0;
    bool has_fuller_twin = false;
    ARRAY_EACH (const NodeId, near, graph->neighbours[id]) {
        odd_hosts += graph->hosts[*near];
        neighbours_with_hosts += graph->hosts[*near] != 0;
    }
    ARRAY_EACH (const SecondNeighbour, far, second) {
        even_hosts += graph->hosts[far->id];
        fuller += graph->hosts[far->id] >= 2 * own;
        has_fuller_twin |= graph->hosts[far->id] >= 2 * own &&
                           (size_t)far->shared * 2 > graph->neighbours[id].count;
    }
    return neighbours_with_hosts > 1 ? odd_hosts >= 2 * even_hosts : fuller > 1 && !has_fuller_twin;
}

static Indices find_leaves(const Graph *graph)
{
    Indices leaves = {0};
    AUTO_FREE bool *is_above = NEW(bool, graph->fabric->nodes.count);
    size_t hosts = 0, hosts_above = 0;
    ARRAY_EACH (const NodeId, id, graph->fabric->switches) {
        is_above[*id] = graph->hosts[*id] && is_above_the_leaves(graph, *id);
        hosts += graph->hosts[*id];
        hosts_above += is_above[*id] ? graph->hosts[*id] : 0;
    }
    ARRAY_EACH (const NodeId, id, graph->fabric->switches)
        if (graph->hosts[*id] && (!is_above[*id] || hosts_above * ODD_HOSTS_ONE_IN > hosts))
            ARRAY_PUSH(leaves, *id);
    return leaves;
}

static void climb(const Graph *graph, Tiers *tiers, Indices *queue)
{
    for (size_t next = 0; next < queue->count; next++) {
        const NodeId id = queue->items[next];
        tiers->top = MAX(tiers->top, tiers->of[id]);
        ARRAY_EACH (const NodeId, above, graph->neighbours[id]) {
            if (!tiers->of[*above]) {
                tiers->of[*above] = tiers->of[id] + 1;
                ARRAY_PUSH(*queue, *above);
            }
        }
    }
}

/* One stray cable from a leaf pulls a core down among the spines, which are most of its neighbours.
 */
static void raise_misplaced(const Graph *graph, Tiers *tiers)
{
    ARRAY_EACH (const NodeId, id, graph->fabric->switches) {
        size_t level = 0;
        ARRAY_EACH (const NodeId, far, graph->neighbours[*id])
            level += tiers->of[*far] == tiers->of[*id];
        if (tiers->of[*id] > 1 && level * 2 > graph->neighbours[*id].count) {
            tiers->of[*id]++;
            tiers->top = MAX(tiers->top, tiers->of[*id]);
        }
    }
}

/* How many leaves the first can reach without going above `ceiling`. */
static size_t leaves_in_reach(const Graph *graph, const Tiers *tiers, NodeId first,
                              uint32_t ceiling)
{
    AUTO_FREE bool *seen = NEW(bool, graph->fabric->nodes.count);
    AUTO_FREE Indices queue = {0};
    size_t leaves = 0;
    ARRAY_PUSH(queue, first);
    seen[first] = true;
    for (size_t next = 0; next < queue.count; next++) {
        leaves += tiers->of[queue.items[next]] == 1;
        ARRAY_EACH (const NodeId, far, graph->neighbours[queue.items[next]]) {
            if (!seen[*far] && tiers->of[*far] <= ceiling) {
                seen[*far] = true;
                ARRAY_PUSH(queue, *far);
            }
        }
    }
    return leaves;
}

/* A leaf whose hosts are all down is far from every other leaf, and so comes out on top. A few
 * switches up there that no path between leaves needs are such, and go back down. Above the cores
 * up to half of all switches are, since empty pods are far commoner than a fourth tier. */
static void fold_empty_branches(const Graph *graph, Tiers *tiers, NodeId a_leaf)
{
    const Fabric *fabric = graph->fabric;
    for (uint32_t ceiling = 2; ceiling < MIN(tiers->top, TIERS_IN_PRACTICE); ceiling++) {
        size_t above = 0, below = 0;
        ARRAY_EACH (const NodeId, id, fabric->switches) {
            above += tiers->of[*id] > ceiling;
            below += tiers->of[*id] == ceiling - 1;
        }
        if (above * 2 >= (ceiling == 2 ? below : fabric->switches.count) ||
            leaves_in_reach(graph, tiers, a_leaf, ceiling) <
                leaves_in_reach(graph, tiers, a_leaf, tiers->top))
            continue;
        ARRAY_EACH (const NodeId, id, fabric->switches)
            if (tiers->of[*id] > ceiling)
                tiers->of[*id] = ceiling - MIN(tiers->of[*id] - ceiling, ceiling - 1);
        tiers->top = ceiling;
    }
}

/* Whether nearly all cables of the switch go to the switches that one leaf goes to. */
static bool is_cabled_like_a_leaf(const Graph *graph, const Tiers *tiers, NodeId id)
{
    AUTO_FREE SecondNeighbours second = find_second_neighbours(graph, id);
    ARRAY_EACH (const SecondNeighbour, far, second)
        if (tiers->of[far->id] == 1 && far->shared > 1 &&
            (size_t)far->shared * 4 > graph->neighbours[id].count * 3)
            return true;
    return false;
}

/* Under three tiers, a leaf without hosts is as far from the others as a core is. A core joins
 * spines of different pods, though. */
static void lower_empty_leaves(const Graph *graph, Tiers *tiers)
{
    AUTO_FREE Indices empty = {0};
    size_t cores = 0;
    ARRAY_EACH (const NodeId, id, graph->fabric->switches) {
        cores += tiers->of[*id] == 3;
        if (tiers->of[*id] == 3 && is_cabled_like_a_leaf(graph, tiers, *id))
            ARRAY_PUSH(empty, *id);
    }
    for (size_t i = 0; empty.count < cores && i < empty.count; i++)
        tiers->of[empty.items[i]] = 1;
}

Tiers tiers_make(const Fabric *fabric)
{
    Tiers tiers = {NEW(uint32_t, fabric->nodes.count), 0};
    AUTO(graph_free) Graph graph = graph_make(fabric);
    AUTO_FREE Indices queue = find_leaves(&graph);
    ARRAY_EACH (const NodeId, id, queue)
        tiers.of[*id] = 1;
    climb(&graph, &tiers, &queue);
    raise_misplaced(&graph, &tiers);
    if (queue.count)
        fold_empty_branches(&graph, &tiers, queue.items[0]);
    lower_empty_leaves(&graph, &tiers);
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

bool port_is_uplink(const Fabric *fabric, const Tiers *tiers, const Port *port)
{
    return port_neighbour_switch(fabric, port) &&
           tiers->of[port_peer(fabric, port)->node] > tiers->of[port->node];
}
