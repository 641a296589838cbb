/* The wire and the engine, below any scan. Layouts are held against libibmad's. */
#include "testing.h"

#include <infiniband/mad.h>
#include <string.h>

#define SECOND UINT64_C(1000000)

static uint32_t header_field(uint8_t *mad, enum MAD_FIELDS name)
{
    return mad_get_field(mad, 0, name);
}

TEST(each_class_is_a_get_with_nothing_but_its_payload)
{
    static const struct {
        MadClass mad_class;
        unsigned number, version, data;
    } classes[MAD_CLASS_COUNT] = {
        {MAD_SMP, IB_SMI_DIRECT_CLASS, 1, IB_SMP_DATA_OFFS},
        {MAD_SMP_BY_LID, IB_SMI_CLASS, 1, IB_SMP_DATA_OFFS},
        {MAD_PMA, IB_PERFORMANCE_CLASS, 1, IB_PC_DATA_OFFS},
        {MAD_SA, IB_SA_CLASS, 2, IB_SA_DATA_OFFS},
        {MAD_VENDOR, IB_VENDOR_RANGE1_START_CLASS + 1, 1,
         IB_VENDOR_RANGE1_DATA_OFFS + 8}, /* after the VS_Key */
    };
    for (size_t i = 0; i < COUNT_OF(classes); i++) {
        MadRequest request = {.mad_class = classes[i].mad_class,
                              .lid = 7,
                              .attribute = 0x35,
                              .modifier = 0x5008,
                              .component_mask = 0x30};
        memset(request.payload, 0xEE, sizeof request.payload);
        uint8_t mad[MAD_BYTES], expected[MAD_BYTES] = {0};
        wire_build_get(mad, &request, 1, SECRET_KEY);
        assert_int_equal(header_field(mad, IB_MAD_MGMTCLASS_F), classes[i].number);
        assert_int_equal(header_field(mad, IB_MAD_CLASSVER_F), classes[i].version);
        assert_int_equal(mad[3], IB_MAD_METHOD_GET);
        assert_int_equal(header_field(mad, IB_MAD_ATTRID_F), 0x35);
        assert_int_equal(header_field(mad, IB_MAD_ATTRMOD_F), 0x5008);
        assert_int_equal(wire_class(mad), classes[i].mad_class);
        memset(expected + classes[i].data, 0xEE, PAYLOAD_BYTES);
        if (request.mad_class == MAD_SA)
            mad_set_field64(expected, 0, IB_SA_COMPMASK_F, 0x30);
        if (request.mad_class == MAD_SMP || request.mad_class == MAD_SMP_BY_LID)
            mad_set_field64(expected, 0, IB_MAD_MKEY_F, SECRET_KEY);
        if (request.mad_class == MAD_SMP) {
            mad_set_field(expected, 0, IB_DRSMP_DRSLID_F, 0xFFFF);
            mad_set_field(expected, 0, IB_DRSMP_DRDLID_F, 0xFFFF);
        }
        assert_memory_equal(mad + MAD_HEADER_BYTES, expected + MAD_HEADER_BYTES,
                            MAD_BYTES - MAD_HEADER_BYTES);
    }
}

typedef struct {
    Reply reply;
    uint8_t first_byte;
} Heard;

static void hear(const Query *query, const Reply *reply)
{
    *(Heard *)query->context = (Heard){*reply, reply->data ? reply->data[0] : 0};
}

/* Asks leaf1 so many times at once, and returns the last reply. */
static Heard ask_leaf(Fake *fake, Query query, unsigned times)
{
    const EngineOptions options = engine_defaults();
    Engine *engine = engine_create(&fake->transport, &options);
    Heard heard = {0};
    query.request.lid = node_port(fake->truth, model_named(fake->truth, "leaf1"), 0)->lid;
    query.kind = QUERY_DOUBTFUL;
    query.done = hear;
    query.context = &heard;
    while (times--)
        engine_submit(engine, &query);
    assert_true(engine_run(engine));
    engine_destroy(engine);
    return heard;
}

static bool model_two_classes(void *context, const Port *arrival, uint8_t mad[MAD_BYTES])
{
    (void)context, (void)arrival;
    set_status(mad, mad[1] == CLASS_SA ? 0x0300 : 0);
    mad[32]++;
    return true;
}

