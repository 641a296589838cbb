#include "ui/commands.h"

#include "base/files.h"
#include "io/journal/recording.h"
#include "topo/model/labels.h"
#include "topo/select/search.h"
#include "topo/select/selector.h"
#include "ui/app.h"
#include "ui/page/page.h"
#include "ui/views/pages.h"
#include "ui/views/views.h"

#include <string.h>

static void close_overlay(App *app)
{
    while (ARRAY_LAST(app->stacks[app->view])->kind->is_overlay)
        page_pop(app);
}

/* Choosing the view that is already shown goes back to its first page. */
COMMAND(go_to_view)
{
    close_overlay(app);
    while (app->view == (size_t)argument && app->stacks[app->view].count > 1)
        page_pop(app);
    app->view = (size_t)argument;
}

COMMAND(cycle_views)
{
    size_t view = app->view;
    do
        view = (view + (argument < 0 ? view_count - 1 : 1)) % view_count;
    while (!view_has_tab(view, &app->ui));
    go_to_view(app, (int)view);
}

COMMAND(move_by_rows)
{
    Page *page = current_page(app);
    page_move_to(page, argument < 0 ? page->cursor - MIN(page->cursor, (size_t)-argument)
                                    : page->cursor + (size_t)argument);
}

COMMAND(move_by_pages)
{
    Page *page = current_page(app);

    page->top =
        argument < 0 ? page->top - MIN(page->top, page->visible) : page->top + page->visible;
    move_by_rows(app, argument * (int)page->visible);
}

COMMAND(move_to_end)
{
    page_move_to(current_page(app), argument < 0 ? 0 : SIZE_MAX);
}

static void open_path(App *app, const PageKind *kind, Bookmark from, const Port *to)
{
    Page *page = page_push(app, kind);
    page->subject = from;
    page->other = bookmark_of(app->ui.analysed->fabric, to);
}

static void open_recorded(App *app, const char *name)
{
    AUTO_FREE char *path = path_join(app->ui.options->recording, name);
    request_job(app, JOB_OPEN, path);
}

COMMAND(go_in)
{
    const Page *page = current_page(app);
    Row row;
    if (!page_row(page, page->cursor, &row))
        return;
    const Step step = page->kind->enter
                          ? page->kind->enter(&row)
                          : (Step){row.port ? STEP_OPEN_NODE : STEP_NONE, .port = row.port};
    switch (step.kind) {
    case STEP_NONE: break;
    case STEP_OPEN_NODE: open_port(app, step.port); break;
    case STEP_OPEN_PAGE: open_path(app, step.page, page->subject, step.port); break;
    case STEP_OPEN_FILE: open_recorded(app, step.text); break;
    case STEP_UNFOLD: page->kind->sideways(current_page(app), 1); break;
    case STEP_SAY: show_message(app, PLAIN, "%s", step.text); break;
    }
}

static void ask(App *app, const char *question, Answer *on_change, Answer *on_accept)
{
    app->prompt = (Prompt){.question = question};
    app->on_change = on_change;
    app->on_accept = on_accept;
}

/* A page may collect more rows for a filter to find. */
static void set_filter(App *app, const char *text)
{
    Page *page = ARRAY_LAST(app->stacks[app->view]);
    if (!strcmp(page->filter, text))
        return;
    (*text && *page->filter ? page_expire_rows : page_expire)(page);
    TEXT_COPY(page->filter, text);
}

COMMAND(go_back)
{
    if (*current_page(app)->filter)
        set_filter(app, "");
    else if (app->stacks[app->view].count > 1)
        page_pop(app);
    else
        app->has_mark = false;
}

COMMAND(go_sideways)
{
    const PageKind *kind = current_page(app)->kind;
    if (kind->sideways)
        kind->sideways(current_page(app), argument);
    else if (argument)
        (argument > 0 ? go_in : go_back)(app, 0);
    else
        move_by_pages(app, 1);
}

/* 0 for the first match, or 1 or -1 to step. */
static void search_go(App *app, int step)
{
    const AnalysedFabric *analysed = app->ui.analysed;
    const Fabric *fabric = analysed->fabric;
    AUTO_FREE Indices found =
        *app->search ? endpoints_matching(fabric, &analysed->by_name, app->search) : (Indices){0};
    if (!found.count) {
        show_message(app, WARNING,
                     *app->search ? "No name, GUID or LID matches '%s'." : "Search with / first.%s",
                     app->search);
        return;
    }
    app->match = step ? (app->match + (step > 0 ? 1 : found.count - 1)) % found.count : 0;
    const Port *port = fabric_port(fabric, found.items[app->match]);
    if (current_page(app)->is_search_result)
        page_pop(app);
    open_port(app, port->peer != NONE ? port_peer(fabric, port) : port)->is_search_result = true;
    show_message(app, BOLD, "Match %zu of %zu: %s, LID %s", app->match + 1, found.count,
                 place_label(fabric, port).text, port_lids_label(port).text);
}

static void start_search(App *app, const char *text)
{
    TEXT_COPY(app->search, text);
    close_overlay(app);
    search_go(app, 0);
}

COMMAND(ask_search)
{
    ask(app, "Search name, GUID or LID: ", NULL, start_search);
}

COMMAND(step_search)
{
    search_go(app, argument);
}

COMMAND(ask_filter)
{
    ask(app, "Filter: ", set_filter, NULL);
    TEXT_COPY(app->prompt.text, current_page(app)->filter);
}

static void resort(App *app, Page *page)
{
    page_expire_rows(page);
    if (!page->cursor)
        page->selected_key = 0; /* who is at the top wants the new top */
    if (page->sort_column)
        show_message(app, PLAIN, "Sorted by %s, %s.",
                     page->columns.items[page->sort_column - 1].title,
                     page->descending ? "descending" : "ascending");
}

