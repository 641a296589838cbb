#include "analysis/checks/uplinks.h"

#include "topo/model/labels.h"

#define PLACES_NAMED 4
#define COMMON_CAUSE_MIN_SWITCHES 3 /* if this many lack cables to one switch, suspect that one */
#define BOTTLENECK_FACTOR 4         /* times the usual oversubscription */

const Rule rule_uplink_missing = {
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

const Rule rule_bottleneck = {
    .name = "uplink-bottleneck",
    .severity = SEVERITY_WARNING,
    .rank = 382,
    .meaning = "The hosts on this switch share far less bandwidth to the rest of the fabric than "
               "others do. "
               "A job that includes one of them is limited to that bandwidth.",
    .remedy = "Give the switch more uplinks, or keep jobs from spanning it. If it is meant to be "
              "so, waive it with --ignore.",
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
    if (found->lacking_alike >= COMMON_CAUSE_MIN_SWITCHES)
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
    if (found->lacking_alike >= COMMON_CAUSE_MIN_SWITCHES)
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
void check_uplinks(const Fabric *fabric, const Shape *shape, ShortSwitches *short_switches,
                   Findings *findings)
{
    AUTO_FREE bool *is_short = NEW(bool, fabric->nodes.count);
    *short_switches = find_short_switches(fabric, &shape->tiers);
    ARRAY_EACH (const ShortSwitch, found, *short_switches) {
        report_short_switch(fabric, found, findings);
        is_short[node_id(fabric, found->node)] = true;
    }
    NODES_EACH (node, fabric, fabric->switches)
        if (!is_short[node_id(fabric, node)])
            check_bottleneck(fabric, shape, node, findings);
}
