#include "src/record/incident_tracker.h"

#include "base/ranking.h"
#include "topo/parts/sms.h"

#define EVENTS_PER_KIND 50 /* from one scan; the snapshots hold the rest */
#define SCANS_BEFORE_BACKOFF 10
#define DOUBLINGS_MAX 24

static void emit(IncidentTracker *tracker, Event event, const char *snapshot, uint64_t count)
{
    TEXT_COPY(event.snapshot, snapshot);
    event.count = count;
    tracker->emit(tracker->context, event);
}

void incident_tracker_alarm(IncidentTracker *tracker, Millis time, const char *reason)
{
    tracker->scans_since_alarm = 0;
    tracker->is_settling = false;
    if (tracker->in_incident)
        return;
    time = MAX(time, tracker->closed_at);
    tracker->in_incident = true;
    tracker->routes_may_have_changed = false;
    if (!*tracker->before)
        TEXT_COPY(tracker->before, tracker->snapshot);
    emit(tracker, event_make(EVENT_INCIDENT_OPENED, time, time, 0, "", "%s", reason),
         tracker->before, 1);
}

/* The worst of some events of one kind, and a count of the rest. */
static void emit_worst(IncidentTracker *tracker, const Event *events, size_t count, Millis since)
{
    AUTO_FREE uint64_t *weights = NEW(uint64_t, count);
    for (size_t i = 0; i < count; i++)
        weights[i] = event_weight(&events[i]);
    AUTO_FREE bool *is_kept = heaviest_of(weights, count, EVENTS_PER_KIND);
    bool has_only_consequences_left = true;
    for (size_t i = 0; i < count; i++) {
        has_only_consequences_left &= is_kept[i] || events[i].is_consequence;
        if (!is_kept[i])
            continue;
        Event copy = event_copy(&events[i]);
        copy.since = since ? MIN(since, copy.time) : copy.since;
        emit(tracker, copy, tracker->snapshot, copy.count);
    }
    if (count <= EVENTS_PER_KIND)
        return;
    Event rest = event_make(events->kind, since ? since : events->since, events->time, 0, "",
                            "%zu more of this kind", count - EVENTS_PER_KIND);
    rest.is_consequence = has_only_consequences_left;
    emit(tracker, rest, tracker->snapshot, count - EVENTS_PER_KIND);
}

/* They happened after `since`, unless that is 0. The watch has already reported the SMs, with
 * better times. */
static void emit_some(IncidentTracker *tracker, const Timeline *events, Millis since)
{
    for (size_t first = 0, end = 0; first < events->count; first = end) {
        const Event *head = &events->items[first];
        while (end < events->count && events->items[end].kind == head->kind)
            end++;
        if (head->kind != CHANGE_SM)
            emit_worst(tracker, head, end - first, since);
    }
}

static bool has_one_master_in_charge(const Fabric *fabric)
{
    return fabric_master_count(fabric) == 1 &&
           port_owns_lid(fabric_port(fabric, fabric_master(fabric)->port),
                         fabric_port(fabric, fabric->origin)->sm_lid);
}

static void close_incident(IncidentTracker *tracker, Millis time, const char *detail)
{
    emit(tracker, event_make(EVENT_INCIDENT_CLOSED, time, time, 0, "", "%s", detail),
         tracker->snapshot, 1);
    tracker->in_incident = tracker->is_settling = false;
    tracker->closed_at = time;
    TEXT_COPY(tracker->before, tracker->snapshot);
}

static void emit_convergence(IncidentTracker *tracker, const Analysis *analysis)
{
    const Label detail =
        analysis->has_unknown
            ? label("routes are stable, and those that could be read reach their destinations")
            : label("routes are stable, and connect all %s",
                    counted(analysis->pairs, "host pair").text);
    emit(tracker,
         event_make(EVENT_ROUTES_CONVERGED, tracker->settled_since, tracker->settled_at, 0, "",
                    "%s", detail.text),
         tracker->snapshot, 1);
    tracker->broken = false;
}

/* A break that has only disappeared into a new hole is not repaired. */
static bool may_be_broken(const IncidentTracker *tracker, const Analysis *analysis)
{
    return analysis->has_breaks || (tracker->broken && analysis->has_unknown &&
                                    analysis->holes > tracker->holes_when_broken);
}

