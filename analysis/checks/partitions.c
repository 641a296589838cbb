/* The `partitions` area: what is wrong with the P_Key tables, whatever they were meant to be. */
#include "analysis/checks/partitions.h"

#include "topo/model/labels.h"
#include "topo/parts/partitions.h"

#define DIFFERENCES_SHOWN 8
#define VIOLATIONS_MAX 0xFFFF

static const Rule rule_switch_mismatch = {
    .name = "pkey-switch-mismatch",
    .severity = SEVERITY_ERROR,
    .rank = 222,
    .is_about_a_cable = true,
    .meaning = "A switch port enforces partitions, and its P_Key table is not that of the port on "
               "its cable. It drops the packets of a partition that it lacks, and would accept "
               "those of a partition that only its own table has.",
    .remedy = "Make the master SM sweep (SIGHUP to OpenSM), and look for P_Key errors in its log.",
};

static const Rule rule_no_default = {
    .name = "pkey-no-default",
    .severity = SEVERITY_WARNING,
    .rank = 342,
    .meaning = "A port is not in the default partition, 0x7FFF. It cannot reach the SA to look up "
               "paths or join multicast groups, and its counters cannot be read.",
    .remedy = "Make the master SM sweep (SIGHUP to OpenSM, which puts every port there).",
};

static const Rule rule_no_full_member = {
    .name = "pkey-no-full-member",
    .is_fabric_wide = true,
    .severity = SEVERITY_WARNING,
    .rank = 344,
    .meaning = "Every member of a partition is a limited one. Limited members cannot communicate "
               "with each other, so it carries nothing.",
    .remedy = "Add '=full' or 'defmember=full' in partitions.conf, where limited is the default; "
              "or bring back the full member that is down.",
};

static const Rule rule_unenforced = {
    .name = "pkey-unenforced",
    .is_fabric_wide = true,
    .severity = SEVERITY_WARNING,
    .rank = 346,
    .meaning = "Partitions keep hosts apart, but switch ports that could enforce them do not. "
               "Isolation then depends only on the hosts' own adapters.",
    .remedy = "Set 'part_enforce both' in OpenSM's configuration. It also turns enforcement off "
              "where a host has more P_Keys than the switch port can hold.",
};

static const Rule rule_violations = {
    .name = "pkey-violations",
    .severity = SEVERITY_WARNING,
    .rank = 365,
    .meaning = "A port has dropped packets for their P_Key since its counter was last cleared: the "
               "sender was in another partition, or both were limited members.",
    .remedy = "Find the sender in the SM's log (trap 257), and compare the two with --trace.",
};

void note_unsupported_pkeys(const Fabric *fabric, bool is_needed, Audit *audit)
{
    AUTO_FREE bool *has_hole = nodes_with_holes(fabric, PART_PARTITIONS);
    const Port *first = NULL;
    size_t count = 0;
    PORTS_EACH (port, fabric, fabric->endpoints)
        if (!port_pkeys(fabric, port) && !has_hole[port->node] && !count++)
            first = port;
    if (!first)
        return;
    const Label ports = label("the partitions of %s whose P_Key table cannot be asked for (%s%s).",
                              counted(count, "port").text, count > 1 ? "first " : "",
                              port_label(fabric, first).text);
    if (is_needed || !fabric_partitions(fabric)->count)
        strings_add(&audit->undecided, "%s", ports.text);
    else
        strings_add(&audit->remarks, "Skipped: %s", ports.text);
}

/* Counts how the switch port's table differs from the end port's, and lists that unless `list` is
 * NULL. Where a host is both kinds of member, OpenSM gives the switch the full P_Key alone. */
