/* Format 1, byte by byte: every field in its place, and room to grow in both directions. The bytes
 * are written out here, since a layout that is used for both writing and reading agrees with
 * itself. */
#include "testing.h"

#include "io/snapshot/layout.h"
#include "io/snapshot/snapshot.h"
#include "topo/model/labels.h"
#include "topo/parts/local.h"
#include "topo/parts/multicast.h"
#include "topo/parts/registry.h"
#include "topo/parts/sms.h"

#include <string.h>
#include <unistd.h>

#define LATER_TAG 0x700
#define LATER_PART_BYTES 0x80, 0x80, 0x80, 0x80, 0x04 /* 1 << 30 */

typedef struct {
    ARRAY(uint8_t) bytes;
    bool has_tails; /* each chunk ends in fields of a later release */
} File;

static void add_chunk(File *file, uint16_t tag, const uint8_t *body, size_t count)
{
    const uint8_t prefix[] = {(uint8_t)tag, (uint8_t)(tag >> 8), (uint8_t)count, 0, 0, 0};
    for (size_t i = 0; i < sizeof prefix + count; i++)
        ARRAY_PUSH(file->bytes, i < sizeof prefix ? prefix[i] : body[i - sizeof prefix]);
}

#define BYTES(...) (const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__})

/* The tail goes only into a later release's file. */
static void add_grown(File *file, uint16_t tag, const uint8_t *body, size_t count,
                      const uint8_t *tail, size_t tail_count)
{
    uint8_t whole[UINT8_MAX];
    memcpy(whole, body, count);
    memcpy(whole + count, tail, tail_count);
    add_chunk(file, tag, whole, count + (file->has_tails ? tail_count : 0));
}

/* No two neighbouring fields have one value. */
static File first_release_file(bool has_tails)
{
    File file = {.has_tails = has_tails};
    for (size_t i = 0; i < SNAPSHOT_HEADER_BYTES; i++)
        ARRAY_PUSH(file.bytes, (uint8_t) "FABSCAN\0\1\0\0"[i]);
    // clang-format off
    add_grown(&file, 1, BYTES(0xFF, 0x01, 11, 12, 1, 'h', 1, 'd', 13, 14, 2, 1), BYTES(LATER_PART_BYTES, 0, 9));
    add_grown(&file, 2, BYTES(21, 22, 23, 24, NODE_SWITCH, 1, 1, 0, 1, 0, 1, 1, 's', 1, 'a',
                              25, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0, 0, 26, 27,
                              0, LINK_CABLED, 2, 1, 4, 5, 3, 1, 12, SPEED_EDR, 28, 29, 30, 31, 0, 0, 0, 0, 0, 0, 0),
              BYTES(0x81, 0x80, 0x80, 0x01, 77, 78, 0, 0, 0, 9));
    add_grown(&file, 2, BYTES(31, 32, 33, 34, NODE_CA, 1, 0, 1, 0, 1, 0, 1, 'c', 0,
                              0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
                              35, LINK_CABLED, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 0, 1, 2, 36, 0),
              BYTES(0, 0, 0, 0, 9));
    add_grown(&file, 3, BYTES(1, 0, 3, 0, 1, 0xFF, 41, 42, 4), BYTES(9));
    add_grown(&file, 4, BYTES(2, 1, SM_STANDBY, 43, 44), BYTES(9));
    add_grown(&file, 5, BYTES(1, 1, 5, 4, 45, 46), BYTES(9));
    add_grown(&file, 6, BYTES(0, 47, 1), BYTES(9));
    add_grown(&file, 7, BYTES(8, CAUSE_REFUSED, 2, 1, 1, 'n'), BYTES(0x60, 0, 9));
    add_grown(&file, 8, BYTES(1, 'n', 1, 'f', 1, 'b', 1, 'p', 51, 52, 53, 54, 55, 56, 1), BYTES(9));
    add_grown(&file, 9, BYTES(0, 61, 2, 3, 5, 4, 1, 62, 63, 64, 8, SPEED_QDR, 65, 66, 1, 67, 1, 'e', 1, 'p'), BYTES(1, 1, 'm', 8, 9));
    add_grown(&file, 10, BYTES(0, 71, 72, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 73, 3, 1, 'g'), BYTES(9));
    add_grown(&file, 11, BYTES(0, 74, 75), BYTES(9));
    add_grown(&file, 12, BYTES(0, 2, 1, 76, 1, 'k'), BYTES(9));
    // clang-format on
    return file;
}

static const Fabric *finish_and_read(File *file, Strings *notes)
{
    Error error;
    add_chunk(file, TAG_END, (const uint8_t *)"", 0);
    Input *input =
        input_open(memory_file(file->bytes.items, file->bytes.count), UINT32_MAX, &error);
    const Fabric *fabric = snapshot_read(input, NULL, notes, &error);
    REQUIRE(fabric, "%s", error.text);
    input_close(input);
    ARRAY_FREE(file->bytes);
    return fabric;
}

