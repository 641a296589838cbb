/* A misbehaving fabric. The scan ends, and its result is either exactly the truth or marked
 * incomplete at the right place. All times are on the fake's virtual clock. */
#include "testing.h"

#include "analysis/compare/diff.h"
#include "base/limits.h"
#include "topo/model/labels.h"
#include "topo/parts/topology.h"

#include <string.h>

#define SECOND 1000000

TEST(five_percent_loss_costs_nothing)
{
    for (uint64_t seed = 0; seed < seed_count(500); seed++) {
        Fake *fake = fake_create(model_random(&(Random){seed}), seed);
        fake->mischief = (Mischief){.loss = 5, .unreported = 20};
        expect_exact_scan(fake, PARTS_FULL, seed);
        assert_in_range(fake->most_in_flight, 1, 8);
        fake_destroy(fake);
    }
}

TEST(late_duplicate_foreign_reordered_and_busy_replies_cost_nothing)
{
    for (uint64_t seed = 0; seed < seed_count(500); seed++) {
        Fake *fake = fake_create(model_random(&(Random){seed}), seed);
        fake->mischief = (Mischief){.late = 3, .duplicate = 10, .foreign = 10, .busy = 20};
        fake->jitter_us = 50000;
        expect_exact_scan(fake, PARTS_FULL, seed);
        fake_destroy(fake);
    }
}

static void expect_port_true(const Fabric *found, const Port *port, const Fabric *truth,
                             unsigned seed)
{
    const Port *real = port_counterpart(found, port, truth);
    const Label name = port_label(found, port);
    const uint64_t guid = port_node(found, port)->guid;
    REQUIRE(real, "seed %u: %s does not exist", seed, name.text);
    REQUIRE(!port->has_lid || port->lid == real->lid, "seed %u: wrong LID on %s", seed, name.text);
    REQUIRE(port->peer == NONE ||
                port_counterpart(found, port_peer(found, port), truth) == port_peer(truth, real),
            "seed %u: wrong cable on %s", seed, name.text);
    REQUIRE(port->link != LINK_NONE || real->peer == NONE, "seed %u: %s is not down", seed,
            name.text);
    REQUIRE(port->link != LINK_SILENT || has_hole(found, &hole_peer, guid, port->number),
            "seed %u: no hole behind %s", seed, name.text);
    const bool is_unread = port_is_endpoint(found, port)
                               ? !port->has_lid
                               : port_on_switch(found, port) && !port->state;
    REQUIRE(!is_unread || has_hole(found, &hole_port, guid, port->number), "seed %u: no hole at %s",
            seed, name.text);
}

/* Whatever the result states is true, and whatever it leaves open has its hole. */
static void expect_true_or_marked(const Fabric *found, const Fabric *truth, unsigned seed)
{
    ARRAY_EACH (const Port, port, found->ports)
        expect_port_true(found, port, truth, seed);
    ARRAY_EACH (const Node, node, found->nodes) {
        const Node *real = fabric_find_node(truth, node->guid);
        REQUIRE(node->has_description ? !strcmp(node->description, real->description)
                                      : has_hole(found, &hole_description, node->guid, -1),
                "seed %u: description of %s", seed, real->label);
        const bool is_marked = has_hole(found, &part_routes.hole, node->guid, 0) ||
                               has_hole(found, &part_switch_info.hole, node->guid, 0) ||
                               has_hole(found, &hole_node, node->guid, 0);
        for (uint32_t lid = 1; lid < real->lft.size; lid++)
            REQUIRE(lft_get(&node->lft, lid) == LFT_UNREAD
                        ? is_marked
                        : lft_get(&node->lft, lid) == lft_get(&real->lft, lid),
                    "seed %u: table of %s", seed, real->label);
    }
    REQUIRE(found->holes.count || found->nodes.count == truth->nodes.count,
            "seed %u: nodes are missing without a hole", seed);
}

TEST(heavy_loss_leaves_holes_and_no_lies)
{
    size_t incomplete = 0;
    for (unsigned seed = 0; seed < seed_count(500); seed++) {
        Fake *fake = fake_create(model_random(&(Random){seed}), seed);
        fake->mischief = (Mischief){.loss = 20 + seed % 40, .unreported = 20, .late = 5, .busy = 5};
        const Fabric *found = fake_scan(fake, PARTS_FULL);
        if (found)
            expect_true_or_marked(found, fake->truth, seed);
        incomplete += !found || found->holes.count;
        fabric_free(found);
        fake_destroy(fake);
    }
    assert_in_range(incomplete, seed_count(500) / 10, seed_count(500) - 1);
}

