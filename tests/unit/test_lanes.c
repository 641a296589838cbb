/* The search by lane, through a scan of a fabric whose SA and maps are modelled. */
#include "testing.h"

#include "topo/parts/lanes.h"
#include "topo/route/lane_loops.h"
#include "topo/route/trace.h"

#include <string.h>

#define LANES 4 /* that the models' ports run */
#define ATTR_LANE_MAP 0x17
#define SA_DATA 56
#define SA_NO_RECORDS 0x0300

typedef struct {
    const Fabric *truth;
    uint64_t seed;
    unsigned levels;   /* that the SA draws from; 0 for a level for each destination's switch */
    bool maps_vary;    /* otherwise SL n goes on VL n */
    NodeId plain_from; /* paths that start at this switch or a later one all get SL 0 */
    unsigned forced_lane;
    uint64_t fails_at; /* the first SA query that fails, counted from 1; or 0 */
    bool fails_silently;
    uint64_t sa_queries, map_queries;
} Policy;

static NodeId switch_of(const Fabric *fabric, uint32_t lid)
{
    return port_peer(fabric, fabric_lid_owner(fabric, lid))->node;
}

static unsigned level_for(const Policy *policy, uint32_t from, uint32_t to)
{
    if (policy->levels)
        return (unsigned)(hash_mix(policy->seed ^ (uint64_t)from << 32 ^ to << 16) %
                          policy->levels);
    return switch_of(policy->truth, from) >= policy->plain_from ? 0
                                                                : switch_of(policy->truth, to) % 2;
}

static unsigned lane_for(const Policy *policy, PortId out, unsigned in, unsigned level)
{
    const uint64_t turn = hash_mix(policy->seed + (out << 12 | in << 4 | level));
    return policy->forced_lane ? policy->forced_lane
                               : (unsigned)((policy->maps_vary ? turn : level) % LANES);
}

static bool answer(void *context, const Port *arrival, uint8_t mad[MAD_BYTES])
{
    Policy *policy = context;
    if (mad[1] == CLASS_SA) {
        assert_int_equal(read_field(mad + 16, 2), 0x35);
        const bool fails = ++policy->sa_queries >= policy->fails_at && policy->fails_at;
        uint8_t *record = mad + SA_DATA;
        record[53] = (uint8_t)(0x50 | level_for(policy, (uint32_t)read_field(record + 42, 2),
                                                (uint32_t)read_field(record + 40, 2)));
        set_status(mad, fails ? SA_NO_RECORDS : 0);
        return !fails || !policy->fails_silently;
    }
    if (mad[1] == CLASS_DIRECTED && read_field(mad + 16, 2) == ATTR_LANE_MAP) {
        const PortId out = port_node(policy->truth, arrival)->first_port + mad[23];
        for (unsigned level = 0; level < SERVICE_LEVELS; level += 2)
            mad[MAD_DATA_OFFSET + level / 2] =
                (uint8_t)(lane_for(policy, out, mad[22], level) << 4 |
                          lane_for(policy, out, mad[22], level + 1));
        set_status(mad, 0);
        policy->map_queries++;
    }
    return true;
}

/* Takes the truth, which lasts as long as the fake. */
static const Fabric *scan(Fabric *truth, Policy *policy, Fake **fake)
{
    policy->truth = truth;
    *fake = fake_create(truth, 0);
    fake_add_model(*fake, answer, policy);
    return scan_or_fail(*fake, PART_LANES);
}

/* Rings of `size` switches with hosts, each joined to the one before by a single cable. */
static Fabric *rings(unsigned count, unsigned size, unsigned hosts, Random *chords)
{
    Model model = {.lmc = chords && random_chance(chords, 20)};
    for (NodeId id = 0; id < count * size; id++)
        model_node(&model, NODE_SWITCH, (uint8_t)(hosts + 4), label("sw%u", id).text);
    for (NodeId id = 0; id < count * size; id++) {
        for (unsigned host = 0; host < hosts; host++)
            model_host(&model, id, label("cn%u", id * hosts + host).text);
        model_cable(&model, id, id / size * size + (id + 1) % size, RATE_4X_HDR);
        if (id && id % size == 0)
            model_cable(&model, id, id - size, RATE_4X_HDR);
    }
    if (chords && random_chance(chords, 50))
        model_cable(&model, random_below(chords, size), random_below(chords, size), RATE_4X_HDR);
    return model_finish(&model, count * size);
}

typedef ARRAY(uint64_t) Waits; /* the held buffer in the upper half, the awaited in the lower */

static void add_waits(const Policy *policy, const Port *source, uint32_t from, uint32_t to,
                      Waits *waits)
{
    const Fabric *fabric = policy->truth;
    Trace trace = trace_route(fabric, port_id(fabric, source), to);
    uint64_t held = NONE;
    for (size_t i = 1; i + 1 < trace.hops.count; i++) {
        const Hop *hop = &trace.hops.items[i];
        const PortId out = fabric_node(fabric, hop->node)->first_port + (unsigned)hop->out_port;
        const uint64_t buffer = out * LANES + lane_for(policy, out, (unsigned)hop->in_port,
                                                       level_for(policy, from, to));
        if (held != NONE)
            ARRAY_PUSH(*waits, held << 32 | buffer);
        held = buffer;
    }
    trace_free(&trace);
}

