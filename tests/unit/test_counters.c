/* Counters over time, and from hosts that may not ask everyone. Times are on the fake's clock. */
#include "testing.h"

#include "io/snapshot/snapshot.h"
#include "mad/read/own_drops.h"
#include "topo/model/labels.h"
#include "topo/parts/samples.h"

#include <string.h>
#include <unistd.h>

#define SECOND UINT64_C(1000000)
#define BYTES_PER_US_AT_1_GBPS 125

/* A scanned fabric, and the engine to read its counters again. */
typedef struct {
    Fake *fake;
    Engine *engine;
    const Fabric *seen;
} Watched;

static const Port *port_of(const Fabric *fabric, const char *name, unsigned number)
{
    return node_port(fabric, model_named(fabric, name), number);
}

static uint64_t *true_counters(Fake *fake, const char *name, unsigned number)
{
    return fabric_edit_counters(
               fake->truth)[port_id(fake->truth, port_of(fake->truth, name, number))]
        .value;
}

static Watched watch(Fake *fake, const ScanRequest *request)
{
    const EngineOptions options = engine_defaults();
    Error error;
    Watched watched = {fake, engine_create(&fake->transport, &options), NULL};
    watched.seen = scan_fabric(watched.engine, request, &error);
    REQUIRE(watched.seen, "%s", error.text);
    return watched;
}

/* Returns how many MADs it took. */
static uint64_t refresh(Watched *watched)
{
    Error error;
    const uint64_t sent = watched->fake->sent;
    const Fabric *fresh = scan_counters(watched->engine, watched->seen, 1000, NULL, &error);
    REQUIRE(fresh, "%s", error.text);
    fabric_free(watched->seen);
    watched->seen = fresh;
    return watched->fake->sent - sent;
}

static void finish(Watched *watched)
{
    assert_null(watched->fake->violation);
    fabric_free(watched->seen);
    engine_destroy(watched->engine);
    fake_destroy(watched->fake);
}

/* "xmit rcv utilization wait errors", with ? for unknown. */
static Label traffic_of(const Fabric *fabric, const char *name, unsigned number)
{
    static bool (*const getters[])(const Fabric *, const Port *, double *) = {
        port_xmit_gbps, port_rcv_gbps, port_utilization, port_wait_per_second};
    const Port *port = port_of(fabric, name, number);
    Label line = {""};
    double value;
    uint64_t errors;
    for (size_t i = 0; i < COUNT_OF(getters); i++)
        line = label("%s%s ", line.text,
                     getters[i](fabric, port, &value) ? label("%.2g", value).text : "?");
    return label("%s%s", line.text,
                 port_new_errors(fabric, port, &errors) ? grouped_digits(errors).text : "?");
}

static void flow(Fake *fake)
{
    uint64_t *value = true_counters(fake, "cn8", 1);
    value[COUNTER_XMIT_BYTES] = fake->now * 20 * BYTES_PER_US_AT_1_GBPS;
    value[COUNTER_RCV_BYTES] = fake->now * 50 * BYTES_PER_US_AT_1_GBPS;
    value[COUNTER_XMIT_WAIT] = fake->now * 3;
}

TEST(rates_rest_on_each_port_s_own_two_replies)
{
    for (uint64_t seed = 0; seed < 50; seed++) {
        Fake *fake = fake_create(model_tree(2, 2, 4), seed);
        fake->features.has_extended_errors = seed % 2;
        fake->mischief.loss = 5; /* so that no two ports have the same span */
        fake->before_send = flow;
        Watched watched = watch(fake, &(ScanRequest){.parts = PART_SAMPLES, .sample_ms = 500});
        assert_string_equal(traffic_of(watched.seen, "cn8", 1).text, "20 50 0.25 3e+06 0");
        assert_string_equal(traffic_of(watched.seen, "leaf1", 1).text, "0 0 0 0 0");
        double seconds = 0;
        assert_true(port_sample_seconds(watched.seen, port_of(watched.seen, "cn8", 1),
                                        COUNTER_RCV_BYTES, &seconds) &&
                    seconds >= 0.5);
        finish(&watched);
    }
}

TEST(a_refresh_asks_for_counters_and_nothing_else)
{
    for (unsigned wide = 0; wide < 2; wide++) {
        Fake *fake = fake_create(model_tree(2, 2, 4), 0);
        fake->features.has_extended_errors = wide;
        Watched watched = watch(fake, &(ScanRequest){.parts = PARTS_FULL});
        assert_false(watched.seen->parts & PART_SAMPLES);
        const size_t ports = watched.seen->ports.count - watched.seen->nodes.count;
        for (int round = 0; round < 3; round++)
            assert_int_equal(refresh(&watched), ports * (2 - wide));
        assert_string_equal(fabric_difference(fake->truth, watched.seen, PARTS_FULL).text, "");
        assert_int_equal(watched.seen->holes.count, 0);
        finish(&watched);
    }
}

