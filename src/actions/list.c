/* --list: prints tables. */
#include "src/cli/action.h"

#include "analysis/findings/host_status.h"
#include "analysis/list/list.h"
#include "analysis/table/counter_columns.h"
#include "report/document/document.h"
#include "src/actions/selecting.h"
#include "src/cli/audit.h"
#include "topo/model/labels.h"
#include "topo/select/selector_index.h"

#include <string.h>

typedef struct {
    const List *list;
    Table table;
    Selection selection;
} Listed;

typedef struct {
    ARRAY(Listed) lists;
    Placement placement;
    Document *document; /* these two only for the list of hosts */
    HostStatuses hosts;
} ListState;

static void list_lists(Choices *choices)
{
    for (const List *const *list = lists_all; *list; list++)
        ARRAY_PUSH(*choices, (*list)->name);
}

static SETTER(add_lists)
{
    ListState *list_state = field;
    for (const char *name; (name = strsep(&value, ","));) {
        size_t index;
        if (!choose("list", name, list_lists, &index, error))
            return false;
        bool is_new = true;
        ARRAY_EACH (const Listed, listed, list_state->lists)
            is_new &= listed->list != lists_all[index];
        if (is_new)
            ARRAY_PUSH(list_state->lists, (Listed){.list = lists_all[index]});
    }
    return true;
}

/* A misspelt column should not cost a scan. */
static bool check_columns(const Run *run, Error *error)
{
    bool fits = true;
    ARRAY_EACH (const Listed, listed, ((const ListState *)run->state)->lists) {
        AUTO(table_free) Table table = list_table(listed->list, NULL, NULL);
        fits = fits && (query_fits(&run->options->query, &table, error) ||
                        FAIL(error, "--list %s: %s", listed->list->name, error->text));
    }
    return fits;
}

static Parts needs_of(const ListState *list_state)
{
    Parts needs = 0;
    ARRAY_EACH (const Listed, listed, list_state->lists)
        needs |= listed->list->needs;
    return needs;
}

static bool runs_checks(const ListState *list_state)
{
    ARRAY_EACH (const Listed, listed, list_state->lists)
        if (listed->list->is_of_an_audit)
            return true;
    return false;
}

static Areas areas_to_check(const Options *options)
{
    return areas_asked_for(options) |
           areas_not_left_out(options,
                              areas_of_use(AREA_USUALLY) | areas_of_extra_parts(options->with));
}

static SITE_USE(site_use)
{
    return (runs_checks(state) ? site_use_all : site_use_plan)(options, state);
}

static bool validate(const Run *run, Error *error)
{
    const Paths *paths = run->options->area_paths;
    return runs_checks(run->state) || (run->others.any & ACTION_TAKES_AUDIT_FILES) ||
           (!paths[AREA_BASELINE].count && !paths[AREA_FAILOVER].count) ||
           FAIL(error, NO_USE_FOR_AUDIT_FILES);
}

static void add_needs(const Run *run, ScanNeeds *needs)
{
    const Selectors *match = &run->options->query.match;
    needs->whole |= needs_of(run->state);

    if (runs_checks(run->state))
        needs->for_checks |= areas_needs(areas_to_check(run->options)) | audit_parts(run->options) |
                             (run->options->sample ? PART_SAMPLES : 0U);
    if (needs->is_alone && match->count)
        needs->request.counted = match;
}

static bool select_rows(const Run *run, Listed *listed, Error *error)
{
    TableQuery query = run->options->query, usual = {0};
    const bool for_people = output_form(&run->output) == FORM_PROSE;
    query.names.by_label = for_people;
    query.is_clutter = for_people && !run->options->verbose ? row_is_negligible : NULL;
    /* The usual order also settles the ties of the user's. */
    ARRAY_EACH (const Ordering, ordering, query.sort)
        ARRAY_PUSH(usual.sort, (Ordering){mem_copy_text(ordering->column), ordering->descending});
    if (for_people && listed->list->order)
        query_add_sort(&usual, listed->list->order, error);
    query.sort = usual.sort;
    const bool selected = table_select(&listed->table, &query, &listed->selection, error);
    query_free(&usual);
    return selected || FAIL(error, "--list %s: %s", listed->list->name, error->text);
}

