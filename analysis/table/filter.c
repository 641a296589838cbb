#include "analysis/table/filter.h"

#include "topo/select/search.h"
#include "topo/select/selector.h"
#include "topo/select/selector_index.h"

#include <string.h>

typedef struct {
    const Condition *condition;
    const Column *column;
    bool was_tried, was_known, did_fit;
    Cell example; /* with its text in `text` */
    char text[32];
} Test;

struct Filter {
    const Table *table;
    const Selectors *match;
    /* The rows of a diff are of two fabrics. */
    const Fabric *fabrics[2];
    bool *selected[2]; /* by NodeId in each */
    ARRAY(Test) tests;
    const char *search;
    bool *found;     /* by NodeId; NULL without a search or a fabric */
    bool seeks_port; /* the search has a colon */

    /* The columns that are shown, less those that hold amounts or turn out to. */
    ARRAY(const Column *) searched;
};

static void start_search(Filter *filter)
{
    const Table *table = filter->table;
    for (size_t index = 0; index < table->column_count; index++)
        if (table->columns[index].title && !table->columns[index].is_amount)
            ARRAY_PUSH(filter->searched, &table->columns[index]);
    filter->seeks_port = strchr(filter->search, ':');
    if (table->fabric)
        filter->found = nodes_matching(table->fabric, filter->search);
}

Filter *filter_make(const Table *table, const Selectors *match, const Condition *conditions,
                    size_t count, const char *search)
{
    Filter *filter = NEW(Filter, 1);
    Error unused;
    *filter = (Filter){table, match, .search = search};
    for (size_t i = 0; i < count; i++)
        ARRAY_PUSH(
            filter->tests,
            (Test){&conditions[i], .column = table_column(table, conditions[i].column, &unused)});
    if (search)
        start_search(filter);
    return filter;
}

static bool is_selected(Filter *filter, const Fabric *fabric, const Port *port)
{
    if (!port)
        return false;
    const size_t side = filter->fabrics[0] && filter->fabrics[0] != fabric;
    if (!filter->selected[side]) {
        filter->fabrics[side] = fabric;
        filter->selected[side] = nodes_selected(fabric, filter->match);
    }
    return filter->selected[side][port->node];
}

/* The whole text, or a word of it: "leaf1" is in "the cable leaf1:21 to spine2:3 is down". */
static bool text_names(const Selector *selector, const char *text)
{
    bool is_named = selector_match_text(selector, text);
    for (size_t length; !is_named && *text; text += length + (text[length] != '\0')) {
        length = strcspn(text, " ,;:()");
        is_named = length && selector_match_text(selector, label("%.*s", (int)length, text).text);
    }
    return is_named;
}

static bool cell_names(const Selector *selector, const Cell *cell)
{
    if (selector->kind == SELECT_GUID || cell->kind == CELL_GUID)
        return selector->kind == SELECT_GUID && cell->kind == CELL_GUID &&
               cell->number == selector->value;
    if (!selector_needs_name(selector))
        return false;
    for (size_t i = 0; cell->kind == CELL_HOSTS && i < cell->hosts->count; i++)
        if (cell->hosts->items[i]->name &&
            selector_match_text(selector, cell->hosts->items[i]->name))
            return true;
    return cell->kind == CELL_TEXT && text_names(selector, cell->text);
}

static bool matches_by_cells(const Filter *filter, Row *row)
{
    for (size_t index = 0; index < filter->table->column_count; index++) {
        const Column *column = &filter->table->columns[index];
        const Cell cell = column->names_nodes ? row_cell(row, column) : cell_text(NULL);
        ARRAY_EACH (const Selector, selector, *filter->match)
            if (cell_names(selector, &cell))
                return true;
    }
    return false;
}

static bool matches(Filter *filter, Row *row)
{
    if (filter->match->count && !row->fabric)
        return matches_by_cells(filter, row);
    return !filter->match->count || is_selected(filter, row->fabric, row->port) ||
           (row->port && filter->table->rows_are_cables &&
            is_selected(filter, row->fabric, port_peer(row->fabric, row->port)));
}

static bool holds(Test *test, Row *row)
{
    const Cell cell = row_cell(row, test->column);
    Error unused;
    test->was_tried = true;
    test->was_known |= cell.shown != NULL;
    /* A column may hold both numbers and texts, so one cell that fits is enough. */
    if (cell.kind != CELL_NULL && !test->did_fit) {
        test->was_known = true;
        test->did_fit = condition_fits(test->condition, &cell, &unused);
        test->example = (Cell){cell.kind, .scale = cell.scale};
        TEXT_COPY(test->text, cell.text ? cell.text : "");
    }
    return condition_holds(test->condition, &cell);
}

static bool cell_has(const Filter *filter, const Cell *cell)
{
    Label buffer;
    if (cell->node && filter->found)
        return filter->found[node_id(filter->table->fabric, cell->node)] ||
               (filter->seeks_port && strcasestr(cell_shown(cell, &buffer), filter->search));
    const char *text = cell->shown ? cell->shown : cell->text;
    return text && *text && strcasestr(text, filter->search);
}

/* Amounts are not sought: their digits would match nearly anything. */
static bool has_text(Filter *filter, Row *row)
{
    if (row->port && filter->found && filter->found[row->port->node])
        return true;
    for (size_t index = filter->searched.count; index--;) {
        const Cell cell = row_cell(row, filter->searched.items[index]);
        if (cell_is_numeric(&cell))
            filter->searched.items[index] = filter->searched.items[--filter->searched.count];
        else if (cell_has(filter, &cell))
            return true;
    }
    return false;
}

bool filter_passes(Filter *filter, Row *row)
{
    if (!matches(filter, row))
        return false;
    ARRAY_EACH (Test, test, filter->tests)
        if (!holds(test, row))
            return false;
    return !filter->search || has_text(filter, row);
}

bool filter_finish(Filter *filter, const char **unknown_column, Error *error)
{
    bool fits = true;
    ARRAY_EACH (Test, test, filter->tests) {
        test->example.text = test->text;
        fits = fits && (test->did_fit || condition_fits(test->condition, &test->example, error));
        if (test->was_tried && !test->was_known)
            *unknown_column = test->condition->column;
    }
    ARRAY_FREE(filter->tests);
    ARRAY_FREE(filter->searched);
    free(filter->selected[0]);
    free(filter->selected[1]);
    free(filter->found);
    free(filter);
    return fits;
}
