/* The `cabling` area: the audit against a cabling plan. */
#include "analysis/cabling/wording.h"
#include "analysis/findings/area.h"
#include "topo/model/labels.h"

static const Rule rule_missing = {
    .name = "cable-missing",
    .severity = SEVERITY_ERROR,
    .rank = 80,
    .is_about_a_cable = true,
    .meaning =
        "The plan has a cable, or a whole switch or host, that the fabric lacks. A cable to a host "
        "that is off looks the same.",
    .remedy = "Connect it, or power its host or switch. If a name is misspelt, correct the plan.",
};

static const Rule rule_swapped = {
    .name = "cable-swapped",
    .severity = SEVERITY_ERROR,
    .rank = 82,
    .is_about_a_cable = true,
    .meaning = "Two cables are in each other's sockets.",
    .remedy = "Swap the two plugs.",
};

static const Rule rule_misplaced = {
    .name = "cable-misplaced",
    .severity = SEVERITY_ERROR,
    .rank = 84,
    .is_about_a_cable = true,
    .meaning = "A cable leads elsewhere than the plan says.",
    .remedy = "Move it as the work list says, or correct the plan.",
};

static const Rule rule_rate = {
    .name = "cable-rate",
    .severity = SEVERITY_ERROR,
    .rank = 86,
    .is_about_a_cable = true,
    .meaning = "The cable runs below its planned rate.",
    .remedy = "Reseat it, check that it is rated for that speed, and replace it if it stays slow.",
};

static const Rule rule_unplanned = {
    .name = "cable-unplanned",
    .severity = SEVERITY_WARNING,
    .rank = 88,
    .is_about_a_cable = true,
    .meaning = "The fabric has a cable that no plan lists.",
    .remedy = "Remove it, or add it to the plan.",
};

static const Rule rule_unverified = {
    .name = "cable-unverified",
    .severity = SEVERITY_WARNING,
    .rank = 90,
    .is_about_a_cable = true,
    .meaning = "Nothing proves that the cable is as planned: its far end has a factory name or a "
               "shared one, or does not answer, or its rate is not known.",
    .remedy = "Give the node its name, revive it, or use a source that has what is lacking; then "
              "audit again.",
};

static const char *remedy_for_doubt(Doubt doubt)
{
    switch (doubt) {
    case DOUBT_NONE:
    case DOUBT_UNREAD:
        return "Revive the node that does not answer, or load a dump that is whole; then audit "
               "again.";
    case DOUBT_FACTORY_NAME:
        return "Let the node set its name (on a host, rdma-ndd does), or name it in a node name "
               "map; then audit again.";
    case DOUBT_UNREAD_NAME:
        return "Audit again when the node gives its description, or name it in a node name map.";
    case DOUBT_SHARED_NAME:
        return "Give each node a name of its own, or write NAME (0xGUID) in the plan.";
    case DOUBT_RATE: return "Audit the live fabric, or a source that has the rates.";
    case DOUBT_FDR10: break;
    }
    return "Ask the port itself with iblinkinfo or mlxlink whether it runs at FDR10.";
}

/* A port of the fabric for the fault: a switch's if there is one. May be NULL. */
static const Port *place_of_fault(const Cabling *cabling, const CablingFault *fault)
{
    const Fabric *fabric = cabling->comparison.actual;
    const CableMatch *cable = fault->difference->cable;
    if (fault->absent || !cable)
        return fault->absent ? NULL : fault->difference->actual;
    const size_t near = cable_switch_end(cabling, cable), moved = cable_moved_end(cable);
    const bool is_there =
        cable->actual[0] && (moved < 2 || (cable->sockets[0] && cable->sockets[1]));
    const Port *port = is_there
                           ? cable->actual[moved < 2 && fault->kind != FAULT_RATE ? moved : near]
                           : cable->sockets[cable->sockets[near] ? near : !near];
    return port && !port_on_switch(fabric, port) && port->peer != NONE ? port_peer(fabric, port)
                                                                       : port;
}

static void run(const Fabric *fabric, const AuditRequest *request, Audit *audit)
{
    static const Rule *const rule_for[] = {
        [FAULT_MISSING] = &rule_missing,     [FAULT_MISPLACED] = &rule_misplaced,
        [FAULT_SWAPPED] = &rule_swapped,     [FAULT_RATE] = &rule_rate,
        [FAULT_UNPLANNED] = &rule_unplanned, [FAULT_UNVERIFIED] = &rule_unverified,
    };
    audit->cabling = cabling_audit(fabric, request->cabling);
    const Cabling *cabling = &audit->cabling;
    ARRAY_EACH (const CablingFault, fault, cabling->faults) {
        Finding *finding = finding_add(
            &audit->findings, rule_for[fault->kind], place_of_fault(cabling, fault), "%s",
            fault_label(cabling, fault, fault - cabling->faults.items < 200).text);
        const CableMatch *cable = fault->difference->cable;
        finding->planned_name =
            fault->absent ? fault->absent_name
            : finding->node == NONE
                ? planned_port(cabling, cable->expected[cable_switch_end(cabling, cable)])
                      ->end->name
                : NULL;
        finding->line = cable ? planned_port(cabling, cable->expected[0])->cable->line : 0;
        finding->sort_weight = (double)fault->cables.count;
        finding->fault = fault;
        finding->planned_fabric = cabling->comparison.expected;
        if (fault->exchanged[0])
            finding->remedy =
                "Before you move a cable, see which switch is which: exchanging the two names, on "
                "the switches or in the node name map, may be all that it takes.";
        if (fault->kind == FAULT_UNVERIFIED)
            finding->remedy = remedy_for_doubt(fault->doubt);
    }
    ARRAY_EACH (const PlanConflict, conflict, cabling->planned_fabric.conflicts)
        strings_add(&audit->undecided, "what belongs on %s, which is planned both at %s and at %s.",
                    conflict->port ? port_label(fabric, conflict->port).text
                                   : planned_end_label(conflict->first->ends).text,
                    planned_source_label(cabling->plan, conflict->first).text,
                    planned_source_label(cabling->plan, conflict->second).text);
    if (cabling->unverified)
        strings_add(
            &audit->undecided, "whether %s as planned.",
            cabling->unverified == 1
                ? "1 unverified cable is"
                : label("%s are", counted(cabling->unverified, "unverified cable").text).text);
    if (cabling->unlisted)
        strings_add(&audit->undecided,
                    "what to make of %s that the plan lacks: it comes from a source with holes.",
                    counted(cabling->unlisted, "cable").text);
}

const AreaKind area_cabling = {
    .name = "cabling",
    .use = AREA_WITH_INPUT,
    .needs = PART_TOPOLOGY,
    .run = run,
    .rules = RULES(&rule_missing, &rule_swapped, &rule_misplaced, &rule_rate, &rule_unplanned,
                   &rule_unverified),
};