static bool is_unanswering(const Quirks *quirks)
{
    return quirks->mute || quirks->m_key || quirks->refuses == ATTR_NODE_INFO;
}

static size_t count_reachable(const Fake *fake)
{
    const Fabric *truth = fake->truth;
    const Port *origin = fabric_port(truth, truth->origin);
    bool *seen = NEW(bool, truth->nodes.count);
    size_t count = 1;
    seen[origin->node] = true;
    for (size_t before = 0; before < count;) {
        before = count;
        ARRAY_EACH (const Port, port, truth->ports) {
            const NodeId far = port->peer == NONE ? port->node : port_peer(truth, port)->node;
            if (seen[port->node] && !seen[far] && (port == origin || port_on_switch(truth, port)) &&
                !is_unanswering(&fake->quirks[far])) {
                seen[far] = true;
                count++;
            }
        }
    }
    free(seen);
    return count;
}

TEST(a_node_that_does_not_answer_costs_only_itself)
{
    for (unsigned seed = 0; seed < seed_count(500); seed++) {
        Random random = {seed};
        Fake *fake = fake_create(model_random(&random), seed);
        for (NodeId id = 0; id < fake->truth->nodes.count; id++) {
            static const Quirks kinds[] = {{.mute = true},
                                           {.m_key = 7},
                                           {.refuses = ATTR_NODE_INFO},
                                           {.refuses = ATTR_NODE_DESCRIPTION},
                                           {.ignores = ATTR_NODE_DESCRIPTION},
                                           {.refuses = ATTR_SWITCH_INFO},
                                           {.ignores = ATTR_LINEAR_TABLE},
                                           {.refuses = ATTR_VENDOR_PORT_INFO},
                                           {.slowness_us = 500000}};
            if (id != fabric_port(fake->truth, fake->truth->origin)->node &&
                random_chance(&random, 20))
                fake->quirks[id] = kinds[random_below(&random, COUNT_OF(kinds))];
        }
        const Fabric *found = scan_or_fail(fake, PARTS_FULL);
        expect_true_or_marked(found, fake->truth, seed);
        REQUIRE(found->nodes.count == count_reachable(fake), "seed %u: %zu nodes instead of %zu",
                seed, found->nodes.count, count_reachable(fake));
        fabric_free(found);
        fake_destroy(fake);
    }
}

TEST(the_right_m_key_opens_a_protected_fabric)
{
    Fake *fake = fake_create(model_tree(2, 2, 2), 0);
    for (NodeId id = 0; id < fake->truth->nodes.count; id++)
        fake->quirks[id].m_key = SECRET_KEY;
    EngineOptions options = engine_defaults();
    assert_null(fake_scan(fake, 0));
    options.m_key = SECRET_KEY;
    const Fabric *found = fake_scan_with(fake, &options, &(ScanRequest){.parts = PARTS_FULL});
    assert_string_equal(fabric_difference(fake->truth, found, PARTS_FULL).text, "");
    fabric_free(found);
    fake_destroy(fake);
}

static void expect_twelve_silent_ports_soon(Fabric *truth)
{
    Fake *fake = fake_create(truth, 0);
    fake_quirks(fake, "spine2")->mute = true;
    const Fabric *found = scan_or_fail(fake, PART_ROUTES);
    assert_int_equal(found->nodes.count, truth->nodes.count - 1);
    assert_int_equal(found->holes.count, 12);
    print_message("a mute switch with 12 cables cost %.1f s\n", (double)fake->now / SECOND);
    assert_in_range(fake->now, 0, 7 * SECOND); /* one cable after another would take 24 */
    fabric_free(found);
    fake_destroy(fake);
}

TEST(a_mute_switch_with_a_dozen_cables_costs_a_few_seconds)
{
    expect_twelve_silent_ports_soon(model_tree(12, 2, 2));
    Model model = {0};
    const NodeId leaf = model_node(&model, NODE_SWITCH, 16, "leaf1"),
                 spine = model_node(&model, NODE_SWITCH, 16, "spine2");
    for (int cable = 0; cable < 12; cable++)
        model_cable(&model, leaf, spine, RATE_4X_HDR);
    expect_twelve_silent_ports_soon(model_finish(&model, model_host(&model, leaf, "cn1")));
}

