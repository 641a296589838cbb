/* Warnings about this host's RoCE ports. */
#include "analysis/findings/area.h"
#include "topo/parts/local_part.h"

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

static void report(const LocalState *local, const LocalPort *port, const Rule *rule,
                   const char *what, Findings *findings)
{
    Finding *finding =
        finding_add(findings, rule, NULL, "%s %s", local_port_label(local, port).text, what);
    finding->device = &local->devices.items[port->device];
    finding->port = port->number;
}

static bool gid_types_are_known(const LocalState *local, uint32_t port)
{
    ARRAY_EACH (const LocalGid, gid, local->gids)
        if (gid->port == port && gid->type == GID_UNKNOWN)
            return false;
    return local->ports.items[port].gids_read;
}

static void check_local(const LocalState *local, Findings *findings)
{
    for (uint32_t index = 0; index < local->ports.count; index++) {
        const LocalPort *port = &local->ports.items[index];
        if (port->layer != LAYER_ETHERNET)
            continue;
        if (port->pfc_priorities == ALL_PRIORITIES)
            report(local, port, &rule_roce_pfc_all, "has PFC on for every priority", findings);
        if (gid_types_are_known(local, index) && !local_best_roce_gid(local, index))
            report(local, port, &rule_roce_no_v2_gid, "has no RoCE v2 GID", findings);
    }
}

static void run(const Fabric *fabric, const AuditRequest *request, Audit *audit)
{
    (void)request;
    check_local(fabric_local(fabric), &audit->findings);
}

const AreaKind area_local = {
    .name = "local",
    .use = AREA_WITH_INPUT,
    .is_unlisted = true,
    .run = run,
    .rules = RULES(&rule_roce_pfc_all, &rule_roce_no_v2_gid),
};
