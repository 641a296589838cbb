/* Warnings about this host's RoCE ports. */
#include "topo/parts/local.h"
#include "analysis/findings/area.h"

#define ALL_PRIORITIES ((1 << PRIORITY_COUNT) - 1)

static const Rule rule_roce_pfc_all = {
    .name = "roce-pfc-all",
    .severity = SEVERITY_WARNING,
    .rank = 450,
    .meaning = "Priority flow control is on for all eight priorities, so congestion pauses every "
               "kind of traffic, including the notifications that would relieve it.",
    .remedy = "Enable PFC only for the priority that RoCE uses, on the host and on the switch.",
};

static const Rule rule_roce_pfc_mismatch = {
    .name = "roce-pfc-mismatch",
    .severity = SEVERITY_WARNING,
    .rank = 455,
    .meaning = "The members of a bond have priority flow control on for different priorities, so "
               "whether a flow is lossless depends on the member that carries it.",
    .remedy = "Give every member of the bond the same PFC priorities.",
};

static const Rule rule_roce_no_v2_gid = {
    .name = "roce-no-v2-gid",
    .severity = SEVERITY_WARNING,
    .rank = 460,
    .meaning =
        "The Ethernet port has no RoCE v2 GID, so it cannot communicate with peers that use v2.",
    .remedy = "Bring its net device up with an IP address, and check that the adapter has RoCE v2 "
              "enabled.",
};

static DESCRIBE(describe_port)
{
    text_add(text, "%s:%d %s", finding->name, finding->port,
             finding->rule == &rule_roce_pfc_all ? "has PFC on for every priority"
                                                 : "has no RoCE v2 GID");
}

/* The details are the LocalPort. */
static DESCRIBE(describe_members)
{
    text_add(text, "%s:%d is a bond whose members differ in their PFC priorities (%s)",
             finding->name, finding->port, members_pfc_label(finding->details).text);
}

static bool members_differ(const LocalPort *port)
{
    int32_t seen = NOT_REPORTED;
    for (size_t i = 0; i < port->member_count; i++) {
        const int32_t priorities = port->members[i].pfc_priorities;
        if (priorities == NOT_REPORTED)
            continue;
        if (seen != NOT_REPORTED && priorities != seen)
            return true;
        seen = priorities;
    }
    return false;
}

static void report(const LocalState *local, const LocalPort *port, const Rule *rule,
                   Describe *describe, Findings *findings)
{
    Finding *finding = WITH_DETAILS(finding_add(findings, rule, NULL, describe), *port);
    finding->name = local->devices.items[port->device].name;
    finding->guid = local->devices.items[port->device].guid;
    finding->port = port->number;
}

static bool gid_types_are_known(const LocalState *local, uint32_t port)
{
    ARRAY_EACH (const LocalGid, gid, local->gids)
        if (gid->port == port && gid->type == GID_UNKNOWN)
            return false;
    return local->ports.items[port].gids_read;
}

static void run(const Fabric *fabric, Audit *audit)
{
    const LocalState *local = fabric_local(fabric);
    for (uint32_t index = 0; index < local->ports.count; index++) {
        const LocalPort *port = &local->ports.items[index];
        if (port->layer != LAYER_ETHERNET)
            continue;
        if (port->pfc_priorities == ALL_PRIORITIES)
            report(local, port, &rule_roce_pfc_all, describe_port, &audit->findings);
        if (members_differ(port))
            report(local, port, &rule_roce_pfc_mismatch, describe_members, &audit->findings);
        if (gid_types_are_known(local, index) && !local_best_roce_gid(local, index))
            report(local, port, &rule_roce_no_v2_gid, describe_port, &audit->findings);
    }
}

const AreaKind area_local = {
    .name = "local",
    .use = AREA_WITH_INPUT,
    .is_unlisted = true,
    .run = run,
    .rules = RULES(&rule_roce_pfc_all, &rule_roce_pfc_mismatch, &rule_roce_no_v2_gid),
};
