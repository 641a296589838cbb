#include "topo/shape/shape.h"

#include "topo/model/chassis.h"

#include <math.h>

#define TREE_TIERS_MAX 4
#define LEVEL_CABLES_ONE_IN 5 /* a torus or a dragonfly has far more cables within a tier */
#define LEAVES_ONE_IN 6       /* with fewer leaves, too few hosts are up to tell the tiers by */
#define LEAVES_IN_USE_ONE_IN 12
#define HOSTS_THAT_JOIN_PODS 3 /* fewer are miscabled */
#define RATIO_STEPS 100

size_t tier_size(const Fabric *fabric, const Shape *shape, uint32_t tier)
{
    size_t count = 0;
    ARRAY_EACH (const NodeId, id, fabric->switches)
        count += shape->tiers.of[*id] == tier;
    return count;
}

static bool is_fat_tree(const Fabric *fabric, const Shape *shape)
{
    const uint32_t *tier = shape->tiers.of;
    size_t cables = 0, level = 0, leaves_in_use = 0;
    ARRAY_EACH (const NodeId, id, fabric->switches)
        leaves_in_use += tier[*id] == 1 && switch_host_count(fabric, fabric_node(fabric, *id));

    PORTS_EACH (port, fabric, fabric->links) {
        const Port *peer = port_peer(fabric, port);
        if (!port_neighbour_switch(fabric, port) || peer->node == port->node)
            continue;
        cables++;
        level += tier[port->node] == tier[peer->node];
    }
    return shape->tiers.top >= 2 && shape->tiers.top <= TREE_TIERS_MAX &&
           level * LEVEL_CABLES_ONE_IN <= cables &&
           tier_size(fabric, shape, 1) * LEAVES_ONE_IN >= fabric->switches.count &&
           leaves_in_use * LEAVES_IN_USE_ONE_IN >= fabric->switches.count;
}

/* A pod is what hangs together without the top tier. Two tiers are one pod. */
static void flood_pod(const Fabric *fabric, Shape *shape, NodeId first)
{
    const uint32_t ceiling = MAX(shape->tiers.top - 1, 2);
    AUTO_FREE Indices queue = {0};
    shape->pod_of[first] = ++shape->pod_count;
    ARRAY_PUSH(queue, first);
    for (size_t next = 0; next < queue.count; next++) {
        NODE_PORTS_EACH (port, fabric, fabric_node(fabric, queue.items[next])) {
            const NodeId far =
                port_neighbour_switch(fabric, port) ? port_peer(fabric, port)->node : first;
            if (!shape->pod_of[far] && shape->tiers.of[far] <= ceiling &&
                (shape->tiers.top == 2 || shape->tiers.of[far] != shape->tiers.of[port->node])) {
                shape->pod_of[far] = shape->pod_count;
                ARRAY_PUSH(queue, far);
            }
        }
    }
}

static uint32_t root_of(const uint32_t *merged_into, uint32_t pod)
{
    while (merged_into[pod])
        pod = merged_into[pod];
    return pod;
}

static uint32_t pod_of_adapter(const Fabric *fabric, const Shape *shape, const Node *adapter)
{
    NODE_PORTS_EACH (port, fabric, adapter)
        if (port->peer != NONE)
            return shape->pod_of[port_peer(fabric, port)->node];
    return 0;
}

/* Each rail may have spines of its own. The hosts that those share make them one pod. */
static void merge_rails(const Fabric *fabric, Shape *shape)
{
    AUTO_FREE uint32_t *merged_into = NEW(uint32_t, shape->pod_count + 1),
                       *numbers = NEW(uint32_t, shape->pod_count + 1);
    AUTO(map_free) Map spans = {0};
    ARRAY_EACH (const Host, host, fabric->hosts) {
        const uint32_t first = pod_of_adapter(fabric, shape, host_adapter(fabric, host, 0));
        for (uint32_t index = 1; first && index < host->count; index++) {
            const uint32_t other = pod_of_adapter(fabric, shape, host_adapter(fabric, host, index));
            const uint32_t a = root_of(merged_into, first), b = root_of(merged_into, other);
            if (other && a != b &&
                map_tally(&spans, (uint64_t)first << 32 | other) >= HOSTS_THAT_JOIN_PODS)
                merged_into[MAX(a, b)] = MIN(a, b);
        }
    }
    uint32_t count = 0;
    for (uint32_t pod = 1; pod <= shape->pod_count; pod++)
        numbers[pod] = merged_into[pod] ? numbers[root_of(merged_into, pod)] : ++count;
    ARRAY_EACH (const NodeId, id, fabric->switches)
        shape->pod_of[*id] = numbers[shape->pod_of[*id]];
    shape->pod_count = count;
}

static int compare_names(const void *left, const void *right, void *context)
{
    return text_natural_order(fabric_node(context, *(const NodeId *)left)->whole_label,
                              fabric_node(context, *(const NodeId *)right)->whole_label);
}