static size_t compare_filter(const Fabric *fabric, const Port *port, Join *list)
{
    const PkeyTable *own = port_pkeys(fabric, port),
                    *filter = port_pkeys(fabric, port_peer(fabric, port));
    size_t count = 0;
    ARRAY_EACH (const Member, member, own->members) {
        const Membership allowed = pkeys_membership(filter, member->pkey);
        if (!allowed && ++count && list)
            join_add(list, "lacks %s", pkey_label(member->pkey).text);
        if (allowed && ((allowed ^ member->membership) & MEMBER_FULL) && ++count && list)
            join_add(list, "has %s as %s, not %s", pkey_label(member->pkey).text,
                     membership_name(allowed), membership_name(member->membership));
    }
    ARRAY_EACH (const Member, member, filter->members)
        if (!pkeys_membership(own, member->pkey) && ++count && list)
            join_add(list, "also admits %s", pkey_label(member->pkey).text);
    return count;
}

static DESCRIBE(describe_filter)
{
    Join list = {.limit = DIFFERENCES_SHOWN};
    compare_filter(fabric, port, &list);
    text_add(text, "%s enforces another table than that of %s: it %s",
             port_label(fabric, port_peer(fabric, port)).text, port_label(fabric, port).text,
             join_label(&list).text);
}

static DESCRIBE(describe_no_default)
{
    text_add(text, "%s is outside the default partition; it has %s", place_label(fabric, port).text,
             pkeys_label(port_pkeys(fabric, port)).text);
}

static DESCRIBE(describe_violations)
{
    const uint32_t count = port->attributes.value[PORT_PKEY_VIOLATIONS];
    text_add(text, "%s has dropped %s%s with a wrong P_Key", place_label(fabric, port).text,
             count == VIOLATIONS_MAX ? "at least " : "", counted(count, "packet").text);
}

static DESCRIBE(describe_no_full_member)
{
    const Partition *partition = finding->details;
    text_add(text, "partition %s has %s (%s%s) and no full one", pkey_label(partition->pkey).text,
             counted(partition->members.count, "limited member").text,
             partition->members.count > 1 ? "first " : "", port_label(fabric, port).text);
}

static DESCRIBE(describe_unenforced)
{
    const bool *idle = finding->details, are_many = finding->count > 1;
    text_add(text, "%s could enforce partitions %s and do%s not (%s%s)",
             counted(finding->count, "switch port").text, directions_name(idle[0], idle[1]),
             are_many ? "" : "es", are_many ? "first " : "",
             cable_label(fabric, port_peer(fabric, port)).text);
}

/* The switch port that an end port is cabled to, if its table was read. */
static const Port *facing_port(const Fabric *fabric, const Port *end)
{
    const Port *peer = port_peer(fabric, end);
    return peer && port_on_switch(fabric, peer) && port_pkeys(fabric, peer) ? peer : NULL;
}

static void check_port(const Fabric *fabric, const Port *port, Findings *findings)
{
    const PkeyTable *table = port_pkeys(fabric, port);
    const Port *facing = facing_port(fabric, port);
    if (table && facing && port_enforces(facing) && compare_filter(fabric, port, NULL))
        finding_add(findings, &rule_switch_mismatch, port, describe_filter);
    if (table && !pkeys_membership(table, PKEY_DEFAULT))
        finding_add(findings, &rule_no_default, port, describe_no_default);
    if (port->attributes.value[PORT_PKEY_VIOLATIONS])
        finding_add(findings, &rule_violations, port, describe_violations);
}

/* Any port that was not read may be the full member. */
static void check_full_members(const Fabric *fabric, Findings *findings)
{
    if (fabric_may_hide_nodes(fabric))
        return;
    ARRAY_EACH (const PortId, id, fabric->endpoints)
        if (!port_pkeys(fabric, fabric_port(fabric, *id)))
            return;
    ARRAY_EACH (const Partition, partition, *fabric_partitions(fabric)) {
        const Port *first = fabric_port(fabric, partition->members.items[0].port);
        if (!partition->full_members)
            WITH_DETAILS(
                finding_add(findings, &rule_no_full_member, first, describe_no_full_member),
                *partition);
    }
}

static bool is_on_host(const Fabric *fabric, PortId port)
{
    return node_is_host(port_node(fabric, fabric_port(fabric, port)));
}