#define EXPECT(expected, ...) assert_string_equal(label(__VA_ARGS__).text, expected)

static void expect_topology(const Fabric *fabric)
{
    const ScanInfo *scan = &fabric->scan;
    const Node *node = fabric_node(fabric, 0);
    const Port *zero = node_port(fabric, node, 0), *port = zero + 1, *far = port_peer(fabric, port);
    EXPECT("ff 11 12 h d 13 14 3", "%x %d %d %s %s %d %d %u", fabric->parts, (int)scan->started,
           (int)scan->finished, scan->host, scan->device, scan->device_port, (int)scan->queries,
           fabric->origin);
    EXPECT("21 22 23 24 10101 s a", "%d %d %u %d %d%d%d%d%d %s %s", (int)node->guid,
           (int)node->system_guid, node->vendor_id, node->device_id, node->port_count_known,
           node->has_description, node->has_switch_info, node->enhanced_port0,
           node->port_state_changed, node->description, node->alias);
    node = port_node(fabric, far);
    EXPECT("01010", "%d%d%d%d%d", node->port_count_known, node->has_description,
           node->has_switch_info, node->enhanced_port0, node->port_state_changed);
    EXPECT("25 1010 26 27", "%d %d%d%d%d %d %d", (int)zero->guid, zero->has_lid, zero->has_lmc,
           zero->has_sm_lid, zero->is_sm, zero->lid, zero->sm_lid);
    EXPECT("35 1101 2 36", "%d %d%d%d%d %d %d", (int)far->guid, far->has_lid, far->has_lmc,
           far->has_sm_lid, far->is_sm, far->lmc, far->lid);
    EXPECT("4 5 1024 1 12xEDR 28 29 30 31", "%d %d %u %u %s %d %d %d %d", port->state,
           port->phys_state, mtu_bytes(port->mtu_code), vl_count(port->vls_code),
           rate_label(port->rate).text, port->rate.raw_width, port->rate.raw_speed,
           port->widths_enabled, port->speeds_enabled);
}

static void expect_parts(const Fabric *fabric)
{
    const Lft *lft = &fabric_node(fabric, 0)->lft;
    const Sm *sm = fabric_sms(fabric)->items;
    const Counters *counters = port_counters(fabric, fabric_port(fabric, 1));
    const MulticastEntry *entry = fabric_multicast(fabric)->items;
    const Hole *hole = fabric->holes.items;
    EXPECT("41 -1 -1", "%d %d %d", lft_get(lft, 1), lft_get(lft, 2), lft_get(lft, 3));
    EXPECT("3 standby 43 44", "%u %s %d %u", sm->port, sm_state_name(sm->state), sm->priority,
           sm->activity);
    EXPECT("SymbolErrorCounter 45, LinkDownedCounter 46 (saturated)", "%s, %s",
           counter_reading(counters, COUNTER_SYMBOL_ERRORS).text,
           counter_reading(counters, COUNTER_LINK_DOWNED).text);
    EXPECT("0 47 1", "%u %d %d", entry->node, entry->lid, entry->port);
    EXPECT("1 counters refused 1 1 n", "%zu %s %s %u %d %s", fabric->holes.count, hole->kind->key,
           hole_cause_name(hole->cause), hole->node, hole->port, hole->note);
}

static void expect_local(const LocalState *local)
{
    const LocalDevice *device = local->devices.items;
    const LocalPort *port = local->ports.items;
    const LocalGid *gid = local->gids.items;
    const LocalCounter *counter = local->counters.items;
    EXPECT("nfbp 51 52 53 54 55 56 1", "%s%s%s%s %d %d %d %d %d %d %d", device->name,
           device->firmware, device->board, device->problem, (int)device->guid,
           (int)device->max_pds, (int)device->max_cqs, (int)device->max_cq_depth,
           (int)device->max_qps, (int)device->max_mrs, device->from_umad);
    EXPECT("61 2 3 5 4 1 62 63 64 8xQDR 1 67 ep", "%d %d %d %d %d %d %d %d %d %s %d %d %s%s",
           port->number, port->layer, port->state, port->phys_state, port->mtu_code, port->lmc,
           port->lid, port->sm_lid, (int)port->guid, rate_label(port->rate).text, port->gids_read,
           port->pfc_priorities, port->netdev, port->problem);
    EXPECT("71 72 73 3 g", "%u %d %d %d %s", gid->index, gid->address[0], gid->address[15],
           gid->type, gid->netdev);
    EXPECT("74 75", "%u %d", local->pkeys.items->index, local->pkeys.items->key);
    EXPECT("2 1 76 k", "%d %d %d %s", counter->group, counter->reported, (int)counter->value,
           counter->name);
}

