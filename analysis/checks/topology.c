/* The `topology` area: what breaks the fabric's own pattern. It needs no plan. */
#include "analysis/checks/topology.h"

#include "analysis/findings/area.h"

#include "topo/model/chassis.h"
#include "topo/model/labels.h"
#include "topo/model/names.h"
#include "topo/select/hostlist.h"
#include "topo/shape/uplinks.h"

#define PLACES_NAMED 4
#define SWITCHES_THAT_BLAME 3 /* so many that lack cables to one switch are no coincidence */
#define BOTTLENECK_FACTOR 4   /* times the usual oversubscription */

typedef struct {
    Shape shape;
    ShortSwitches short_switches;
} TopologyResult;

static const Rule rule_uplink_missing = {
    .name = "uplink-missing",
    .symptom = SYMPTOM_MISPLACED,
    .severity = SEVERITY_WARNING,
    .rank = 381,
    .meaning =
        "The switch has fewer cables to the tier above than the switches beside it. Its hosts "
        "share less bandwidth, and routing engines for fat trees may fall back to a worse one.",
    .remedy = "Look at that port and its cable. If the switch is meant to have fewer, waive it "
              "with --ignore.",
};

static const Rule rule_bottleneck = {
    .name = "uplink-bottleneck",
    .severity = SEVERITY_WARNING,
    .rank = 382,
    .meaning = "The hosts on this switch share far less bandwidth to the rest of the fabric than "
               "others do. "
               "A job that includes one of them is limited to that bandwidth.",
    .remedy = "Give the switch more uplinks, or keep jobs from spanning it. If it is meant to be "
              "so, waive it with --ignore.",
};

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

static const Rule rule_rail_mismatch = {
    .name = "rail-mismatch",
    .symptom = SYMPTOM_MISPLACED,
    .severity = SEVERITY_WARNING,
    .rank = 384,
    .is_about_a_cable = true,
    .meaning = "The other hosts on this leaf have another of their adapters on it. This host's "
               "traffic on that rail takes a longer path, through the spines.",
    .remedy = "Move the cable to the leaf of its rail. If two of one host are named, swap them.",
};

static const Rule rule_adapter_missing = {
    .name = "host-adapter-missing",
    .symptom = SYMPTOM_ADAPTER_LOST,
    .severity = SEVERITY_WARNING,
    .rank = 385,
    .meaning = "Hosts with names and adapters like this one have an adapter that it does not show. "
               "A job on it runs more slowly without that rail, or fails.",
    .remedy = "Check that adapter's cable, and that the host sees the adapter (ibstat).",
};

static const Rule rule_name_duplicate = {
    .name = "name-duplicate",
    .severity = SEVERITY_WARNING,
    .rank = 386,
    .meaning =
        "Several nodes have one name, so plans, selectors and people cannot tell them apart.",
    .remedy = "Set the host name before the RDMA driver starts, or run rdma-ndd; name switches in "
              "a node name map.",
};

static const Rule rule_name_default = {
    .name = "name-default",
    .severity = SEVERITY_INFO,
    .rank = 387,
    .meaning =
        "The node still has its name from the factory. Its host may be powered but not booted.",
    .remedy = "Run rdma-ndd on the host; name an unmanaged switch in a node name map.",
};

static Label gap_label(const Fabric *fabric, const MissingUplink *gap)
{
    const Label far = gap->far_port ? port_label(fabric, gap->far_port)
                                    : label("%s", gap->far ? gap->far->label : "");
    const Node *instead = port_neighbour_switch(fabric, gap->port);
    return label("port %u%s%s%s", gap->port->number, *far.text ? " to " : "", far.text,
                 instead ? label(" (it leads to %s)", instead->label).text : "");
}

static DESCRIBE(describe_short_switch)
{
    const ShortSwitch *found = finding->details;
    if (found->lacking_alike >= SWITCHES_THAT_BLAME)
        text_add(text, "%s lacks cables from %s: ", found->common_far->label,
                 counted(found->lacking_alike, "switch").text);
    text_add(text, "%s has %u of the %u uplinks that %s like it have", found->node->label,
             found->has, found->usual, counted(found->siblings, "switch").text);
    Join gaps = {.limit = PLACES_NAMED};
    ARRAY_EACH (const MissingUplink, gap, found->missing)
        join_add(&gaps, "%s", gap_label(fabric, gap).text);
    if (gaps.count)
        text_add(text, "; missing: %s", join_label(&gaps).text);
}

static void report_short_switch(const Fabric *fabric, const ShortSwitch *found, Findings *findings)
{
    const Port *port =
        found->missing.count ? found->missing.items[0].port : node_port(fabric, found->node, 0);
    Finding *finding = WITH_DETAILS(
        finding_add(findings, &rule_uplink_missing, port, describe_short_switch), *found);
    finding->port = found->missing.count ? finding->port : -1;
    finding->sort_weight = (double)(found->usual - found->has);
    if (found->common_far)
        finding_share_cause(finding, (uintptr_t)&found->common_far->guid);
    if (found->lacking_alike >= SWITCHES_THAT_BLAME)
        finding->remedy = "Look at the switch that is named first: its ports, its modules and the "
                          "bundle of cables to it.";
}

