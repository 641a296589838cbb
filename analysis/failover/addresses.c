/* Findings on the LIDs and GIDs that a standby would give. */
#include "analysis/failover/findings.h"

#include "topo/model/labels.h"

const Rule rule_failover_renumbers = {
    .name = "failover-renumbers",
    .is_fabric_wide = true,
    .is_hypothetical = true,
    .severity = SEVERITY_ERROR,
    .rank = 260,
    .meaning =
        "If the standby takes over, ports get other LIDs. That ends every open connection to "
        "them, and with it their jobs and mounts.",
    .remedy = "Copy the master's guid2lid to the standby, and keep the copy up to date.",
};

const Rule rule_failover_prefix = {
    .name = "failover-prefix",
    .is_fabric_wide = true,
    .is_hypothetical = true,
    .severity = SEVERITY_ERROR,
    .rank = 261,
    .meaning = "If the standby takes over, ports get another subnet prefix, and so other GIDs.",
    .remedy = "Give the standby the master's subnet_prefix, and restart the standby.",
};

typedef struct {
    const SmFiles *files;
    LidMove first;
    Label owners;
    uint32_t strays; /* ports that would leave their range in the LID plan */
} Renumbering;

static Label reason_label(const Renumbering *renumbering, const char *standby, uint32_t line)
{
    const SmFiles *files = renumbering->files;
    const SmConfig *config = &files->config;
    switch (renumbering->first.reason) {
    case MOVE_REASSIGNED:
        return label("%s runs with reassign_lids (%s)", standby,
                     sm_config_place(config, "reassign_lids").text);
    case MOVE_RECORDED:
        return label("%s honours a guid2lid that is out of date (%s:%u)", standby,
                     files->guid2lid.file, line);
    case MOVE_DISPLACED:
        return label("%s honours a guid2lid that gives the present ones to other ports (%s:%u)",
                     standby, files->guid2lid.file, line);
    case MOVE_DUPLICATE:
        return label("other ports have the same ones now, which %s would mend", standby);
    default:
        return label("%s runs with lmc %u%s (%s)", standby,
                     (unsigned)sm_config_number(config, "lmc"),
                     sm_config_flag(config, "lmc_esp0") ? " and lmc_esp0" : "",
                     sm_config_place(config, "lmc").text);
    }
}

static DESCRIBE(describe_renumbering)
{
    const Renumbering *renumbering = finding->details;
    text_add(text, "%s would get new LIDs: %s", renumbering->owners.text,
             reason_label(renumbering, owner_name(fabric, port), finding->line).text);
    if (renumbering->strays)
        text_add(text, "; %s would leave the LID plan", counted(renumbering->strays, "port").text);
}

static bool leaves_plan(const Audit *audit, const LidMove *move)
{
    const Placement *placement = &audit->placement;
    return placement_class(placement, move->port) &&
           !placement_is_stray(placement, audit->fabric, fabric_port(audit->fabric, move->port)) &&
           !lid_plan_class_holds(placement->plan, placement->class_of[move->port], move->lid,
                                 1U << move->lmc);
}

static void report_renumbering(const Takeover *takeover, MoveReason reason, Audit *audit)
{
    static const char *const remedies[MOVE_REASON_COUNT] = {
        [MOVE_REASSIGNED] = "Run the standby without reassign_lids (-r), and restart it.",
        [MOVE_LMC] = "Give the standby the master's lmc and lmc_esp0, and restart the standby.",
        [MOVE_DUPLICATE] = "Mend the duplicate LIDs first; --check=lids names them."};
    AUTO_FREE Indices ports = {0};
    Renumbering renumbering = {.files = takeover->standby.files};
    ARRAY_EACH (const LidMove, move, takeover->lids) {
        if (move->reason != reason)
            continue;
        if (!ports.count || move->line < renumbering.first.line)
            renumbering.first = *move;
        renumbering.strays += leaves_plan(audit, move);
        ARRAY_PUSH(ports, move->port);
    }
    if (!ports.count)
        return;
    renumbering.owners = owners_label(audit->fabric, &ports);
    Finding *finding = takeover_finding_add(audit, &rule_failover_renumbers, takeover, &ports,
                                            describe_renumbering);
    WITH_DETAILS(finding, renumbering)->line = renumbering.first.line;
    finding->remedy = remedies[reason] ? remedies[reason] : finding->remedy;
}

static DESCRIBE(describe_prefix)
{
    const Takeover *takeover = *(const Takeover *const *)finding->details;
    const SmConfig *config = &takeover->standby.files->config;
    text_add(text, "%s would get new GIDs: %s has the subnet prefix %s (%s)",
             owners_label(fabric, &takeover->new_prefix).text, owner_name(fabric, port),
             guid_label(sm_config_number(config, "subnet_prefix")).text,
             sm_config_place(config, "subnet_prefix").text);
    uint64_t present;
    if (port_subnet_prefix(fabric_port(fabric, takeover->new_prefix.items[0]), &present))
        text_add(text, ", and the fabric has %s", guid_label(present).text);
}

void report_new_addresses(const Takeover *takeover, Audit *audit)
{
    for (MoveReason reason = 0; reason < MOVE_REASON_COUNT; reason++)
        report_renumbering(takeover, reason, audit);
    const Takeover *const details[] = {takeover};
    if (takeover->new_prefix.count)
        WITH_DETAILS(takeover_finding_add(audit, &rule_failover_prefix, takeover,
                                          &takeover->new_prefix, describe_prefix),
                     details)
            ->line = sm_config_line(&takeover->standby.files->config, "subnet_prefix");
}
