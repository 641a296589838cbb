/* What the recorder makes of a series of scans. */
#include "testing.h"

#include "src/record/incident_tracker.h"
#include "topo/parts/counters.h"

#define PERIOD_MS 300000

static const SmView calm = {.has_master = true};

static void collect(void *context, Event event)
{
    ARRAY_PUSH(*(Timeline *)context, event);
}

static size_t count_of(const Timeline *events, EventKind kind)
{
    size_t count = 0;
    ARRAY_EACH (const Event, event, *events)
        count += event->kind == kind;
    return count;
}

static void scan_twice(IncidentTracker *tracker, const Analysis *analysis)
{
    incident_tracker_scan(tracker, analysis, calm, false, PERIOD_MS);
    incident_tracker_scan(tracker, analysis, calm, false, PERIOD_MS);
}

TEST(a_break_that_goes_out_of_sight_is_not_mended)
{
    Timeline events = {0};
    Fabric *fabric = model_tree(2, 1, 2);
    IncidentTracker tracker = {collect, &events, .interval = 1000};
    scan_twice(&tracker,
               &(Analysis){.fabric = fabric, .has_breaks = true, .pairs_broken = 4, .holes = 1});
    scan_twice(&tracker,
               &(Analysis){.fabric = fabric, .is_stable = true, .has_unknown = true, .holes = 2});
    assert_true(tracker.broken && !count_of(&events, EVENT_ROUTES_CONVERGED));
    /* A hole that was there all along does not keep the incident open. */
    scan_twice(&tracker,
               &(Analysis){.fabric = fabric, .is_stable = true, .has_unknown = true, .holes = 1});
    assert_true(!tracker.broken && count_of(&events, EVENT_ROUTES_CONVERGED) == 1);
    timeline_free(&events);
    fabric_free(fabric);
}

/* A letter for each scan after an alarm: s is sound and like the last, c is sound but changed, b is
 * broken, a has had an alarm, d has an SM in doubt. Gives the scan that closes, from 1; or 0. */
static size_t closing_scan(const char *scans)
{
    Timeline events = {0};
    Fabric *fabric = model_tree(2, 1, 2);
    IncidentTracker tracker = {collect, &events, .interval = 1000};
    size_t closing = 0;
    incident_tracker_alarm(&tracker, 1, "test");
    for (const char *scan = scans; *scan && !closing; scan++) {
        if (*scan == 'a')
            incident_tracker_alarm(&tracker, 1, "test");
        incident_tracker_scan(
            &tracker,
            &(Analysis){.fabric = fabric, .is_stable = *scan != 'c', .has_breaks = *scan == 'b'},
            (SmView){true, .in_doubt_since = *scan == 'd'}, *scan == 'a', PERIOD_MS);
        closing = count_of(&events, EVENT_INCIDENT_CLOSED) ? (size_t)(scan - scans) + 1 : 0;
    }
    timeline_free(&events);
    fabric_free(fabric);
    return closing;
}

TEST(an_incident_closes_only_when_a_second_scan_agrees)
{
    static const struct {
        const char *scans;
        size_t closing;
    } cases[] = {{"s", 0},    {"sss", 2},  {"css", 2},  {"scs", 3}, {"ccc", 0},
                 {"sbss", 4}, {"sass", 4}, {"sdss", 4}, {"bs", 0}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        REQUIRE(closing_scan(cases[i].scans) == cases[i].closing, "%s closes at scan %zu",
                cases[i].scans, closing_scan(cases[i].scans));
}

TEST(routes_that_break_under_a_slow_master_date_from_its_first_miss)
{
    Timeline events = {0};
    Fabric *fabric = model_tree(2, 1, 2);
    IncidentTracker tracker = {collect, &events, .interval = 1000};
    const SmView slow = {true, 5000, 5000};
    incident_tracker_scan(&tracker, &(Analysis){.fabric = fabric, .snapshot = "calm"}, calm, false,
                          PERIOD_MS);
    fabric->scan.finished = 9000;
    fabric_edit_sms(fabric)->items[0].state = SM_UNKNOWN;
    incident_tracker_scan(&tracker, &(Analysis){.fabric = fabric, .snapshot = "slow"}, slow, false,
                          PERIOD_MS);
    assert_int_equal(events.count, 0);
    assert_int_equal(incident_tracker_pause(&tracker, 10, PERIOD_MS), 1000);
    incident_tracker_scan(&tracker, &(Analysis){.fabric = fabric, .has_breaks = true}, slow, false,
                          PERIOD_MS);
    REQUIRE(events.count && events.items[0].kind == EVENT_INCIDENT_OPENED, "no incident");
    assert_int_equal(events.items[0].time, 5000);
    assert_string_equal(events.items[0].snapshot, "calm");
    timeline_free(&events);
    fabric_free(fabric);
}

#define UNREAD UINT64_MAX

/* Sets the counters at both ends of leaf1's first cable to a spine, and gives the outages told. */
static uint64_t downs_at(FlapCounter *flap_counter, Fabric *fabric, uint64_t here, uint64_t there,
                         bool is_cabled)
{
    Port *port = &fabric->ports.items[model_named(fabric, "leaf1")->first_port];
    while (!port_neighbour_switch(fabric, port))
        port++;
    const PortId ends[] = {port_id(fabric, port), port->peer};
    const uint64_t values[] = {here, there};
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        Counters *counters = &fabric_edit_counters(fabric)[ends[i]];
        *counters = (Counters){0};
        if (values[i] != UNREAD)
            counter_set(counters, COUNTER_LINK_DOWNED, values[i], false);
        fabric->ports.items[ends[i]].link = is_cabled ? LINK_CABLED : LINK_NONE;
    }
    Timeline events = flap_counter_update(flap_counter, fabric);
    assert_true(events.count <= 1);
    const uint64_t reported = events.count ? events.items[0].count : 0;
    timeline_free(&events);
    return reported;
}

TEST(each_outage_that_no_scan_saw_is_told_once)
{
    FlapCounter flap_counter = {0};
    Fabric *fabric = model_tree(2, 1, 2);
    assert_int_equal(downs_at(&flap_counter, fabric, 7, 9, true),
                     0); /* from before the recording */
    assert_int_equal(downs_at(&flap_counter, fabric, 9, 11, true), 2);
    assert_int_equal(downs_at(&flap_counter, fabric, UNREAD, UNREAD, true), 0);
    assert_int_equal(downs_at(&flap_counter, fabric, 10, 12, true), 1);
    assert_int_equal(downs_at(&flap_counter, fabric, 11, UNREAD, false),
                     0); /* the scan saw this one */
    assert_int_equal(downs_at(&flap_counter, fabric, 11, 13, true), 0);
    assert_int_equal(downs_at(&flap_counter, fabric, 0, 0, true), 0); /* cleared */
    assert_int_equal(downs_at(&flap_counter, fabric, 5, 5, true), 5);
    assert_int_equal(downs_at(&flap_counter, fabric, 2, 2, true),
                     2); /* cleared, and down twice since */
    flap_counter_free(&flap_counter);
    fabric_free(fabric);
}

RUN_TESTS(CASE(a_break_that_goes_out_of_sight_is_not_mended),
          CASE(an_incident_closes_only_when_a_second_scan_agrees),
          CASE(routes_that_break_under_a_slow_master_date_from_its_first_miss),
          CASE(each_outage_that_no_scan_saw_is_told_once))
