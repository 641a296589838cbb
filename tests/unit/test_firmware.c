/* What two uptimes prove. */
#include "testing.h"

#include "analysis/compare/diff.h"
#include "topo/parts/firmware.h"

#define DAY 86400U

static Fabric *scanned_at(uint32_t seconds, uint32_t uptime)
{
    Fabric *fabric = model_tree(1, 1, 1);
    fabric->parts |= PART_FIRMWARE;
    fabric->scan.started = fabric->scan.finished = (Millis)seconds * 1000;
    firmware_edit(fabric, model_named(fabric, "leaf1"))->uptime_seconds = uptime;
    return fabric;
}

static size_t restarts(Fabric *before, Fabric *after)
{
    FabricDiff result = fabric_diff(before, after);
    size_t count = 0;
    ARRAY_EACH (const Change, change, result.diff.changes)
        count += change->kind == CHANGE_RESTART;
    fabric_diff_free(&result);
    fabric_free(before);
    fabric_free(after);
    return count;
}

TEST(a_restart_shows_even_if_the_uptime_has_grown)
{
    assert_int_equal(restarts(scanned_at(DAY, 600), scanned_at(8 * DAY, 2 * DAY)), 1);
    assert_int_equal(restarts(scanned_at(DAY, DAY), scanned_at(DAY + 100, 90)), 1);
}

TEST(a_slow_clock_an_unknown_uptime_or_scans_out_of_order_are_none)
{
    assert_int_equal(restarts(scanned_at(DAY, 600), scanned_at(8 * DAY, 7 * DAY - 600)), 0);
    assert_int_equal(restarts(scanned_at(DAY, 600), scanned_at(8 * DAY, 0)), 0);
    assert_int_equal(restarts(scanned_at(8 * DAY, 8 * DAY), scanned_at(DAY, DAY)), 0);
}

RUN_TESTS(CASE(a_restart_shows_even_if_the_uptime_has_grown),
          CASE(a_slow_clock_an_unknown_uptime_or_scans_out_of_order_are_none))
