/* The `baseline` area: what the fabric has lost since it was at its best. It runs after the areas
 * whose findings it can explain. */
#include "analysis/checks/area.h"

#include "analysis/checks/degraded_links.h"
#include "analysis/checks/slow_links.h"
#include "analysis/checks/topology.h"
#include "analysis/compare/wording.h"
#include "topo/model/names.h"

static const Rule rule_switch_missing = {
    .name = "switch-missing",
    .severity = SEVERITY_ERROR,
    .rank = 10,
    .meaning = "A switch of the baseline is not on the fabric, and the ports that led to it are "
               "down. Whatever only it led to is gone as well.",
    .remedy =
        "Check the switch's power and fans. If it was taken out for good, save a new baseline.",
};

static const Rule rule_link_missing = {
    .name = "link-missing",
    .severity = SEVERITY_ERROR,
    .rank = 20,
    .is_about_a_cable = true,
    .meaning =
        "A cable of the baseline is down, and the nodes at both of its ends are still there.",
    .remedy = "Reseat or replace the cable, and check that neither port is disabled.",
};

static const Rule rule_link_slowed = {
    .name = "link-slowed",
    .severity = SEVERITY_ERROR,
    .rank = 30,
    .is_about_a_cable = true,
    .meaning = "The link is narrower or slower than in the baseline.",
    .remedy = "Reseat the cable, and replace it if the link stays slow.",
};

static const Rule rule_host_missing = {
    .name = "host-missing",
    .severity = SEVERITY_WARNING,
    .rank = 40,
    .is_about_a_cable = true,
    .meaning =
        "A host of the baseline, or some of its adapters, is not on the fabric, and its switch is.",
    .remedy = "Look at the host: it is off or rebooting, or its driver or cable has failed.",
};

static const Rule rule_link_moved = {
    .name = "link-moved",
    .severity = SEVERITY_WARNING,
    .rank = 50,
    .is_about_a_cable = true,
    .meaning = "A cable is plugged in elsewhere than in the baseline.",
    .remedy = "Move it back, or save a new baseline if this is meant.",
};

static const Rule rule_node_replaced = {
    .name = "node-replaced",
    .severity = SEVERITY_INFO,
    .rank = 60,
    .meaning = "A node with a new GUID has taken an old one's name or place.",
    .remedy = "Give the new GUID its LID in guid2lid and its partitions, and save a new baseline.",
};

static const Rule rule_node_new = {
    .name = "node-new",
    .severity = SEVERITY_INFO,
    .rank = 70,
    .meaning = "A node is on the fabric that the baseline does not have.",
    .remedy = "Save a new baseline, so that its loss would be noticed.",
};

/* A silent node takes the rule of the links area's findings that it sums up. */
static const Rule *const rule_for[] = {
    [SWITCH_MISSING] = &rule_switch_missing, [NODE_SILENT] = NULL,
    [LINK_MISSING] = &rule_link_missing,     [LINK_SLOWED] = &rule_link_slowed,
    [HOST_MISSING] = &rule_host_missing,     [LINK_MOVED] = &rule_link_moved,
    [NODE_REPLACED] = &rule_node_replaced,   [NODE_NEW] = &rule_node_new,
};

static uint32_t departure_behind(const Fabric *fabric, const Departures *departures,
                                 const Finding *finding)
{
    const Port *port = finding_port(fabric, finding);
    return port && port->number ? departures->at_port[port_id(fabric, port)] : NONE;
}

/* A finding at the same port may also be about whatever is plugged in there now. */
static bool explains(const Fabric *fabric, const Departure *departure, const Finding *finding)
{
    switch (departure->kind) {
    case SWITCH_MISSING:
    case LINK_MISSING:
    case HOST_MISSING: return finding_port(fabric, finding)->link == LINK_NONE;
    case NODE_SILENT: return finding->rule->tells_of_silence;
    case LINK_SLOWED:
        return finding->rule == &rule_link_degraded ||
               finding->rule == &rule_link_slower_than_peers;
    case LINK_MOVED: return finding->has_host_pairs;
    case NODE_REPLACED:
    case NODE_NEW: break;
    }
    return false;
}

