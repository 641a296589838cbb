#include "report/postmortem.h"

#include "base/ranking.h"
#include "report/postmortem_incident.h"
#include "report/postmortem_tables.h"

#define SHOWN_PER_KIND 4 /* of events in a row */
#define RANKS_SHOWN 10
#define OTHERS_SHOWN 200

const char *const history_table_names[TABLE_ALL] = {
    [TABLE_TIMELINE] = "timeline", [TABLE_INCIDENTS] = "incidents", [TABLE_MASTERS] = "masters",
    [TABLE_FLAPPING] = "flapping", [TABLE_SOURCES] = "sources",
};

typedef ARRAY(const Event *) EventList;

/* Most counts are of changes folded into one event; these are of something else. */
static uint64_t changes_in(const Event *event)
{
    return *event->name || event->logged || event->kind == EVENT_ROUTES_BROKEN ? 1 : event->count;
}

static bool is_listed(const Output *output, const Event *event)
{
    return !event_is_housekeeping(event) && (output->verbose || !event->is_consequence);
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

static void write_incident(Output *output, const History *history, size_t index,
                           const Evidence *evidence, bool has_plan)
{
    const Incident *incident = &history->incidents.items[index];
    AUTO_FREE EventList events = {0};
    for (size_t i = incident->first; i < incident->end; i++)
        if (is_listed(output, &history->timeline.items[i]))
            ARRAY_PUSH(events, &history->timeline.items[i]);
    incident_write(output, incident, index + 1, evidence, has_plan);
    output_print(output, "\n");
    write_events(output, &events, false);
}

static void write_incident_rows(Output *output, const json_t *summaries)
{
    AUTO(text_free) Text joined = {0};
    ObjectRows rows = {summaries, .joined = &joined};
    json_auto_t *model = incident_json(&(Incident){0}, &(Evidence){0}, false);
    const Table table = objects_table(history_table_names[TABLE_INCIDENTS], model, &rows);
    output_table(output, &table);
    ARRAY_FREE(rows.columns);
}

static bool write_incidents(Output *output, const History *history, const LidPlan *plan)
{
    json_t *summaries = json_array();
    bool whole = true;
    for (size_t i = 0; i < history->incidents.count; i++) {
        const Incident *incident = &history->incidents.items[i];
        AUTO(evidence_free) Evidence evidence = evidence_gather(history, incident, plan);
        if (output_form(output) == FORM_PROSE)
            write_incident(output, history, i, &evidence, plan);
        else
            json_array_append_new(summaries, incident_json(incident, &evidence, plan));
        whole &= !evidence.damaged;
    }
    if (output_form(output) == FORM_ROWS)
        write_incident_rows(output, summaries);
    output_member(output, history_table_names[TABLE_INCIDENTS], summaries);
    return whole;
}

static Window span_of(const History *history)
{
    Window span = {INT64_MAX, INT64_MIN};
    ARRAY_EACH (const Recorded, recording, history->recordings)
        if (recording->events)
            span = (Window){MIN(span.since, recording->first), MAX(span.until, recording->last)};
    ARRAY_EACH (const LogFile, file, history->logs.files)
        if (file->first)
            span = (Window){MIN(span.since, file->first), MAX(span.until, file->last)};
    return span;
}

static void write_heading(Output *output, const History *history)
{
    const Window span = span_of(history), window = history->window;
    output_section(output);
    if (span.since == INT64_MAX)
        output_print(output, "The recording is empty.\n");
    else if (!window_meets(window, MIN(span.since, span.until), MAX(span.since, span.until)))
        output_print(output, "Nothing is known of that time: the events are from %s to %s.\n",
                     time_label(span.since).text, time_label(span.until).text);
    else
        output_print(output,
                     "%s in the events from %s to %s.\nTimes are UTC, and say when something was "
                     "seen; \"-1.0 s\" means it may have been that much earlier.\n",
                     counted(history->incidents.count, "incident").text,
                     time_label(MAX(span.since, window.since)).text,
                     time_label(MIN(span.until, window.until)).text);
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

static void write_other_events(Output *output, const History *history)
{
    AUTO_FREE EventList others = {0}, errors = {0};
    for (size_t i = 0, next = 0; i < history->timeline.count; i++) {
        const Event *event = &history->timeline.items[i];
        next += next < history->incidents.count && i >= history->incidents.items[next].end;
        const bool is_inside =
            next < history->incidents.count && i >= history->incidents.items[next].first;
        EventList *list = event->kind == EVENT_SM_ERROR ? &errors : &others;
        if (!is_inside && is_listed(output, event) && window_holds(history->window, event->time))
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

bool report_history(Output *output, const History *history, HistoryTable wanted,
                    const LidPlan *plan)
{
    AUTO_FREE FlappingLinks flapping = timeline_flapping_links(&history->timeline, history->window);
    AUTO_FREE SourceRows sources = source_rows(history);
    const Table tables[TABLE_ALL] = {[TABLE_TIMELINE] = timeline_table(history),
                                     [TABLE_MASTERS] = masters_table(history),
                                     [TABLE_FLAPPING] = flapping_table(&flapping),
                                     [TABLE_SOURCES] = sources_table(&sources)};
    const bool is_narrative = wanted == TABLE_ALL && output_form(output) == FORM_PROSE;
    if (wanted == TABLE_ALL && output_form(output) == FORM_ROWS)
        wanted = TABLE_TIMELINE;
    if (is_narrative || (wanted == TABLE_INCIDENTS && output_form(output) == FORM_PROSE))
        write_heading(output, history);
    if (is_narrative && history->logs.files.count)
        write_logs(output, history);
    if (is_narrative)
        write_top(output, tables[TABLE_MASTERS]);
    const bool whole = (wanted != TABLE_ALL && wanted != TABLE_INCIDENTS) ||
                       write_incidents(output, history, plan);
    if (is_narrative) {
        write_top(output, tables[TABLE_FLAPPING]);
        write_other_events(output, history);
    }
    for (HistoryTable table = 0; !is_narrative && table < TABLE_ALL; table++)
        if (table != TABLE_INCIDENTS && (wanted == TABLE_ALL || wanted == table))
            output_table(output, &tables[table]);
    return whole;
}