typedef struct {
    Load load;
    double usual;
    const Port *uplink; /* the first */
} Bottleneck;

static DESCRIBE(describe_bottleneck)
{
    const Bottleneck *found = finding->details;
    text_add(text, "%s is oversubscribed %g:1, and the typical switch %g:1; %s share %s",
             port_node(fabric, port)->label, load_ratio(&found->load), found->usual,
             counted(finding->hosts.count, "host").text,
             found->load.uplinks > 1
                 ? counted(found->load.uplinks, "cable").text
                 : label("the one cable %s", cable_label(fabric, found->uplink).text).text);
}

static void check_bottleneck(const Fabric *fabric, const Shape *shape, const Node *node,
                             Findings *findings)
{
    Bottleneck found = {shape->loads[node_id(fabric, node)], .usual = shape->oversubscription};
    if (shape->tiers.of[node_id(fabric, node)] != 1 ||
        load_ratio(&found.load) < BOTTLENECK_FACTOR * MAX(found.usual, 1))
        return;
    NODE_PORTS_EACH (port, fabric, node)
        if (!found.uplink && port_leads_up(fabric, &shape->tiers, shape->loads, port))
            found.uplink = port;
    Finding *finding = WITH_DETAILS(
        finding_add(findings, &rule_bottleneck, node_port(fabric, node, 0), describe_bottleneck),
        found);
    finding->port = -1;
    finding->sort_weight = load_ratio(&found.load);
    add_hosts_below(&finding->hosts, fabric, &shape->tiers, shape->loads, node);
}

/* Where uplinks are missing, that is the finding. */
static void check_uplinks(const Fabric *fabric, TopologyResult *result, Findings *findings)
{
    AUTO_FREE bool *is_short = NEW(bool, fabric->nodes.count);
    result->short_switches = find_short_switches(fabric, &result->shape.tiers);
    ARRAY_EACH (const ShortSwitch, found, result->short_switches) {
        report_short_switch(fabric, found, findings);
        is_short[node_id(fabric, found->node)] = true;
    }
    NODES_EACH (node, fabric, fabric->switches)
        if (!is_short[node_id(fabric, node)])
            check_bottleneck(fabric, &result->shape, node, findings);
}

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

/* "mlx5_2", with the port where an adapter has several. */
static Label slot_label(const Fabric *fabric, const Port *port)
{
    const Node *node = port_node(fabric, port);
    if (port->number == 1 && *adapter_device(node))
        return label("%s", adapter_device(node));
    return label("port %u%s%s", port->number, *adapter_device(node) ? " of " : "",
                 adapter_device(node));
}

static DESCRIBE(describe_stray)
{
    const StrayAdapter *stray = finding->details;
    text_add(text, "%s is on %s, where %s have their %s", port_label(fabric, port).text,
             port_label(fabric, port_peer(fabric, port)).text,
             counted(stray->usual_count, "host").text, slot_label(fabric, stray->usual).text);
    if (stray->home)
        text_add(text, "; it belongs on %s", stray->home->label);
}

/* Hosts that share their leaves and all lack the same adapter have the same key; others have 0. */
static uint64_t lost_leaf_key(const Fabric *fabric, const MissingAdapter *gap)
{
    return gap->has_no_leaf && gap->has + 1 == gap->usual
               ? hash_mix((uint64_t)port_id(fabric, gap->example) << 32 |
                          port_peer(fabric, gap->port)->node)
               : 0;
}

/* The details are `count` MissingAdapters of one host, which stands for all of `hosts`. */
static DESCRIBE(describe_short_host)
{
    const MissingAdapter *gaps = finding->details;
    const char *name = node_first_word(port_node(fabric, port));
    const Label like = counted(gaps->like_hosts, "host");
    AUTO(text_free) Text lacks = {0};
    for (const MissingAdapter *gap = gaps; gap < gaps + finding->count; gap++) {
        text_separate(&lacks, ", ");
        text_add(&lacks, "%s", slot_label(fabric, gap->example).text);
        if (gap->socket)
            text_add(&lacks, " (%s is down)", port_label(fabric, gap->socket).text);
    }
    if (finding->hosts.count > 1)
        text_add(text,
                 "%zu hosts on %s, such as %s, lack the %s that %s like them have; their leaf for "
                 "it may be dead",
                 finding->hosts.count, port_neighbour(fabric, port)->label, name, text_of(&lacks),
                 like.text);
    else
        text_add(text, "%s has %u of the %u adapter ports that %s like it have; missing: %s", name,
                 gaps->has, gaps->usual, like.text, text_of(&lacks));
    if (gaps->is_renumbered)
        text_add(text, "; Linux has numbered the later ones down");
}

