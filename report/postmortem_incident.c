#include "report/postmortem_incident.h"

#include "topo/select/hostlist.h"

#include <string.h>

#define LINES_SHOWN 4

/* A log mentions SMs that it cannot name. */
static const char *name_of(const Event *event)
{
    return *event->name ? event->name : "an unknown host";
}

static const char *name_or_null(const Event *event)
{
    return event && *event->name ? event->name : NULL;
}

/* That a master handed over shows that there is another, but not when it took up the work. */
static const Event *timed_election(const Incident *incident)
{
    const Event *elected = incident->elected;
    return elected && (elected->recording || *elected->name) ? elected : NULL;
}

static bool has_subnet_up(const Incident *incident)
{
    return incident->subnet_up && incident->elected && incident->elected->logged;
}

/* Both by the log's clock. */
static Millis time_to_subnet_up(const Incident *incident)
{
    return MAX(incident->subnet_up->logged - incident->elected->logged, 0);
}

static const char *incident_kind(const Incident *incident)
{
    if (incident->two_masters)
        return "two-masters";
    if (incident->lost && incident->lost->cause == LOSS_HANDOVER && !incident->elected &&
        !incident->is_recorded)
        return "handover";
    if (incident->lost && incident->elected && incident->lost->guid == incident->elected->guid &&
        (incident->lost->guid ||
         (!strcmp(incident->lost->name, incident->elected->name) && !incident->gave_up)))
        return "master-interrupted";
    if (incident->lost && !incident->elected)
        return "master-lost";
    if (incident->lost)
        return incident->lost->cause == LOSS_HANDOVER ? "handover" : "failover";
    return incident->switch_lost ? "switch-lost" : incident->broken ? "broken-routes" : "other";
}

Label uncertainty_label(const Event *event)
{
    return event->time > event->since
               ? label("-%s", duration_label(event->time - event->since).text)
               : (Label){""};
}

Label span_label(const Event *start, const Event *end)
{
    const Label longest = duration_label(longest_between(start, end));
    if (shortest_between(start, end) == longest_between(start, end))
        return longest;
    return shortest_between(start, end)
               ? label("%s to %s", duration_label(shortest_between(start, end)).text, longest.text)
               : label("at most %s", longest.text);
}

static Label headline(const Incident *incident)
{
    const char *kind = incident_kind(incident);
    if (incident->two_masters)
        return label("%s", incident->two_masters->detail);
    if (!strcmp(kind, "handover") && !incident->elected)
        return label("the master on %s stepped down; these logs do not show who took over",
                     name_of(incident->lost));
    if (!strcmp(kind, "master-interrupted"))
        return label("the master on %s was away, and came back", name_of(incident->lost));
    if (incident->lost && !incident->elected)
        return label("the master on %s was lost, and %s", name_of(incident->lost),
                     incident->is_recorded ? "nothing took over" : "these logs show no takeover");
    if (incident->lost)
        return label("%s from %s to %s",
                     !strcmp(kind, "handover") ? "planned handover" : "failover",
                     name_of(incident->lost), name_of(incident->elected));
    if (incident->switch_lost)
        return label("%s", incident->switch_lost->detail);
    return label("%s", incident->broken ? "broken routes" : incident->opened->detail);
}

Label incident_headline(const IncidentSummary *summary)
{
    const Incident *incident = summary->incident;
    const Strings *hardware = &summary->evidence.hardware;
    return !incident->lost && !incident->switch_lost && hardware->count == 1
               ? label("%s; %s", headline(incident).text, hardware->items[0])
               : headline(incident);
}

Label outage_label(const Outage *outage)
{
    const Label hosts = hosts_label(&outage->hosts);
    if (outage_is_new_address(outage))
        return label("%s got a new %s at %s", hosts.text,
                     outage->reason == OUTAGE_LID_CHANGED ? "LID" : "GID",
                     clock_label(outage->began->time).text);
    const char *fate =
        outage->reason == OUTAGE_LINK_LOST ? "lost a link" : "could not be reached from some hosts";
    return outage->ended ? label("%s %s for %s", hosts.text, fate,
                                 span_label(outage->began, outage->ended).text)
                         : label("%s %s at %s, and no end of that is seen", hosts.text, fate,
                                 clock_label(outage->began->time).text);
}

static const char *loss_explanation(EventCause cause)
{
    if (cause == LOSS_HANDOVER)
        return "It stepped down and kept answering: a planned handover, not a crash.";
    if (cause == LOSS_EXITED)
        return "Its process ended while its host stayed up: a crash or a stop, not a handover.";
    if (cause == LOSS_HUNG)
        return "Its process still held the port but did not answer: a hang, not a handover.";
    if (cause == LOSS_UNREACHABLE)
        return "Its port left the fabric: its host crashed or lost its link; not a handover.";
    return "The evidence does not tell a crash from a planned change.";
}

/* As a sentence. */
static Label reason_of(const Event *event)
{
    Label reason = label("%s.", event->reason);
    reason.text[0] &= ~0x20;
    return reason;
}

