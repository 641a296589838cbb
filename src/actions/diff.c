/* --diff: what changed. */
#include "src/cli/action.h"

#include "report/changes.h"
#include "report/reports.h"
#include "src/actions/selecting.h"
#include "topo/model/labels.h"
#include "topo/parts/registry.h"

#include <string.h>

#define HOLES_SHOWN 3

typedef struct {
    DiffReport report;
    Table table;
    Selection selection;
} DiffState;

static SETTER(set_old)
{
    return set_text(options, value, &options->diff, error);
}

static void list_kinds(Choices *choices)
{
    for (EventKind kind = 0; kind <= EVENT_NODE_REPLACED; kind++)
        ARRAY_PUSH(*choices, event_kind_name(kind));
}

/* A misspelt kind would read as "no such change". */
static bool validate(const Run *run, Error *error)
{
    DiffReport nothing = {0};
    const Table table = changes_table(&nothing);
    bool fits = query_fits(&run->options->query, &table, error);
    size_t unused;
    ARRAY_EACH (const Condition, condition, run->options->query.where)
        if (!strcasecmp(condition->column, "kind") && condition->relation == IS_EQUAL)
            fits = fits && choose("kind", condition->value, list_kinds, &unused, error);
    return fits || FAIL(error, "--diff: %s", error->text);
}

static void add_needs(const Run *run, ScanNeeds *needs)
{
    /* The optional parts that OLD holds are compared too, but the SA is queried only for --with. */
    const Parts optional = parts_of_use(READ_WITH_ALL) & ~(Parts)PART_LANES;
    needs->whole |= run->inputs->old->parts & (needs->usual | optional) & ~(Parts)PART_TRAFFIC;
}

static ExitStatus compare(Run *run, Error *error)
{
    DiffState *diff_state = run->state;
    TableQuery query = run->options->query;
    query.names.by_label = output_form(&run->output) == FORM_PROSE;
    diff_state->report.result = fabric_diff(run->inputs->old, run->fabric);
    diff_state->table = changes_table(&diff_state->report);
    return table_select(&diff_state->table, &query, &diff_state->selection, error) ? EXIT_DONE
                                                                                   : EXIT_USAGE;
}

/* It qualifies the heading, so text has it in the report. */
static void remark(Run *run, Label text)
{
    if (output_form(&run->output) == FORM_PROSE)
        output_print(&run->output, "Note: %s\n", text.text);
    else
        run_remark(run, text);
}

/* Those that the source has too are named with the source's. */
static void say_old_holes(Run *run, Parts compared)
{
    const Fabric *old = run->inputs->old;
    AUTO(map_free) Map own = {0};
    size_t count = 0;
    ARRAY_EACH (const Hole, hole, run->fabric->holes)
        map_tally(&own, hash_text(hole_label(run->fabric, hole).text));
    ARRAY_EACH (const Hole, hole, old->holes) {
        const Label text = hole_label(old, hole);
        if (hole_affects(hole, compared) && map_tally(&own, hash_text(text.text)) == 1 &&
            (++count <= HOLES_SHOWN || run->options->verbose))
            remark(run, label("not read in the old fabric: %s", text.text));
    }
    if (count > HOLES_SHOWN && !run->options->verbose)
        remark(run, label("not read in the old fabric: and %s more; --verbose lists them",
                          grouped_digits(count - HOLES_SHOWN).text));
}

static void run_diff(Run *run)
{
    const DiffState *diff_state = run->state;
    const Diff *diff = &diff_state->report.result.diff;
    const TableQuery *query = &run->options->query;
    run->needed |= diff->compared;
    run->found |= diff_state->selection.table.row_count || diff_state->selection.over_limit;
    run->incomplete |= !diff->complete;
    report_diff(&run->output, &diff_state->report.result, query, &diff_state->selection);
    note_selection(&diff_state->selection);
    note_if_nothing_matches(query, run->fabric, run->inputs->old);
    report_holes(&run->output, run->fabric, (HoleFilter){diff->compared, .shown = run->holes_shown},
                 "Not read: ");
    run->holes_shown |= output_form(&run->output) == FORM_PROSE ? diff->compared : 0;
    say_old_holes(run, diff->compared);
    if (diff->links_without_rate)
        remark(
            run,
            label("not compared: the rate of %s, for which one side gives none that fabscan knows",
                  counted(diff->links_without_rate, "link").text));
}

static void free_state(void *state)
{
    DiffState *diff_state = state;
    table_free(&diff_state->selection.table);
    fabric_diff_free(&diff_state->report.result);
    ARRAY_FREE(diff_state->report.hosts);
}

static const Option rows[] = {
    {"diff", 0, "OLD", SECTION_ACTIONS, set_old, .help = "what changed from OLD to the source"},
    {0},
};

const Action action_diff = {
    .options = rows,
    .traits = ACTION_SCANS | ACTION_REPORTS | ACTION_IN_BROWSER | ACTION_QUERIES,
    .state_size = sizeof(DiffState),
    .validate = validate,
    .add_needs = add_needs,
    .prepare = compare,
    .run = run_diff,
    .free = free_state,
};