/* Follows every pair, then drains each buffer that waits for nothing. What is left is deadlocked.
 */
static bool can_deadlock(const Policy *policy)
{
    const Fabric *fabric = policy->truth;
    Waits waits = {0};
    for (uint32_t from = 1; from < 200; from++) {
        const Port *source = fabric_lid_owner(fabric, from);
        for (uint32_t to = 1; to < 200 && source && !port_on_switch(fabric, source); to++)
            if (fabric_lid_owner(fabric, to) &&
                !port_on_switch(fabric, fabric_lid_owner(fabric, to)))
                add_waits(policy, source, from, to, &waits);
    }
    for (size_t before = 0; before != waits.count;) {
        bool *is_waiting = NEW(bool, fabric->ports.count *LANES);
        ARRAY_EACH (const uint64_t, wait, waits)
            is_waiting[*wait >> 32] = true;
        before = waits.count;
        waits.count = 0;
        for (size_t i = 0; i < before; i++)
            if (is_waiting[(uint32_t)waits.items[i]])
                waits.items[waits.count++] = waits.items[i];
        free(is_waiting);
    }
    const bool is_stuck = waits.count;
    ARRAY_FREE(waits);
    return is_stuck;
}

TEST(the_verdict_is_that_of_following_every_pair)
{
    unsigned outcomes[2] = {0};
    for (uint64_t seed = 0; seed < seed_count(300); seed++) {
        Random random = {seed};
        Policy policy = {.seed = seed, .levels = 1 + (unsigned)(seed % 4), .maps_vary = seed % 3};
        Fake *fake;
        Fabric *truth =
            rings(1 + seed % 2, 5 + random_below(&random, 3), seed % 5 ? 1 : 2, &random);
        const Fabric *found = scan(truth, &policy, &fake);
        char *findings = findings_of(found, AREA_BIT(ROUTES));
        const bool expected = can_deadlock(&policy);
        REQUIRE(!strstr(findings, "assuming") && expected == !!strstr(findings, "lanes in use"),
                "seed %d: expected %d: %s", (int)seed, expected, findings);
        outcomes[expected] += policy.sa_queries > 0;
        free(findings);
        fabric_free(found);
        fake_destroy(fake);
    }
    assert_true(outcomes[false] > 30 && outcomes[true] > 30);
}

/* `words` is a part of the findings, or empty if there must be none. */
static void expect_verdict(Fabric *truth, Policy *policy, const char *words)
{
    Fake *fake;
    const Fabric *found = scan(truth, policy, &fake);
    char *findings = findings_of(found, AREA_BIT(ROUTES));
    REQUIRE(*words ? !!strstr(findings, words) : !*findings, "expected '%s': %s", words, findings);
    free(findings);
    fabric_free(found);
    fake_destroy(fake);
}

TEST(a_safe_cycle_does_not_vouch_for_another)
{
    expect_verdict(rings(1, 5, 1, NULL), &(Policy){.plain_from = NONE}, "");
    expect_verdict(rings(2, 5, 1, NULL), &(Policy){.plain_from = 5}, "lanes in use: sw5:");
}

TEST(the_sa_is_left_alone_after_one_failure)
{
    Policy refusing = {.plain_from = NONE, .fails_at = 10};
    expect_verdict(rings(1, 5, 1, NULL), &refusing, "the SA gave no path from cn");
    assert_int_equal(refusing.sa_queries, 10); /* the last of them all */
    Policy silent = {.plain_from = NONE, .fails_at = 1, .fails_silently = true};
    expect_verdict(rings(1, 5, 1, NULL), &silent, "the SA did not answer");
    assert_true(silent.sa_queries == 2 && !silent.map_queries);
}

TEST(past_the_bound_nothing_is_asked)
{
    Policy policy = {.plain_from = NONE};
    expect_verdict(rings(1, 5, 81, NULL), &policy, "more than the limit of 65,536 paths");
    assert_int_equal(policy.sa_queries + policy.map_queries, 0);
}

TEST(a_lane_that_drops_packets_clears_nothing)
{
    expect_verdict(rings(1, 5, 1, NULL), &(Policy){.forced_lane = 15}, "VL 15, which carries no");
    expect_verdict(rings(1, 5, 1, NULL), &(Policy){.forced_lane = LANES}, "VL 4, which carries no");
}

TEST(a_host_that_may_be_hidden_clears_nothing)
{
    Policy policy = {.truth = rings(1, 5, 2, NULL), .plain_from = NONE};
    Fake *fake = fake_create((Fabric *)policy.truth, 0);
    fake_add_model(fake, answer, &policy);
    fake_quirks(fake, "cn7")->mute = true;
    const Fabric *found = scan_or_fail(fake, PART_LANES);
    const LaneLoops loops = lane_loops_search(found);
    assert_true(loops.paths && !loops.cycle.count);
    assert_int_equal(loops.doubt.kind, LANE_DOUBT_ROUTES_UNREAD);
    fabric_free(found);
    fake_destroy(fake);
}

RUN_TESTS(CASE(the_verdict_is_that_of_following_every_pair),
          CASE(a_safe_cycle_does_not_vouch_for_another),
          CASE(the_sa_is_left_alone_after_one_failure), CASE(past_the_bound_nothing_is_asked),
          CASE(a_lane_that_drops_packets_clears_nothing),
          CASE(a_host_that_may_be_hidden_clears_nothing))
