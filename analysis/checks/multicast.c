/* The `multicast` area: puts the faults of the groups' trees into words. */
#include "analysis/findings/area.h"

#include "topo/model/labels.h"
#include "topo/route/trace.h"
#include "topo/route/trees.h"

#define HOPS_SHOWN 6

static const Rule rule_loop = {
    .name = "mcast-loop",
    .severity = SEVERITY_ERROR,
    .rank = 227,
    .meaning = "A multicast group's tree has a loop. Each packet goes round it and is delivered "
               "again and again, which can block all other traffic on those cables.",
    .remedy = "Make the master SM sweep (SIGHUP to OpenSM), and check that only one SM is master.",
};

static const Rule rule_split = {
    .name = "mcast-split",
    .severity = SEVERITY_ERROR,
    .rank = 228,
    .meaning = "Some members of a multicast group do not receive the packets of others. If it is "
               "IPoIB's broadcast "
               "group, mostly 0xC000, ARP fails between them although their unicast routes work.",
    .remedy = "Make the master SM sweep (SIGHUP to OpenSM). If no SM answers, start one.",
};

static const Rule rule_dead_port = {
    .name = "mcast-dead-port",
    .severity = SEVERITY_WARNING,
    .rank = 348,
    .meaning = "A multicast group's tree branches into a port that carries nothing, or into a "
               "switch that has no entry for the group. Members beyond it receive no packets of "
               "the group.",
    .remedy = "Make the master SM sweep (SIGHUP to OpenSM).",
};

static Label groups_label(const TreeFault *fault)
{
    const Label first = lid_label(fault->first_lid);
    if (fault->group_count == 1)
        return label("group %s", first.text);
    return label("%s (first %s)", counted(fault->group_count, "group").text, first.text);
}

static Label loop_label(const Fabric *fabric, const TreeFault *fault)
{
    Join ports = {HOPS_SHOWN, .separator = " > "};
    PORTS_EACH (port, fabric, fault->loop)
        join_add(&ports, "%s", port_label(fabric, port).text);
    return label("%s > %s", join_label(&ports).text, fabric_node(fabric, fault->node)->label);
}

static Label parted_label(const Fabric *fabric, const TreeFault *fault)
{
    const Label first = port_label(fabric, fabric_port(fabric, fault->first_parted));
    const Label parted =
        fault->members_parted == 1
            ? first
            : label("%s (first %s)", counted(fault->members_parted, "member").text, first.text);
    return label("which parts %s from %s%s", parted.text,
                 counted(fault->members - fault->members_parted, "other").text,
                 fault->group_count > 1 ? " in that group" : "");
}

static Label fault_label(const Fabric *fabric, const TreeFault *fault)
{
    const Node *node = fabric_node(fabric, fault->node);
    const Label groups = groups_label(fault);
    const char *singular = fault->group_count == 1 ? "s" : "";
    switch (fault->kind) {
    case TREE_LOOP:
        return label("%s circle%s %s", groups.text, singular, loop_label(fabric, fault).text);
    case TREE_ONE_WAY:
        return label("%s:%u does not send %s back to %s, %s", node->label, fault->port, groups.text,
                     port_neighbour(fabric, node_port(fabric, node, fault->port))->label,
                     parted_label(fabric, fault).text);
    case TREE_NO_ENTRY:
        return label("%s has no entry for %s, %s", node->label, groups.text,
                     parted_label(fabric, fault).text);
    case TREE_ISLAND:
        if (fault->port)
            return label("%s:%u %s and no other branch leads on for %s, %s", node->label,
                         fault->port, dead_egress_reason(fabric, node, fault->port), groups.text,
                         parted_label(fabric, fault).text);
        return label("no branch joins %s to the rest of %s, %s", node->label, groups.text,
                     parted_label(fabric, fault).text);
    case TREE_DEAD_PORT:
        return label("%s:%u %s and %s still branch%s into it", node->label, fault->port,
                     dead_egress_reason(fabric, node, fault->port), groups.text,
                     *singular ? "es" : "");
    case TREE_DEAD_END: break;
    }
    return label("%s:%u sends %s to %s, which has no entry there", node->label, fault->port,
                 groups.text, port_neighbour(fabric, node_port(fabric, node, fault->port))->label);
}

static DESCRIBE(describe_fault)
{
    text_add(text, "%s", fault_label(fabric, finding->details).text);
}

static void run(const Fabric *fabric, Audit *audit)
{
    static const Rule *const rules[] = {
        [TREE_LOOP] = &rule_loop,           [TREE_ONE_WAY] = &rule_split,
        [TREE_NO_ENTRY] = &rule_split,      [TREE_ISLAND] = &rule_split,
        [TREE_DEAD_PORT] = &rule_dead_port, [TREE_DEAD_END] = &rule_dead_port};
    TreeReport *report = audit->results[AREA_MULTICAST];
    *report = trees_verify(fabric);
    ARRAY_EACH (const TreeFault, fault, report->faults) {
        Finding *finding = WITH_DETAILS(
            finding_add(&audit->findings, rules[fault->kind], NULL, describe_fault), *fault);
        finding->node = fault->node;
        finding->port = fault->port ? fault->port : -1;
        finding->lid = fault->first_lid;
    }
    if (report->groups_unknown)
        strings_add(&audit->undecided, "the whole tree of %s, since a part of it was not read.",
                    counted(report->groups_unknown, "multicast group").text);
    strings_add(&audit->remarks, "Multicast: the tables hold %s.",
                counted(report->groups, "group").text);
}

static void free_result(void *result)
{
    tree_report_free(result);
}

const AreaKind area_multicast = {
    .name = "multicast",
    .use = AREA_WITH_ALL,
    .needs = PART_TOPOLOGY | PART_MULTICAST,
    .result_size = sizeof(TreeReport),
    .run = run,
    .free_result = free_result,
    .rules = RULES(&rule_loop, &rule_split, &rule_dead_port),
};
