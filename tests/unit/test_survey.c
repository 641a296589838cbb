/* How gently the vendor's attributes are asked for. What they hold is tested end to end. */
#include "testing.h"

#include "topo/model/labels.h"
#include "topo/parts/firmware.h"
#include "topo/parts/phy.h"

#include <string.h>

#define NODES_MAX 512
#define TRIES 3

enum { CLASS_PORT_INFO = 0x01, GENERAL_INFO = 0x17, REGISTER = 0x51, GENERAL_INFO_SMP = 0xFF17 };

typedef struct {
    Fake *fake;
    /* Nodes whose descriptions start so ignore this attribute; all that are not the first `spared`.
     */
    const char *deaf;
    uint16_t ignored;
    unsigned spared;
    /* Switches give this status for that register of that local port. */
    uint16_t odd_status, odd_register, odd_port;
    bool supports_vs_key, loses_blocks;

    NodeId answering[NODES_MAX];
    unsigned answering_count;
    unsigned smps[NODES_MAX], others[NODES_MAX], ignorings[NODES_MAX];
    unsigned most_at_once;
} Agents;

static bool ignores(Agents *agents, const Node *node, NodeId id, uint16_t attribute)
{
    if (attribute != agents->ignored ||
        strncmp(node->description, agents->deaf, strlen(agents->deaf)) != 0)
        return false;
    for (unsigned i = 0; i < agents->answering_count; i++)
        if (agents->answering[i] == id)
            return false;
    if (agents->answering_count == agents->spared)
        return true;
    agents->answering[agents->answering_count++] = id;
    return false;
}

/* Every node has version 1.0.LID, and each port a raw BER with its number as the magnitude. */
static void fill_reply(const Fabric *truth, const Port *arrival, uint8_t *mad)
{
    const uint64_t attribute = read_field(mad + 16, 2), modifier = read_field(mad + 20, 4);
    const uint16_t lid = port_endpoint(truth, arrival)->lid;
    set_status(mad, 0);
    if (attribute == GENERAL_INFO) {
        write_field(mad + 32 + 0x44, 1, 4);
        write_field(mad + 32 + 0x4C, lid, 4);
        write_field(mad + 32 + 0x80, 1 << 20, 4);
    } else if (attribute == GENERAL_INFO_SMP && modifier == 1) {
        write_field(mad + 64 + 0x24, 1, 4);
        write_field(mad + 64 + 0x2C, lid, 4);
    } else if (attribute == REGISTER && modifier == 0x500A) {
        mad[39] = mad[37] % 2 ? (uint8_t)(mad[37] / 2 + 1) : 0;
    } else if (attribute == REGISTER && mad[39] == 0x16) {
        mad[44 + 0x62] = port_on_switch(truth, arrival) ? (uint8_t)(mad[37] / 2 + 1) : mad[37];
        mad[44 + 0x63] = 1;
    }
}

/* Every link has RS FEC. cn2 loses a block a second, and cn3's count falls. */
static void fill_blocks(const Fake *fake, const Port *arrival, uint8_t *mad)
{
    const char *name = port_node(fake->truth, arrival)->description;
    const uint64_t seconds = fake->now / 1000000, id = read_field(mad + 20, 4);
    if (id == 0x5031 && mad[43] == 0)
        mad[44 + 0x1D] = 7;
    if (id == 0x5008 && mad[39] == 0x12)
        write_field(mad + 44 + 0x80,
                    !strcmp(name, "cn2")   ? 100 + seconds
                    : !strcmp(name, "cn3") ? 100 - seconds
                                           : 100,
                    8);
}

static bool answer(void *context, const Port *arrival, uint8_t mad[MAD_BYTES])
{
    Agents *agents = context;
    const Fabric *truth = agents->fake->truth;
    const uint16_t attribute = (uint16_t)read_field(mad + 16, 2);
    if (mad[1] != CLASS_VENDOR && attribute != GENERAL_INFO_SMP)
        return true;
    (mad[1] == CLASS_VENDOR ? agents->others : agents->smps)[arrival->node]++;
    agents->most_at_once = MAX(agents->most_at_once, agents->fake->quirks[arrival->node].in_flight);
    if (ignores(agents, port_node(truth, arrival), arrival->node, attribute)) {
        agents->ignorings[arrival->node]++;
        return false;
    }
    fill_reply(truth, arrival, mad);
    if (attribute == REGISTER && agents->loses_blocks)
        fill_blocks(agents->fake, arrival, mad);
    if (attribute == CLASS_PORT_INFO && agents->supports_vs_key)
        write_field(mad + 32 + 2, 0x0100, 2);
    if (attribute == REGISTER && read_field(mad + 20, 4) == agents->odd_register &&
        mad[37] == agents->odd_port && port_on_switch(truth, arrival))
        write_field(mad + 4, agents->odd_status, 2);
    return true;
}

