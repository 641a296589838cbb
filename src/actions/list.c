/* --list: prints tables. */
#include "src/cli/action.h"

#include "analysis/audit/audit.h"
#include "analysis/list/list.h"
#include "analysis/table/counter_columns.h"
#include "src/actions/selecting.h"

#include <string.h>

typedef struct {
    const List *list;
    Table table;
    Selection selection;
} Listed;

typedef struct {
    ARRAY(Listed) lists;
    Placement placement;
} Listing;

static void list_lists(Choices *choices)
{
    for (const List *const *list = lists_all; *list; list++)
        ARRAY_PUSH(*choices, (*list)->name);
}

static SETTER(add_lists)
{
    Listing *listing = field;
    for (const char *name; (name = strsep(&value, ","));) {
        size_t index;
        if (!choose("list", name, list_lists, &index, error))
            return false;
        bool is_new = true;
        ARRAY_EACH (const Listed, listed, listing->lists)
            is_new &= listed->list != lists_all[index];
        if (is_new)
            ARRAY_PUSH(listing->lists, (Listed){.list = lists_all[index]});
    }
    return true;
}

/* A misspelt column should not cost a scan. */
static bool check_columns(const Run *run, Error *error)
{
    bool fits = true;
    ARRAY_EACH (const Listed, listed, ((const Listing *)run->state)->lists) {
        AUTO(table_free) Table table = list_table(listed->list, NULL, NULL);
        fits = fits && (query_fits(&run->options->query, &table, error) ||
                        FAIL(error, "--list %s: %s", listed->list->name, error->text));
    }
    return fits;
}

static Parts needs_of(const Listing *listing)
{
    Parts needs = 0;
    ARRAY_EACH (const Listed, listed, listing->lists)
        needs |= listed->list->needs;
    return needs;
}

static void add_needs(const Run *run, ScanNeeds *needs)
{
    const Selectors *match = &run->options->query.match;
    needs->whole |= needs_of(run->state);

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

static ExitStatus prepare(Run *run, Error *error)
{
    Listing *listing = run->state;
    listing->placement = placement_make(run->inputs->of_area[AREA_PLAN], run->fabric);
    ARRAY_EACH (Listed, listed, listing->lists) {
        listed->table = list_table(listed->list, run->fabric, &listing->placement);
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

static void print_lists(Run *run)
{
    const Listing *listing = run->state;
    Parts required = 0;
    note_if_nothing_matches(&run->options->query, run->fabric, NULL);
    ARRAY_EACH (const Listed, listed, listing->lists) {
        run_require(run, listed->list->needs & ~required);
        required |= listed->list->needs;
        output_table(&run->output, &listed->selection.table);
        note_selection(&listed->selection);
        note_if_unsupported(run, listed->list->needs);
        run->incomplete |= listed->list->is_unread && listed->list->is_unread(run->fabric);
    }
}

static void free_listing(void *state)
{
    Listing *listing = state;
    ARRAY_EACH (Listed, listed, listing->lists) {
        table_free(&listed->selection.table);
        table_free(&listed->table);
    }
    ARRAY_FREE(listing->lists);
    placement_free(&listing->placement);
}

static const Option rows[] = {
    {"list", 0, "WHAT", SECTION_ACTIONS, add_lists, .help = "{}", .choices = list_lists},
    {0},
};

const Action action_list = {
    .options = rows,
    .traits = ACTION_SCANS | ACTION_REPORTS | ACTION_QUERIES,
    .site_use = site_use_plan,
    .state_size = sizeof(Listing),
    .read_inputs = check_columns,
    .add_needs = add_needs,
    .prepare = prepare,
    .run = print_lists,
    .free = free_listing,
};