static void check_adapters(const Fabric *fabric, const Rails *rails, Findings *findings)
{
    AUTO(map_free) Map finding_by_key = {0};
    for (size_t first = 0, end = 0; first < rails->missing.count; first = end) {
        const MissingAdapter *gaps = &rails->missing.items[first];
        const uint64_t key = lost_leaf_key(fabric, gaps);
        while (end < rails->missing.count && rails->missing.items[end].port == gaps->port)
            end++;
        if (!key || map_get(&finding_by_key, key) == NONE) {
            map_put(&finding_by_key, key, (uint32_t)findings->count);
            Finding *added =
                finding_add(findings, &rule_adapter_missing, gaps->port, describe_short_host);
            finding_attach(added, gaps, (end - first) * sizeof *gaps)->count = end - first;
        }
        Finding *finding = &findings->items[map_get(&finding_by_key, key)];
        finding->sort_weight += (double)finding->count;
        host_set_add(&finding->hosts, fabric, port_node(fabric, gaps->port));
        finding->is_group = finding->hosts.count > 1;
    }
}

static Label where_label(const Fabric *fabric, const Port *port)
{
    return port->peer != NONE ? label("on %s", port_label(fabric, port_peer(fabric, port)).text)
                              : guid_label(node_any_guid(fabric, port_node(fabric, port)));
}

/* Some dumps make a node of each port of an adapter, and those rightly share a name. */
static uint64_t duplicate_key(const Fabric *fabric, const Node *node)
{
    const char *name = node->type == NODE_SWITCH
                           ? node->name
                           : node->short_name; /* a box's chips may share the short one */
    return hash_text(name) + (node->guid ? 0 : node_main_port(fabric, node)->number);
}

static DESCRIBE(describe_namesakes)
{
    const NodeId *named = finding->details;
    Join places = {0};
    for (size_t i = 0; i < MIN(finding->count, PLACES_NAMED); i++)
        join_add(&places, "%s",
                 where_label(fabric, node_main_port(fabric, fabric_node(fabric, named[i]))).text);
    join_add_unlisted(&places, finding->count - places.count);
    text_add(text, "%zu nodes are called '%s': %s", (size_t)finding->count,
             port_node(fabric, port)->short_name, join_label(&places).text);
}

static void report_namesakes(const Fabric *fabric, NodeId first, const NodeId *next,
                             Findings *findings)
{
    NodeId named[PLACES_NAMED] = {0};
    size_t count = 0;
    for (NodeId id = first; id != NONE; id = next[id], count++)
        if (count < PLACES_NAMED)
            named[count] = id;
    if (count < 2)
        return;
    Finding *finding =
        finding_add(findings, &rule_name_duplicate,
                    node_main_port(fabric, fabric_node(fabric, first)), describe_namesakes);
    WITH_DETAILS(finding, named)->count = count;
    finding->sort_weight = (double)count;
}

static DESCRIBE(describe_factory_name)
{
    text_add(text, "the %s %s is still called '%s'",
             port_on_switch(fabric, port) ? "switch" : "adapter", where_label(fabric, port).text,
             port_node(fabric, port)->short_name);
}

static void check_names(const Fabric *fabric, Findings *findings)
{
    AUTO_FREE NodeId *next = NEW(NodeId, fabric->nodes.count);
    AUTO(map_free) Map first_by_name = {0};
    for (NodeId id = (NodeId)fabric->nodes.count; id--;) {
        const Node *node = fabric_node(fabric, id);
        if (!node_has_name(node) || node->is_built_in)
            continue;
        const Port *port = node_main_port(fabric, node);
        if (name_is_default(node->short_name)) {
            finding_add(findings, &rule_name_default, port, describe_factory_name);
            continue;
        }
        const uint64_t key = duplicate_key(fabric, node);
        next[id] = map_get(&first_by_name, key);
        map_put(&first_by_name, key, id);
    }
    ARRAY_EACH (const Node, node, fabric->nodes)
        if (map_get(&first_by_name, duplicate_key(fabric, node)) == node_id(fabric, node))
            report_namesakes(fabric, node_id(fabric, node), next, findings);
}

static void run(const Fabric *fabric, Audit *audit)
{
    TopologyResult *result = audit->results[AREA_TOPOLOGY];
    const Shape *shape = &result->shape;
    Findings *findings = &audit->findings;
    result->shape = shape_make(fabric);
    if (shape->is_fat_tree)
        check_uplinks(fabric, result, findings);
    check_cables(fabric, shape, findings);
    ARRAY_EACH (const StrayAdapter, stray, shape->rails.strays)
        WITH_DETAILS(finding_add(findings, &rule_rail_mismatch, stray->port, describe_stray),
                     *stray);
    check_adapters(fabric, &shape->rails, findings);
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
