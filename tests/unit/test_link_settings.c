/* Changes of MTU and VLs, which the simulator cannot stage on one cable. */
#include "testing.h"

#include "analysis/compare/diff.h"

static Port *port_of(Fabric *fabric, const char *name, unsigned number)
{
    return &fabric->ports.items[model_named(fabric, name)->first_port + number];
}

TEST(a_setting_that_changed_at_either_end_is_one_change)
{
    Fabric *before = model_tree(2, 1, 2), *after = model_tree(2, 1, 2);
    port_of(after, "leaf1", 1)->mtu_code = port_of(after, "cn1", 1)->mtu_code = 4;
    port_of(after, "cn3", 1)->vls_code = 1;
    port_of(after, "cn4", 1)->mtu_code = 0;
    FabricDiff result = fabric_diff(before, after);
    REQUIRE(result.diff.changes.count == 2, "%zu changes", result.diff.changes.count);
    assert_string_equal(event_kind_name(result.diff.changes.items[0].kind), "mtu-changed");
    assert_string_equal(change_label(&result.diff, &result.diff.changes.items[0]).text,
                        "the MTU of leaf1:1 to cn1 went from 4096 to 2048");
    assert_string_equal(change_label(&result.diff, &result.diff.changes.items[1]).text,
                        "the number of VLs of cn3 to leaf2:1 went from 4 to 1");
    fabric_diff_free(&result);
    fabric_free(before);
    fabric_free(after);
}

RUN_TESTS(CASE(a_setting_that_changed_at_either_end_is_one_change))
