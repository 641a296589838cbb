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

static const Rule rule_roce_no_v2_gid = {
    .name = "roce-no-v2-gid",
    .severity = SEVERITY_WARNING,
    .rank = 460,
    .meaning = "The Ethernet port has no RoCE v2 GID, so it cannot talk to peers that use v2.",
    .remedy = "Bring its net device up with an IP address, and check that the adapter has RoCE v2 "
              "enabled.",
};

static DESCRIBE(describe_port)
{
    text_add(text, "%s:%d %s", finding->name, finding->port,
             finding->rule == &rule_roce_pfc_all ? "has PFC on for every priority"
                                                 : "has no RoCE v2 GID");
}

static void report(const LocalState *local, const LocalPort *port, const Rule *rule,
                   Findings *findings)
{
    Finding *finding = finding_add(findings, rule, NULL, describe_port);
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
            report(local, port, &rule_roce_pfc_all, &audit->findings);
        if (gid_types_are_known(local, index) && !local_best_roce_gid(local, index))
            report(local, port, &rule_roce_no_v2_gid, &audit->findings);
    }
}

const AreaKind area_local = {
    .name = "local",
    .use = AREA_WITH_INPUT,
    .is_unlisted = true,
    .run = run,
    .rules = RULES(&rule_roce_pfc_all, &rule_roce_no_v2_gid),
};