TEST(what_was_cleared_wrapped_or_saturated_is_unknown)
{
    static const struct {
        Counter counter;
        bool narrow;
        uint64_t before, after;
        const char *expected;
    } cases[] = {
        {COUNTER_SYMBOL_ERRORS, false, 5, 12, "0 0 0 0 7"},
        {COUNTER_SYMBOL_ERRORS, false, 5, 2, "0 0 0 ? ?"},
        {COUNTER_SYMBOL_ERRORS, false, 5, 65535, "0 0 0 0 ?"},
        {COUNTER_LINK_DOWNED, false, 255, 255, "0 0 0 0 ?"},
        {COUNTER_XMIT_WAIT, false, 5, UINT32_MAX, "0 0 0 ? 0"},
        {COUNTER_XMIT_BYTES, false, 4000, 400, "? ? ? 0 0"},
        {COUNTER_XMIT_BYTES, false, 0, 26000000000, "2.1e+02 0 1 0 0"},
        {COUNTER_XMIT_BYTES, false, 0, 30000000000, "? ? ? 0 0"},
        {COUNTER_RCV_BYTES, true, 0, 1000000000, "0 8 0.04 0 0"},
        {COUNTER_RCV_BYTES, true, 0, 20000000000, "0 ? ? 0 0"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Fake *fake = fake_create(model_tree(1, 0, 2), 0);
        fake->features.lacks_extended_counters = cases[i].narrow;
        true_counters(fake, "cn2", 1)[cases[i].counter] = cases[i].before;
        Watched watched = watch(fake, &(ScanRequest){.parts = PART_TRAFFIC});
        true_counters(fake, "cn2", 1)[cases[i].counter] = cases[i].after;
        refresh(&watched);
        assert_string_equal(traffic_of(watched.seen, "cn2", 1).text, cases[i].expected);
        assert_int_equal(watched.seen->holes.count, 0);
        finish(&watched);
    }
}

TEST(a_reply_that_took_long_gives_growth_but_no_rate)
{
    Fake *fake = fake_create(model_tree(1, 0, 2), 0);
    Watched watched = watch(fake, &(ScanRequest){.parts = PART_TRAFFIC});
    fake_quirks(fake, "cn2")->slowness_us = 150000;
    true_counters(fake, "cn2", 1)[COUNTER_RCV_ERRORS] = 3;
    refresh(&watched);
    assert_string_equal(traffic_of(watched.seen, "cn2", 1).text, "? ? ? ? 3");
    finish(&watched);
}

static void swap_lids(Fabric *truth, const char *first, const char *second)
{
    Port *a = (Port *)port_of(truth, first, 1), *b = (Port *)port_of(truth, second, 1);
    const uint16_t a_lid = a->lid, b_lid = b->lid;
    truth->lid_owner[a->lid = b_lid] = port_id(truth, a);
    truth->lid_owner[b->lid = a_lid] = port_id(truth, b);
    ARRAY_EACH (const NodeId, id, truth->switches) {
        Lft *lft = &truth->nodes.items[*id].lft;
        const int to_a = lft_get(lft, a_lid);
        lft_set(lft, a_lid, lft_get(lft, b_lid));
        lft_set(lft, b_lid, to_a);
    }
}

TEST(another_port_s_counters_are_never_new_errors)
{
    Fake *fake = fake_create(model_tree(2, 1, 3), 0);
    true_counters(fake, "cn2", 1)[COUNTER_SYMBOL_ERRORS] = 500;
    Watched watched = watch(fake, &(ScanRequest){.parts = PART_TRAFFIC});
    swap_lids(fake->truth, "cn2", "cn5");
    swap_lids(fake->truth, "cn3", "cn6"); /* nothing in their counters tells */
    for (int round = 0; round < 2; round++) {
        refresh(&watched);
        assert_int_equal(watched.seen->holes.count, 4);
        assert_int_equal(watched.seen->holes.items[0].cause, CAUSE_CHANGED);
        assert_string_equal(traffic_of(watched.seen, "cn5", 1).text, "? ? ? ? ?");
        assert_null(port_counters(watched.seen, port_of(watched.seen, "cn3", 1)));
        assert_string_equal(traffic_of(watched.seen, "cn4", 1).text, "0 0 0 0 0");
    }
    finish(&watched);
}

TEST(a_lid_that_falls_silent_is_a_hole_until_the_next_scan)
{
    Fake *fake = fake_create(model_tree(1, 0, 3), 0);
    Watched watched = watch(fake, &(ScanRequest){.parts = PART_TRAFFIC});
    fake_quirks(fake, "cn2")->mute = true;
    refresh(&watched);
    assert_int_equal(watched.seen->holes.count, 1);
    assert_null(port_counters(watched.seen, port_of(watched.seen, "cn2", 1)));
    fake_quirks(fake, "cn2")->mute = false;
    for (int round = 0; round < 2; round++) {
        refresh(&watched);
        assert_int_equal(watched.seen->holes.count, 1);
        assert_string_equal(traffic_of(watched.seen, "cn2", 1).text, "? ? ? ? ?");
        assert_string_equal(traffic_of(watched.seen, "cn3", 1).text, "0 0 0 0 0");
    }
    finish(&watched);
}

TEST(hosts_that_go_dark_do_not_cost_the_switches_refresh)
{
    Fake *fake = fake_create(model_tree(10, 2, 10), 0);
    Watched watched = watch(fake, &(ScanRequest){.parts = PART_TRAFFIC});
    for (unsigned host = 2; host <= 100; host++)
        fake_quirks(fake, label("cn%u", host).text)->mute = true;
    refresh(&watched);
    assert_in_range(watched.seen->holes.count, 99, 100); /* cn1 may be given up with the rest */
    assert_string_equal(traffic_of(watched.seen, "leaf10", 12).text, "0 0 0 0 0");
    assert_in_range(fake->now, 0, 12 * SECOND);
    finish(&watched);
}

TEST(only_ports_that_match_are_asked_and_a_snapshot_keeps_their_rates)
{
    Selectors selectors = {0};
    Error error;
    assert_true(selectors_parse(&selectors, "cn8", &error));
    Fake *fake = fake_create(model_tree(2, 2, 4), 0);
    fake->before_send = flow;
    Watched watched = watch(fake, &(ScanRequest){.parts = PART_SAMPLES, .counted = &selectors});
    assert_int_equal(fake->pma_sent, 2 * (1 + 2 + 2)); /* both ends of its cable */
    assert_in_range(fake->now, 5 * SECOND, 5 * SECOND + SECOND / 10);
    assert_int_equal(watched.seen->holes.count, 0);

    char path[] = "/tmp/fabscan-samples-XXXXXX";
    close(mkstemp(path));
    assert_true(snapshot_write(watched.seen, 0, path, &error));
    const Fabric *loaded = snapshot_read_path(path, NULL, &error);
    unlink(path);
    REQUIRE(loaded && (loaded->parts & PART_SAMPLES), "%s", error.text);
    assert_string_equal(traffic_of(loaded, "cn8", 1).text, "20 50 0.25 3e+06 0");
    assert_string_equal(traffic_of(loaded, "cn7", 1).text, "? ? ? ? ?");
    fabric_free(loaded);
    selectors_free(&selectors);
    finish(&watched);
}

/* The switch next to this host counts each packet for which it has no route. */
static void count_unrouted(Fake *fake)
{
    true_counters(fake, "leaf1", 1)[COUNTER_RELAY_ERRORS] =
        fake->pma_lost + *(const uint64_t *)fake->context;
}

static void remove_routes_to(Fabric *truth, const char *leaf)
{
    Lft *lft = &model_named(truth, "leaf1")->lft;
    lft_set(lft, port_of(truth, leaf, 0)->lid, LFT_NO_ROUTE);
    NODE_PORTS_EACH (port, truth, model_named(truth, leaf))
        if (port->peer != NONE && !port_neighbour_switch(truth, port))
            lft_set(lft, port_peer(truth, port)->lid, LFT_NO_ROUTE);
}

static uint64_t relay_growth(const Counters *before, const Fabric *fabric)
{
    return counter_growth(before, port_counters(fabric, port_of(fabric, "leaf1", 1)),
                          COUNTER_RELAY_ERRORS);
}

TEST(our_own_lost_queries_are_not_the_fabric_s_errors)
{
    for (unsigned has_routes = 0; has_routes < 2; has_routes++) {
        uint64_t others = 0;
        AUTO(map_free) Map drops = {0};
        const ScanRequest request = {.parts = has_routes ? PARTS_FULL : PART_TRAFFIC,
                                     .own_drops = &drops};
        Fake *fake = fake_create(model_tree(2, 1, 4), 0);
        fake->context = &others;
        fake->before_send = count_unrouted;
        Watched watched = watch(fake, &request);
        const Counters baseline = *port_counters(watched.seen, port_of(watched.seen, "leaf1", 1));
        remove_routes_to(fake->truth, "leaf2");
        true_counters(fake, "leaf1", 2)[COUNTER_RELAY_ERRORS] = 3; /* not on the way */
        refresh(&watched);
        const uint64_t lost = fake->pma_lost;
        assert_in_range(lost, 1, (PER_NODE_MAX + 4) * 7 + 1);
        assert_string_equal(traffic_of(watched.seen, "leaf1", 1).text, "0 0 0 0 0");
        assert_string_equal(traffic_of(watched.seen, "leaf1", 2).text, "0 0 0 0 3");
        const size_t holes = watched.seen->holes.count;
        refresh(&watched);
        assert_string_equal(traffic_of(watched.seen, "leaf1", 1).text, "0 0 0 0 0");
        others = 5;
        refresh(&watched);
        assert_string_equal(traffic_of(watched.seen, "leaf1", 1).text, "0 0 0 0 5");
        assert_int_equal(fake->pma_lost, lost);
        assert_int_equal(watched.seen->holes.count, holes);
        assert_int_equal(relay_growth(&baseline, watched.seen), 5);

        own_drops_remember(&drops, watched.seen);
        Watched again = watch(fake, &request);
        assert_in_range(relay_growth(&baseline, again.seen), has_routes ? 5 : 0, 5);
        fabric_free(again.seen);
        engine_destroy(again.engine);
        finish(&watched);
    }
}

typedef struct {
    Fake *fake;
    bool switches_check, adapters_check;
    unsigned violations;
} Partition;

/* cn30 is the only full member. */
static bool model_partition(void *context, const Port *arrival, uint8_t mad[MAD_BYTES])
{
    Partition *partition = context;
    const Fabric *truth = partition->fake->truth;
    const bool is_full = arrival == port_of(truth, "cn30", 1);
    if (mad[1] == CLASS_DIRECTED && read_field(mad + 16, 2) == ATTR_PKEY_TABLE) {
        write_field(mad + MAD_DATA_OFFSET, is_full ? 0xFFFF : 0x7FFF, 2);
        set_status(mad, 0);
    }
    const bool drops =
        mad[1] == CLASS_PERFORMANCE && !is_full && port_id(truth, arrival) != truth->origin &&
        (port_on_switch(truth, arrival) ? partition->switches_check : partition->adapters_check);
    partition->violations += drops;
    return !drops;
}

TEST(a_limited_member_reads_what_it_may_and_says_why_not_the_rest)
{
    for (unsigned checking = 0; checking < 3; checking++) {
        Fake *fake = fake_create(model_tree(10, 2, 10), 0);
        Partition partition = {fake, checking > 1, checking > 0, 0};
        fake->transport.is_limited_member = true;
        fake_add_model(fake, model_partition, &partition);
        const Fabric *found = scan_or_fail(fake, PART_TRAFFIC);
        assert_int_equal(found->holes.count, (checking > 0 ? 98 : 0) + (checking > 1 ? 12 : 0));
        ARRAY_EACH (const Hole, hole, found->holes)
            assert_non_null(strstr(hole_label(found, hole).text,
                                   "only limited members of the default partition"));
        assert_non_null(port_counters(found, port_of(found, "cn30", 1)));
        assert_in_range(partition.violations, 0, UINT64_C(8) * 7 * checking);
        assert_in_range(fake->now, 0, 2 * SECOND * checking + SECOND / 2);
        fabric_free(found);
        fake_destroy(fake);
    }
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the signature is AgentModel's */
static bool silence_adapters(void *context, const Port *arrival, uint8_t mad[MAD_BYTES])
{
    return mad[1] != CLASS_PERFORMANCE || port_on_switch(context, arrival);
}

TEST(silent_adapters_do_not_cost_the_switches_counters)
{
    Fake *fake = fake_create(model_tree(10, 2, 10), 0);
    fake_add_model(fake, silence_adapters, fake->truth);
    const Fabric *found = scan_or_fail(fake, PART_TRAFFIC);
    assert_int_equal(found->holes.count, 100);
    assert_non_null(port_counters(found, port_of(found, "leaf10", 12)));
    fabric_free(found);
    fake_destroy(fake);
}

RUN_TESTS(CASE(our_own_lost_queries_are_not_the_fabric_s_errors),
          CASE(rates_rest_on_each_port_s_own_two_replies),
          CASE(a_refresh_asks_for_counters_and_nothing_else),
          CASE(what_was_cleared_wrapped_or_saturated_is_unknown),
          CASE(a_reply_that_took_long_gives_growth_but_no_rate),
          CASE(another_port_s_counters_are_never_new_errors),
          CASE(a_lid_that_falls_silent_is_a_hole_until_the_next_scan),
          CASE(hosts_that_go_dark_do_not_cost_the_switches_refresh),
          CASE(only_ports_that_match_are_asked_and_a_snapshot_keeps_their_rates),
          CASE(a_limited_member_reads_what_it_may_and_says_why_not_the_rest),
          CASE(silent_adapters_do_not_cost_the_switches_counters))
