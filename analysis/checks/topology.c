/* The `topology` area: what breaks the fabric's own pattern. It needs no plan. */
#include "analysis/checks/topology.h"

#include "analysis/checks/node_names.h"
#include "analysis/checks/rails.h"
#include "analysis/checks/uplinks.h"
#include "analysis/findings/area.h"
#include "topo/model/chassis.h"
#include "topo/model/labels.h"

typedef struct {
    Shape shape;
    ShortSwitches short_switches;
} TopologyResult;

static const Rule rule_same_tier = {
    .name = "cable-same-tier",
    .symptom = SYMPTOM_MISPLACED,
    .severity = SEVERITY_WARNING,
    .rank = 382,
    .is_about_a_cable = true,
    .meaning = "In a fat tree, this cable joins two switches of one tier. It is probably an uplink "
               "in the wrong socket, and ftree refuses such a fabric.",
    .remedy = "Move it to the tier above, or remove it.",
};

static const Rule rule_loopback = {
    .name = "cable-loopback",
    .symptom = SYMPTOM_MISPLACED,
    .severity = SEVERITY_WARNING,
    .rank = 383,
    .is_about_a_cable = true,
    .meaning = "Both ends of the cable are in one switch, so it carries nothing.",
    .remedy = "Move one end to where it belongs, or remove the cable.",
};

/* A switch with no way up is chained to its neighbour on purpose. */
static bool is_in_the_tree(const Fabric *fabric, const Shape *shape, NodeId id)
{
    NODE_PORTS_EACH (port, fabric, fabric_node(fabric, id))
        if (port_is_uplink(fabric, &shape->tiers, port))
            return true;
    return shape->tiers.of[id] == shape->tiers.top;
}

static DESCRIBE(describe_loopback)
{
    text_add(text, "%s is cabled to its own port %u", port_label(fabric, port).text,
             port_peer(fabric, port)->number);
}

static DESCRIBE(describe_same_tier)
{
    text_add(text, "%s joins two %s switches", cable_label(fabric, port).text,
             tier_label((uint32_t)finding->count).text);
}

static void check_cables(const Fabric *fabric, const Shape *shape, Findings *findings)
{
    PORTS_EACH (port, fabric, fabric->links) {
        const Port *peer = port_peer(fabric, port);
        const uint32_t tier = shape->tiers.of[port->node];
        if (peer->node == port->node && port_on_switch(fabric, port))
            finding_add(findings, &rule_loopback, port, describe_loopback);
        else if (shape->is_fat_tree && tier && tier == shape->tiers.of[peer->node] &&
                 port_has_cable(fabric, port) && is_in_the_tree(fabric, shape, port->node) &&
                 is_in_the_tree(fabric, shape, peer->node))
            finding_add(findings, &rule_same_tier, port, describe_same_tier)->count = tier;
    }
}

static void run(const Fabric *fabric, Audit *audit)
{
    TopologyResult *result = audit->results[AREA_TOPOLOGY];
    const Shape *shape = &result->shape;
    Findings *findings = &audit->findings;
    result->shape = shape_make(fabric);
    if (shape->is_fat_tree)
        check_uplinks(fabric, shape, &result->short_switches, findings);
    check_cables(fabric, shape, findings);
    check_rails(fabric, &shape->rails, findings);
    check_names(fabric, findings);
    if (fabric->switches.count > 1 && !(audit->request.is_terse && shape->is_fat_tree))
        strings_add(&audit->remarks, "Shape: %s%s.", shape_label(shape).text,
                    shape->is_fat_tree ? "" : ", so uplinks and tiers were not judged");
}

json_t *shape_json(const Shape *shape)
{
    const bool is_tree = shape->is_fat_tree;
    return json_pack(
        "{s:s, s:o?, s:o?, s:I, s:o?, s:o?, s:s?}", "kind", is_tree ? "fat-tree" : "other", "tiers",
        is_tree ? json_integer(shape->tiers.top) : NULL, "pods",
        is_tree ? json_integer(shape->pod_count) : NULL, "rails", (json_int_t)shape->rails.count,
        "oversubscription", shape->oversubscription > 0 ? json_real(shape->oversubscription) : NULL,
        "worst_oversubscription",
        shape->worst_switch ? json_real(shape->worst_oversubscription) : NULL, "worst_switch",
        shape->worst_switch ? shape->worst_switch->name : NULL);
}

static AreaFact summarize(const Audit *audit)
{
    const TopologyResult *result = audit->results[AREA_TOPOLOGY];
    return (AreaFact){.key = "shape", .value = shape_json(&result->shape)};
}

static void free_result(void *data)
{
    TopologyResult *result = data;
    short_switches_free(&result->short_switches);
    shape_free(&result->shape);
}

const AreaKind area_topology = {
    .name = "topology",
    .use = AREA_WITH_ALL,
    .needs = PART_TOPOLOGY,
    .result_size = sizeof(TopologyResult),
    .run = run,
    .summarize = summarize,
    .free_result = free_result,
    .rules =
        RULES(&rule_uplink_missing, &rule_bottleneck, &rule_same_tier, &rule_loopback,
              &rule_rail_mismatch, &rule_adapter_missing, &rule_name_duplicate, &rule_name_default),
};