/* Empty columns are passed over. Amounts start with the largest, and the rest with the first. */
static bool choose_next_column(App *app, Page *page)
{
    if (page->kind->has_fixed_order) {
        show_message(app, PLAIN, "This list has a fixed order.");
        return false;
    }
    page_measure(page);
    do
        page->sort_column = (page->sort_column + 1) % (page->columns.count + 1);
    while (page->sort_column && !page->measures.items[page->sort_column - 1].width);
    const size_t index = page->sort_column - 1;
    page->descending = page->sort_column && page->measures.items[index].is_numeric &&
                       page->columns.items[index].get != get_port;
    return true;
}

COMMAND(cycle_sort)
{
    Page *page = current_page(app);
    if (choose_next_column(app, page))
        resort(app, page);
}

COMMAND(reverse_sort)
{
    Page *page = current_page(app);
    if (!page->sort_column && !choose_next_column(app, page))
        return;
    page->descending = !page->descending;
    resort(app, page);
}

COMMAND(toggle_internal)
{
    Page *page = current_page(app);
    page->shows_internal = !page->shows_internal;
    page_expire_rows(page);
}

/* On a switch's port with a host on it, the host is what the user is pointing at. */
static const Port *selected_endpoint(App *app)
{
    const Fabric *fabric = app->ui.analysed->fabric;
    const Port *port = page_selected_port(current_page(app));
    const Port *peer = port ? port_peer(fabric, port) : NULL;
    if (peer && port_on_switch(fabric, port) && !port_on_switch(fabric, peer))
        return peer;
    return port ? port_endpoint(fabric, port) : NULL;
}

COMMAND(mark_end)
{
    const Fabric *fabric = app->ui.analysed->fabric;
    const Port *port = selected_endpoint(app);
    if (!port) {
        show_message(app, WARNING, "Select a node to mark.");
    } else if (!app->has_mark) {
        app->has_mark = true;
        app->mark = bookmark_of(fabric, port);
        show_message(app, BOLD, "Marked %s. Mark a second node to see the path.",
                     port_label(fabric, port).text);
    } else {
        app->has_mark = false;
        app->view = view_with_page(&page_routes);
        if (current_page(app)->kind == &page_path)
            page_pop(app);
        open_path(app, &page_path, app->mark, port);
    }
}

COMMAND(show_table)
{
    const Fabric *fabric = app->ui.analysed->fabric;
    const Port *port = page_selected_port(current_page(app));
    const Node *node = !port                          ? NULL
                       : port_on_switch(fabric, port) ? port_node(fabric, port)
                                                      : port_neighbour_switch(fabric, port);
    if (!node) {
        show_message(app, WARNING, "Select a switch, or a host on one.");
        return;
    }
    app->view = view_with_page(&page_routes);
    go_to_view(app, (int)app->view);
    Page *page = current_page(app);
    page->subject = bookmark_of(fabric, node_port(fabric, node, 0));
    page_expire(page);
}

COMMAND(show_impact)
{
    const Page *page = current_page(app);
    const Port *port = page_selected_port(page);
    if (!port || (port->number && port->peer == NONE)) {
        show_message(app, WARNING, "Select a switch, a host or a cable that is on the fabric.");
        return;
    }
    const Request request = {JOB_IMPACT, .lost = bookmark_of(app->ui.analysed->fabric, port),
                             .loses_host = page->kind == &page_hosts};
    if (!submit_request(app, request))
        return;
    pages_expire(app);
    strings_free(&app->ui.impact);
    page_push(app, &page_impact);
}

COMMAND(show_report)
{
    if (current_page(app)->kind != &page_report)
        page_push(app, &page_report);
}

static bool can_fetch(App *app)
{
    if (!app->ui.options->source.fetch)
        show_message(app, WARNING, "Standard input cannot be read again.");
    return app->ui.options->source.fetch;
}

COMMAND(rescan)
{
    if (can_fetch(app) && app->job.request.kind != JOB_FETCH)
        request_job(app, JOB_FETCH, NULL);
}

COMMAND(renew_baseline)
{
    const BrowserOptions *options = app->ui.options;
    if (!options->source.recount || options->audit.inputs[AREA_BASELINE]) {
        show_message(app, WARNING, "Only a live fabric without --baseline takes a new baseline.");
        return;
    }
    app->wants_baseline = app->baseline_was_chosen = true;
    request_job(app, JOB_FETCH, NULL);
}

COMMAND(toggle_refresh)
{
    app->refreshes = !app->refreshes && can_fetch(app);
    app->refresh_at = 0;
}

/* A pipe could keep the worker waiting for ever, and with it the way out. */
static void request_file_job(App *app, JobKind kind, const char *path)
{
    if (is_stream(path))
        show_message(app, BAD, "That is a pipe or a device; name a file.");
    else
        request_job(app, kind, path);
}

static void save_as(App *app, const char *path)
{
    request_file_job(app, JOB_SAVE, path);
}

COMMAND(ask_save)
{
    const Millis taken = app->ui.analysed->fabric->scan.finished;
    ask(app, "Save a snapshot as: ", NULL, save_as);
    app->prompt.is_suggestion = true;
    TEXT_COPY(app->prompt.text,
              label("fabric-%s", recording_snapshot_name(taken ? taken : clock_wall()).text).text);
}

static void compare_with(App *app, const char *path)
{
    request_file_job(app, JOB_COMPARE, path);
}

COMMAND(ask_old)
{
    ask(app, "Show changes since the snapshot or dump: ", NULL, compare_with);
}

COMMAND(repaint)
{
    (void)app;
    clearok(curscr, TRUE);
}

COMMAND(quit)
{
    app->quits = true;
}
