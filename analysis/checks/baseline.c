/* The `baseline` area: what the fabric has lost since a known-good snapshot. It runs after the
 * areas whose findings it can explain. */
#include "analysis/checks/baseline.h"

#include "analysis/checks/differences.h"
#include "analysis/checks/links.h"
#include "analysis/compare/comparison.h"
#include "analysis/compare/pairing.h"
#include "analysis/findings/area.h"
#include "base/new_file.h"
#include "io/load/load.h"
#include "topo/change/counterpart.h"
#include "topo/model/labels.h"

static const Rule rule_switch_missing = {
    .name = "switch-missing",
    .severity = SEVERITY_ERROR,
    .rank = 10,
    .meaning = "A switch of the baseline is not on the fabric, and the ports that led to it are "
               "down. Nodes that were reachable only through it are missing too.",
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
    .symptom = SYMPTOM_SLOW,
    .severity = SEVERITY_ERROR,
    .rank = 30,
    .is_about_a_cable = true,
    .meaning = "The link is narrower or slower than in the baseline.",
    .remedy = "Reseat the cable, and replace it if the link stays slow.",
};

static const Rule rule_prefix_changed = {
    .name = "prefix-changed",
    .is_fabric_wide = true,
    .severity = SEVERITY_ERROR,
    .rank = 35,
    .meaning =
        "Ports have another subnet prefix than in the baseline, and so other GIDs. IPoIB "
        "neighbours, storage targets and MPI settings that name the old ones no longer work.",
    .remedy = "Give every SM the same subnet_prefix, or save a new baseline if this is intended.",
};

static const Rule rule_host_missing = {
    .name = "host-missing",
    .severity = SEVERITY_WARNING,
    .rank = 40,
    .is_about_a_cable = true,
    .meaning = "A host of the baseline, or some of its adapters, is not on the fabric, although "
               "its switch is.",
    .remedy = "Look at the host: it is off or rebooting, or its driver or cable has failed.",
};