static void write_loss(Output *output, const Event *lost)
{
    const bool is_long_ago = lost->time - lost->since >= DAY_MS / 2;
    if (lost->since == lost->time && !lost->recording)
        output_print(output, "  Master     %s ceased to be master at %s.\n", name_of(lost),
                     clock_label(lost->time).text);
    else
        output_print(output, "  Master     %s was last seen at %s and first missed at %s.\n",
                     name_of(lost), (is_long_ago ? time_label : clock_label)(lost->since).text,
                     clock_label(lost->time).text);
    output_print(output, "             %s\n",
                 lost->recording || !lost->reason ? loss_explanation(lost->cause)
                                                  : reason_of(lost).text);
}

static void write_master_summary(Output *output, const Incident *incident)
{
    const Event *lost = incident->lost, *elected = timed_election(incident);
    if (incident->two_masters)
        output_print(output, "  Masters    there were two %s.\n",
                     incident->one_master
                         ? label("for %s, until %s stopped being master",
                                 span_label(incident->two_masters, incident->one_master).text,
                                 name_of(incident->one_master))
                               .text
                     : incident->closed
                         ? label("until %s", clock_label(incident->closed->time).text).text
                         : "to the end of these events");
    if (incident->two_masters && !lost)
        return;
    if (lost)
        write_loss(output, lost);
    if (incident->gave_up)
        output_print(output, "  Standby    %s.\n",
                     incident->gave_up->reason ? incident->gave_up->reason
                                               : incident->gave_up->detail);
    if (elected && elected->since == elected->time)
        output_print(output, "  Takeover   %s became master at %s.\n", name_of(elected),
                     clock_label(elected->time).text);
    else if (elected)
        output_print(output, "  Takeover   %s became master between %s and %s.\n", name_of(elected),
                     clock_label(elected->since).text, clock_label(elected->time).text);
    if (lost && elected)
        output_print(output, "  No master  for %s.\n", span_label(lost, elected).text);
    else if (lost && !incident->elected && (incident->is_recorded || lost->cause != LOSS_HANDOVER))
        output_print(output, "  No master  %s.\n",
                     incident->is_recorded ? "until the recording ends"
                                           : "is seen again; give the standby's log too");
    if (has_subnet_up(incident))
        output_print(output, "  SUBNET UP  at %s, %s after the takeover.\n",
                     clock_label(incident->subnet_up->logged).text,
                     duration_label(time_to_subnet_up(incident)).text);
    else if (elected && !incident->is_recorded)
        output_print(output, "  SUBNET UP  is not in these logs.\n");
}

static void write_route_summary(Output *output, const Incident *incident)
{
    const Event *broken = incident->broken, *converged = incident->converged;
    if (!incident->is_recorded)
        return;
    if (broken) {
        output_print(output, "  Routes     were broken %s, for up to %s:\n             %s.\n",
                     converged ? label("for %s", span_label(broken, converged).text).text
                               : "and did not recover",
                     counted(incident->worst->count, "host pair").text, incident->worst->detail);
    } else if (incident->closed) {
        output_print(output, "  Routes     were not broken in any scan.\n");
    }
    if (converged && converged->recording)
        output_print(output, "  Converged  between %s and %s.\n",
                     clock_label(converged->since).text, clock_label(converged->time).text);
    if (!incident->closed)
        output_print(output, "  Not over   when the recording ends.\n");
    if (incident->gap)
        output_print(output, "  Gap        nothing was recorded from %s to %s.\n",
                     time_label(incident->gap->since).text, time_label(incident->gap->time).text);
}

static void write_some(Output *output, const char *title, const Strings *lines, const char *noun)
{
    output_print(output, "  %-10s %s%s\n", title,
                 lines->count ? counted(lines->count, noun).text : "none",
                 lines->count ? ":" : ".");
    const size_t shown = output_limit(output, lines->count, LINES_SHOWN);
    for (size_t i = 0; i < shown; i++)
        output_print(output, "             %s\n", lines->items[i]);
    output_omitted(output, "             ", lines->count - shown);
}

static void write_evidence(Output *output, const Evidence *evidence, bool has_plan)
{
    if (evidence->compared) {
        write_some(output, "New LIDs", &evidence->lids, "port");
        if (evidence->prefixes.count)
            write_some(output, "New GIDs", &evidence->prefixes, "port");
        write_some(output, "New tables", &evidence->tables, "switch");
        if (has_plan)
            write_some(output, "Left range", &evidence->strays, "port");
    } else {
        output_print(output, "  Changes    cannot be summed up: %s.\n", evidence->failure.text);
    }
    output_print(output, "  Before     %s\n  After      %s\n",
                 evidence->before ? evidence->before : "no snapshot",
                 evidence->after ? evidence->after : "no snapshot");
}

static int compare_most_hosts_first(const void *left, const void *right)
{
    const Outage *a = *(const Outage *const *)left, *b = *(const Outage *const *)right;
    return a->hosts.count != b->hosts.count ? ORDER(b->hosts.count, a->hosts.count) : ORDER(a, b);
}

