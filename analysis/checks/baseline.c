/* The `baseline` area: what the fabric has lost since it was at its best. It runs after the areas
 * whose findings it can explain. */
#include "analysis/findings/area.h"

#include "analysis/checks/degraded_links.h"
#include "analysis/checks/links.h"
#include "analysis/checks/slow_links.h"
#include "analysis/checks/topology.h"
#include "analysis/compare/guid_pairing.h"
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

static const Rule *rule_for(const Comparison *comparison, const Difference *difference)
{
    static const Rule *const rules[DIFF_KIND_COUNT] = {
        [DIFF_NODE_MISSING] = &rule_host_missing,   [DIFF_NODE_SILENT] = &rule_node_unresponsive,
        [DIFF_NODE_REPLACED] = &rule_node_replaced, [DIFF_NODE_ADDED] = &rule_node_new,
        [DIFF_CABLE_MISSING] = &rule_link_missing,  [DIFF_CABLE_MOVED] = &rule_link_moved,
        [DIFF_CABLE_SWAPPED] = &rule_link_moved,    [DIFF_CABLE_SLOWER] = &rule_link_slowed};
    return difference->kind == DIFF_NODE_MISSING &&
                   port_on_switch(comparison->expected, difference->expected)
               ? &rule_switch_missing
               : rules[difference->kind];
}

/* Where on the fabric it shows. A missing switch was on many ports, and none stands for it. */
static const Port *place_of_difference(const Comparison *comparison, const Difference *difference,
                                       const Rule *rule)
{
    if (difference->actual || rule == &rule_switch_missing)
        return difference->actual;
    if (difference->cable)
        return difference->cable->sockets[!difference->cable->sockets[0]];
    const Port *anchor = difference->absence->anchor;
    return anchor
               ? mapped_port(&comparison->pairing.forward, port_peer(comparison->expected, anchor))
               : NULL;
}

static void report(const Comparison *comparison, const Difference *difference, Findings *findings)
{
    const Rule *rule = rule_for(comparison, difference);
    Finding *finding =
        finding_add(findings, rule, place_of_difference(comparison, difference, rule), "%s",
                    difference_label(comparison, difference).text);
    finding->sort_weight = difference->cables + difference->adapters +
                           (difference->switches + difference->chips) * (double)PORT_NUMBER_MAX;
    if (difference->absence && difference->expected) {
        const bool by_anchor = difference->absence->anchor &&
                               !port_on_switch(comparison->expected, difference->expected);
        finding->lid = 0;
        finding->former_fabric = comparison->expected;
        finding->former = by_anchor ? difference->absence->anchor : difference->expected;
    }
}

/* A finding at the same port may also be about whatever is plugged in there now. */
static bool explains(const Fabric *fabric, const Difference *difference, const Finding *finding)
{
    const DifferenceKind kind = difference->kind;
    return kind == DIFF_NODE_SILENT    ? finding->rule->tells_of_silence
           : kind == DIFF_CABLE_SLOWER ? finding->rule == &rule_link_degraded ||
                                             finding->rule == &rule_link_slower_than_peers
           : kind == DIFF_CABLE_MOVED || kind == DIFF_CABLE_SWAPPED
               ? finding->has_host_pairs
               : finding_port(fabric, finding)->link == LINK_NONE;
}

static void report_all(const Comparison *comparison, Findings *findings)
{
    const Fabric *fabric = comparison->actual;
    const size_t earlier = findings->count;
    const Difference *all = comparison->differences.items;
    uint32_t *finding_of = NEW(uint32_t, comparison->differences.count),
             *at_port = indices_all_none(fabric->ports.count);
    bool has_silence = false;
    Map by_host = {0};
    ARRAY_EACH (const Finding, finding, *findings)
        has_silence |= finding->rule->tells_of_silence;
    for (uint32_t id = 0; id < comparison->differences.count; id++) {
        if (difference_is_a_fault(comparison, &all[id]) &&
            (all[id].kind != DIFF_NODE_SILENT || has_silence)) {
            report(comparison, &all[id], findings);
            finding_of[id] = (uint32_t)findings->count;
            if (ARRAY_LAST(*findings).rule == &rule_host_missing)
                map_put(
                    &by_host,
                    name_key(node_first_word(port_node(comparison->expected, all[id].expected))),
                    id);
        }
        for (size_t end = 0; all[id].cable && end < 2; end++) {
            const Port *port = all[id].kind == DIFF_CABLE_SLOWER ? all[id].cable->actual[end]
                                                                 : all[id].cable->sockets[end];
            if (port)
                at_port[port_id(fabric, port)] =
                    finding_of[id] || all[id].caused_by == NONE ? id : all[id].caused_by;
        }
    }
    for (Finding *finding = findings->items; earlier && finding < findings->items + earlier;
         finding++) {
        const Port *port = finding_port(fabric, finding);
        const uint32_t here = port ? at_port[port_id(fabric, port)] : NONE,
                       of_host = finding->rule == &rule_adapter_missing && port
                                     ? map_get(&by_host,
                                               name_key(node_first_word(port_node(fabric, port))))
                                     : NONE;
        if (of_host != NONE)
            finding->cause = finding_of[of_host];
        else if (here != NONE && explains(fabric, &all[here], finding))
            finding->cause = finding_of[here];
    }
    map_free(&by_host);
    free(finding_of);
    free(at_port);
}

static void run(const Fabric *fabric, const AuditRequest *request, Audit *audit)
{
    const Fabric *baseline = request->baseline;
    Comparison comparison = comparison_make(pair_by_guid(baseline, fabric));
    if (!comparison.nodes_paired)
        strings_add(&audit->undecided, "the baseline has no node in common with this fabric.");
    else
        report_all(&comparison, &audit->findings);
    if (comparison.links_without_rate)
        strings_add(&audit->undecided, "whether %s slowed, as the rate is not known on both sides.",
                    counted(comparison.links_without_rate, "link").text);
    if (fabric_may_hide_nodes(baseline))
        strings_add(&audit->undecided, "the baseline itself was not read in full, so "
                                       "what it lacks may be missing unnoticed.");
    if (comparison.nodes_paired && comparison.nodes_paired * 2 < baseline->nodes.count)
        strings_add(&audit->remarks,
                    "Most of the baseline is out of sight: the part that was scanned "
                    "may be the one that is cut off.");
    comparison_free(&comparison);
}

const AreaKind area_baseline = {
    .name = "baseline",
    .use = AREA_WITH_INPUT,
    .needs = PART_TOPOLOGY,
    .run = run,
    .rules = RULES(&rule_switch_missing, &rule_link_missing, &rule_link_slowed, &rule_host_missing,
                   &rule_link_moved, &rule_node_replaced, &rule_node_new),
};
