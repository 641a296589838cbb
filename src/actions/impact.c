/* --impact: what losing a switch, a host or a cable would do. */
#include "src/cli/action.h"

#include "report/reports.h"
#include "src/actions/selecting.h"
#include "topo/model/chassis.h"
#include "topo/model/labels.h"

typedef struct {
    ARRAY(const char *) texts;
    Impact impact;
} ImpactState;

static SETTER(add_subject)
{
    ARRAY_PUSH(((ImpactState *)field)->texts, value);
    return true;
}

static void add_needs(const Run *run, ScanNeeds *needs)
{
    needs->for_checks |= PART_SMS | (PART_ROUTES & ~run->options->left_out);
}

static ExitStatus unlink_subject(Impact *impact, const char *text, Error *error)
{
    const Fabric *fabric = impact->fabric;
    Subject subject = {0};
    const bool is_found =
        subject_find(fabric, fabric_has_chassis(fabric, text) ? label("%s/*", text).text : text,
                     &subject, error);
    AUTO_FREE Indices ports = subject.ports;
    if (!is_found)
        return status_of_not_found(fabric, error);
    if (!subject.is_one && !subject.is_list) {
        subject_is_ambiguous(fabric, &subject, text, error);
        return EXIT_USAGE;
    }
    PORTS_EACH (port, fabric, ports) {
        if (ports.count == 1 && port->number && port->link == LINK_NONE)
            return FAIL_WITH(EXIT_USAGE, error, "%s has no link", port_label(fabric, port).text);
        impact_unlink(impact, port);
    }
    return EXIT_DONE;
}

static ExitStatus find_subjects(Run *run, Error *error)
{
    ImpactState *impact_state = run->state;
    ExitStatus status = EXIT_DONE;
    impact_state->impact = impact_make(run->fabric);
    ARRAY_EACH (const char *const, text, impact_state->texts)
        status = status == EXIT_DONE ? unlink_subject(&impact_state->impact, *text, error) : status;
    return status;
}

static void assess(Run *run)
{
    Impact *impact = &((ImpactState *)run->state)->impact;
    impact_assess(impact);
    run_require(run, PART_TOPOLOGY | (run->fabric->parts & (PART_SMS | PART_ROUTES)));
    run->found |= impact_is_severe(impact);
    run->incomplete |= impact_is_undecided(impact);
    report_impact(&run->output, impact);
}

static void free_state(void *state)
{
    ImpactState *impact_state = state;
    ARRAY_FREE(impact_state->texts);
    impact_free(&impact_state->impact);
}

static const Option rows[] = {
    {"impact", 0, "WHAT", SECTION_ACTIONS, add_subject,
     .help = "what losing a switch, a host or NAME:PORT would do; repeatable"},
    {0},
};

const Action action_impact = {
    .options = rows,
    .traits = ACTION_SCANS | ACTION_REPORTS,
    .state_size = sizeof(ImpactState),
    .add_needs = add_needs,
    .prepare = find_subjects,
    .run = assess,
    .free = free_state,
};
