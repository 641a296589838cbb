#include "report/html/lanes.h"

#include "report/html/markup.h"
#include "topo/select/hostlist.h"

#include <string.h>

#define WIDTH 1100
#define TITLE_WIDTH 300
#define PLOT_WIDTH 740
#define LANE_HEIGHT 22
#define BAR_WIDTH_MIN 2.0
#define TITLE_CHARACTERS 44
#define TICKS 4
#define HOST_LANES_MAX 12

static void add_bar(Lanes *lanes, LaneKind kind, Label title, const Event *start, Millis until)
{
    ARRAY_PUSH(*lanes, (Bar){kind, mem_copy_text(title.text), start->since, start->time, until});
}

static Label master_title(const char *name)
{
    return label("Master: %s", *name ? name : "an unknown host");
}

/* Only logs have terms of their own. A recording shows a master by its election or its loss. */
static void add_recorded_masters(Lanes *lanes, const Timeline *timeline, Window span)
{
    AUTO(map_free) Map open = {0};
    ARRAY_EACH (const Event, event, *timeline) {
        if (event->kind != EVENT_MASTER_ELECTED && event->kind != EVENT_MASTER_LOST)
            continue;
        const uint32_t bar = map_get(&open, event->guid);
        if (bar < lanes->count)
            lanes->items[bar].until = event->time;
        else if (event->kind == EVENT_MASTER_LOST)
            add_bar(lanes, LANE_MASTER, master_title(event->name),
                    &(Event){.since = span.since, .time = span.since}, event->time);
        map_put(&open, event->guid,
                event->kind == EVENT_MASTER_LOST ? NONE : (uint32_t)lanes->count);
        if (event->kind == EVENT_MASTER_ELECTED)
            add_bar(lanes, LANE_MASTER, master_title(event->name), event, span.until);
    }
}

static void add_fault(Lanes *lanes, Label title, const Event *start, const Event *end, Window span)
{
    if (start)
        add_bar(lanes, LANE_FAULT, title, start, end ? end->time : span.until);
}

static void add_incident(Lanes *lanes, const Incident *incident, Window span)
{
    /* A handover's successor may only be missing from the logs. */
    if (incident->lost &&
        (incident->elected || incident->lost->cause != LOSS_HANDOVER || incident->is_recorded))
        add_fault(lanes, label("No master"), incident->lost, incident->elected, span);
    add_fault(lanes, label("Two masters"), incident->two_masters,
              incident->one_master ? incident->one_master : incident->closed, span);
    add_fault(lanes, label("A switch is gone"), incident->switch_lost, incident->switch_back, span);
    add_fault(lanes, label("Broken routes"), incident->broken, incident->converged, span);
}

static void add_outage(Lanes *lanes, const Outage *outage, Window span)
{
    static const char *const fates[] = {[OUTAGE_LINK_LOST] = "Link lost",
                                        [OUTAGE_UNREACHABLE] = "Unreachable",
                                        [OUTAGE_LID_CHANGED] = "New LID",
                                        [OUTAGE_PREFIX_CHANGED] = "New GID"};
    add_bar(lanes, LANE_HOSTS,
            label("%s: %s", fates[outage->reason], hosts_label(&outage->hosts).text), outage->began,
            outage_is_new_address(outage) ? outage->began->time
            : outage->ended               ? outage->ended->time
                                          : span.until);
}

Lanes lanes_of(const HistoryView *view, Window span)
{
    const History *history = view->history;
    Lanes lanes = {0};
    if (history->recordings.count)
        add_recorded_masters(&lanes, &history->timeline, span);
    else
        ARRAY_EACH (const MasterTerm, term, history->digest.terms)
            add_bar(&lanes, LANE_MASTER, master_title(term->name),
                    &(Event){.since = term->from, .time = term->from}, term->until);
    for (size_t row = 0; row < view->shown[TABLE_INCIDENTS].table.row_count; row++)
        add_incident(&lanes,
                     view->summaries.items[history_view_index(view, TABLE_INCIDENTS, row)].incident,
                     span);
    for (size_t row = 0; row < view->shown[TABLE_OUTAGES].table.row_count; row++)
        add_outage(&lanes, &view->outages.items[history_view_index(view, TABLE_OUTAGES, row)],
                   span);
    ARRAY_EACH (const Event, event, history->timeline)
        if (event->kind == EVENT_GAP)
            add_bar(&lanes, LANE_UNKNOWN, label("Not recorded"),
                    &(Event){.since = event->since, .time = event->since}, event->time);
    return lanes;
}

