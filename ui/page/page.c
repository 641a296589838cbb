#include "ui/page/page.h"

Page *page_make(const PageKind *kind, const UiState *ui)
{
    Page *page = NEW(Page, 1);
    *page = (Page){kind, ui, .shows_internal = kind->shows_internal};
    return page;
}

void page_free(Page *page)
{
    page_expire(page);
    map_free(&page->marks);
    ARRAY_FREE(page->items);
    ARRAY_FREE(page->columns);
    ARRAY_FREE(page->measures);
    free(page);
}

void page_expire_rows(Page *page)
{
    table_free(&page->rows.table);
    page->rows = (Selection){0};
    page->has_rows = false;
}

void page_expire(Page *page)
{
    page_expire_rows(page);
    table_free(&page->whole);
    page->has_table = false;
}

void page_add(Page *page, uint64_t key, PortId port, uint32_t value)
{
    ARRAY_PUSH(page->items, (Item){key, port, value});
}

void page_add_port(Page *page, const Port *port)
{
    const Fabric *fabric = page->ui->analysed->fabric;
    page_add(page, port_key(fabric, port), port_id(fabric, port), 0);
}

static Label show_badge(const Cell *cell)
{
    return label("! %s", cell->text);
}

/* The worst come first. */
static uint64_t scale_of_rule(const char *name)
{
    Error unused;
    const Rule *rule = rule_find(name, &unused);
    return rule ? (uint64_t)(rule->severity + 1) << 32 | rule->rank : 0;
}

GETTER(get_badge)
{
    const Finding *finding = analysed_finding_at(analysed_of(row), row->port);
    return finding ? (Cell){CELL_TEXT, .text = finding->rule->name, .show = show_badge,
                            .scale = scale_of_rule}
                   : (Cell){CELL_NULL, .shown = ""};
}

static bool open_item(Row *row)
{
    const PortId port = ((const Item *)row->item)->port;
    row->port = port == NONE ? NULL : fabric_port(row->fabric, port);
    return true;
}

Parts page_missing_parts(const PageKind *kind, const UiState *ui)
{
    return kind->list && ui->analysed ? kind->list->needs & ~ui->analysed->fabric->parts : 0;
}

static void gather_columns(Page *page, const Table *list)
{
    const PageKind *kind = page->kind;
    page->columns.count = 0;
    for (size_t index = 0; index < kind->column_count; index++)
        ARRAY_PUSH(page->columns, kind->columns[index]);
    for (size_t index = 0; index < list->column_count; index++) {
        Column column = list->columns[index];
        column.title = kind->columns ? NULL : column.title;
        ARRAY_PUSH(page->columns, column);
    }
    if (!kind->columns && !kind->fill)
        ARRAY_PUSH(page->columns, (Column)FINDING_COLUMN);
}

static void make_table(Page *page)
{
    const PageKind *kind = page->kind;
    const AnalysedFabric *analysed = page->ui->analysed;
    const Fabric *fabric = analysed ? analysed->fabric : NULL;
    const Placement *placement = analysed ? &analysed->document.audit.placement : NULL;
    /* Only the columns are wanted of a list whose rows are not. */
    Table table =
        kind->list ? list_table(kind->list, kind->collect ? NULL : fabric, placement) : (Table){0};
    gather_columns(page, &table);
    if (kind->fill)
        kind->fill(page, &table);
    page->items.count = 0;
    if (kind->collect || page_missing_parts(kind, page->ui)) {
        table_free(&table);
        if (kind->collect)
            kind->collect(page);
        table = (Table){.fabric = fabric,
                        .placement = placement,
                        TABLE_ITEMS(page->items),
                        .open_row = open_item};
    }
    table.columns = page->columns.items;
    table.column_count = page->columns.count;
    table.viewer = page;
    page->whole = table;
    page->has_table = true;
}

static bool is_clutter(const Row *row)
{
    return row->port && analysed_of(row)->is_clutter[port_id(row->fabric, row->port)];
}

static void select_rows(Page *page)
{
    const AnalysedFabric *analysed = page->ui->analysed;
    AUTO(query_free) TableQuery query = {.names = {true, analysed ? analysed->ranks : NULL},
                                         .is_clutter = page->shows_internal ? NULL : is_clutter};
    query_add_typed(&query, page->filter);
    if (page->sort_column)
        ARRAY_PUSH(
            query.sort,
            (Ordering){mem_copy_text(column_name(&page->columns.items[page->sort_column - 1]).text),
                       page->descending});
    *page->complaint.text = '\0';
    if (!table_select(&page->whole, &query, &page->rows, &page->complaint))
        page->rows.table.row_count = 0;
    page->rows.unknown_column = NULL;
    page->measures.count = 0;
    page->has_rows = true;
}

static uint64_t key_at(const Page *page, size_t index)
{
    Row row;
    if (!page_row(page, index, &row))
        return 0;
    return page->kind->collect ? ((const Item *)row.item)->key
           : row.host          ? host_key(row.host)
           : row.port          ? port_key(row.fabric, row.port)
                               : row.index + 1;
}

/* The selection stays with its object, and on its line of the screen if it can. A list may have
 * several rows for one port, so the row where the cursor was is tried first. */
static void find_selection(Page *page)
{
    const size_t count = page_row_count(page);
    for (size_t step = 0; page->selected_key && step < count; step++) {
        const size_t index = (page->cursor + step) % count;
        if (key_at(page, index) == page->selected_key) {
            const size_t line = page->cursor - MIN(page->cursor, page->top);
            page->top = page->top ? index - MIN(index, line) : 0;
            page->cursor = index;
            return;
        }
    }
    page_move_to(page, page->cursor);
}

void page_update(Page *page)
{
    if (page->has_rows || (!page->ui->analysed && !page->kind->is_overlay))
        return;
    if (!page->has_table)
        make_table(page);
    select_rows(page);
    find_selection(page);
}

void page_move_to(Page *page, size_t cursor)
{
    page->cursor = MIN(cursor, MAX(page_row_count(page), 1) - 1);
    if (page_row_count(page))
        page->selected_key = key_at(page, page->cursor);
}

bool page_row(const Page *page, size_t index, Row *row)
{
    return index < page_row_count(page) && table_row(&page->rows.table, index, row);
}

const Port *page_selected_port(const Page *page)
{
    Row row;
    return page_row(page, page->cursor, &row) ? row.port : NULL;
}
