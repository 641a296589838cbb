/* P_Key tables as hardware may give them, where ibsim does not; and the limits of their file. */
#include "testing.h"

#include "io/plan/plan_files.h"
#include "topo/parts/partitions.h"

#include <string.h>

#define SWITCH_PORT_SLOTS 32
#define STALE_PKEY 0x6666 /* in what lies beyond a table's end */

typedef struct {
    const Fabric *truth;
    uint16_t slots;      /* of an end port */
    uint16_t violations; /* at the origin */
    PortId fails;        /* one block of this port's table is refused; 0 for none */
    uint16_t status;
} Tables;

/* Each port has a P_Key of its own in its last slot, and a switch port that of the port it faces.
 */
static uint16_t own_pkey(const Fabric *fabric, const Port *port)
{
    const Port *end = port_is_endpoint(fabric, port) ? port : port_peer(fabric, port);
    return (uint16_t)(1 + port_id(fabric, end));
}

static void answer_block(const Tables *tables, const Port *arrival, uint8_t mad[MAD_BYTES])
{
    const Fabric *fabric = tables->truth;
    const Port *port = port_on_switch(fabric, arrival)
                           ? node_port(fabric, port_node(fabric, arrival), mad[21])
                           : arrival;
    const unsigned slots = port_is_endpoint(fabric, port) ? tables->slots : SWITCH_PORT_SLOTS;
    const unsigned first = (unsigned)read_field(mad + 22, 2) * 32;
    assert_true(first < slots);
    for (size_t slot = first; slot < first + 32U; slot++)
        write_field(mad + MAD_DATA_OFFSET + slot % 32 * 2,
                    slot >= slots       ? STALE_PKEY
                    : slot == slots - 1 ? own_pkey(fabric, port) | PKEY_FULL_BIT
                    : slot              ? slot % 2 * PKEY_FULL_BIT
                                        : 0xFFFF,
                    2);
    set_status(mad, first && port_id(fabric, port) == tables->fails ? tables->status : 0);
}

static bool answer(void *context, const Port *arrival, uint8_t mad[MAD_BYTES])
{
    const Tables *tables = context;
    uint8_t *data = mad + MAD_DATA_OFFSET;
    const uint64_t attribute = mad[1] == CLASS_DIRECTED ? read_field(mad + 16, 2) : 0;
    if (attribute == ATTR_NODE_INFO) {
        write_field(data + 28, tables->slots, 2);
    } else if (attribute == ATTR_SWITCH_INFO) {
        write_field(data + 14, SWITCH_PORT_SLOTS, 2);
        data[16] |= 0xC0;
    } else if (attribute == ATTR_PORT_INFO) {
        data[43] |= port_on_switch(tables->truth, arrival) ? 0x0C : 0;
        if (port_id(tables->truth, arrival) == tables->truth->origin)
            write_field(data + 46, tables->violations, 2);
    } else if (attribute == ATTR_PKEY_TABLE) {
        answer_block(tables, arrival, mad);
    }
    return true;
}

static Fake *fake_with(Fabric *truth, Tables *tables, uint64_t seed)
{
    Fake *fake = fake_create(truth, seed);
    tables->truth = truth;
    fake_add_model(fake, answer, tables);
    return fake;
}

TEST(every_port_gets_its_own_table_whatever_its_size)
{
    for (uint64_t seed = 0; seed < seed_count(60); seed++) {
        Random random = {seed};
        Tables tables = {.slots = (uint16_t)(2 + random_below(&random, 130))};
        Fake *fake = fake_with(model_random(&random), &tables, seed);
        fake->jitter_us = 300;
        fake->mischief = (Mischief){.duplicate = 5, .busy = 2};
        const Fabric *found = scan_or_fail(fake, PART_PARTITIONS);
        ARRAY_EACH (const Port, port, found->ports) {
            const Port *peer = port_peer(found, port);
            const PkeyTable *table = port_pkeys(found, port);
            const bool is_due =
                port_is_endpoint(found, port) || (peer && port_is_endpoint(found, peer));
            REQUIRE(is_due == !!table, "seed %d: the wrong tables were read", (int)seed);
            if (!table)
                continue;
            assert_int_equal(table->members.count, 2);
            assert_int_equal(table->members.items[0].slot, table->capacity - 1);
            assert_int_equal(pkeys_membership(table, own_pkey(found, port)), MEMBER_FULL);
        }
        expect_findings(found, AREA_BIT(PARTITIONS), "");
        fabric_free(found);
        fake_destroy(fake);
    }
}