static void lose_a_burst(Fake *fake)
{
    unsigned *fewest = fake->context;
    fake->mischief.loss = fake->sent >= 3000 && fake->sent < 3008 ? 100 : 0;
    if (fake->sent > 3008 && fake->sent < 3020)
        *fewest = MAX(*fewest, fake->in_flight + 1);
    if (fake->sent == 3500)
        fake->most_in_flight = 0;
}

TEST(the_window_shrinks_on_loss_and_grows_back)
{
    unsigned widest_after_loss = 0;
    Fake *fake = fake_create(model_tree(40, 20, 20), 0);
    fake->before_send = lose_a_burst;
    fake->context = &widest_after_loss;
    expect_exact_scan(fake, PART_ROUTES, 0);
    assert_in_range(widest_after_loss, 1, 4);
    assert_int_equal(fake->most_in_flight, 8);
    fake_destroy(fake);
}

typedef struct {
    uint64_t at_send, replug_at;
    NodeId victim;
    PortId ends[4];
} Accident;

static void vanish(Fake *fake)
{
    const Accident *accident = fake->context;
    fake->quirks[accident->victim].mute |= fake->sent == accident->at_send;
}

TEST(nodes_that_vanish_leave_holes_and_no_lies)
{
    for (unsigned seed = 0; seed < seed_count(1000); seed++) {
        Random random = {seed};
        Fake *fake = fake_create(model_random(&random), seed);
        Accident accident = {.at_send = 5 + random_below(&random, 300),
                             .victim = random_below(&random, (uint32_t)fake->truth->nodes.count)};
        fake->before_send =
            accident.victim == fabric_port(fake->truth, fake->truth->origin)->node ? NULL : vanish;
        fake->context = &accident;
        const Fabric *found = scan_or_fail(fake, PARTS_FULL);
        expect_true_or_marked(found, fake->truth, seed);
        REQUIRE(found->nodes.count >= count_reachable(fake),
                "seed %u: it did not find the way round", seed);
        fabric_free(found);
        fake_destroy(fake);
    }
}

TEST(a_spine_that_dies_during_the_tables_does_not_stall_the_scan)
{
    Fake *fake = fake_create(model_tree(100, 2, 10), 0);
    Accident accident = {.at_send = 5500,
                         .victim = node_id(fake->truth, model_named(fake->truth, "spine1"))};
    fake->before_send = vanish;
    fake->context = &accident;
    const Fabric *found = scan_or_fail(fake, PART_ROUTES);
    assert_int_equal(found->nodes.count, fake->truth->nodes.count - 1);
    assert_int_equal(found->holes.count, 100);
    assert_in_range(fake->now, 0, 45 * SECOND);
    fabric_free(found);
    fake_destroy(fake);
}

static void plug(Fabric *fabric, PortId a, PortId b, bool up)
{
    for (int end = 0; end < 2; end++) {
        Port *port = &fabric->ports.items[end ? a : b];
        port->peer = up ? (end ? b : a) : NONE;
        port->link = up ? LINK_CABLED : LINK_NONE;
        port->state = up ? STATE_ACTIVE : STATE_DOWN;
        port->phys_state = up ? PHYS_LINK_UP : PHYS_POLLING;
    }
}

/* Two cables are pulled, and 0.3 s later their far ends are plugged in the other way round. */
static void swap_cables(Fake *fake)
{
    Accident *accident = fake->context;
    const PortId *ends = accident->ends;
    if (fake->sent == accident->at_send) {
        plug(fake->truth, ends[0], ends[1], false);
        plug(fake->truth, ends[2], ends[3], false);
        accident->replug_at = fake->now + 300000;
    } else if (accident->replug_at && fake->now >= accident->replug_at) {
        plug(fake->truth, ends[0], ends[3], true);
        plug(fake->truth, ends[2], ends[1], true);
    }
}

/* Each thing that a complete result says must have been true before, during or after the move. */
static void expect_true_at_some_time(const Fabric *found, const Fabric *before,
                                     const Accident *accident, unsigned seed)
{
    ARRAY_EACH (const Port, port, found->ports) {
        const Port *real = port_counterpart(found, port, before);
        REQUIRE(real && (!port->has_lid || port->lid == real->lid), "seed %u: wrong LID on %s",
                seed, port_label(found, port).text);
        const PortId peer =
            port->peer == NONE
                ? NONE
                : port_id(before, port_counterpart(found, port_peer(found, port), before));
        bool was_true = peer == real->peer || !port_is_present(found, port);
        for (size_t end = 0; end < 4; end++) {
            was_true |= accident->ends[end] == port_id(before, real) &&
                        (peer == NONE || peer == accident->ends[3 - end]);
        }
        REQUIRE(was_true, "seed %u: wrong cable on %s", seed, port_label(found, port).text);
    }
    ARRAY_EACH (const Node, node, found->nodes) {
        const Node *real = fabric_find_node(before, node->guid);
        REQUIRE(fabric_find_node(found, node->guid) == node &&
                    !strcmp(node->description, real->description),
                "seed %u: %s is wrong or doubled", seed, real->label);
        for (uint32_t lid = 1; lid < real->lft.size; lid++)
            REQUIRE(lft_get(&node->lft, lid) == lft_get(&real->lft, lid), "seed %u: table of %s",
                    seed, real->label);
    }
}