static void judge_hosts(Run *run)
{
    ListState *list_state = run->state;
    AuditRequest request = audit_request(run->options, run->inputs, areas_to_check(run->options));
    request.wants_growth = run->options->sample;
    list_state->document = NEW(Document, 1);
    *list_state->document = document_make(run->fabric, &request);
    const Audit *audit = &list_state->document->audit;
    list_state->hosts = host_statuses(audit, areas_needs(audit->checked));
    run->needed |= areas_needs(audit->checked);
    run->incomplete |= !audit->complete;
    ARRAY_EACH (char *const, line, list_state->document->not_checked)
        run_remark(run, label("%s", *line));
    if (!request.inputs[AREA_BASELINE] && !request.inputs[AREA_CABLING] &&
        output_form(&run->output) == FORM_PROSE)
        run_remark(run, label("without a baseline, hosts that are off the fabric have no row"));
}

static ExitStatus prepare(Run *run, Error *error)
{
    ListState *list_state = run->state;
    list_state->placement = placement_make(run->inputs->of_area[AREA_PLAN], run->fabric);
    if (runs_checks(list_state))
        judge_hosts(run);
    ARRAY_EACH (Listed, listed, list_state->lists) {
        listed->table = list_table(listed->list, run->fabric, &list_state->placement);
        if (listed->list->is_of_an_audit)
            TABLE_SET_ITEMS(&listed->table, list_state->hosts);
        if (!select_rows(run, listed, error))
            return EXIT_USAGE;
    }
    return EXIT_DONE;
}

/* Devices need not support all that is asked. If none did, the list knows nothing. */
static void note_if_unsupported(const Run *run, Parts needs)
{
    for (Area area = 0; area < AREA_COUNT; area++) {
        const AreaKind *kind = area_kind(area);
        const Label why =
            kind->why_empty && (kind->needs & needs & run->fabric->parts & ~(Parts)PART_TOPOLOGY)
                ? kind->why_empty(run->fabric)
                : (Label){""};
        if (*why.text)
            print_error("%s", why.text);
    }
}

/* A cable's fault shows at the end that receives, which --match may have left out. */
static void note_far_errors(Run *run)
{
    const Fabric *fabric = run->fabric;
    AUTO_FREE bool *selected = nodes_selected(fabric, &run->options->query.match);
    const Port *worst = NULL;
    uint64_t most = 0, count = 0;
    ARRAY_EACH (const Port, port, fabric->ports) {
        const Port *peer = port_peer(fabric, port);
        const Counters *counters = peer && selected[peer->node] && !selected[port->node]
                                       ? port_counters(fabric, port)
                                       : NULL;
        const uint64_t errors = counters ? counters_error_total(counters) : 0;
        count += errors != 0;
        worst = errors > most ? port : worst;
        most = MAX(most, errors);
    }
    if (worst)
        output_print(&run->output,
                     "%s, at the far end of the cable of %s, counts %s%s. --where 'link_errors>0' "
                     "tests both ends.\n",
                     port_label(fabric, worst).text,
                     port_label(fabric, port_peer(fabric, worst)).text, counted(most, "error").text,
                     count > 1
                         ? label("; %s have some too", counted(count - 1, "more far end").text).text
                         : "");
}

static void print_lists(Run *run)
{
    const ListState *list_state = run->state;
    Parts required = 0;
    note_if_nothing_matches(&run->options->query, run->fabric, run->inputs->of_area[AREA_BASELINE]);
    ARRAY_EACH (const Listed, listed, list_state->lists) {
        run_require(run, listed->list->needs & ~required);
        required |= listed->list->needs;
        output_table(&run->output, &listed->selection.table);
        note_selection(&listed->selection);
        if (listed->list == &list_counters && run->options->query.match.count)
            note_far_errors(run);
        note_if_unsupported(run, listed->list->needs);
        run->incomplete |= listed->list->is_unread && listed->list->is_unread(run->fabric);
    }
}

static void free_state(void *state)
{
    ListState *list_state = state;
    ARRAY_EACH (Listed, listed, list_state->lists) {
        table_free(&listed->selection.table);
        table_free(&listed->table);
    }
    ARRAY_FREE(list_state->lists);
    placement_free(&list_state->placement);
    ARRAY_FREE(list_state->hosts);
    if (list_state->document)
        document_free(list_state->document);
    free(list_state->document);
}

static const Option rows[] = {
    {"list", 0, "WHAT", SECTION_ACTIONS, add_lists, .help = "{}", .choices = list_lists},
    {0},
};

const Action action_list = {
    .options = rows,
    .traits = ACTION_SCANS | ACTION_REPORTS | ACTION_QUERIES | ACTION_TAKES_AUDIT_FILES,
    .site_use = site_use,
    .validate = validate,
    .state_size = sizeof(ListState),
    .read_inputs = check_columns,
    .add_needs = add_needs,
    .prepare = prepare,
    .run = print_lists,
    .free = free_state,
};
