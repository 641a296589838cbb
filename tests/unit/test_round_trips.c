/* Save and load, and export and import, give back what went in. */
#include "testing.h"

#include "analysis/compare/diff.h"
#include "base/limits.h"
#include "io/load/load.h"
#include "io/snapshot/snapshot.h"
#include "report/export/export.h"
#include "topo/model/labels.h"
#include "topo/parts/counters.h"

#include <string.h>

#define PATH "round-trip.fab"

/* The snapshot's bytes, decompressed. The caller frees them. */
static uint8_t *saved_bytes(const Fabric *fabric, size_t *count)
{
    Error error;
    REQUIRE(snapshot_write(fabric, 0, PATH, &error), "%s", error.text);
    Input *input = input_open(PATH, LIMIT_SNAPSHOT_BYTES, &error);
    uint8_t *bytes = NEW(uint8_t, MIB);
    for (*count = 0; *count < MIB && input_read(input, bytes + *count, 1);)
        ++*count;
    input_close(input);
    return bytes;
}

static void expect_same_after_loading(const Fabric *fabric, unsigned seed)
{
    size_t count, count_again;
    Error error;
    uint8_t *bytes = saved_bytes(fabric, &count);
    const Fabric *loaded = snapshot_read_path(PATH, NULL, &error);
    REQUIRE(loaded, "seed %u: %s", seed, error.text);
    assert_string_equal(fabric_difference(fabric, loaded, PARTS_FULL).text, "");
    char *findings = findings_of(fabric, areas_of_use(AREA_USUALLY));
    expect_findings(loaded, areas_of_use(AREA_USUALLY), findings);
    assert_int_equal(loaded->holes.count, fabric->holes.count);
    uint8_t *again = saved_bytes(loaded, &count_again);
    assert_int_equal(count, count_again);
    assert_memory_equal(bytes, again, count);
    free(findings);
    free(bytes);
    free(again);
    fabric_free(loaded);
}

TEST(whole_and_partial_scans_load_as_they_were_saved)
{
    for (unsigned seed = 0; seed < seed_count(150); seed++) {
        Random random = {seed};
        Fake *fake = fake_create(model_random(&random), seed);
        ARRAY_EACH (const Port, port, fake->truth->ports)
            fabric_edit_counters(fake->truth)[port_id(fake->truth, port)]
                .value[random_below(&random, COUNTER_COUNT)] = random_below(&random, 100000) * 4ULL;
        fake->mischief.loss = seed % 2 ? 50 : 0;
        const Fabric *found = fake_scan(fake, PARTS_FULL | PART_MULTICAST);
        if (found)
            expect_same_after_loading(found, seed);
        fabric_free(found);
        fake_destroy(fake);
    }
}

TEST(no_key_reaches_a_snapshot)
{
    Fake *fake = fake_create(model_tree(2, 1, 2), 0);
    EngineOptions options = engine_defaults();
    options.m_key = SECRET_KEY;
    const Fabric *found = fake_scan_with(fake, &options, &(ScanRequest){.parts = PARTS_FULL});
    size_t count;
    uint8_t *bytes = saved_bytes(found, &count);
    /* As on the wire, as in memory, and as the snapshot writes numbers. */
    static const char *const forms[] = {"\x5e\xc2\xe7\x5e", "\xc2\x5e\xe7\xc2", "\xc2\xbd\x9d\x97"};
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        assert_null(memmem(bytes, count, forms[i], 4));
    assert_non_null(memmem(bytes, count, "leaf2", 5));
    free(bytes);
    fabric_free(found);
    fake_destroy(fake);
}

TEST(an_exported_topology_and_its_tables_import_as_they_were)
{
    for (unsigned seed = 0; seed < seed_count(150); seed++) {
        Fabric *fabric = model_random(&(Random){seed});
        char *text;
        size_t length;
        Error error;
        const Export job = {.fabric = fabric, .out = open_memstream(&text, &length)};
        assert_int_equal((seed % 2 ? export_lfts : export_ibnetdiscover)(&job, &error),
                         EXPORT_WRITTEN);
        assert_int_equal((seed % 2 ? export_ibnetdiscover : export_lfts)(&job, &error),
                         EXPORT_WRITTEN);
        fclose(job.out);
        const char *path = memory_file(text, length);
        Strings notes = {0};
        const Fabric *imported = load_paths(&path, 1, NULL, &notes, &error);
        REQUIRE(imported, "seed %u: %s", seed, error.text);
        REQUIRE(!imported->holes.count, "seed %u: %s", seed,
                hole_label(imported, imported->holes.items).text);
        assert_string_equal(fabric_difference(fabric, imported, PART_ROUTES).text, "");
        FabricDiff result = fabric_diff(fabric, imported);
        assert_true(result.diff.complete && !result.diff.changes.count && !notes.count);
        fabric_diff_free(&result);
        fabric_free(imported);
        fabric_free(fabric);
        free(text);
    }
}

RUN_TESTS(CASE(whole_and_partial_scans_load_as_they_were_saved), CASE(no_key_reaches_a_snapshot),
          CASE(an_exported_topology_and_its_tables_import_as_they_were))
