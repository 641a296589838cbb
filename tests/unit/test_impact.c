/* The impact of a loss, where the source is incomplete. */
#include "testing.h"

#include "report/reports.h"
#include "topo/parts/sms.h"
#include "topo/parts/topology.h"

#include <string.h>

static PortId port_of(const Fabric *fabric, const char *name, unsigned number)
{
    return model_named(fabric, name)->first_port + number;
}

static Impact impact_of_losing(const Fabric *fabric, const char *switch_name)
{
    Impact impact = impact_make(fabric);
    impact_unlink(&impact, fabric_port(fabric, port_of(fabric, switch_name, 0)));
    impact_assess(&impact);
    return impact;
}

static void expect_line(const Impact *impact, const char *expected)
{
    AUTO(strings_free) Strings lines = impact_lines(impact);
    AUTO(text_free) Text all = {0};
    ARRAY_EACH (char *const, line, lines)
        text_add(&all, "%s\n", *line);
    REQUIRE(strstr(text_of(&all), expected), "'%s' is not in:\n%s", expected, text_of(&all));
}

TEST(an_sm_that_did_not_answer_is_not_known_to_remain)
{
    Fabric *fabric = model_tree(2, 2, 2);
    fabric_edit_sms(fabric)->items[0].port = port_of(fabric, "spine1", 0);
    ARRAY_PUSH(*fabric_edit_sms(fabric),
               (Sm){.port = port_of(fabric, "cn3", 1), .state = SM_UNKNOWN});
    Impact impact = impact_of_losing(fabric, "spine1");
    assert_int_equal(impact.sms_left.count, 0);
    assert_true(impact_is_undecided(&impact));
    assert_false(impact_is_severe(&impact));
    expect_line(&impact, "The SM on spine1 is lost. The SM on cn3 did not answer");
    impact_free(&impact);

    impact = impact_of_losing(fabric, "spine2");
    assert_false(impact_is_undecided(&impact));
    expect_line(&impact, "No SM is lost.\n");
    impact_free(&impact);
    fabric_free(fabric);
}

TEST(an_unread_table_leaves_the_other_routes_known)
{
    Fabric *fabric = model_tree(3, 1, 2);
    Impact impact = impact_of_losing(fabric, "leaf3");
    expect_line(&impact, "All 12 remaining host pairs keep a route.");
    impact_free(&impact);

    part_routes.forget(fabric, node_id(fabric, model_named(fabric, "spine1")));
    impact = impact_of_losing(fabric, "leaf3");
    assert_int_equal(impact.pairs_cut, 0);
    expect_line(&impact, "For 8 of 12 remaining host pairs, the route is unknown");
    impact_free(&impact);
    fabric_free(fabric);
}

RUN_TESTS(CASE(an_sm_that_did_not_answer_is_not_known_to_remain),
          CASE(an_unread_table_leaves_the_other_routes_known))