TEST(cables_that_move_never_mix_nodes_up)
{
    size_t complete = 0;
    for (unsigned seed = 0; seed < seed_count(1000); seed++) {
        Random random = {seed};
        Fabric *before = model_random(&(Random){seed});
        Fake *fake = fake_create(model_random(&random), seed);
        const PortId a = before->links.items[random_below(&random, (uint32_t)before->links.count)],
                     b = before->links.items[random_below(&random, (uint32_t)before->links.count)];
        Accident accident = {
            .at_send = 5 + random_below(&random, 250),
            .ends = {a, fabric_port(before, a)->peer, b, fabric_port(before, b)->peer}};
        fake->before_send = a == b ? NULL : swap_cables;
        fake->context = &accident;
        fake->jitter_us = seed % 2 ? 40000 : 0;
        const Fabric *found = fake_scan(fake, PART_ROUTES);
        if (found && !found->holes.count) {
            expect_true_at_some_time(found, before, &accident, seed);
            complete++;
        }
        fabric_free(found);
        fabric_free(before);
        fake_destroy(fake);
    }
    assert_in_range(complete, seed_count(1000) * 9 / 10, seed_count(1000));
}

typedef struct {
    ARRAY(PortId) uplinks, far_ends;
    uint64_t next_change, interval_us;
} Flapping;

/* One change in four takes an uplink down, so that most of the fabric stays in reach. */
static void flap(Fake *fake)
{
    Flapping *flapping = fake->context;
    for (; flapping->next_change <= fake->now; flapping->next_change += flapping->interval_us) {
        const uint32_t which = random_below(&fake->random, (uint32_t)flapping->uplinks.count);
        plug(fake->truth, flapping->uplinks.items[which], flapping->far_ends.items[which],
             random_chance(&fake->random, 75));
    }
}

TEST(flapping_uplinks_never_make_twins)
{
    for (unsigned seed = 0; seed < seed_count(300); seed++) {
        Fake *fake = fake_create(model_tree(6, 4, 3), seed);
        Flapping flapping = {.interval_us = seed % 2 ? SECOND / 75 : SECOND / 750};
        ARRAY_EACH (const PortId, id, fake->truth->links) {
            if (port_neighbour_switch(fake->truth, fabric_port(fake->truth, *id))) {
                ARRAY_PUSH(flapping.uplinks, *id);
                ARRAY_PUSH(flapping.far_ends, fabric_port(fake->truth, *id)->peer);
            }
        }
        fake->before_send = flap;
        fake->context = &flapping;
        fake->jitter_us = 3000;
        const Fabric *found = scan_or_fail(fake, 0);
        ARRAY_EACH (const Node, node, found->nodes)
            REQUIRE(fabric_find_node(found, node->guid) == node, "seed %u: %s is listed twice",
                    seed, node->label);
        fabric_free(found);
        ARRAY_FREE(flapping.uplinks);
        ARRAY_FREE(flapping.far_ends);
        fake_destroy(fake);
    }
}

typedef struct {
    uint16_t attribute;
    uint8_t offset, bytes;
    uint64_t value;
    const HoleKind *hole;
} Nonsense;

static bool talk_nonsense(Fake *fake, const Port *arrival, uint8_t *mad)
{
    const Nonsense *nonsense = fake->context;
    if (arrival && port_node(fake->truth, arrival) == model_named(fake->truth, "spine2") &&
        read_field(mad + 16, 2) == nonsense->attribute)
        write_field(mad + MAD_DATA_OFFSET + nonsense->offset, nonsense->value, nonsense->bytes);
    return arrival;
}

