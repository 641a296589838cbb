#include "analysis/table/filter.h"

#include "topo/select/search.h"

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
    Map selected; /* by the address of a node, since the rows of a diff are of two fabrics */
    ARRAY(Test) tests;
    const char *search;
    bool *found;     /* by NodeId; NULL without a search or a fabric */
    bool seeks_port; /* the search has a colon */
                     /* The columns that are shown, less those that turn out to hold amounts. */
    ARRAY(const Column *) searched;
};

static void start_search(Filter *filter)
{
    const Table *table = filter->table;
    for (size_t index = 0; index < table->column_count; index++)
        if (table->columns[index].title)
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

bool node_is_selected(const Selectors *match, const Fabric *fabric, const Node *node)
{
    for (unsigned number = 0; number <= node->port_count; number++) {
        const Port *port = node_port(fabric, node, number);
        if ((!number || port->guid) && selectors_match(match, fabric, port) == MATCH_YES)
            return true;
    }
    return false;
}

static bool is_selected(Filter *filter, const Fabric *fabric, const Port *port)
{
    if (!port)
        return false;
    const Node *node = port_node(fabric, port);
    uint32_t selected = map_get(&filter->selected, (uintptr_t)node);
    if (selected == NONE) {
        selected = node_is_selected(filter->match, fabric, node);
        map_put(&filter->selected, (uintptr_t)node, selected);
    }
    return selected;
}

static bool matches(Filter *filter, const Row *row)
{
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
    map_free(&filter->selected);
    free(filter->found);
    free(filter);
    return fits;
}