TEST(every_field_is_read_from_a_first_release_file_and_from_one_that_has_grown)
{
    for (int has_tails = 0; has_tails < 2; has_tails++) {
        File file = first_release_file(has_tails);
        const Fabric *fabric = finish_and_read(&file, NULL);
        const PortAttributes *attributes = &fabric_port(fabric, 0)->attributes;
        expect_topology(fabric);
        expect_parts(fabric);
        expect_local(fabric_local(fabric));
        EXPECT(has_tails ? "1 77" : "0 0", "%u %u", attributes->known,
               attributes->value[PORT_CAPABILITIES]);
        fabric_free(fabric);
    }
}

TEST(later_chunks_are_passed_over_aloud_and_later_holes_still_count)
{
    File file = first_release_file(false);
    Strings notes = {0};
    add_chunk(&file, LATER_TAG, BYTES(1, 2, 3));
    add_chunk(&file, TAG_LATER_HOLE, BYTES(99, 0, 1, 0, 0, LATER_PART_BYTES, 1, 'x'));
    add_chunk(&file, TAG_LATER_HOLE, BYTES(98, 0, 1, 0, 0, PART_ROUTES, 1, 'y'));
    add_chunk(&file, TAG_HOLE, BYTES(5, 97, 1, 0, 0, PART_SMS, 1, 'z'));
    const Fabric *fabric = finish_and_read(&file, &notes);
    const Hole *holes = fabric->holes.items;
    REQUIRE(fabric->holes.count == 3 && notes.count == 1, "%zu holes", fabric->holes.count);
    EXPECT("sm z, routes y", "%s %s, %s %s", holes[0].kind->key, holes[0].note, holes[1].kind->key,
           holes[1].note);
    assert_false(fabric_has_holes(fabric, PART_TOPOLOGY));
    assert_non_null(strstr(notes.items[0], "skipped 1 record that only a later release"));
    strings_free(&notes);
    fabric_free(fabric);
}

/* The first release calls a file damaged for a hole of a kind that it does not know, and believes
 * the scan's first field. */
TEST(the_first_release_meets_nothing_that_it_does_not_know)
{
    Fabric *fabric = model_tree(1, 1, 1);
    size_t kinds = 0, holes = 0;
    EACH_PART (part)
        if ((*part)->hole.key && ++kinds)
            fabric_add_hole(fabric, &(*part)->hole, CAUSE_SILENT, 0, 0);
    fabric->parts = parts_known();
    Error error;
    char path[] = "/tmp/fabscan-test-XXXXXX";
    close(mkstemp(path));
    REQUIRE(snapshot_write(fabric, 0, path, &error), "%s", error.text);
    Input *input = input_open(path, UINT32_MAX, &error);
    uint8_t header[SNAPSHOT_HEADER_BYTES];
    Codec codec = {0};
    input_read(input, header, sizeof header);
    while (chunk_read(input, &codec)) {
        const uint16_t tag = codec.tag;
        uint32_t first = 0;
        codec_u32(&codec, &first);
        holes += tag == TAG_HOLE || tag == TAG_LATER_HOLE;
        assert_true(tag < TAG_ESSENTIAL && (tag != TAG_SCAN || first == 0xFF) &&
                    (tag != TAG_HOLE || first < 10));
    }
    input_close(input);
    const Fabric *again = snapshot_read_path(path, NULL, &error);
    unlink(path);
    REQUIRE(again && holes == kinds && again->holes.count == kinds && again->parts == parts_known(),
            "%zu of %zu holes", holes, kinds);
    ARRAY_FREE(codec.bytes);
    fabric_free(again);
    fabric_free(fabric);
}

TEST(no_two_parts_share_a_bit_a_tag_or_the_number_of_a_hole)
{
    Map seen = {0};
    static const unsigned taken[] = {TAG_END, TAG_SCAN, TAG_NODE, TAG_HOLE, TAG_LATER_HOLE};
    const HoleKind *const of_topology[] = {&hole_peer, &hole_node, &hole_description, &hole_port,
                                           &hole_file};
    for (size_t i = 0; i < COUNT_OF(taken); i++) {
        map_tally(&seen, taken[i]);
        map_tally(&seen, 1ULL << 40 | of_topology[i]->number);
    }
    EACH_PART (part) {
        assert_int_equal(map_tally(&seen, 1ULL << 41 | (*part)->bit), 1);
        if ((*part)->hole.key)
            assert_int_equal(map_tally(&seen, 1ULL << 40 | (*part)->hole.number), 1);
        for (unsigned tag = (*part)->tag; tag < (*part)->tag + (*part)->tag_count; tag++)
            assert_int_equal(map_tally(&seen, tag), 1);
    }
    map_free(&seen);
}

RUN_TESTS(CASE(every_field_is_read_from_a_first_release_file_and_from_one_that_has_grown),
          CASE(later_chunks_are_passed_over_aloud_and_later_holes_still_count),
          CASE(the_first_release_meets_nothing_that_it_does_not_know),
          CASE(no_two_parts_share_a_bit_a_tag_or_the_number_of_a_hole))