static void report(const Departures *departures, const Departure *departure, const Rule *rule,
                   Findings *findings)
{
    const bool is_absent = departure->kind == SWITCH_MISSING || departure->kind == NODE_SILENT ||
                           departure->kind == HOST_MISSING;
    /* A missing switch was on many ports, and no one of them stands for it. */
    Finding *finding =
        finding_add(findings, rule, departure->kind == SWITCH_MISSING ? NULL : departure->now, "%s",
                    departure_label(departures, departure).text);
    finding->sort_weight = departure->cables + departure->adapters +
                           (departure->switches + departure->chips) * (double)PORT_NUMBER_MAX;
    finding->lid = is_absent ? 0 : finding->lid;
    finding->former_fabric = is_absent ? departures->pairing.old : NULL;
    finding->former = is_absent ? departure->was : NULL;
}

/* The topology area names a host that is short of adapters by one that it still has. */
static uint32_t departure_of_host(const Fabric *fabric, const Map *by_host, const Finding *finding)
{
    return finding->rule != &rule_adapter_missing
               ? NONE
               : map_get(by_host, hash_text(node_first_word(fabric_node(fabric, finding->node))));
}

static void report_all(const Fabric *fabric, const Departures *departures, Findings *findings)
{
    const size_t earlier = findings->count;
    const Rule *silence = NULL;
    uint32_t *finding_of = NEW(uint32_t, departures->all.count); /* plus one */
    Map by_host = {0};
    ARRAY_EACH (const Finding, finding, *findings)
        silence = finding->rule->tells_of_silence ? finding->rule : silence;
    for (uint32_t index = 0; index < departures->all.count; index++) {
        const Departure *departure = &departures->all.items[index];
        const Rule *rule = departure->kind == NODE_SILENT ? silence : rule_for[departure->kind];
        if (!rule)
            continue;
        report(departures, departure, rule, findings);
        finding_of[index] = (uint32_t)findings->count;
        if (departure->kind == HOST_MISSING)
            map_put(&by_host,
                    hash_text(node_first_word(port_node(departures->pairing.old, departure->was))),
                    index);
    }
    for (Finding *finding = findings->items; earlier && finding < findings->items + earlier;
         finding++) {
        const uint32_t at_port = departure_behind(fabric, departures, finding),
                       of_host = departure_of_host(fabric, &by_host, finding);
        if (of_host != NONE)
            finding->cause = finding_of[of_host];
        else if (at_port != NONE && explains(fabric, &departures->all.items[at_port], finding))
            finding->cause = finding_of[at_port];
    }
    map_free(&by_host);
    free(finding_of);
}

static void run(const Fabric *fabric, const AuditRequest *request, Audit *audit)
{
    const Fabric *baseline = request->baseline;
    Departures departures = departures_find(baseline, fabric);
    if (!departures.nodes_paired)
        strings_add(&audit->undecided, "the baseline has no node in common with this fabric.");
    else
        report_all(fabric, &departures, &audit->findings);
    if (departures.rates_unknown)
        strings_add(&audit->undecided, "whether %s slowed, as the rate is not known on both sides.",
                    counted(departures.rates_unknown, "link").text);
    if (fabric_may_hide_nodes(baseline))
        strings_add(&audit->undecided, "the baseline itself was not read in full, so "
                                       "what it lacks may be missing unnoticed.");
    if (departures.nodes_paired && departures.nodes_paired * 2 < baseline->nodes.count)
        strings_add(&audit->remarks,
                    "Most of the baseline is out of sight: the part that was scanned "
                    "may be the one that is cut off.");
    departures_free(&departures);
}

const AreaKind area_baseline = {
    .name = "baseline",
    .use = AREA_WITH_INPUT,
    .needs = PART_TOPOLOGY,
    .run = run,
    .rules = RULES(&rule_switch_missing, &rule_link_missing, &rule_link_slowed, &rule_host_missing,
                   &rule_link_moved, &rule_node_replaced, &rule_node_new),
};