static void write_hosts(Output *output, const IncidentSummary *summary)
{
    AUTO_FREE ARRAY(const Outage *) outages = {0};
    ARRAY_EACH (const Outage, outage, summary->outages)
        ARRAY_PUSH(outages, outage);
    ARRAY_SORT(outages, compare_most_hosts_first);
    const size_t shown = output_limit(output, outages.count, LINES_SHOWN);
    for (size_t i = 0; i < MIN(shown, outages.count); i++)
        output_print(output, "  %-10s %s.\n", i ? "" : "Hosts",
                     outage_label(outages.items[i]).text);
    output_omitted(output, "             ", outages.count - shown);
    if (!outages.count)
        output_print(output, "  Hosts      %s.\n",
                     summary->spared_all_hosts ? "none lost a link, a route or its LID in any scan"
                                               : "these events do not show which were affected");
}

static void write_switch(Output *output, const Incident *incident)
{
    if (incident->switch_back)
        output_print(output, "  Switch     was back at %s, after %s.\n",
                     time_label(incident->switch_back->time).text,
                     span_label(incident->switch_lost, incident->switch_back).text);
    else if (incident->switch_lost)
        output_print(output, "  Switch     is not seen again.\n");
}

void incident_write(Output *output, const IncidentSummary *summary)
{
    const Incident *incident = summary->incident;
    const Evidence *evidence = &summary->evidence;
    output_section(output);
    output_print(output, "Incident %u, %s: %s\n", summary->number,
                 time_label(incident->opened->time).text, incident_headline(summary).text);
    write_master_summary(output, incident);
    if (!incident->lost && !incident->two_masters)
        write_switch(output, incident);
    write_hosts(output, summary);
    if (evidence->hardware.count)
        write_some(output, "Hardware", &evidence->hardware, "change");
    write_route_summary(output, incident);
    if (incident->is_recorded)
        write_evidence(output, evidence, summary->has_plan);
}

static json_t *time_json(const Event *event, bool earliest)
{
    return event ? json_string(time_label(earliest ? event->since : event->time).text)
                 : json_null();
}

static json_t *span_json(const Event *start, const Event *end,
                         Millis (*measure)(const Event *, const Event *))
{
    return start && end ? json_real((double)measure(start, end) / 1000) : json_null();
}

static json_t *lines_json(const Strings *lines, bool known)
{
    json_t *array = known ? json_array() : json_null();
    for (size_t i = 0; known && i < lines->count; i++)
        json_array_append_new(array, json_string(lines->items[i]));
    return array;
}

static json_t *hosts_json_of(const IncidentSummary *summary)
{
    AUTO_FREE HostSet hosts = outages_hosts(&summary->outages);
    json_t *names = hosts.count || summary->spared_all_hosts ? json_array() : json_null();
    ARRAY_EACH (const Host *const, host, hosts)
        json_array_append_new(names, json_string((*host)->name));
    return names;
}

json_t *incident_json(const IncidentSummary *summary)
{
    const Incident *incident = summary->incident;
    const Evidence *evidence = &summary->evidence;
    const Event *lost = incident->lost, *elected = timed_election(incident);
    return json_pack(
        "{s:s, s:o, s:o, s:s?, s:s?, s:s?, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o, "
        "s:o, s:o, s:s?, s:s?, s:o, s:o, s:o, s:o, s:s?, s:o}",
        "kind", incident_kind(incident), "start", time_json(incident->opened, false), "end",
        time_json(incident->closed, false), "old_master", name_or_null(lost), "new_master",
        name_or_null(elected), "cause", lost ? event_cause_name(lost->cause) : NULL,
        "master_last_seen", time_json(lost, true), "master_first_missed", time_json(lost, false),
        "master_elected", time_json(elected, false), "no_master_seconds_min",
        span_json(lost, elected, shortest_between), "no_master_seconds_max",
        span_json(lost, elected, longest_between), "host_pairs_cut",
        incident->is_recorded
            ? json_integer((json_int_t)(incident->worst ? incident->worst->count : 0))
            : json_null(),
        "routes_broken_seconds_min",
        span_json(incident->broken, incident->converged, shortest_between),
        "routes_broken_seconds_max",
        span_json(incident->broken, incident->converged, longest_between), "routes_converged",
        time_json(incident->converged, false), "lids_changed",
        lines_json(&evidence->lids, evidence->compared), "prefixes_changed",
        lines_json(&evidence->prefixes, evidence->compared), "tables_changed",
        lines_json(&evidence->tables, evidence->compared), "left_range",
        lines_json(&evidence->strays, evidence->compared && summary->has_plan), "before",
        evidence->before, "after", evidence->after, "hardware",
        lines_json(&evidence->hardware, evidence->compared || evidence->hardware.count),
        "polls_missed",
        incident->gave_up ? json_integer((json_int_t)incident->gave_up->count) : json_null(),
        "subnet_up",
        incident->subnet_up ? json_string(time_label(incident->subnet_up->logged).text)
                            : json_null(),
        "subnet_up_seconds",
        has_subnet_up(incident) ? json_real((double)time_to_subnet_up(incident) / 1000)
                                : json_null(),
        "source", incident->opened ? incident->opened->source : NULL, "hosts",
        hosts_json_of(summary));
}