void lanes_free(Lanes *lanes)
{
    ARRAY_EACH (Bar, bar, *lanes)
        free(bar->title);
    ARRAY_FREE(*lanes);
}

static double x_of(Millis time, Window span)
{
    const Millis within = MIN(MAX(time, span.since), span.until);
    return TITLE_WIDTH +
           PLOT_WIDTH * (double)(within - span.since) / (double)MAX(span.until - span.since, 1);
}

static void write_title(FILE *out, const char *title, size_t lane)
{
    size_t length = MIN(strlen(title), TITLE_CHARACTERS);
    while ((title[length] & 0xC0) == 0x80) /* not within a character */
        length--;
    fprintf(out, "<text x=0 y=%zu>", lane * LANE_HEIGHT + 15);
    html_text(out, label("%.*s%s", (int)length, title, title[length] ? "..." : "").text);
    fputs("</text>\n", out);
}

static void write_bar(FILE *out, const Bar *bar, size_t lane, Window span)
{
    static const char *const classes[] = {[LANE_MASTER] = "master",
                                          [LANE_FAULT] = "fault",
                                          [LANE_HOSTS] = "hosts",
                                          [LANE_UNKNOWN] = "unknown"};
    const double earliest = x_of(bar->earliest, span), from = x_of(bar->from, span);
    const size_t y = lane * LANE_HEIGHT + 4;
    if (earliest < from)
        fprintf(out, "<rect class=\"%s perhaps\" x=%.1f y=%zu width=%.1f height=14 />",
                classes[bar->kind], earliest, y, from - earliest);
    fprintf(out, "<rect class=%s x=%.1f y=%zu width=%.1f height=14>", classes[bar->kind], from, y,
            MAX(x_of(bar->until, span) - from, BAR_WIDTH_MIN));
    html_element(out, "title",
                 label("%s, from %s to %s", bar->title, time_label(bar->from).text,
                       time_label(bar->until).text)
                     .text);
    fputs("</rect>\n", out);
}

static void write_axis(FILE *out, size_t lane_count, Window span)
{
    const bool is_short = span.until - span.since < DAY_MS / 2;
    for (Millis tick = 0; tick <= TICKS; tick++) {
        const Millis time = span.since + (span.until - span.since) / TICKS * tick;
        const double x = x_of(time, span);
        fprintf(out,
                "<line x1=%.1f x2=%.1f y1=0 y2=%zu /><text class=tick x=%.1f y=%zu>%.16s</text>\n",
                x, x, lane_count * LANE_HEIGHT + 4, x, lane_count * LANE_HEIGHT + 17,
                (is_short ? clock_label : time_label)(time).text);
    }
}

/* The lanes' titles from the top, and by title the lane. Past a limit, hosts share the last. */
static Strings choose_lanes(const Lanes *lanes, Window span, Map *lane_of)
{
    Strings titles = {0};
    size_t host_lanes = 0;
    for (LaneKind kind = LANE_MASTER; kind <= LANE_UNKNOWN; kind++) {
        ARRAY_EACH (const Bar, bar, *lanes) {
            if (bar->kind != kind || !window_meets(span, bar->from, bar->until) ||
                map_get(lane_of, hash_text(bar->title)) != NONE)
                continue;
            host_lanes += kind == LANE_HOSTS;
            if (kind != LANE_HOSTS || host_lanes <= HOST_LANES_MAX)
                strings_add(&titles, "%s",
                            kind == LANE_HOSTS && host_lanes == HOST_LANES_MAX ? "Other hosts"
                                                                               : bar->title);
            map_put(lane_of, hash_text(bar->title), (uint32_t)titles.count - 1);
        }
    }
    return titles;
}

void html_lanes(FILE *out, const Lanes *lanes, Window span)
{
    AUTO(map_free) Map lane_of = {0};
    AUTO(strings_free) Strings titles = choose_lanes(lanes, span, &lane_of);
    if (!titles.count || span.since > span.until) {
        html_element(out, "p", "These events show no change of master and no fault.");
        return;
    }
    fprintf(out, "<svg class=lanes role=img aria-label=Timeline viewBox=\"0 0 %d %zu\">\n", WIDTH,
            (titles.count + 1) * LANE_HEIGHT);
    write_axis(out, titles.count, span);
    for (size_t lane = 0; lane < titles.count; lane++)
        write_title(out, titles.items[lane], lane);
    ARRAY_EACH (const Bar, bar, *lanes)
        if (window_meets(span, bar->from, bar->until))
            write_bar(out, bar, map_get(&lane_of, hash_text(bar->title)), span);
    fputs("</svg>\n", out);
}
