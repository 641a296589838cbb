/* What changed, newest first; or a recording's timeline. */
#include "ui/views/pages.h"

#include <string.h>

#define FOOTER_HEIGHT 2
#define DATE_LENGTH 10 /* "2026-03-01" */

static bool shows_recording(const UiState *ui)
{
    return ui->options->recording && !ui->old;
}

static const Event *event_of(const Row *row)
{
    return &page_of(row)->ui->events.items[value_of(row)];
}

static void collect(Page *page)
{
    const UiState *ui = page->ui;
    const Fabric *fabric = ui->analysed->fabric;
    for (uint32_t index = (uint32_t)ui->events.count; index--;) {
        const Node *node = fabric_find_node(fabric, ui->events.items[index].guid);
        const Port *port =
            node ? node_port(fabric, node, node->type != NODE_SWITCH && node->port_count) : NULL;
        page_add(page, index + 1, port ? port_id(fabric, port) : NONE, index);
    }
}

/* Today's date goes without saying. */
static GETTER(get_date)
{
    const Label date = time_label(event_of(row)->time);
    const bool is_today = !strncmp(date.text, time_label(clock_wall()).text, DATE_LENGTH);
    return cell_label(row, event_of(row)->time && !is_today ? label("%.*s", DATE_LENGTH, date.text)
                                                            : (Label){""});
}

static GETTER(get_time)
{
    const Millis time = event_of(row)->time;
    return cell_label(row, time ? clock_label(time) : (Label){""});
}

static GETTER(get_kind)
{
    return cell_text(event_kind_name(event_of(row)->kind));
}

static GETTER(get_detail)
{
    return cell_text(event_of(row)->detail);
}

static Style style(const Row *row)
{
    static const Style styles[EVENT_UNKNOWN + 1] = {
        [EVENT_MASTER_LOST] = BAD,       [EVENT_ROUTES_BROKEN] = BAD, [EVENT_FAULT] = BAD,
        [CHANGE_NODE_REMOVED] = BAD,     [CHANGE_LINK_REMOVED] = BAD, [EVENT_MASTER_ELECTED] = GOOD,
        [EVENT_ROUTES_CONVERGED] = GOOD, [EVENT_SNAPSHOT] = FAINT,    [EVENT_GAP] = WARNING};
    return styles[event_of(row)->kind];
}

static void banner(const Page *page, Box *box)
{
    const UiState *ui = page->ui;
    Pen pen = box_line(box);
    if (shows_recording(ui))
        pen_text(&pen, BOLD, "The recording's timeline. Enter opens the fabric as it was then.");
    else if (ui->old)
        pen_print(&pen, BOLD, "Changes since %s", ui->old_name.text);
    else if (ui->rescans)
        pen_print(&pen, BOLD, "Changes from scan to scan, over %s",
                  counted(ui->rescans, "rescan").text);
    else
        pen_text(&pen, BOLD,
                 "Nothing to compare with yet: r scans again, d takes a snapshot or dump.");
}

static void footer(const Row *row, Box *box)
{
    Box text = box_take_footer(box, FOOTER_HEIGHT);
    const Event *event = event_of(row);
    box_paragraph(&text, PLAIN,
                  event->time ? label("%s: %s", time_label(event->time).text, event->detail).text
                              : event->detail);
}

/* The snapshot that shows the event, or else the last before it, or else the first. */
static const char *snapshot_for(const UiState *ui, const Event *event)
{
    const Event *best = NULL;
    ARRAY_EACH (const Event, other, ui->events) {
        if (other->kind != EVENT_SNAPSHOT)
            continue;
        if (!strcmp(other->snapshot, event->snapshot))
            return other->snapshot;
        if (!best || other->time <= event->time)
            best = other;
    }
    return best ? best->snapshot : NULL;
}

static Step enter(const Row *row)
{
    const UiState *ui = page_of(row)->ui;
    const char *snapshot = shows_recording(ui) ? snapshot_for(ui, event_of(row)) : NULL;
    if (snapshot)
        return (Step){STEP_OPEN_FILE, .text = snapshot};
    return row->port ? (Step){STEP_OPEN_NODE, .port = row->port}
                     : (Step){STEP_SAY, .text = "Its subject is not on the fabric now."};
}

static const Column columns[] = {
    {"date", "DATE", .get = get_date},
    {"time", "TIME (UTC)", .get = get_time},
    {"kind", "EVENT", .get = get_kind},
    {"detail", "DETAIL", .get = get_detail},
};

const PageKind page_changes = {
    .collect = collect,
    TABLE_COLUMNS(columns),
    .style = style,
    .banner = banner,
    .footer = footer,
    .enter = enter,
    .when_empty = "No changes.",
    .hints = {{"Enter", "open"}},
    .has_sentences = true,
    .shows_internal = true,
};
