/* What the keys do. keys.c binds them; `argument` comes from the binding. */
#pragma once

#include "ui/app.h"

typedef void Command(App *app, int argument);
#define COMMAND(name) void name(App *app, int argument __attribute__((unused)))

Command go_to_view, cycle_views, move_by_rows, move_by_pages, move_to_end, go_in, go_back,
    go_sideways;
Command ask_search, step_search, ask_filter, cycle_sort, reverse_sort, toggle_internal, mark_end,
    show_table, show_impact, show_report;
Command rescan, renew_baseline, toggle_refresh, ask_save, ask_old, repaint, quit;