/* Frees the fake. */
static void expect_audit(Fake *fake, size_t holes, size_t remarks, bool complete)
{
    const Fabric *found = scan_or_fail(fake, PART_PARTITIONS);
    Audit audit = audit_run(found, &(AuditRequest){.areas = AREA_BIT(PARTITIONS)});
    assert_null(port_pkeys(found, fabric_port(found, found->origin)));
    assert_int_equal(audit.findings.count, 0);
    assert_int_equal(found->holes.count, holes);
    assert_int_equal(audit.remarks.count, remarks);
    assert_int_equal(audit.complete, complete);
    audit_free(&audit);
    fabric_free(found);
    fake_destroy(fake);
}

TEST(half_a_table_is_no_table)
{
    Fabric *truth = model_tree(1, 1, 2);
    Tables tables = {.slots = 64, .fails = truth->origin, .status = STATUS_BAD_VALUE};
    expect_audit(fake_with(truth, &tables, 0), 1, 0, false);
    tables.status = STATUS_UNSUPPORTED;
    expect_audit(fake_with(model_tree(1, 1, 2), &tables, 0), 0, 1, true);
}

TEST(without_any_table_nothing_is_called_fine)
{
    expect_audit(fake_create(model_tree(1, 1, 2), 0), 0, 0, false);
    expect_audit(fake_with(model_tree(1, 1, 2), &(Tables){.slots = LIMIT_PKEY_SLOTS + 1}, 0), 4, 0,
                 false);
}

TEST(violations_are_counted_until_the_counter_is_full)
{
    static const char *const counts[] = {"7 packets", "at least 65,535 packets"};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        Tables tables = {.slots = 8, .violations = i ? UINT16_MAX : 7};
        Fake *fake = fake_with(model_tree(1, 1, 2), &tables, 0);
        const Fabric *found = scan_or_fail(fake, PART_PARTITIONS);
        expect_findings(
            found, AREA_BIT(PARTITIONS),
            label("pkey-violations: cn1 (on leaf1:1) has dropped %s with a wrong P_Key\n",
                  counts[i])
                .text);
        fabric_free(found);
        fake_destroy(fake);
    }
}

/* The file has `count` lines of a number between two texts. */
static void expect_limit(const char *before, const char *after, unsigned count, const char *cause)
{
    Text file = {0};
    Error error;
    for (unsigned line = 1; line < count; line++)
        text_add(&file, "%s%u%s\n", before, line, after);
    PartitionPlan *plan = partition_plan_read(memory_file(file.data, file.length), &error);
    REQUIRE(plan, "%s", error.text);
    partition_plan_free(plan);
    text_add(&file, "%s%u%s\n", before, count, after);
    assert_null(partition_plan_read(memory_file(file.data, file.length), &error));
    REQUIRE(strstr(error.text, label(":%u: %s", count, cause).text), "%s", error.text);
    text_free(&file);
}

TEST(the_file_s_limits_hold_to_the_line)
{
    expect_limit("p=", ":ALL;", LIMIT_KEYWORD_PARTITIONS, "more than the limit of 1024 partitions");
    expect_limit("p", ":;", PKEY_DEFAULT, "no P_Key is left");
    expect_limit("1:", ";", LIMIT_PARTITION_GRANTS - 1, "more than the limit of 1048576 members");
}

RUN_TESTS(CASE(every_port_gets_its_own_table_whatever_its_size), CASE(half_a_table_is_no_table),
          CASE(without_any_table_nothing_is_called_fine),
          CASE(violations_are_counted_until_the_counter_is_full),
          CASE(the_file_s_limits_hold_to_the_line))
