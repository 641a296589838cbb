#include "report/postmortem.h"

#include "base/ranking.h"

#define SHOWN_PER_KIND 4 /* of events in a row */
#define RANKS_SHOWN 10
#define OTHERS_SHOWN 200

typedef ARRAY(const Event *) EventList;

/* Most counts are of changes folded into one event; these are of something else. */
static uint64_t changes_in(const Event *event)
{
    return *event->name || event->logged || event->kind == EVENT_ROUTES_BROKEN ? 1 : event->count;
}

/* A query may choose a consequence, and not its cause. */
static bool is_listed(const Output *output, const HistoryView *view, size_t index)
{
    const Event *event = &view->history->timeline.items[index];
    return view->is_chosen[index] && !event_is_housekeeping(event) &&
           (output->verbose || !event->is_consequence || !query_is_empty(view->query));
}

/* Of some events of one kind, the worst. */
static void write_run(Output *output, const Event *const *events, size_t count, bool with_date)
{
    AUTO_FREE uint64_t *weights = NEW(uint64_t, count);
    for (size_t i = 0; i < count; i++)
        weights[i] = event_weight(events[i]);
    AUTO_FREE bool *is_shown =
        heaviest_of(weights, count, output_limit(output, count, SHOWN_PER_KIND));
    uint64_t left_out = 0;
    for (size_t i = 0; i < count; i++) {
        if (is_shown[i])
            output_print(output, "  %s %-10s %-19s %s\n",
                         (with_date ? time_label : clock_label)(events[i]->time).text,
                         uncertainty_label(events[i]).text, event_kind_name(events[i]->kind),
                         events[i]->detail);
        else
            left_out += changes_in(events[i]);
    }
    if (left_out)
        output_print(output, "  %*s and %s more\n", with_date ? 55 : 43, "",
                     grouped_digits(left_out).text);
}

static void write_events(Output *output, const EventList *events, bool with_date)
{
    for (size_t first = 0, end = 0; first < events->count; first = end) {
        while (end < events->count && events->items[end]->kind == events->items[first]->kind)
            end++;
        write_run(output, &events->items[first], end - first, with_date);
    }
}

void report_incident(Output *output, const HistoryView *view, const IncidentSummary *summary)
{
    AUTO_FREE EventList events = {0};
    for (size_t i = summary->incident->first; i < summary->incident->end; i++)
        if (is_listed(output, view, i))
            ARRAY_PUSH(events, &view->history->timeline.items[i]);
    incident_write(output, summary);
    output_print(output, "\n");
    write_events(output, &events, false);
}

static void write_incidents(Output *output, const HistoryView *view)
{
    const Table *shown = &view->shown[TABLE_INCIDENTS].table;
    if (output_form(output) == FORM_ROWS ||
        (view->wanted == TABLE_INCIDENTS && view->query->columns.count)) {
        output_table(output, shown);
        return;
    }
    json_t *summary_rows = json_array();
    for (size_t row = 0; row < shown->row_count; row++) {
        const size_t index = history_view_index(view, TABLE_INCIDENTS, row);
        if (output_form(output) == FORM_PROSE)
            report_incident(output, view, &view->summaries.items[index]);
        json_array_append(summary_rows, json_array_get(view->summary_rows.objects, index));
    }
    output_member(output, history_table_names[TABLE_INCIDENTS], summary_rows);
}

Label history_heading(const HistoryView *view)
{
    const Window span = history_span(view->history), window = view->history->window;
    const size_t all = view->summaries.count, shown = view->shown[TABLE_INCIDENTS].table.row_count;
    if (span.since == INT64_MAX)
        return label("The recording is empty.");
    if (!window_meets(window, MIN(span.since, span.until), MAX(span.since, span.until)))
        return label("Nothing is known of that time: the events are from %s to %s.",
                     time_label(span.since).text, time_label(span.until).text);
    return label("%s%s in the events from %s to %s.",
                 shown < all ? label("%zu of ", shown).text : "", counted(all, "incident").text,
                 time_label(MAX(span.since, window.since)).text,
                 time_label(MIN(span.until, window.until)).text);
}

static void write_heading(Output *output, const HistoryView *view)
{
    const Window span = history_span(view->history);
    output_section(output);
    output_print(output, "%s\n", history_heading(view).text);
    if (span.since != INT64_MAX && window_meets(view->history->window, MIN(span.since, span.until),
                                                MAX(span.since, span.until)))
        output_print(output, "Times are UTC, and say when something was seen; \"-1.0 s\" means it "
                             "may have been that much earlier.\n");
}

bool event_is_a_setting_without_effect(const Event *event)
{
    return event->kind == EVENT_PARTITIONS_REJECTED || event->kind == EVENT_ROUTING_FALLBACK;
}

static void write_settings(Output *output, const HistoryView *view)
{
    const History *history = view->history;
    AUTO_FREE EventList events = {0};
    for (size_t i = 0; i < history->timeline.count; i++)
        if (view->is_chosen[i] && event_is_a_setting_without_effect(&history->timeline.items[i]) &&
            window_holds(history->window, history->timeline.items[i].time))
            ARRAY_PUSH(events, &history->timeline.items[i]);
    if (!events.count)
        return;
    const size_t shown = output_limit(output, events.count, RANKS_SHOWN);
    output_section(output);
    output_print(output, "Settings that did not take effect, latest first:\n");
    for (size_t i = events.count; i-- > events.count - shown;)
        output_print(output, "  %s %s\n", time_label(events.items[i]->time).text,
                     events.items[i]->detail);
    output_omitted(output, "  ", events.count - shown);
}

