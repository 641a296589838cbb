/* The `topology` area: what breaks the fabric's own pattern. It needs no plan. */
#include "analysis/checks/topology.h"

#include "analysis/findings/area.h"

#include "topo/model/chassis.h"
#include "topo/model/labels.h"
#include "topo/model/names.h"
#include "topo/shape/uplinks.h"

#define PLACES_NAMED 4

static const Rule rule_uplink_missing = {
    .name = "uplink-missing",
    .severity = SEVERITY_WARNING,
    .rank = 381,
    .meaning =
        "The switch has fewer cables to the tier above than the switches beside it. Its hosts "
        "share less bandwidth, and routing engines for fat trees may fall back to a worse one.",
    .remedy = "Look at that port and its cable. If the switch is meant to have fewer, waive it "
              "with --ignore.",
};

static const Rule rule_same_tier = {
    .name = "cable-same-tier",
    .severity = SEVERITY_WARNING,
    .rank = 382,
    .is_about_a_cable = true,
    .meaning = "In a fat tree, this cable joins two switches of one tier. It is probably an uplink "
               "in the wrong socket, and ftree refuses such a fabric.",
    .remedy = "Move it to the tier above, or remove it.",
};

static const Rule rule_loopback = {
    .name = "cable-loopback",
    .severity = SEVERITY_WARNING,
    .rank = 383,
    .is_about_a_cable = true,
    .meaning = "Both ends of the cable are in one switch, so it carries nothing.",
    .remedy = "Move one end to where it belongs, or remove the cable.",
};

static const Rule rule_rail_mismatch = {
    .name = "rail-mismatch",
    .severity = SEVERITY_WARNING,
    .rank = 384,
    .is_about_a_cable = true,
    .meaning = "The other hosts on this leaf have another of their adapters on it. This host's "
               "traffic on that rail takes the long way, through the spines.",
    .remedy = "Move the cable to the leaf of its rail. If two of one host are named, swap them.",
};

