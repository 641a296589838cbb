#include "report/html/postmortem_page.h"

#include "report/html/lanes.h"
#include "report/html/markup.h"
#include "report/postmortem.h"
#include "topo/select/hostlist.h"

#define INCIDENTS_SUMMED_UP 8
#define INCIDENTS_DRAWN 20
#define MARGIN_MIN_MS 500

static const IncidentSummary *story_at(const HistoryView *view, size_t row)
{
    return &view->summaries.items[history_view_index(view, TABLE_INCIDENTS, row)];
}

static void write_sentence(FILE *out, const char *tag, const IncidentSummary *summary)
{
    const Incident *incident = summary->incident;
    AUTO_FREE HostSet hosts = outages_hosts(&summary->outages);
    AUTO(text_free) Text line = {0};
    text_add(&line, "Incident %u, %s: %s.", summary->number,
             time_label(incident->opened->time).text, incident_headline(summary).text);
    if (incident->lost && incident->elected && *incident->elected->name)
        text_add(&line, " No master for %s.", span_label(incident->lost, incident->elected).text);
    if (incident->broken && incident->converged)
        text_add(&line, " Routes were broken for %s.",
                 span_label(incident->broken, incident->converged).text);
    if (summary->outages.count == 1)
        text_add(&line, " %s.", outage_label(summary->outages.items).text);
    else if (hosts.count)
        text_add(&line, " It affected %s: %s.", counted(hosts.count, "host").text,
                 hosts_label(&hosts).text);
    else
        text_add(&line, summary->spared_all_hosts ? " No host lost a link, a route or its LID."
                                                  : " Which hosts it affected is not known.");
    if (!incident->closed)
        text_add(&line, " It is not over where the events end.");
    html_element(out, tag, text_of(&line));
}

/* The latest of each kind. */
static void write_settings(FILE *out, const HistoryView *view)
{
    const History *history = view->history;
    AUTO(map_free) Map kinds = {0};
    for (size_t i = history->timeline.count; i--;) {
        const Event *event = &history->timeline.items[i];
        if (event_is_a_setting_without_effect(event) && view->is_chosen[i] &&
            window_holds(history->window, event->time) && map_tally(&kinds, event->kind) == 1)
            html_element(out, "li",
                         label("%s: %s.", time_label(event->time).text, event->detail).text);
    }
}

static void write_summary(FILE *out, const HistoryView *view)
{
    const size_t count = view->shown[TABLE_INCIDENTS].table.row_count;
    fputs("<header><h1>Fabric post-mortem</h1>\n<section id=summary>", out);
    html_element(out, "h3", history_heading(view).text);
    fputs("<ul>\n", out);
    if (!view->history->is_whole || !view->is_whole)
        html_element(out, "li", "Some sources are damaged or cut, so events may be missing.");
    write_settings(out, view);
    for (size_t row = 0; row < MIN(count, INCIDENTS_SUMMED_UP); row++)
        write_sentence(out, "li", story_at(view, row));
    if (count > INCIDENTS_SUMMED_UP)
        html_element(
            out, "li",
            label("%s follow below.", counted(count - INCIDENTS_SUMMED_UP, "more incident").text)
                .text);
    fputs("</ul></section></header><main>\n", out);
}

static Window surroundings(const IncidentSummary *summary, Window known)
{
    const Incident *incident = summary->incident;
    Window span = {incident->opened->time, incident->closed ? incident->closed->time : known.until};
    const Millis margin = MAX((span.until - span.since) / 6, MARGIN_MIN_MS);
    return (Window){MAX(span.since - margin, known.since), MIN(span.until + margin, known.until)};
}

static void write_text_of(FILE *out, const HistoryView *view, const IncidentSummary *summary)
{
    AUTO_FREE char *text = NULL;
    size_t length;
    Output output = {.stream = open_memstream(&text, &length), .format = &format_text};
    if (!output.stream)
        out_of_memory();
    report_incident(&output, view, summary);
    fclose(output.stream);
    fputs("<details><summary>Details</summary>", out);
    html_element(out, "pre", text);
    fputs("</details>\n", out);
}

static void write_incidents(FILE *out, const HistoryView *view, const Lanes *lanes, Window known)
{
    const size_t count = view->shown[TABLE_INCIDENTS].table.row_count;
    if (!count)
        return;
    fputs("<section id=incidents><h2>Incidents</h2>\n", out);
    for (size_t row = 0; row < count; row++) {
        write_sentence(out, "h3", story_at(view, row));
        if (row < INCIDENTS_DRAWN)
            html_lanes(out, lanes, surroundings(story_at(view, row), known));
        write_text_of(out, view, story_at(view, row));
    }
    fputs("</section>\n", out);
}

void html_postmortem(FILE *out, const HistoryView *view)
{
    const Window span = history_span(view->history), window = view->history->window;
    const Window known = {MAX(span.since, window.since), MIN(span.until, window.until)};
    AUTO(lanes_free) Lanes lanes = lanes_of(view, known);
    html_head(out, "Fabric post-mortem");
    write_summary(out, view);
    fputs("<section id=overview><h2>Timeline</h2>\n", out);
    html_lanes(out, &lanes, known);
    fputs("<p class=legend>Times are UTC. A pale end shows how much earlier something may have "
          "begun.</p></section>\n<section id=hosts><h2>Affected hosts</h2>\n",
          out);
    if (view->shown[TABLE_OUTAGES].table.row_count)
        html_table(out, &view->shown[TABLE_OUTAGES].table, "Outages", UNFOLDED_INVENTORY);
    else
        html_element(out, "p", "These events name none.");
    fputs("</section>\n", out);
    write_incidents(out, view, &lanes, known);
    fputs("<section id=evidence><h2>Evidence</h2>\n", out);
    if (view->shown[TABLE_FLAPPING].table.row_count)
        html_table(out, &view->shown[TABLE_FLAPPING].table, "Flapping links", UNFOLDED_INVENTORY);
    html_table(out, &view->shown[TABLE_SOURCES].table, "Sources", UNFOLDED_INVENTORY);
    fputs("</section></main></body></html>\n", out);
}
