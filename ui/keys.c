#include "ui/app.h"

#include "ui/commands.h"
#include "ui/views/views.h"

#include <string.h>

/* Characters stand for themselves; this keeps the codes of curses apart from them. */
#define FUNCTION(key) (-(key))

static Command toggle_help;

typedef struct {
    int keys[3];
    Command *command;
    int argument;
    bool needs_fabric;
    const char *names, *help; /* NULL if the line above covers it too */
    const char *brief;        /* for the key bar; may be NULL */
} Binding;

static const Binding bindings[] = {

    {{'\t'}, cycle_views, 1, false, "Tab, Shift-Tab", "the next or the previous view", NULL},
    {{FUNCTION(KEY_BTAB)}, cycle_views, .argument = -1},
    {{'j', FUNCTION(KEY_DOWN)}, move_by_rows, 1, false, "Down, Up, j, k", "move by a row", NULL},
    {{'k', FUNCTION(KEY_UP)}, move_by_rows, .argument = -1},
    {{FUNCTION(KEY_NPAGE), CONTROL('F')},
     move_by_pages,
     1,
     false,
     "PgDn, PgUp",
     "move by a page; also Ctrl-F and Ctrl-B",
     NULL},
    {{FUNCTION(KEY_PPAGE), CONTROL('B')}, move_by_pages, .argument = -1},
    {{'g', FUNCTION(KEY_HOME)},
     move_to_end,
     -1,
     false,
     "Home, End, g, G",
     "the first or the last row",
     NULL},
    {{'G', FUNCTION(KEY_END)}, move_to_end, .argument = 1},
    {{'\r', '\n', FUNCTION(KEY_ENTER)},
     go_in,
     0,
     true,
     "Enter",
     "open a node, follow a cable, go to a finding's subject",
     NULL},
    {{CONTROL('['), FUNCTION(KEY_BACKSPACE), 0x7F},
     go_back,
     0,
     false,
     "Esc",
     "clear the filter, or go back",
     "back"},
    {{'l', FUNCTION(KEY_RIGHT)},
     go_sideways,
     1,
     true,
     "Right, Left, l, h",
     "unfold or fold a switch or rule; in Routes, change switch",
     NULL},
    {{'h', FUNCTION(KEY_LEFT)}, go_sideways, -1, .needs_fabric = true},
    {{' '}, go_sideways, 0, true, "Space", "unfold or fold; elsewhere, page down", NULL},
    {{'/'}, ask_search, 0, true, "/", "search names, GUIDs and LIDs", "search"},
    {{'n'}, step_search, 1, true, "n, N", "the next or the previous match", NULL},
    {{'N'}, step_search, -1, .needs_fabric = true},
    {{'f'},
     ask_filter,
     0,
     true,
     "f",
     "filter by any text or address, or as in errors>0 rate<4xHDR",
     "filter"},
    {{'s'}, cycle_sort, 0, true, "s, S", "sort by the next column; reverse the order", NULL},
    {{'S'}, reverse_sort, 0, .needs_fabric = true},
    {{'i'}, toggle_internal, 0, true, "i", "show or hide SHARP's nodes and links", NULL},
    {{'r'}, rescan, 0, true, "r", "scan again, or read the file again", "rescan"},
    {{'m'},
     mark_end,
     0,
     true,
     "m",
     "mark a node; a second mark shows the path between them",
     "mark path"},
    {{'t'}, show_table, 0, true, "t", "show the forwarding table of this switch", "table"},
    {{'x'},
     show_impact,
     0,
     true,
     "x",
     "show what losing this switch, host or cable would do",
     "impact"},
    {{'v'}, show_report, 0, true, "v", "show the whole report, with any work list", "report"},
    {{'a'},
     toggle_refresh,
     0,
     true,
     "a",
     "refresh automatically, which also shows the traffic",
     "auto"},
    {{'b'}, renew_baseline, 0, true, "b", "scan again, and take that as the new baseline", NULL},
    {{'w'}, ask_save, 0, true, "w", "save a snapshot", "save"},
    {{'d'}, ask_old, 0, true, "d", "show the changes since a snapshot or dump", "diff"},
    {{CONTROL('L')}, repaint, 0, false, "Ctrl-L", "draw the screen again", NULL},
    {{'?', FUNCTION(KEY_F(1))}, toggle_help, 0, false, "?", "this help", "help"},
    {{'q'}, quit, 0, false, "q", "quit", "quit"},
};

