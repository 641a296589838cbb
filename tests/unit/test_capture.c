/* Captures, their replay, and pseudonyms. */
#include "testing.h"

#include "mad/session/capture.h"
#include "mad/session/redact.h"
#include "mad/session/replay.h"

#include <string.h>
#include <unistd.h>

static const Fabric *scan_through(Transport *transport, Parts parts)
{
    Error error;
    const EngineOptions options = engine_defaults();
    Engine *engine = engine_create(transport, &options);
    const Fabric *fabric = scan_fabric(engine, &(ScanRequest){.parts = parts}, &error);
    engine_destroy(engine);
    transport->close(transport);
    return fabric;
}

static void keep_open(Transport *transport)
{
    (void)transport;
}

TEST(a_replay_is_the_captured_scan_whatever_went_wrong_in_it)
{
    for (uint64_t seed = 1; seed <= seed_count(150); seed++) {
        Fake *fake = fake_create(model_random(&(Random){seed}), seed);
        fake->transport.close = keep_open;
        fake->jitter_us = 3000;
        fake->mischief = (Mischief){.loss = (unsigned)(seed % 4 * 15), .duplicate = 5, .busy = 10};
        char path[] = "/tmp/fabscan-capture-XXXXXX";
        close(mkstemp(path));
        Error error;
        Capture *capture = capture_open(path, false, &error);
        REQUIRE(capture, "%s", error.text);
        AUTO_FABRIC const Fabric *live =
            scan_through(capture_tap(capture, &fake->transport), PARTS_FULL);
        assert_true(capture_close(capture, &error));
        AUTO(strings_free) Strings notes = {0};
        Replay *replay = replay_read(path, &notes, &error);
        unlink(path);
        REQUIRE(replay, "%s", error.text);
        AUTO_FABRIC const Fabric *again = scan_through(replay_transport(replay), PARTS_FULL);
        REQUIRE(!live == !again, "seed %d: only one scan failed", (int)seed);
        if (live && again) {
            const Label difference = fabric_difference(live, again, PARTS_FULL);
            REQUIRE(!*difference.text, "seed %d: %s", (int)seed, difference.text);
            assert_int_equal(live->holes.count, again->holes.count);
        }
        replay_free(replay);
        fake_destroy(fake);
    }
}

static size_t key_bytes_left(MadClass mad_class, uint16_t attribute, size_t key_at)
{
    uint8_t mad[MAD_BYTES];
    wire_build_get(mad, &(MadRequest){.mad_class = mad_class, .attribute = attribute}, 1, 0);
    memset(mad + key_at, 0xAA, 8);
    mad_erase_keys(mad);
    size_t count = 0;
    for (size_t at = 0; at < MAD_BYTES; at++)
        count += mad[at] == 0xAA;
    return count;
}

TEST(every_key_is_erased_and_no_data)
{
    assert_int_equal(key_bytes_left(MAD_SMP, ATTR_NODE_INFO, 24), 0);
    assert_int_equal(key_bytes_left(MAD_SMP, ATTR_PORT_INFO, 64), 0);
    assert_int_equal(key_bytes_left(MAD_SMP_BY_LID, ATTR_SM_INFO, 72), 0);
    assert_int_equal(key_bytes_left(MAD_SA, ATTR_PATH_RECORD, 36), 0);
    assert_int_equal(key_bytes_left(MAD_VENDOR, ATTR_REGISTER, 24), 0);
    assert_int_equal(key_bytes_left(MAD_SMP, ATTR_NODE_INFO, 72), 8);
}

typedef struct {
    char text[65];
} Description;

static void anonymize_all(Description *names, size_t count)
{
    AUTO_ANONYMIZER Anonymizer *anonymizer = anonymizer_create();
    for (size_t i = 0; i < count; i++)
        anonymize_name(anonymizer, names[i].text, sizeof names[i].text);
    anonymizer_settle(anonymizer);
    for (size_t i = 0; i < count; i++)
        anonymize_name(anonymizer, names[i].text, sizeof names[i].text);
}

TEST(names_keep_their_structure)
{
    static const char *const pairs[][2] = {
        {"gpu001 mlx5_3", "bdx001 mlx5_3"},
        {"GPU002.quiz HCA-1", "BDX002.bgx HCA-1"},
        {"MF0;core-a:MCS7500/L01/U1", "MF0;bcx-bbx:MCS7500/L01/U1"},
        {"MF0;switch-1a2b3c:MQM8700/U1", "MF0;switch-900001:MQM8700/U1"},
        {"MT4123 ConnectX6   Mellanox Technologies", "MT4123 ConnectX6   Mellanox Technologies"},
        {"node7 Mellanox Technologies Aggregation Node",
         "bfx7 Mellanox Technologies Aggregation Node"},
        {"10.20.30.40 HCA-2", "900000 HCA-2"},
        {"localhost HCA-1", "localhost HCA-1"},
        {"a-a-a-a-a-a-a-a-a-a-a-a-a-a-a-a-a-a-a-a", "long5"},
    };
    Description names[COUNT_OF(pairs)];
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        TEXT_COPY(names[i].text, pairs[i][0]);
    anonymize_all(names, COUNT_OF(names));
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        assert_string_equal(names[i].text, pairs[i][1]);
}

TEST(random_names_stay_apart_and_vanish)
{
    enum { COUNT = 60 };
    for (uint64_t seed = 1; seed <= seed_count(30); seed++) {
        Random random = {seed};
        Description real[COUNT] = {{""}}, names[COUNT];
        for (size_t i = 0; i < COUNT; i++) {
            const unsigned letters = 1 + random_below(&random, 3);
            for (unsigned at = 0; at < letters; at++)
                real[i].text[at] = "bcxz"[random_below(&random, 4)];
            real[i].text[letters] = (char)('0' + random_below(&random, 2));
        }
        memcpy(names, real, sizeof real);
        anonymize_all(names, COUNT);
        for (size_t i = 0; i < (size_t)COUNT * COUNT; i++) {
            const size_t a = i / COUNT, b = i % COUNT;
            assert_null(strstr(names[a].text, real[b].text));
            assert_int_equal(ORDER(strcmp(names[a].text, names[b].text), 0),
                             ORDER(strcmp(real[a].text, real[b].text), 0));
        }
    }
}

/* The lowest GUID wins an election, and a port's follows its node's. */
TEST(guids_keep_their_order_and_their_neighbours)
{
    const uint64_t real[] = {0x0002c90300aa0000, 0x0002c90300aa0001, 0x0002c9a000000010,
                             0xb8cef60300000002};
    AUTO_ANONYMIZER Anonymizer *anonymizer = anonymizer_create();
    for (size_t i = COUNT_OF(real); i--;)
        anonymize_guid(anonymizer, real[i]);
    anonymizer_settle(anonymizer);
    for (size_t i = 1; i < COUNT_OF(real); i++)
        assert_true(anonymize_guid(anonymizer, real[i - 1]) < anonymize_guid(anonymizer, real[i]));
    assert_int_equal(anonymize_guid(anonymizer, real[0]), 0x0002c9a000000020);
    assert_int_equal(anonymize_guid(anonymizer, real[1]), 0x0002c9a000000021);
    assert_int_equal(anonymize_guid(anonymizer, 0), 0);
}

RUN_TESTS(CASE(a_replay_is_the_captured_scan_whatever_went_wrong_in_it),
          CASE(every_key_is_erased_and_no_data), CASE(names_keep_their_structure),
          CASE(random_names_stay_apart_and_vanish),
          CASE(guids_keep_their_order_and_their_neighbours))