const Rule rule_link_moved = {
    .name = "link-moved",
    .severity = SEVERITY_WARNING,
    .rank = 50,
    .is_about_a_cable = true,
    .meaning = "A cable is plugged in elsewhere than in the baseline.",
    .remedy = "Move it back, or save a new baseline if this is intended.",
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

typedef struct {
    const Comparison *comparison;
    const Difference *difference;
} BaselineFault;

static DESCRIBE(describe_difference)
{
    const BaselineFault *fault = finding->details;
    text_add(text, "%s", difference_label(fault->comparison, fault->difference).text);
}

static void report(const Comparison *comparison, const Difference *difference, Findings *findings)
{
    const Rule *rule = rule_for(comparison, difference);
    const BaselineFault fault = {comparison, difference};
    Finding *finding =
        WITH_DETAILS(finding_add(findings, rule, place_of_difference(comparison, difference, rule),
                                 describe_difference),
                     fault);
    finding_share_cause(finding, (uintptr_t)difference_cause(comparison, difference));
    finding->sort_weight = difference->cables + difference->adapters +
                           (difference->switches + difference->chips) * (double)PORT_NUMBER_MAX;
    if (difference->absence && difference->expected) {
        const bool by_anchor = difference->absence->anchor &&
                               !port_on_switch(comparison->expected, difference->expected);
        finding->lid = 0;
        finding->is_lost_switch = port_on_switch(comparison->expected, difference->expected);
        finding->absent = (PortRef){comparison->expected,
                                    by_anchor ? difference->absence->anchor : difference->expected};
    }
}

static void report_all(const Comparison *comparison, Findings *findings)
{
    const Difference *all = comparison->differences.items;
    AUTO_FREE uint32_t *finding_of = indices_all_none(comparison->differences.count);
    bool has_silence = false;
    ARRAY_EACH (const Finding, finding, *findings)
        has_silence |= finding->rule->symptom == SYMPTOM_SILENT;
    for (DifferenceId id = 0; id < comparison->differences.count; id++) {
        if (difference_is_a_fault(comparison, &all[id]) &&
            (all[id].kind != DIFF_NODE_SILENT || has_silence)) {
            finding_of[id] = (uint32_t)findings->count;
            report(comparison, &all[id], findings);
        }
    }
    for (DifferenceId id = 0; id < comparison->differences.count; id++) {
        const uint32_t index =
            finding_of[finding_of[id] != NONE || all[id].caused_by == NONE ? id
                                                                           : all[id].caused_by];
        if (index != NONE)
            finding_add_difference(&findings->items[index], comparison, &all[id], true);
    }
}

typedef struct {
    uint64_t before, after;
} PrefixChange;

static DESCRIBE(describe_prefix)
{
    const PrefixChange *change = finding->details;
    text_add(text, "the subnet prefix of %s went from %s to %s",
             finding->count > 1 ? counted(finding->count, "port").text
                                : place_label(fabric, port).text,
             guid_label(change->before).text, guid_label(change->after).text);
}

/* One finding for each old and new prefix, however many ports have them. */
static void compare_prefixes(const Fabric *baseline, const Fabric *fabric, Findings *findings)
{
    AUTO(map_free) Map groups = {0};
    const size_t first = findings->count;
    PORTS_EACH (port, fabric, fabric->endpoints) {
        const Port *was = port_counterpart(fabric, port, baseline);
        PrefixChange change;
        if (!was || !port_subnet_prefix(was, &change.before) ||
            !port_subnet_prefix(port, &change.after) || change.before == change.after)
            continue;
        const size_t index = first + map_number(&groups, hash_mix(change.before) ^ change.after);
        if (index >= findings->count)
            WITH_DETAILS(finding_add(findings, &rule_prefix_changed, port, describe_prefix),
                         change);
        findings->items[index].count++;
        host_set_add_cable(&findings->items[index].hosts, fabric, port);
    }
}

static void run(const Fabric *fabric, Audit *audit)
{
    const Fabric *baseline = audit->request.inputs[AREA_BASELINE];
    Comparison *comparison = audit->results[AREA_BASELINE];
    *comparison = comparison_make(pair_by_guid(baseline, fabric));
    if (!comparison->nodes_paired)
        strings_add(&audit->undecided, "the baseline has no node in common with this fabric.");
    else
        report_all(comparison, &audit->findings);
    compare_prefixes(baseline, fabric, &audit->findings);
    if (comparison->links_without_rate)
        strings_add(&audit->undecided, "whether %s slowed, as the rate is not known on both sides.",
                    counted(comparison->links_without_rate, "link").text);
    if (fabric_may_hide_nodes(baseline))
        strings_add(&audit->undecided, "the baseline itself was not read in full, so "
                                       "what it lacks may be missing unnoticed.");
    if (comparison->nodes_paired && comparison->nodes_paired * 2 < baseline->nodes.count)
        strings_add(&audit->remarks,
                    "Most of the baseline cannot be seen: the part that was scanned "
                    "may be the one that is cut off.");
}

static void free_result(void *comparison)
{
    comparison_free(comparison);
}

static READ_INPUT(read_baseline)
{
    /* Replaced by the fabric as it is now, it would never show the fault again. */
    file_protect_path(paths->items[0]);
    const Fabric *baseline = load_parts(paths->items, 1, parts, names, notes, error);
    if (!baseline || (baseline->parts & PART_TOPOLOGY))
        return (void *)baseline;
    fabric_free(baseline);
    return FAIL_WITH(NULL, error, "%s holds no topology, so it cannot be a baseline",
                     paths->items[0]);
}

static void free_baseline(void *baseline)
{
    fabric_free(baseline);
}

const AreaKind area_baseline = {
    .name = "baseline",
    .use = AREA_WITH_INPUT,
    .needs = PART_TOPOLOGY,
    .input = {"baseline", "OLD", "a known-good snapshot, for --check, the browser or an export",
              "Baseline", .read = read_baseline, .free = free_baseline},
    .result_size = sizeof(Comparison),
    .run = run,
    .free_result = free_result,
    .rules =
        RULES(&rule_switch_missing, &rule_link_missing, &rule_link_slowed, &rule_prefix_changed,
              &rule_host_missing, &rule_link_moved, &rule_node_replaced, &rule_node_new),
};