static Fake *start(Agents *agents, Fabric *truth, uint64_t seed)
{
    assert_true(truth->nodes.count <= NODES_MAX);
    agents->fake = fake_create(truth, seed);
    fake_add_model(agents->fake, answer, agents);
    return agents->fake;
}

static unsigned nodes_with(const unsigned *counts, unsigned most_each)
{
    unsigned nodes = 0;
    for (size_t id = 0; id < NODES_MAX; id++) {
        assert_true(counts[id] <= most_each);
        nodes += counts[id] > 0;
    }
    return nodes;
}

static bool has_hole_saying(const Fabric *fabric, const char *words)
{
    ARRAY_EACH (const Hole, hole, fabric->holes)
        if (strstr(hole_label(fabric, hole).text, words))
            return true;
    return false;
}

static size_t count_versions(const Fabric *fabric)
{
    size_t known = 0;
    ARRAY_EACH (const Node, node, fabric->nodes)
        known += version_is_known(node_firmware(fabric, node)->version);
    return known;
}

static void finish(Fake *fake, const Fabric *found)
{
    assert_null(fake->violation);
    fabric_free(found);
    fake_destroy(fake);
}

TEST(each_port_gets_its_own_readings_whatever_the_wire_does)
{
    for (uint64_t seed = 0; seed < seed_count(100); seed++) {
        Agents agents = {0};
        Fake *fake = start(&agents, model_random(&(Random){seed}), seed);
        fake->mischief = (Mischief){.duplicate = 10, .foreign = 10, .busy = 20};
        fake->jitter_us = 20000;
        const Fabric *found = scan_or_fail(fake, PART_PHY);
        REQUIRE(!found->holes.count, "seed %u: %s", (unsigned)seed,
                hole_label(found, found->holes.items).text);
        assert_int_equal(count_versions(found), found->nodes.count);
        ARRAY_EACH (const Port, port, found->ports)
            assert_int_equal(port_phy(found, port)->ber[BER_RAW].magnitude,
                             port->peer == NONE ? 0 : port->number);
        assert_int_equal(agents.most_at_once, 1);
        finish(fake, found);
    }
}

TEST(under_loss_what_is_missing_has_its_hole)
{
    for (uint64_t seed = 0; seed < seed_count(100); seed++) {
        Agents agents = {0};
        Fake *fake = start(&agents, model_tree(3, 2, 3), seed);
        fake->mischief.loss = 20;
        const Fabric *found = scan_or_fail(fake, PART_PHY);
        ARRAY_EACH (const Port, port, found->ports) {
            const Ber ber = port_phy(found, port)->ber[BER_RAW];
            assert_true(ber_is_known(ber)
                            ? ber.magnitude == port->number
                            : port->peer == NONE || fabric_has_holes(found, PART_PHY));
        }
        finish(fake, found);
    }
}

TEST(a_model_that_ignores_a_register_is_tried_on_three_nodes)
{
    Agents agents = {.deaf = "", .ignored = REGISTER};
    Fake *fake = start(&agents, model_tree(20, 4, 4), 0);
    const Fabric *found = scan_or_fail(fake, PART_PHY);
    assert_int_equal(nodes_with(agents.ignorings, TRIES), 2 * 3);
    assert_true(has_hole_saying(found, "21 nodes with device ID 0xd2f0: not asked further"));
    assert_true(has_hole_saying(found, "77 nodes with device ID 0x101b: not asked further"));
    assert_int_equal(found->holes.count, 2 * 3 + 2);
    assert_false(fabric_has_holes(found, PART_FIRMWARE));
    finish(fake, found);
}

