#include "testing.h"

#include "analysis/trend/tracker.h"

#define DAY_MS 86400000LL
#define NIGHTS 7

typedef struct {
    Tracker tracker;
    Fabric *fabric;
    Counters *leaf, *host; /* the two ends of cn2's cable */
    Millis times[NIGHTS];
} Nights;

static Nights nights_start(const Millis *days)
{
    Nights nights = {.fabric = model_tree(1, 0, 2)};
    const Port *port = node_port(nights.fabric, model_named(nights.fabric, "cn2"), 1);
    nights.host = &fabric_edit_counters(nights.fabric)[port_id(nights.fabric, port)];
    nights.leaf = &fabric_edit_counters(nights.fabric)[port->peer];
    for (size_t night = 0; night < NIGHTS; night++)
        nights.times[night] = (days ? days[night] : (Millis)night + 1) * DAY_MS;
    nights.tracker.spans = spans_make(nights.times, NIGHTS);
    return nights;
}

static void nights_add(Nights *nights, size_t night)
{
    nights->fabric->scan.finished = nights->times[night];
    tracker_add(&nights->tracker, nights->fabric);
}

/* "rising 63" for each trend. */
static Label nights_finish(Nights *nights)
{
    Join found = {0};
    tracker_finish(&nights->tracker, nights->fabric);
    ARRAY_EACH (const Trend, trend, nights->tracker.trends)
        join_add(&found, "%s %u", trend_name(trend->kind), (unsigned)trend->total);
    tracker_free(&nights->tracker);
    fabric_free(nights->fabric);
    return join_label(&found);
}

static Label trend_of(const uint64_t readings[NIGHTS], const Millis *days)
{
    Nights nights = nights_start(days);
    for (size_t night = 0; night < NIGHTS; night++) {
        counter_set(nights.leaf, COUNTER_SYMBOL_ERRORS, readings[night],
                    readings[night] == UINT16_MAX);
        nights_add(&nights, night);
    }
    return nights_finish(&nights);
}

TEST(each_shape_has_its_name)
{
    static const struct {
        uint64_t readings[NIGHTS];
        const char *expected;
    } cases[] = {
        {{0, 1, 3, 7, 15, 31, 63}, "rising 63"},
        {{0, 100, 210, 330, 460, 600, 750}, "rising 750"},
        {{0, 0, 0, 0, 0, 0, 50}, "rising 50"},
        {{0, 10, 20, 30, 40, 50, 60}, "steady 60"},
        {{0, 1, 1, 2, 2, 3, 3}, "steady 3"},
        {{0, 0, 9000, 9000, 9000, 9000, 9000}, "burst 9000"},
        {{0, 1, 2, 3, 4, 9000, 9001}, "burst 9001"},
        {{9000, 9000, 9000, 9000, 9000, 9000, 9000}, ""},
        {{9000, 9000, 9000, 0, 0, 0, 0}, ""},
        {{9000, 9010, 9020, 10, 20, 30, 40}, "steady 60"},
        {{0, 30000, UINT16_MAX, UINT16_MAX, UINT16_MAX, UINT16_MAX, UINT16_MAX}, "rising 65535"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(trend_of(cases[i].readings, NULL).text, cases[i].expected);
}

TEST(a_steady_rate_is_steady_whatever_the_gaps)
{
    for (uint64_t seed = 0; seed < seed_count(300); seed++) {
        Random random = {seed};
        Millis days[NIGHTS];
        uint64_t readings[NIGHTS];
        for (size_t night = 0; night < NIGHTS; night++) {
            days[night] = (night ? days[night - 1] : 0) + 1 + random_below(&random, 9);
            readings[night] = (uint64_t)days[night] * 50;
        }
        assert_string_equal(
            trend_of(readings, days).text,
            label("steady %u", (unsigned)(readings[NIGHTS - 1] - readings[0])).text);
    }
}

TEST(a_reboot_and_a_new_adapter_are_no_spikes)
{
    for (int event = 0; event < 3; event++) {
        Nights nights = nights_start(NULL);
        nights.host->value[COUNTER_XMIT_PACKETS] = 1000;
        for (size_t night = 0; night < NIGHTS; night++) {
            nights.leaf->value[COUNTER_LINK_DOWNED] = night > 2 ? 2 : 0;
            if (night == 3 && event == 1)
                nights.host->value[COUNTER_XMIT_PACKETS] = 5;
            if (night == 3 && event == 2) {
                Node *node = model_named(nights.fabric, "cn2");
                map_put(&nights.fabric->nodes_by_guid, node->guid += 0x1000,
                        node_id(nights.fabric, node));
                nights.host->value[COUNTER_SYMBOL_ERRORS] = 700;
            }
            nights_add(&nights, night);
        }
        assert_string_equal(nights_finish(&nights).text, event ? "" : "burst 2");
    }
}

TEST(many_snapshots_share_the_spans)
{
    Millis times[1000];
    for (size_t i = 0; i < COUNT_OF(times); i++)
        times[i] = (Millis)(i * i) * 1000 + 1;
    const Spans spans = spans_make(times, COUNT_OF(times));
    double series[SPANS_MAX] = {0}, recent;
    for (size_t i = 1; i < COUNT_OF(times); i++)
        spans_spread(&spans, times[i - 1], times[i], (double)(times[i] - times[i - 1]), series);
    assert_int_equal(spans.count, SPANS_MAX);
    assert_int_equal(spans.edges[SPANS_MAX], times[COUNT_OF(times) - 1]);
    assert_int_equal(series_trend(&spans, series, 0, SPANS_MAX, &recent), TREND_STEADY);
    assert_float_equal(recent, 1, 1e-6);
}

RUN_TESTS(CASE(each_shape_has_its_name), CASE(a_steady_rate_is_steady_whatever_the_gaps),
          CASE(a_reboot_and_a_new_adapter_are_no_spikes), CASE(many_snapshots_share_the_spans))
