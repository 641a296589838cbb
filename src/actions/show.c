/* --show: all about one node, host or port. */
#include "src/cli/action.h"

#include "report/reports.h"
#include "src/actions/selecting.h"
#include "src/cli/audit.h"

typedef struct {
    const char *text;
    Subject subject;
} ShowState;

static void add_needs(const Run *run, ScanNeeds *needs)
{
    const Options *options = run->options;
    const Parts counters = PART_ERRORS | PART_TRAFFIC | (options->sample ? PART_SAMPLES : 0U);
    needs->whole |= PART_SMS | (options->left_out & counters ? 0 : counters);
    needs->request.shown = ((const ShowState *)run->state)->text;
    needs->request.counts_only_shown = needs->is_alone;
    needs->request.may_be_partial =
        needs->is_alone && (needs->request.map || !run->inputs->of_area[AREA_PLAN]);
}

/* Two owners of a LID or GUID are the answer to the question; two of a name are not. */
static ExitStatus find_subject(Run *run, Error *error)
{
    ShowState *show_state = run->state;
    if (!subject_find(run->fabric, show_state->text, &show_state->subject, error))
        return status_of_not_found(run->fabric, error);
    if (show_state->subject.is_one || show_state->subject.is_address || show_state->subject.is_list)
        return EXIT_DONE;
    subject_is_ambiguous(run->fabric, &show_state->subject, show_state->text, error);
    return EXIT_USAGE;
}

static Areas areas_to_check(const Run *run)
{
    return areas_of_use(AREA_USUALLY) | areas_of_use(AREA_WITH_ALL) | areas_of_use(AREA_WITH_NAME) |
           (run->inputs->of_area[AREA_PLAN] ? AREA_BIT(PLAN) : 0);
}

/* A hole elsewhere in the counters, say, takes nothing from this page. */
static Parts parts_with_own_holes(const Fabric *fabric, const Subject *subject)
{
    Parts parts = 0;
    ARRAY_EACH (const Hole, hole, fabric->holes) {
        PORTS_EACH (port, fabric, subject->ports) {
            const Port *peer = port_peer(fabric, port);
            const bool is_own = hole->node == port->node &&
                                (!hole->port || !port->number || hole->port == port->number);
            const bool is_peers =
                peer && hole->node == peer->node && (!hole->port || hole->port == peer->number);
            parts |= is_own || is_peers ? hole->kind->affects : 0;
        }
    }
    /* Its own P_Key tables are read although the fabric's are not. */
    return parts & (fabric->parts | PART_PARTITIONS);
}

static void show(Run *run)
{
    const Subject *subject = &((const ShowState *)run->state)->subject;
    AuditRequest request = audit_request(run->options, run->inputs, areas_to_check(run));
    if (run->fabric->is_partial)
        audit_request_for_part(&request, AREA_BIT(LINKS) | AREA_BIT(COUNTERS) | AREA_BIT(PLAN));
    AUTO(audit_free) Audit audit = audit_run(run->fabric, &request);
    run->needed |= PART_TOPOLOGY | parts_with_own_holes(run->fabric, subject);
    run->incomplete |=
        !report_subject(&run->output, run->fabric, subject, &audit, &audit.placement);
}

static void free_state(void *state)
{
    ARRAY_FREE(((ShowState *)state)->subject.ports);
}

static const Option rows[] = {
    {"show", 0, "WHAT", SECTION_ACTIONS, set_text, offsetof(ShowState, text),
     .help = "details of a node, a host, NAME:PORT, a LID or a GUID"},
    {0},
};

const Action action_show = {
    .options = rows,
    .traits = ACTION_SCANS | ACTION_REPORTS | ACTION_TAKES_AUDIT_FILES,
    .site_use = site_use_map,
    .state_size = sizeof(ShowState),
    .add_needs = add_needs,
    .prepare = find_subject,
    .run = show,
    .free = free_state,
};