TEST(a_model_that_falls_silent_later_is_left_alone_and_others_are_not)
{
    Agents agents = {.deaf = "leaf", .ignored = REGISTER, .spared = 2};
    Fake *fake = start(&agents, model_tree(40, 2, 2), 0);
    const Fabric *found = scan_or_fail(fake, PART_PHY);
    assert_in_range(nodes_with(agents.ignorings, TRIES), 3, 2 + engine_defaults().window);
    assert_true(has_hole_saying(found, "device ID 0xd2f0: not asked further"));
    assert_true(
        ber_is_known(port_phy(found, node_port(found, model_named(found, "cn9"), 1))->ber[0]));
    finish(fake, found);
}

TEST(a_few_hung_hosts_do_not_silence_a_large_fabric)
{
    Agents agents = {.deaf = "cn", .ignored = REGISTER, .spared = 396};
    Fake *fake = start(&agents, model_tree(20, 2, 20), 0);
    const Fabric *found = scan_or_fail(fake, PART_PHY);
    assert_int_equal(found->holes.count, 4);
    assert_false(has_hole_saying(found, "not asked further"));
    finish(fake, found);
}

TEST(where_the_vendor_s_class_is_locked_firmware_comes_by_smp)
{
    Agents agents = {.deaf = "", .ignored = GENERAL_INFO};
    Fake *fake = start(&agents, model_tree(6, 2, 3), 0);
    const Fabric *found = scan_or_fail(fake, PART_PHY);
    assert_int_equal(nodes_with(agents.ignorings, TRIES), 2 * 3);
    assert_int_equal(count_versions(found), found->nodes.count);
    assert_false(fabric_has_holes(found, PART_FIRMWARE));
    assert_true(has_hole_saying(found, "26 nodes: no answer in the vendor's management class"));
    finish(fake, found);
}

TEST(one_silent_node_among_its_like_is_a_hole)
{
    Agents agents = {.deaf = "leaf2", .ignored = GENERAL_INFO};
    Fake *fake = start(&agents, model_tree(3, 1, 1), 0);
    fake_quirks(fake, "leaf2")->ignores = GENERAL_INFO_SMP;
    const Fabric *found = scan_or_fail(fake, PART_FIRMWARE);
    assert_int_equal(found->holes.count, 1);
    assert_true(has_hole_saying(found, "the firmware of leaf2: no answer"));
    finish(fake, found);
}

TEST(other_makers_and_old_devices_are_not_asked)
{
    Agents agents = {0};
    Fake *fake = start(&agents, model_tree(2, 1, 2), 0);
    Node *foreign = model_named(fake->truth, "leaf1"), *old = model_named(fake->truth, "leaf2"),
         *aggregator = model_named(fake->truth, "cn2");
    foreign->vendor_id = 0x1175;
    old->device_id = 0xBD36;
    aggregator->device_id = 0xCF09;
    const Fabric *found = scan_or_fail(fake, PART_PHY);
    const NodeId ids[] = {node_id(fake->truth, foreign), node_id(fake->truth, old),
                          node_id(fake->truth, aggregator)};
    for (size_t i = 0; i < COUNT_OF(ids); i++) {
        assert_int_equal(agents.smps[ids[i]], 0);
        assert_int_equal(agents.others[ids[i]], i == 1 ? 2 : 0); /* ClassPortInfo, GeneralInfo */
    }
    assert_int_equal(found->holes.count, 0);
    assert_int_equal(count_versions(found), found->nodes.count - 2);
    finish(fake, found);
}

TEST(a_site_can_forbid_the_vendor_s_smps)
{
    Agents agents = {0};
    Fake *fake = start(&agents, model_tree(2, 1, 2), 0);
    const EngineOptions options = engine_defaults();
    const Fabric *found = fake_scan_with(
        fake, &options, &(ScanRequest){.parts = PART_FIRMWARE, .no_vendor_attributes = true});
    assert_int_equal(nodes_with(agents.smps, 0), 0);
    assert_int_equal(count_versions(found), found->nodes.count);
    finish(fake, found);
}

TEST(a_port_whose_local_number_is_not_asked_for_is_a_hole)
{
    Model model = {0};
    const NodeId leaf = model_node(&model, NODE_SWITCH, 128, "leaf");
    NodeId host = NONE;
    for (unsigned number = 1; number <= 128; number++) /* the last has local number 255 */
        host = model_host(&model, leaf, label("cn%u", number).text);
    Agents agents = {0};
    Fake *fake = start(&agents, model_finish(&model, host), 0);
    const Fabric *found = scan_or_fail(fake, PART_PHY);
    assert_int_equal(found->holes.count, 1);
    assert_int_equal(found->holes.items->port, 128);
    assert_true(has_hole_saying(found, "local number"));
    finish(fake, found);
}