static void find_pods(const Fabric *fabric, Shape *shape)
{
    AUTO_FREE Indices leaves = {0};
    ARRAY_EACH (const NodeId, id, fabric->switches)
        if (shape->tiers.of[*id] == 1)
            ARRAY_PUSH(leaves, *id);
    ARRAY_SORT_WITH(leaves, compare_names, fabric);
    ARRAY_EACH (const NodeId, id, leaves)
        if (!shape->pod_of[*id])
            flood_pod(fabric, shape, *id);
    if (shape->rails.count > 1)
        merge_rails(fabric, shape);
}

/* What a switch takes in from below, and can pass up, in Gb/s. An unknown rate counts as 1. */
typedef struct {
    uint64_t down, up;
} Capacity;

static Capacity capacity_of(const Fabric *fabric, const Tiers *tiers, const Node *node)
{
    double down = 0, up = 0;
    NODE_PORTS_EACH (port, fabric, node) {
        const Node *far = port_neighbour(fabric, port);
        const Rate rate = link_rate(fabric, port);
        if (far && !node_is_built_in(fabric, far) &&
            tiers->of[node_id(fabric, far)] != tiers->of[port->node])
            *(port_is_uplink(fabric, tiers, port) ? &up : &down) +=
                rate_is_known(rate) ? rate_data_gbps(rate) : 1;
    }
    return (Capacity){(uint64_t)lround(down), (uint64_t)lround(up)};
}

/* Of the switches with the tier's usual uplinks, the fullest that is not alone: part-filled leaves,
 * missing cables and one odd leaf say nothing about the design. */
static double usual_taper(const Fabric *fabric, const Tiers *tiers, uint32_t tier)
{
    AUTO_FREE ARRAY(Capacity) all = {0};
    AUTO(map_free) Map ups = {0}, downs = {0};
    uint64_t up = 0, fullest = 0, fullest_shared = 0;
    uint32_t most = 0;
    ARRAY_EACH (const NodeId, id, fabric->switches)
        if (tiers->of[*id] == tier)
            ARRAY_PUSH(all, capacity_of(fabric, tiers, fabric_node(fabric, *id)));
    ARRAY_EACH (const Capacity, each, all) {
        const uint32_t count = each->up ? map_tally(&ups, each->up) : 0;
        if (count > most || (count == most && each->up > up)) {
            most = count;
            up = each->up;
        }
    }
    ARRAY_EACH (const Capacity, each, all) {
        if (each->up != up)
            continue;
        fullest = MAX(fullest, each->down);
        if (map_tally(&downs, each->down) > 1)
            fullest_shared = MAX(fullest_shared, each->down);
    }
    return up ? (double)(fullest_shared ? fullest_shared : fullest) / (double)up : 0;
}

static double oversubscription_of(const Fabric *fabric, const Tiers *tiers)
{
    double so_far = usual_taper(fabric, tiers, 1), worst = so_far;
    for (uint32_t tier = 2; tier < tiers->top; tier++) {
        so_far *= usual_taper(fabric, tiers, tier);
        worst = MAX(worst, so_far);
    }
    return round(worst * RATIO_STEPS) / RATIO_STEPS;
}

Shape shape_make(const Fabric *fabric)
{
    Shape shape = {.tiers = tiers_make(fabric),
                   .pod_of = NEW(uint32_t, fabric->nodes.count),
                   .rails = rails_make(fabric)};
    shape.is_fat_tree = is_fat_tree(fabric, &shape);
    if (shape.is_fat_tree) {
        find_pods(fabric, &shape);
        shape.oversubscription = oversubscription_of(fabric, &shape.tiers);
    }
    return shape;
}

void shape_free(Shape *shape)
{
    tiers_free(&shape->tiers);
    rails_free(&shape->rails);
    free(shape->pod_of);
    *shape = (Shape){0};
}

Label shape_label(const Shape *shape)
{
    const Label rails =
        shape->rails.count > 1 ? label(", %u rails", shape->rails.count) : (Label){""};
    if (!shape->is_fat_tree)
        return label("not a fat tree%s", rails.text);
    return label(
        "fat tree of %u tiers%s%s%s", shape->tiers.top,
        shape->pod_count > 1 ? label(" and %u pods", shape->pod_count).text : "", rails.text,
        shape->oversubscription > 1 ? label(", oversubscribed %g:1", shape->oversubscription).text
        : shape->oversubscription > 0
            ? label(", not oversubscribed (%g:1)", shape->oversubscription).text
            : "");
}

Label tiers_label(const Fabric *fabric, const Shape *shape)
{
    Join list = {.last_separator = " and "};
    for (uint32_t tier = shape->tiers.top; tier; tier--)
        join_add(&list, "%s", tier_count_label(tier, tier_size(fabric, shape, tier)).text);
    return join_label(&list);
}