const Rule rule_adapter_missing = {
    .name = "host-adapter-missing",
    .severity = SEVERITY_WARNING,
    .rank = 385,
    .meaning = "Hosts with names and adapters like this one have an adapter that it does not show. "
               "A job on it runs at the pace of the missing rail, or not at all.",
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

static void report_short_switch(const Fabric *fabric, const ShortSwitch *found, Findings *findings)
{
    Text gaps = {0};
    for (size_t i = 0; i < MIN(found->missing.count, PLACES_NAMED); i++)
        text_add(&gaps, "%s%s",
                 i ? ", " : "; missing: ", gap_label(fabric, &found->missing.items[i]).text);
    if (found->missing.count > PLACES_NAMED)
        text_add(&gaps, " and %zu more", found->missing.count - PLACES_NAMED);
    Finding *finding = finding_add(
        findings, &rule_uplink_missing,
        found->missing.count ? found->missing.items[0].port : node_port(fabric, found->node, 0),
        "%s has %u of the %u uplinks that %s like it have%s", found->node->label, found->has,
        found->usual, counted(found->siblings, "switch").text, text_of(&gaps));
    finding->port = found->missing.count ? finding->port : -1;
    finding->sort_weight = (double)(found->usual - found->has);
    text_free(&gaps);
}

/* A switch with no way up is chained to its neighbour on purpose. */
static bool is_in_the_tree(const Fabric *fabric, const Shape *shape, NodeId id)
{
    NODE_PORTS_EACH (port, fabric, fabric_node(fabric, id))
        if (port_is_uplink(fabric, &shape->tiers, port))
            return true;
    return shape->tiers.of[id] == shape->tiers.top;
}

static void check_cables(const Fabric *fabric, const Shape *shape, Findings *findings)
{
    ARRAY_EACH (const PortId, id, fabric->links) {
        const Port *port = fabric_port(fabric, *id), *peer = port_peer(fabric, port);
        const uint32_t tier = shape->tiers.of[port->node];
        if (peer->node == port->node && port_on_switch(fabric, port))
            finding_add(findings, &rule_loopback, port, "%s is cabled to its own port %u",
                        port_label(fabric, port).text, peer->number);
        else if (shape->is_fat_tree && tier && tier == shape->tiers.of[peer->node] &&
                 port_has_cable(fabric, port) && is_in_the_tree(fabric, shape, port->node) &&
                 is_in_the_tree(fabric, shape, peer->node))
            finding_add(findings, &rule_same_tier, port, "%s joins two %s switches",
                        cable_label(fabric, port).text, tier_label(tier).text);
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

static void check_rails(const Fabric *fabric, const Rails *rails, Findings *findings)
{
    ARRAY_EACH (const StrayAdapter, stray, rails->strays)
        finding_add(findings, &rule_rail_mismatch, stray->port,
                    "%s is on %s, where %s have their %s%s%s", port_label(fabric, stray->port).text,
                    port_label(fabric, port_peer(fabric, stray->port)).text,
                    counted(stray->usual_count, "host").text, slot_label(fabric, stray->usual).text,
                    stray->home ? "; it belongs on " : "", stray->home ? stray->home->label : "");
}

/* Hosts that share their leaves and all lack the same adapter have the same key; others have 0. */
static uint64_t lost_leaf_key(const Fabric *fabric, const MissingAdapter *gap)
{
    return gap->has_no_leaf && gap->has + 1 == gap->usual
               ? hash_mix((uint64_t)port_id(fabric, gap->example) << 32 |
                          port_peer(fabric, gap->port)->node)
               : 0;
}

/* `gaps` are all of one host, which stands for `hosts` of them. */
static void report_short_host(const Fabric *fabric, const MissingAdapter *gaps, size_t count,
                              uint32_t hosts, Findings *findings)
{
    const Label name = label("%s", node_first_word(port_node(fabric, gaps->port)));
    Text lacks = {0};
    for (const MissingAdapter *gap = gaps; gap < gaps + count; gap++) {
        text_separate(&lacks, ", ");
        text_add(&lacks, "%s%s", slot_label(fabric, gap->example).text,
                 gap->socket ? label(" (%s is down)", port_label(fabric, gap->socket).text).text
                             : "");
    }
    Finding *finding =
        hosts > 1
            ? finding_add(findings, &rule_adapter_missing, gaps->port,
                          "%u hosts on %s, such as %s, lack the %s that %s like them have; their "
                          "leaf for it may be dead",
                          hosts, port_neighbour(fabric, gaps->port)->label, name.text,
                          text_of(&lacks), counted(gaps->like_hosts, "host").text)
            : finding_add(findings, &rule_adapter_missing, gaps->port,
                          "%s has %u of the %u adapter ports that %s like it have; missing: %s",
                          name.text, gaps->has, gaps->usual, counted(gaps->like_hosts, "host").text,
                          text_of(&lacks));
    finding->sort_weight = (double)(count * hosts);
    text_free(&lacks);
}

static void check_adapters(const Fabric *fabric, const Rails *rails, Findings *findings)
{
    Map hosts = {0}, told = {0};
    ARRAY_EACH (const MissingAdapter, gap, rails->missing)
        if (lost_leaf_key(fabric, gap))
            map_tally(&hosts, lost_leaf_key(fabric, gap));
    for (size_t first = 0, end = 0; first < rails->missing.count; first = end) {
        const MissingAdapter *gaps = &rails->missing.items[first];
        const uint64_t key = lost_leaf_key(fabric, gaps);
        while (end < rails->missing.count && rails->missing.items[end].port == gaps->port)
            end++;
        if (!key || map_tally(&told, key) == 1)
            report_short_host(fabric, gaps, end - first, key ? map_get(&hosts, key) : 1, findings);
    }
    map_free(&hosts);
    map_free(&told);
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

static void report_namesakes(const Fabric *fabric, NodeId first, const NodeId *next,
                             Findings *findings)
{
    Text places = {0};
    size_t count = 0;
    for (NodeId id = first; id != NONE; id = next[id])
        if (++count <= PLACES_NAMED)
            text_add(&places, "%s%s", count > 1 ? ", " : "",
                     where_label(fabric, node_main_port(fabric, fabric_node(fabric, id))).text);
    if (count > 1)
        finding_add(
            findings, &rule_name_duplicate, node_main_port(fabric, fabric_node(fabric, first)),
            "%zu nodes are called '%s': %s%s", count, fabric_node(fabric, first)->short_name,
            text_of(&places), count > PLACES_NAMED ? ", and more" : "")
            ->sort_weight = (double)(count);
    text_free(&places);
}

static void check_names(const Fabric *fabric, Findings *findings)
{
    NodeId *next = NEW(NodeId, fabric->nodes.count);
    Map first_by_name = {0};
    for (NodeId id = (NodeId)fabric->nodes.count; id--;) {
        const Node *node = fabric_node(fabric, id);
        if (!node_has_name(node) || node_is_built_in(fabric, node))
            continue;
        const Port *port = node_main_port(fabric, node);
        if (name_is_default(node->short_name)) {
            finding_add(findings, &rule_name_default, port, "the %s %s is still called '%s'",
                        node->type == NODE_SWITCH ? "switch" : "adapter",
                        where_label(fabric, port).text, node->short_name);
            continue;
        }
        const uint64_t key = duplicate_key(fabric, node);
        next[id] = map_get(&first_by_name, key);
        map_put(&first_by_name, key, id);
    }
    ARRAY_EACH (const Node, node, fabric->nodes)
        if (map_get(&first_by_name, duplicate_key(fabric, node)) == node_id(fabric, node))
            report_namesakes(fabric, node_id(fabric, node), next, findings);
    map_free(&first_by_name);
    free(next);
}

static void run(const Fabric *fabric, const AuditRequest *request, Audit *audit)
{
    (void)request;
    Shape shape = shape_make(fabric);
    ShortSwitches short_switches =
        shape.is_fat_tree ? find_short_switches(fabric, &shape.tiers) : (ShortSwitches){0};
    ARRAY_EACH (const ShortSwitch, found, short_switches)
        report_short_switch(fabric, found, &audit->findings);
    check_cables(fabric, &shape, &audit->findings);
    check_rails(fabric, &shape.rails, &audit->findings);
    check_adapters(fabric, &shape.rails, &audit->findings);
    check_names(fabric, &audit->findings);
    if (fabric->switches.count > 1)
        strings_add(&audit->remarks, "Shape: %s%s.", shape_label(&shape).text,
                    shape.is_fat_tree ? "" : ", so uplinks and tiers were not judged");
    short_switches_free(&short_switches);
    shape_free(&shape);
}

const AreaKind area_topology = {
    .name = "topology",
    .use = AREA_WITH_ALL,
    .needs = PART_TOPOLOGY,
    .run = run,
    .rules = RULES(&rule_uplink_missing, &rule_same_tier, &rule_loopback, &rule_rail_mismatch,
                   &rule_adapter_missing, &rule_name_duplicate, &rule_name_default),
};
