/* The `cabling` area: the audit against a cabling plan. */
#include "analysis/cabling/faults.h"
#include "analysis/cabling/work_list.h"
#include "analysis/checks/differences.h"
#include "analysis/findings/area.h"
#include "io/plan/plan_files.h"
#include "topo/model/labels.h"
#include "topo/model/name_index.h"

#define FAULTS_WITH_SUGGESTIONS 200 /* each searches all names */

typedef struct {
    Cabling cabling;
    WorkList work;
} CablingResult;

typedef struct {
    const Cabling *cabling;
    size_t index;
} FaultRef;

static const Rule rule_names = {
    .name = "cable-names-differ",
    .severity = SEVERITY_ERROR,
    .rank = 79,
    .meaning = "Many names of the plan are on no node, and the fabric has others in their places. "
               "Their cables are unverified.",
    .remedy = "Correct the plan's names, or give the nodes those names in a node name map. Move no "
              "cable for this.",
};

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
    .symptom = SYMPTOM_SLOW,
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
    .remedy = "Give the node a unique name, make it answer, or use a source that has the missing "
              "data; then "
              "audit again.",
};

static const char *const remedy_for_doubt[] = {
    [DOUBT_UNREAD] =
        "Restart the node that does not answer, or load a complete dump; then audit again.",
    [DOUBT_FACTORY_NAME] =
        "Name the node (on a host, with rdma-ndd) or use a node name map; then audit again.",
    [DOUBT_UNREAD_NAME] =
        "Audit again when the node gives its description, or name it in a node name map.",
    [DOUBT_SHARED_NAME] = "Give each node a name of its own, or write NAME (0xGUID) in the plan.",
    [DOUBT_PORT_LABEL] =
        "Write port numbers and adapter names in the plan, or load ibdiagnet2's files with labels.",
    [DOUBT_RATE] = "Audit the live fabric, or a source that has the rates.",
    [DOUBT_FDR10] = "Ask the port itself with iblinkinfo or mlxlink whether it runs at FDR10.",
};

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

static DESCRIBE(describe_fault)
{
    const FaultRef *ref = finding->details;
    text_add(text, "%s",
             fault_label(ref->cabling, &ref->cabling->faults.items[ref->index],
                         ref->index < FAULTS_WITH_SUGGESTIONS)
                 .text);
}

static void add_subjects(Finding *finding, const Cabling *cabling, const CablingFault *fault)
{
    const Comparison *comparison = &cabling->comparison;
    const CableMatch *cable = fault->difference->cable, *partner = fault->difference->partner;
    if (fault->absent) {
        finding->also[0] =
            (PortRef){comparison->expected, node_port(comparison->expected, fault->absent, 0)};
        finding->name = fault->absent_name;
    } else if (finding->node == NONE) {
        finding->name =
            planned_port(cabling, cable->expected[cable_switch_end(cabling, cable)])->end->name;
    }
    finding->is_lost_switch = fault->absent && fault->absent->host == NONE;
    for (size_t end = 0; cable && !fault->absent && end < 2; end++) {
        finding->also[end] = (PortRef){comparison->expected, cable->expected[end]};
        finding->also[2 + end] =
            (PortRef){comparison->expected, partner ? partner->expected[end] : NULL};
    }
    /* A cable between two missing switches belongs to both, and does not make them one cause. */
    const DifferenceId of_node =
        fault->absent ? comparison->of_expected_node[node_id(comparison->expected, fault->absent)]
                      : NONE;
    const Difference *own =
        of_node != NONE ? &comparison->differences.items[of_node] : fault->difference;
    finding_share_cause(finding, (uintptr_t)difference_cause(comparison, own));
    finding_add_difference(finding, comparison, fault->difference, false);
    ARRAY_EACH (const DifferenceId, id, fault->cables)
        finding_add_difference(finding, comparison, &comparison->differences.items[*id], false);
}

static void report(const Cabling *cabling, const CablingFault *fault, Findings *findings)
{
    static const Rule *const rule_for[] = {
        [FAULT_MISSING] = &rule_missing,     [FAULT_MISPLACED] = &rule_misplaced,
        [FAULT_SWAPPED] = &rule_swapped,     [FAULT_RATE] = &rule_rate,
        [FAULT_UNPLANNED] = &rule_unplanned, [FAULT_UNVERIFIED] = &rule_unverified,
    };
    const FaultRef ref = {cabling, (size_t)(fault - cabling->faults.items)};
    const CableMatch *cable = fault->difference->cable;
    Finding *finding = WITH_DETAILS(finding_add(findings, rule_for[fault->kind],
                                                place_of_fault(cabling, fault), describe_fault),
                                    ref);
    add_subjects(finding, cabling, fault);
    finding->line = cable ? planned_port(cabling, cable->expected[0])->cable->line : 0;
    finding->sort_weight = (double)fault->cables.count;
    if (fault->exchanged[0]) {
        finding_share_cause(finding,
                            (uintptr_t)&MIN(fault->exchanged[0], fault->exchanged[1])->label);
        finding->remedy =
            "Before you move a cable, see which switch is which: exchanging the two names, on "
            "the switches or in the node name map, may be all that it takes.";
    }
    if (fault_is_lost_adapter(cabling, fault))
        finding->remedy =
            "Find out why the host lost the adapter (lspci, dmesg). Its other cables are right.";
    if (fault->kind == FAULT_UNVERIFIED)
        finding->remedy = remedy_for_doubt[fault->doubt ? fault->doubt : DOUBT_UNREAD];
}

