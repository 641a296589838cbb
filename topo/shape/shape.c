#include "topo/shape/shape.h"

#include "topo/model/chassis.h"

#include <math.h>

#define TREE_TIERS_MAX 4
#define LEVEL_CABLES_ONE_IN 5 /* a torus or a dragonfly has far more cables within a tier */
#define LEAVES_ONE_IN 6       /* with fewer leaves, too few hosts are up to tell the tiers by */
#define LEAVES_IN_USE_ONE_IN 12
#define HOSTS_THAT_JOIN_PODS 3  /* fewer are miscabled */
#define SERVICE_LEAVES_ONE_IN 8 /* a group with fewer than the largest pod is no pod */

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
                (shape->tiers.top == 2 || shape->tiers.of[far] != shape->tiers.of[port->node] ||
                 shape->loads[far].chain != shape->loads[port->node].chain)) {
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

/* A few switches for management hosts may have spines of their own. They become the last group. */
static void set_service_groups_apart(const Fabric *fabric, Shape *shape)
{
    const uint32_t groups = shape->pod_count;
    AUTO_FREE uint32_t *leaves = NEW(uint32_t, groups + 1), *numbers = NEW(uint32_t, groups + 1);
    uint32_t most = 0;
    ARRAY_EACH (const NodeId, id, fabric->switches) {
        leaves[shape->pod_of[*id]] += shape->tiers.of[*id] == 1;
        most = MAX(most, leaves[shape->pod_of[*id]]);
    }
    shape->pod_count = 0;
    for (uint32_t group = 1; group <= groups; group++)
        numbers[group] = leaves[group] * SERVICE_LEAVES_ONE_IN < most ? 0 : ++shape->pod_count;
    shape->group_count = shape->pod_count + (shape->pod_count < groups);
    ARRAY_EACH (const NodeId, id, fabric->switches)
        if (shape->pod_of[*id])
            shape->pod_of[*id] =
                numbers[shape->pod_of[*id]] ? numbers[shape->pod_of[*id]] : shape->group_count;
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
    set_service_groups_apart(fabric, shape);
}

static void measure_oversubscription(const Fabric *fabric, Shape *shape)
{
    shape->oversubscription = usual_oversubscription(fabric, &shape->tiers);
    shape->loads = loads_make(fabric, &shape->tiers);
    NODES_EACH (node, fabric, fabric->switches) {
        const double ratio = load_ratio(&shape->loads[node_id(fabric, node)]);
        if (ratio > shape->worst_oversubscription) {
            shape->worst_oversubscription = ratio;
            shape->worst_switch = node;
        }
    }
}

Shape shape_make(const Fabric *fabric)
{
    Shape shape = {.tiers = tiers_make(fabric),
                   .pod_of = NEW(uint32_t, fabric->nodes.count),
                   .rails = rails_make(fabric)};
    shape.is_fat_tree = is_fat_tree(fabric, &shape);
    if (shape.is_fat_tree) {
        measure_oversubscription(fabric, &shape);
        find_pods(fabric, &shape);
    }
    return shape;
}

void shape_free(Shape *shape)
{
    tiers_free(&shape->tiers);
    rails_free(&shape->rails);
    free(shape->pod_of);
    free(shape->loads);
    *shape = (Shape){0};
}

static Label oversubscription_label(const Shape *shape)
{
    const double usual = shape->oversubscription, worst = shape->worst_oversubscription;
    if (worst > MAX(usual, 1))
        return label(", oversubscribed %g:1 at worst (%s) and typically %g:1", worst,
                     shape->worst_switch->label, usual);
    return usual > 1   ? label(", oversubscribed %g:1", usual)
           : usual > 0 ? label(", not oversubscribed (%g:1)", usual)
                       : (Label){""};
}

Label shape_label(const Shape *shape)
{
    const Label rails =
        shape->rails.count > 1 ? label(", %u rails", shape->rails.count) : (Label){""};
    if (!shape->is_fat_tree)
        return label("not a fat tree%s", rails.text);
    return label("fat tree of %u tiers%s%s%s", shape->tiers.top,
                 shape->pod_count > 1 ? label(" and %u pods", shape->pod_count).text : "",
                 rails.text, oversubscription_label(shape).text);
}

Label tiers_label(const Fabric *fabric, const Shape *shape)
{
    Join list = {.last_separator = " and "};
    for (uint32_t tier = shape->tiers.top; tier; tier--)
        join_add(&list, "%s", tier_count_label(tier, tier_size(fabric, shape, tier)).text);
    return join_label(&list);
}
