/* The `lids` area: what must hold for LIDs whatever the plan. */
#include "analysis/findings/area.h"

#include "topo/model/labels.h"

#define OWNERS_NAMED 4

static const Rule rule_lid_duplicate = {
    .name = "lid-duplicate",
    .severity = SEVERITY_ERROR,
    .rank = 160,
    .meaning = "Two ports own one LID, so packets for one of them reach the other.",
    .remedy = "Make the master SM sweep (SIGHUP to OpenSM), and look for a second SM or a host "
              "that came from another subnet.",
};

static const Rule rule_lid_unassigned = {
    .name = "lid-unassigned",
    .symptom = SYMPTOM_UNCONFIGURED,
    .severity = SEVERITY_ERROR,
    .rank = 170,
    .meaning = "The port has no unicast LID, so nothing can be routed to it.",
    .remedy = "Check that a master SM runs and can reach this port.",
};

static const Rule rule_lid_misaligned = {
    .name = "lid-misaligned",
    .severity = SEVERITY_ERROR,
    .rank = 180,
    .meaning = "With an LMC above 0 the base LID must be a multiple of 2^LMC. Otherwise the port "
               "and the switches disagree about which LIDs it has.",
    .remedy = "Correct its record in OpenSM's guid2lid file, and restart the SM.",
};

static DESCRIBE(describe_unassigned)
{
    if (port->lid == 0 || port->lid == UINT16_MAX)
        text_add(text, "%s%s has no LID", port->number ? "" : "the switch ",
                 place_label(fabric, port).text);
    else
        text_add(text, "%s has %s, which is not a unicast LID", place_label(fabric, port).text,
                 lid_label(port->lid).text);
}

static DESCRIBE(describe_misaligned)
{
    text_add(text, "%s has base LID %s, which with LMC %u must be a multiple of %u",
             place_label(fabric, port).text, lid_label(port->lid).text, port->lmc, 1U << port->lmc);
}

static void check_assignment(const Port *port, Findings *findings)
{
    /* A switch comes first, since nothing behind it can be reached. */
    if (port->has_lid && !lid_is_unicast(port->lid))
        finding_add(findings, &rule_lid_unassigned, port, describe_unassigned)->sort_weight =
            !port->number;
    else if (port->has_lid && port->lid % (1U << port->lmc))
        finding_add(findings, &rule_lid_misaligned, port, describe_misaligned);
}

static DESCRIBE(describe_duplicate)
{
    const PortId *owners = fabric->endpoints.items + *(const size_t *)finding->details;
    Join list = {OWNERS_NAMED, .last_separator = " and "};
    for (size_t i = 0; i < finding->count; i++)
        join_add(&list, "%s", place_label(fabric, fabric_port(fabric, owners[i])).text);
    text_add(text, "LID %s is owned by %s", lid_label(finding->lid).text, join_label(&list).text);
}

/* Reports the run of ports from `first` whose LIDs overlap, and returns where it ends. */
static size_t check_overlap(const Fabric *fabric, size_t first, Findings *findings)
{
    const PortId *ids = fabric->endpoints.items;
    const Port *port = fabric_port(fabric, ids[first]);
    uint32_t beyond = port->lid + port_lid_count(port);
    size_t end = first + 1;
    for (; end < fabric->endpoints.count; end++) {
        const Port *next = fabric_port(fabric, ids[end]);
        if (!port_lid_count(next) || next->lid >= beyond)
            break;
        beyond = MAX(beyond, next->lid + port_lid_count(next));
    }
    if (end == first + 1)
        return end;

    Finding *finding =
        WITH_DETAILS(finding_add(findings, &rule_lid_duplicate, port, describe_duplicate), first);
    finding->count = end - first;
    finding->lid = fabric_port(fabric, ids[first + 1])->lid;
    for (size_t i = first; i < end; i++)
        host_set_add_cable(&finding->hosts, fabric, fabric_port(fabric, ids[i]));
    return end;
}

static void run(const Fabric *fabric, Audit *audit)
{
    PORTS_EACH (port, fabric, fabric->endpoints)
        check_assignment(port, &audit->findings);
    for (size_t at = 0; at < fabric->endpoints.count &&
                        port_lid_count(fabric_port(fabric, fabric->endpoints.items[at]));)
        at = check_overlap(fabric, at, &audit->findings);
}

const AreaKind area_lids = {
    .name = "lids",
    .needs = PART_TOPOLOGY,
    .run = run,
    .rules = RULES(&rule_lid_duplicate, &rule_lid_unassigned, &rule_lid_misaligned),
};