/* Sound routes count only once a second scan has found them unchanged. */
static void follow_incident(IncidentTracker *tracker, const Analysis *analysis, bool disturbed,
                            Millis period)
{
    const Fabric *fabric = analysis->fabric;
    const bool has_master = !disturbed && has_one_master_in_charge(fabric);
    const bool is_sound = has_master && !may_be_broken(tracker, analysis);
    tracker->scans_since_alarm++;
    if (is_sound && tracker->is_settling && analysis->is_stable) {
        if (tracker->routes_may_have_changed || tracker->broken)
            emit_convergence(tracker, analysis);
        close_incident(
            tracker, clock_wall(),
            analysis->has_unknown
                ? "there is a master, and the routes that could be read are working and stable"
                : "there is a master, and the routes are working and stable");
    } else if (has_master && tracker->scans_since_alarm > SCANS_BEFORE_BACKOFF &&
               incident_tracker_pause(tracker, 0, period) >= period) {
        /* Left open, it would swallow every later incident. */
        close_incident(tracker, clock_wall(), "there is a master, but the fabric has not settled");
    } else {
        tracker->is_settling = is_sound;
        tracker->settled_since =
            tracker->last_scan_started ? tracker->last_scan_started : fabric->scan.started;
        tracker->settled_at = fabric->scan.finished;
    }
}

/* NULL if the scan gives none. */
static const char *reason_to_open(const IncidentTracker *tracker, const Analysis *analysis,
                                  SmView sms, bool broke)
{
    ARRAY_EACH (const Event, event, analysis->changes)
        if (event->cause == REMOVAL_OF_SWITCH)
            return event->detail;
    if (broke)
        return "routes are broken";
    if (!fabric_master(analysis->fabric) && !sms.has_master)
        return "there is no master";
    return tracker->broken && !may_be_broken(tracker, analysis) ? "broken routes were mended"
                                                                : NULL;
}

void incident_tracker_scan(IncidentTracker *tracker, const Analysis *analysis, SmView sms,
                           bool alarmed, Millis period)
{
    const Fabric *fabric = analysis->fabric;
    const Millis time = fabric->scan.finished;
    const bool broke = analysis->has_breaks &&
                       (!tracker->broken || analysis->pairs_broken != tracker->pairs_broken);
    const char *reason = reason_to_open(tracker, analysis, sms, broke);
    /* Should an SM turn out to be lost, that belongs to this incident. */
    if (!tracker->in_incident && reason)
        incident_tracker_alarm(tracker, sms.open_since ? MIN(time, sms.open_since) : time, reason);
    if (*analysis->snapshot || analysis->save_failed)
        TEXT_COPY(tracker->snapshot, analysis->snapshot);
    emit_some(tracker, &analysis->changes, tracker->last_scan_started);
    emit_some(tracker, &analysis->flaps, 0);
    tracker->routes_may_have_changed |= analysis->routes_changed;
    if (broke) {
        Event event = event_make(EVENT_ROUTES_BROKEN,
                                 tracker->last_scan_started ? tracker->last_scan_started : time,
                                 time, 0, "", "%s", analysis->breaks.text);
        event_add_hosts(&event, &analysis->unreachable);
        emit(tracker, event, tracker->snapshot, analysis->pairs_broken);
        tracker->broken = true;
        tracker->pairs_broken = analysis->pairs_broken;
    }
    if (analysis->has_breaks)
        tracker->holes_when_broken = analysis->holes;
    if (tracker->in_incident)
        follow_incident(tracker, analysis, alarmed || sms.in_doubt_since, period);
    else if (!sms.in_doubt_since)
        TEXT_COPY(tracker->before, tracker->snapshot);
    tracker->has_sm_in_doubt = sms.in_doubt_since;
    tracker->last_scan_started = fabric->scan.started;
}

void incident_tracker_shift_clock(IncidentTracker *tracker, Millis step)
{
    Millis *times[] = {&tracker->last_scan_started, &tracker->closed_at, &tracker->settled_since,
                       &tracker->settled_at};
    times_shift(times, COUNT_OF(times), step);
}

Millis incident_tracker_pause(const IncidentTracker *tracker, Millis took, Millis period)
{
    if (!tracker->in_incident)
        return tracker->has_sm_in_doubt ? MIN(MAX(tracker->interval, took), period) : period;
    const unsigned late =
        tracker->is_settling
            ? 0
            : tracker->scans_since_alarm - MIN(tracker->scans_since_alarm, SCANS_BEFORE_BACKOFF);
    /* A fabric with faults gets at least as much rest as scanning. */
    return MIN(MAX(tracker->interval, took) << MIN(late, DOUBLINGS_MAX), MAX(period, took));
}