static void write_logs(Output *output, const History *history)
{
    output_section(output);
    output_print(output, "Logs, whose clocks are taken to agree; --log-year, --log-zone and "
                         "--log-shift correct them:\n");
    ARRAY_EACH (const LogFile, file, history->logs.files) {
        const char *writer = history->digest.writers.items[file - history->logs.files.items];
        output_print(output, "  %s%s%s: %s, %s unknown%s%s\n", file->name, writer ? ", by " : "",
                     writer ? writer : "", counted(file->lines, "line").text,
                     grouped_digits(file->unknown).text, file->clock ? "; " : "",
                     file->clock ? file->clock : "");
    }
}

static void write_top(Output *output, Table table)
{
    const size_t count = table.row_count;
    table.row_count = output_limit(output, count, RANKS_SHOWN);
    if (count)
        output_table(output, &table);
    output_omitted(output, "", count - table.row_count);
}

static int compare_commonest_first(const void *left, const void *right)
{
    const Event *a = *(const Event *const *)left, *b = *(const Event *const *)right;
    return a->count != b->count ? ORDER(b->count, a->count) : ORDER(a, b);
}

static void write_errors(Output *output, EventList *errors)
{
    const size_t shown = output_limit(output, errors->count, RANKS_SHOWN);
    if (!errors->count)
        return;
    ARRAY_SORT(*errors, compare_commonest_first);
    output_section(output);
    output_print(output, "Errors outside incidents, commonest first:\n");
    for (size_t i = 0; i < shown; i++)
        output_print(output, "  %s %s\n", time_label(errors->items[i]->time).text,
                     errors->items[i]->detail);
    output_omitted(output, "  ", errors->count - shown);
}

/* Keeps the latest, and the worst few of each kind. Returns how many went. */
static size_t shorten(EventList *events)
{
    const size_t count = events->count;
    AUTO_FREE uint64_t *weights = NEW(uint64_t, count);
    AUTO_FREE bool *is_kept = NEW(bool, count);
    for (EventKind kind = 0; kind <= EVENT_UNKNOWN; kind++) {
        for (size_t i = 0; i < count; i++)
            weights[i] = events->items[i]->kind == kind ? event_weight(events->items[i]) : 0;
        AUTO_FREE bool *is_worst = heaviest_of(weights, count, SHOWN_PER_KIND);
        for (size_t i = 0; i < count; i++)
            is_kept[i] |= (is_worst[i] && weights[i] > 1) || count - i <= OTHERS_SHOWN;
    }
    ARRAY_KEEP_IF(event, *events, is_kept[event - events->items]);
    return count - events->count;
}

static void write_other_events(Output *output, const HistoryView *view)
{
    const History *history = view->history;
    AUTO_FREE EventList others = {0}, errors = {0};
    for (size_t i = 0, next = 0; i < history->timeline.count; i++) {
        const Event *event = &history->timeline.items[i];
        next += next < history->incidents.count && i >= history->incidents.items[next].end;
        const bool is_inside =
            next < history->incidents.count && i >= history->incidents.items[next].first;
        EventList *list = event->kind == EVENT_SM_ERROR ? &errors : &others;
        if (!is_inside && is_listed(output, view, i) && !event_is_a_setting_without_effect(event) &&
            window_holds(history->window, event->time))
            ARRAY_PUSH(*list, event);
    }
    write_errors(output, &errors);
    const size_t skipped = output->verbose || others.count <= OTHERS_SHOWN ? 0 : shorten(&others);
    if (others.count) {
        output_section(output);
        output_print(output, "Outside incidents%s:\n",
                     skipped ? label(", without %s that --verbose lists",
                                     counted(skipped, "earlier event").text)
                                   .text
                             : "");
        write_events(output, &others, true);
    }
}

static void write_narrative(Output *output, const HistoryView *view)
{
    write_heading(output, view);
    write_settings(output, view);
    if (view->history->logs.files.count)
        write_logs(output, view->history);
    write_top(output, view->shown[TABLE_MASTERS].table);
    write_incidents(output, view);
    write_top(output, view->shown[TABLE_FLAPPING].table);
    write_other_events(output, view);
}

void report_history(Output *output, const HistoryView *view)
{
    const bool is_prose = output_form(output) == FORM_PROSE;
    const bool is_one_table = output_form(output) == FORM_ROWS ||
                              (is_prose && (view->query->sort.count || view->query->columns.count));
    const HistoryTable wanted =
        view->wanted == TABLE_ALL && is_one_table ? TABLE_TIMELINE : view->wanted;
    if (wanted == TABLE_ALL && is_prose) {
        write_narrative(output, view);
        return;
    }
    if (wanted == TABLE_INCIDENTS && is_prose)
        write_heading(output, view);
    if (wanted == TABLE_ALL || wanted == TABLE_INCIDENTS)
        write_incidents(output, view);
    for (HistoryTable table = 0; table < TABLE_ALL; table++)
        if (table != TABLE_INCIDENTS && (wanted == TABLE_ALL || wanted == table))
            output_table(output, &view->shown[table].table);
}