/* Some host is kept out of a partition that others are in, or none lets all hosts talk. */
static bool keeps_hosts_apart(const Fabric *fabric)
{
    size_t hosts = 0;
    ARRAY_EACH (const PortId, id, fabric->endpoints)
        hosts += is_on_host(fabric, *id) && port_pkeys(fabric, fabric_port(fabric, *id));
    bool all_can_talk = hosts < 2;
    ARRAY_EACH (const Partition, partition, *fabric_partitions(fabric)) {
        size_t members = 0, limited = 0;
        ARRAY_EACH (const Member, member, partition->members) {
            members += is_on_host(fabric, member->port);
            limited += is_on_host(fabric, member->port) && member->membership == MEMBER_LIMITED;
        }
        if (members && members < hosts)
            return true;
        all_can_talk |= members && limited < 2;
    }
    return !all_can_talk;
}

static void check_enforcement(const Fabric *fabric, Findings *findings)
{
    const Port *first = NULL;
    size_t count = 0;
    bool idle[2] = {false}; /* inbound and outbound */
    ARRAY_EACH (const PortId, id, fabric->endpoints) {
        const Port *facing = facing_port(fabric, fabric_port(fabric, *id));
        if (!facing || !is_on_host(fabric, *id) ||
            !port_attribute_is_known(&facing->attributes, PORT_ENFORCES_INBOUND))
            continue;
        const PkeyTable *table = port_pkeys(fabric, facing);
        const uint32_t *is_on = facing->attributes.value;
        const bool idle_in = table->can_enforce_inbound && !is_on[PORT_ENFORCES_INBOUND],
                   idle_out = table->can_enforce_outbound && !is_on[PORT_ENFORCES_OUTBOUND];
        idle[0] |= idle_in;
        idle[1] |= idle_out;
        if ((idle_in || idle_out) && !count++)
            first = fabric_port(fabric, *id);
    }
    if (first && keeps_hosts_apart(fabric))
        WITH_DETAILS(finding_add(findings, &rule_unenforced, first, describe_unenforced), idle)
            ->count = count;
}

/* Whether some host can talk to the partition's first full member, but not under index 0. */
static bool fails_at_index_0(const Fabric *fabric, const Partition *partition)
{
    const Port *full = NULL;
    ARRAY_EACH (const Member, member, partition->members)
        if (!full && (member->membership & MEMBER_FULL) && is_on_host(fabric, member->port))
            full = fabric_port(fabric, member->port);
    ARRAY_EACH (const Member, member, partition->members) {
        const Port *port = fabric_port(fabric, member->port);
        AUTO_FREE Indices shared = {0};
        if (full && port != full && is_on_host(fabric, member->port) &&
            pkeys_shared(fabric, full, port, &shared) && shared.count &&
            !pkeys_work_at_index_0(fabric, full, port, &shared))
            return true;
    }
    return false;
}

static void note_index_0(const Fabric *fabric, Audit *audit)
{
    Join pkeys = {.limit = DIFFERENCES_SHOWN, .last_separator = " and "};
    ARRAY_EACH (const Partition, partition, *fabric_partitions(fabric))
        if (fails_at_index_0(fabric, partition))
            join_add(&pkeys, "%s", pkey_label(partition->pkey).text);
    if (pkeys.count)
        strings_add(&audit->remarks,
                    "Hosts that share %s cannot talk under P_Key index 0, which NCCL and other "
                    "programs use by default.",
                    join_label(&pkeys).text);
}

static void run(const Fabric *fabric, Audit *audit)
{
    PORTS_EACH (port, fabric, fabric->endpoints)
        check_port(fabric, port, &audit->findings);
    check_full_members(fabric, &audit->findings);
    check_enforcement(fabric, &audit->findings);
    note_index_0(fabric, audit);
    note_unsupported_pkeys(fabric, false, audit);
}

const AreaKind area_partitions = {
    .name = "partitions",
    .use = AREA_WITH_ALL,
    .needs = PART_TOPOLOGY | PART_PARTITIONS,
    .run = run,
    .rules = RULES(&rule_switch_mismatch, &rule_no_default, &rule_no_full_member, &rule_unenforced,
                   &rule_violations),
};