TEST(nonsense_is_a_hole_where_it_was_heard)
{
    static Nonsense cases[] = {
        {ATTR_NODE_INFO, 3, 1, 0, &hole_peer},
        {ATTR_NODE_INFO, 3, 1, 255, &hole_peer},
        {ATTR_NODE_INFO, 36, 1, 200, &hole_peer},
        {ATTR_NODE_INFO, 36, 1, 0, &hole_peer},
        {ATTR_NODE_INFO, 12, 8, 0, &hole_peer},
        {ATTR_NODE_INFO, 2, 1, 9, &hole_peer},
        {ATTR_SWITCH_INFO, 6, 2, 0xFFFF, &part_routes.hole},
        {ATTR_SWITCH_INFO, 0, 2, 4, &part_routes.hole},
        {ATTR_PORT_INFO, 32, 2, 0, &hole_port},
    };
    for (unsigned i = 0; i < COUNT_OF(cases); i++) {
        Fake *fake = fake_create(model_tree(3, 2, 2), 0);
        fake->tamper = talk_nonsense;
        fake->context = &cases[i];
        const Fabric *found = scan_or_fail(fake, PART_ROUTES);
        const bool at_neighbour = cases[i].hole == &hole_peer;
        assert_true(has_hole(found, cases[i].hole,
                             model_named(fake->truth, at_neighbour ? "leaf1" : "spine2")->guid,
                             at_neighbour ? 4 : -1));
        assert_int_equal(found->holes.items[0].cause, CAUSE_NONSENSE);
        assert_int_equal(found->nodes.count, fake->truth->nodes.count - at_neighbour);
        expect_true_or_marked(found, fake->truth, i);
        fabric_free(found);
        fake_destroy(fake);
    }
}

/* Behind every port of every switch is another switch. */
static bool invent_switch(Fake *fake, const Port *arrival, uint8_t *mad)
{
    (void)arrival;
    if (mad[7] < 1)
        return true;
    const uint64_t modifier = read_field(mad + 20, 4);
    write_field(mad + 20, MIN(modifier, 1), 4);
    agent_answer(fake->truth, node_port(fake->truth, model_named(fake->truth, "leaf1"), 1),
                 fake->features, mad);
    write_field(mad + 20, modifier, 4);
    uint64_t guid = 1;
    for (unsigned hop = 1; hop <= mad[7]; hop++)
        guid = hash_mix(guid + mad[128 + hop]);
    if (read_field(mad + 16, 2) == ATTR_NODE_INFO)
        write_field(mad + MAD_DATA_OFFSET + 12, guid, 8);
    return true;
}

TEST(a_fabric_that_never_ends_stops_at_the_limit)
{
    Fake *fake = fake_create(model_tree(1, 0, 2), 0);
    fake->tamper = invent_switch;
    const Fabric *found = scan_or_fail(fake, 0);
    assert_int_equal(found->nodes.count, LIMIT_NODES);
    assert_int_equal(found->holes.count, 1);
    assert_int_equal(found->holes.items[0].cause, CAUSE_LIMIT);
    fabric_free(found);
    fake_destroy(fake);
}

static void stop_soon(Fake *fake)
{
    *(atomic_bool *)fake->context = fake->sent >= 100;
}

TEST(the_stop_flag_ends_a_scan_at_once)
{
    atomic_bool stop = false;
    EngineOptions options = engine_defaults();
    options.stop = &stop;
    Fake *fake = fake_create(model_tree(8, 4, 8), 0);
    fake->before_send = stop_soon;
    fake->context = &stop;
    assert_null(fake_scan_with(fake, &options, &(ScanRequest){.parts = PARTS_FULL}));
    assert_in_range(fake->sent, 100, 110);
    fake_destroy(fake);
}

RUN_TESTS(CASE(five_percent_loss_costs_nothing),
          CASE(late_duplicate_foreign_reordered_and_busy_replies_cost_nothing),
          CASE(heavy_loss_leaves_holes_and_no_lies),
          CASE(a_node_that_does_not_answer_costs_only_itself),
          CASE(the_right_m_key_opens_a_protected_fabric),
          CASE(a_mute_switch_with_a_dozen_cables_costs_a_few_seconds),
          CASE(the_window_shrinks_on_loss_and_grows_back),
          CASE(nodes_that_vanish_leave_holes_and_no_lies),
          CASE(a_spine_that_dies_during_the_tables_does_not_stall_the_scan),
          CASE(cables_that_move_never_mix_nodes_up), CASE(flapping_uplinks_never_make_twins),
          CASE(nonsense_is_a_hole_where_it_was_heard),
          CASE(a_fabric_that_never_ends_stops_at_the_limit),
          CASE(the_stop_flag_ends_a_scan_at_once))