#define ALWAYS_IN_BAR 2 /* the last bindings, however narrow the screen */

void handle_key(App *app, int key, bool is_function_key)
{
    if (is_function_key && key == KEY_RESIZE)
        return;
    *app->message.text = '\0';
    if (app->prompt.question) {
        const bool accepts = prompt_key(&app->prompt, key, is_function_key);
        if (app->on_change)
            app->on_change(app, app->prompt.text);
        if (accepts && app->on_accept)
            app->on_accept(app, app->prompt.text);
        return;
    }
    for (size_t view = 0; view < view_count && !is_function_key; view++)
        if (key == view_key(view))
            go_to_view(app, (int)view);
    for (const Binding *binding = bindings; key && binding < bindings + COUNT_OF(bindings);
         binding++)
        for (size_t i = 0; i < COUNT_OF(binding->keys); i++)
            if (binding->keys[i] == (is_function_key ? FUNCTION(key) : key) &&
                (app->ui.analysed || !binding->needs_fabric))
                binding->command(app, binding->argument);
}

static int width_in_bar(const char *name, const char *brief)
{
    return (int)(strlen(name) + strlen(brief)) + 3;
}

static void draw_key(Pen *pen, const char *name, const char *brief, int reserved)
{
    if (width_in_bar(name, brief) - 2 + reserved > pen_room(pen))
        return;
    pen_text(pen, ACCENT | BOLD, name);
    pen_print(pen, PLAIN, " %s", brief);
    pen_repeat(pen, PLAIN, " ", 2);
}

void draw_key_bar(const App *app, const Page *page, Box box)
{
    const Binding *last_few = bindings + COUNT_OF(bindings) - ALWAYS_IN_BAR;
    Pen pen = box_line(&box);
    if (app->prompt.question) {
        draw_key(&pen, "Enter", "accept", 0);
        draw_key(&pen, "Esc", "cancel", 0);
        return;
    }
    int reserved = 0;
    for (size_t i = 0; i < ALWAYS_IN_BAR; i++)
        reserved += width_in_bar(last_few[i].names, last_few[i].brief);
    for (size_t i = 0; i < COUNT_OF(page->kind->hints) && page->kind->hints[i][0]; i++)
        draw_key(&pen, page->kind->hints[i][0], page->kind->hints[i][1], reserved);
    for (const Binding *binding = bindings; binding < bindings + COUNT_OF(bindings); binding++)
        if (binding->brief && (binding->command != go_back || app->stacks[app->view].count > 1))
            draw_key(&pen, binding->names, binding->brief, binding < last_few ? reserved : 0);
}

/* A row's value is a view, or after those, a binding. */
static void collect_help(Page *page)
{
    for (uint32_t value = 0; value < view_count + COUNT_OF(bindings); value++)
        if (value < view_count || bindings[value - view_count].help)
            page_add(page, value + 1, NONE, value);
}

static GETTER(get_keys)
{
    const size_t value = value_of(row);
    return value < view_count
               ? cell_label(row, label("%c  %s", view_key(value), views_all[value].name))
               : cell_text(bindings[value - view_count].names);
}

static GETTER(get_help)
{
    const size_t value = value_of(row);
    return cell_text(value < view_count ? views_all[value].help
                                        : bindings[value - view_count].help);
}

static Style help_style(const Row *row)
{
    return value_of(row) < view_count ? BOLD : PLAIN;
}

static const Column help_columns[] = {{"key", "KEY", .get = get_keys},
                                      {"help", "HELP", .get = get_help}};

static const PageKind page_help = {
    .collect = collect_help,
    TABLE_COLUMNS(help_columns),
    .style = help_style,
    .has_fixed_order = true,
    .shows_internal = true,
    .is_overlay = true,
};

static COMMAND(toggle_help)
{
    if (current_page(app)->kind == &page_help)
        page_pop(app);
    else
        page_push(app, &page_help);
}