static DESCRIBE(describe_misfit)
{
    const NameMisfit *misfit = finding->details;
    text_add(text,
             "the plan's names do not fit the fabric: %s of its %s switches and hosts match no "
             "node, such as '%s'",
             grouped_digits(misfit->count).text, grouped_digits(misfit->total).text,
             name_shortened(misfit->example).text);
    if (misfit->likely)
        text_add(text, ", which may be '%s'", misfit->likely->label);
}

static void remark_on_placed_switches(const Cabling *cabling, Strings *remarks)
{
    size_t count = 0;
    ARRAY_EACH (const NodeId, id, cabling->comparison.actual->switches)
        count += cabling->comparison.pairing.planned_names[*id] != NULL;
    if (count)
        strings_add(remarks,
                    "The cables identify %s with a factory name; --export name-map writes the "
                    "plan's names for them.",
                    counted(count, "switch").text);
}

static void run(const Fabric *fabric, Audit *audit)
{
    Cabling *cabling = &((CablingResult *)audit->results[AREA_CABLING])->cabling;
    *cabling = cabling_audit(fabric, audit->request.inputs[AREA_CABLING]);
    ARRAY_EACH (const CablingFault, fault, cabling->faults)
        report(cabling, fault, &audit->findings);
    if (cabling->misfit.count)
        WITH_DETAILS(finding_add(&audit->findings, &rule_names, NULL, describe_misfit),
                     cabling->misfit);
    audit->ignored_plan_rows = cabling->plan->ignored_rows;
    remark_on_placed_switches(cabling, &audit->remarks);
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

static AreaFact summarize(const Audit *audit)
{
    CablingResult *result = audit->results[AREA_CABLING];
    const Cabling *cabling = &result->cabling;
    AUTO_FREE bool *is_waived = NEW(bool, cabling->faults.count);
    ARRAY_EACH (const Finding, finding, audit->findings)
        if (finding->describe == describe_fault)
            is_waived[((const FaultRef *)finding->details)->index] = finding->waived;
    result->work = work_list_make(cabling, is_waived);
    AreaFact fact = {"Cables", .key = "cabling", .caption = "Work list",
                     .table = result->work.table, .is_work_list = true};
    strings_add(&fact.lines, "%s.", cabling_label(cabling).text);
    fact.value =
        json_pack("{s:I, s:I, s:I, s:I, s:I, s:I}", "planned", (json_int_t)cabling->planned,
                  "correct", (json_int_t)cabling->correct, "wrong", (json_int_t)cabling->wrong,
                  "missing", (json_int_t)cabling->missing, "unverified",
                  (json_int_t)cabling->unverified, "unplanned", (json_int_t)cabling->unplanned);
    return fact;
}

static void free_result(void *data)
{
    CablingResult *result = data;
    work_list_free(&result->work);
    cabling_free(&result->cabling);
}

static void free_plan(void *plan)
{
    cabling_plan_free(plan);
    free(plan);
}

static READ_INPUT(read_plans)
{
    CablingPlan *plan = NEW(CablingPlan, 1);
    ARRAY_EACH (const char *const, path, *paths) {
        if (!cabling_plan_read(*path, names, plan, notes, error)) {
            free_plan(plan);
            return NULL;
        }
    }
    return plan;
}

const AreaKind area_cabling = {
    .name = "cabling",
    .use = AREA_WITH_INPUT,
    .needs = PART_TOPOLOGY,
    .input = {"check-cabling", "PLAN", "audit the cables against a plan; may be repeated",
              "Cabling plan", .may_repeat = true, .starts_audit = true, .read = read_plans,
              .free = free_plan},
    .result_size = sizeof(CablingResult),
    .run = run,
    .summarize = summarize,
    .free_result = free_result,
    .rules = RULES(&rule_names, &rule_missing, &rule_swapped, &rule_misplaced, &rule_rate,
                   &rule_unplanned, &rule_unverified),
};