TEST(a_reader_sees_its_class_s_data_and_status)
{
    Fake *fake = fake_create(model_tree(1, 1, 1), 0);
    const Query vendor = {.request = {.mad_class = MAD_VENDOR, .payload = {41}}};
    Heard heard = ask_leaf(fake, vendor, 1);
    assert_true(heard.reply.outcome == OUTCOME_REFUSED && reply_is_unsupported(&heard.reply));
    fake_add_model(fake, model_two_classes, NULL);
    assert_int_equal(ask_leaf(fake, vendor, 1).first_byte, 42);
    heard = ask_leaf(fake, (Query){.request = {.mad_class = MAD_SA}}, 1);
    assert_true(heard.reply.outcome == OUTCOME_REFUSED && !reply_is_unsupported(&heard.reply));
    assert_int_equal(heard.reply.status, 0x0300);
    fake_destroy(fake);
}

TEST(slow_queries_go_alone_and_on_their_own_terms)
{
    Fake *fake = fake_create(model_tree(1, 1, 1), 0);
    const Query slow = {
        .request = {.mad_class = MAD_VENDOR}, .is_alone = true, .tries = 2, .timeout_ms = 3000};
    fake_quirks(fake, "leaf1")->slowness_us = 2 * SECOND;
    assert_int_equal(ask_leaf(fake, slow, 5).reply.outcome, OUTCOME_REFUSED);
    assert_int_equal(fake->sent, 5);
    assert_int_equal(fake->most_in_flight, 1);
    fake_quirks(fake, "leaf1")->mute = true;
    const Reply reply = ask_leaf(fake, slow, 1).reply;
    assert_int_equal(reply.outcome, OUTCOME_SILENT);
    assert_int_equal(fake->sent, 7);
    assert_int_equal(reply.answered_at - reply.asked_at, 6 * SECOND);
    fake_destroy(fake);
}

static void stall(Fake *fake)
{
    fake->now += fake->sent == *(const uint64_t *)fake->context ? 300000 : 0;
}

TEST(a_stall_loses_no_reply_that_is_waiting)
{
    EngineOptions options = engine_defaults();
    options.retries = 0;
    for (uint64_t at_send = 0; at_send < 200; at_send++) {
        Fake *fake = fake_create(model_tree(4, 2, 4), 0);
        fake->before_send = stall;
        fake->context = &at_send;
        const Fabric *found = fake_scan_with(fake, &options, &(ScanRequest){.parts = PARTS_FULL});
        REQUIRE(found && !found->holes.count, "a stall at send %u left a hole", (unsigned)at_send);
        assert_string_equal(fabric_difference(fake->truth, found, PARTS_FULL).text, "");
        fabric_free(found);
        fake_destroy(fake);
    }
}

TEST(port_attributes_lie_where_libibmad_has_them)
{
    static const enum MAD_FIELDS names[PORT_ATTRIBUTE_COUNT] = {
        [PORT_CAPABILITIES] = IB_PORT_CAPMASK_F,
        [PORT_CAPABILITIES2] = IB_PORT_CAPMASK2_F,
        [PORT_ENFORCES_INBOUND] = IB_PORT_PART_EN_INB_F,
        [PORT_ENFORCES_OUTBOUND] = IB_PORT_PART_EN_OUTB_F,
        [PORT_PKEY_VIOLATIONS] = IB_PORT_PKEY_VIOL_F,
        [PORT_PREFIX_HIGH] = IB_PORT_GID_PREFIX_F,
        [PORT_PREFIX_LOW] = IB_PORT_GID_PREFIX_F,
    };
    for (unsigned bit = 0; bit < 512; bit++) {
        uint8_t port_info[64] = {0};
        port_info[bit / 8] = (uint8_t)(0x80 >> bit % 8);
        const PortAttributes attributes = port_attributes_decode(port_info);
        for (PortAttribute which = 0; which < PORT_ATTRIBUTE_COUNT; which++) {
            REQUIRE(names[which], "name libibmad's field for attribute %u here", which);
            assert_true(port_attribute_is_known(&attributes, which));
            const uint64_t prefix = mad_get_field64(port_info, 0, IB_PORT_GID_PREFIX_F);
            assert_int_equal(attributes.value[which],
                             which == PORT_PREFIX_HIGH ? prefix >> 32
                             : which == PORT_PREFIX_LOW
                                 ? (uint32_t)prefix
                                 : mad_get_field(port_info, 0, names[which]));
            REQUIRE(bit >= 64 || !attributes.value[which], "attribute %u holds the M_Key", which);
        }
    }
}

RUN_TESTS(CASE(each_class_is_a_get_with_nothing_but_its_payload),
          CASE(a_reader_sees_its_class_s_data_and_status),
          CASE(slow_queries_go_alone_and_on_their_own_terms),
          CASE(a_stall_loses_no_reply_that_is_waiting),
          CASE(port_attributes_lie_where_libibmad_has_them))