TEST(one_refused_index_costs_no_other_port)
{
    static const struct {
        uint16_t status, id, local_port;
        unsigned lost_port;
    } cases[] = {{0x0400, 0x500A, 2, 0}, {0x10, 0x500A, 2, 0},   {0x14, 0x500A, 2, 0},
                 {0x0C, 0x500A, 2, 0},   {0x0400, 0x500A, 1, 1}, {0x0400, 0x5008, 3, 2}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Agents agents = {.odd_status = cases[i].status, cases[i].id, cases[i].local_port};
        Fake *fake = start(&agents, model_tree(1, 0, 3), 0);
        const Fabric *found = scan_or_fail(fake, PART_PHY);
        NODE_PORTS_EACH (port, found, model_named(found, "leaf1"))
            assert_int_equal(ber_is_known(port_phy(found, port)->ber[BER_RAW]),
                             port->peer != NONE && port->number != cases[i].lost_port);
        assert_int_equal(found->holes.count, cases[i].lost_port != 0);
        ARRAY_EACH (const Hole, hole, found->holes)
            assert_int_equal(hole->port, cases[i].lost_port);
        finish(fake, found);
    }
}

TEST(a_model_that_supports_a_vs_key_is_left_alone_after_one_silent_try)
{
    static const uint16_t locked[] = {GENERAL_INFO, REGISTER};
    for (size_t i = 0; i < COUNT_OF(locked); i++) {
        Agents agents = {.deaf = "cn", .ignored = locked[i], .supports_vs_key = true};
        Fake *fake = start(&agents, model_tree(6, 2, 3), 0);
        const Fabric *found = scan_or_fail(fake, PART_PHY);
        assert_int_equal(nodes_with(agents.ignorings, 1), 1);
        assert_int_equal(count_versions(found), found->nodes.count);
        assert_int_equal(found->holes.count, 1);
        assert_true(has_hole_saying(found, "18 nodes") &&
                    has_hole_saying(found, "a VS_Key is probably set"));
        assert_true(ber_is_known(
            port_phy(found, node_port(found, model_named(found, "leaf2"), 1))->ber[0]));
        finish(fake, found);
    }
}

TEST(a_sample_reads_fec_blocks_twice_and_shares_its_wait_with_the_counters)
{
    Agents agents = {.loses_blocks = true};
    Fake *fake = start(&agents, model_tree(1, 0, 3), 0);
    const EngineOptions options = engine_defaults();
    const Fabric *found = fake_scan_with(fake, &options,
                                         &(ScanRequest){.parts = PART_PHY | PART_SAMPLES,
                                                        .sample_ms = 30000,
                                                        .samples_blocks = true});
    Audit audit = audit_run(found, &(AuditRequest){.areas = AREA_BIT(PHY), .wants_growth = true});
    assert_int_equal(audit.findings.count, 1);
    assert_string_equal(audit.findings.items->message,
                        "cn2 to leaf1:2: uncorrectable FEC blocks +30 while it was watched");
    assert_int_equal(audit.undecided.count, 1);
    assert_in_range(fake->now, 30000000, 31000000);
    audit_free(&audit);
    finish(fake, found);
}

RUN_TESTS(CASE(a_sample_reads_fec_blocks_twice_and_shares_its_wait_with_the_counters),
          CASE(a_model_that_supports_a_vs_key_is_left_alone_after_one_silent_try),
          CASE(one_refused_index_costs_no_other_port),
          CASE(a_port_whose_local_number_is_not_asked_for_is_a_hole),
          CASE(each_port_gets_its_own_readings_whatever_the_wire_does),
          CASE(under_loss_what_is_missing_has_its_hole),
          CASE(a_model_that_ignores_a_register_is_tried_on_three_nodes),
          CASE(a_model_that_falls_silent_later_is_left_alone_and_others_are_not),
          CASE(a_few_hung_hosts_do_not_silence_a_large_fabric),
          CASE(where_the_vendor_s_class_is_locked_firmware_comes_by_smp),
          CASE(one_silent_node_among_its_like_is_a_hole),
          CASE(other_makers_and_old_devices_are_not_asked),
          CASE(a_site_can_forbid_the_vendor_s_smps))
