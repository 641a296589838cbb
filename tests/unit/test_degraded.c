/* link-degraded, which ibsim cannot show: its links always run at the best that they enable. */
#include "testing.h"
#include "topo/model/names.h"

static const Rate hdr100 = {.lanes = 2, .speed = SPEED_HDR}, edr = {.lanes = 4, .speed = SPEED_EDR};

/* Both ends go on enabling 4xHDR. */
static void slow_down(Fabric *fabric, unsigned leaf, unsigned first, unsigned last, Rate rate)
{
    for (unsigned number = first; number <= last; number++) {
        Port *port =
            &fabric->ports
                 .items[model_named(fabric, label("leaf%u", leaf).text)->first_port + number];
        port->rate = fabric->ports.items[port->peer].rate = rate;
    }
}

static void expect(Fabric *fabric, const char *expected)
{
    Audit audit = audit_run(fabric, &(AuditRequest){.areas = AREA_BIT(LINKS)});
    Text found = {0};
    ARRAY_EACH (const Finding, finding, audit.findings)
        text_add(&found, "%s %s: %s\n", severity_name(finding->severity), finding->rule->name,
                 finding->message);
    assert_string_equal(text_of(&found), expected);
    text_free(&found);
    audit_free(&audit);
    fabric_free(fabric);
}

TEST(hdr100_adapters_throughout_hide_no_link_that_is_slower_still)
{
    Fabric *fabric = model_tree(4, 2, 8);
    for (unsigned leaf = 1; leaf <= 4; leaf++)
        slow_down(fabric, leaf, 1, 8, hdr100);
    slow_down(fabric, 2, 3, 3, (Rate){.lanes = 2, .speed = SPEED_EDR});
    slow_down(fabric, 3, 9, 9, hdr100);
    expect(
        fabric,
        "error link-degraded: leaf2:3 to cn11 runs at 2xEDR, though both ends have 4xHDR enabled\n"
        "error link-degraded: spine1:3 to leaf3:9 runs at 2xHDR, though both ends have 4xHDR "
        "enabled\n"
        "info link-degraded: 31 links run alike at 2xHDR, though both ends have 4xHDR enabled; one "
        "is leaf1:1 to cn1\n");
}

TEST(edr_cables_throughout_are_one_finding)
{
    Fabric *fabric = model_tree(4, 2, 8);
    for (unsigned leaf = 1; leaf <= 4; leaf++)
        slow_down(fabric, leaf, 1, 10, edr);
    expect(fabric, "info link-degraded: 40 links run alike at 4xEDR, though both ends have 4xHDR "
                   "enabled; one is spine1:1 to leaf1:9\n");
}

TEST(a_rate_that_only_one_switch_shares_is_a_warning)
{
    Fabric *fabric = model_tree(8, 2, 4);
    slow_down(fabric, 2, 1, 4, hdr100);
    expect(fabric, "warning link-degraded: 4 links run alike at 2xHDR, though both ends have 4xHDR "
                   "enabled; one is leaf2:1 to cn5\n");
}

TEST(so_is_one_that_recurs_too_often_for_chance)
{
    Fabric *fabric = model_tree(5, 2, 8);
    for (unsigned leaf = 1; leaf <= 5; leaf++)
        slow_down(fabric, leaf, 2, 2, hdr100);
    expect(fabric, "warning link-degraded: 5 links run alike at 2xHDR, though both ends have 4xHDR "
                   "enabled; one is leaf1:2 to cn2\n");
}

TEST(and_one_that_a_family_of_hosts_shares)
{
    Fabric *fabric = model_tree(4, 2, 8);
    slow_down(fabric, 1, 1, 1, hdr100);
    slow_down(fabric, 2, 1, 1, hdr100);
    model_named(fabric, "cn1")->description[0] = model_named(fabric, "cn9")->description[0] = 'x';
    fabric_apply_names(fabric, NULL);
    expect(fabric, "warning link-degraded: 2 links run alike at 2xHDR, though both ends have 4xHDR "
                   "enabled; one is leaf1:1 to xn1\n");
}

TEST(a_few_slow_links_are_faults_and_so_is_any_number_at_1x)
{
    Fabric *fabric = model_tree(4, 2, 8);
    slow_down(fabric, 1, 1, 2, edr);
    expect(
        fabric,
        "error link-degraded: leaf1:1 to cn1 runs at 4xEDR, though both ends have 4xHDR enabled\n"
        "error link-degraded: leaf1:2 to cn2 runs at 4xEDR, though both ends have 4xHDR enabled\n");
    fabric = model_tree(1, 1, 2);
    slow_down(fabric, 1, 1, 2, (Rate){.lanes = 1, .speed = SPEED_HDR});
    expect(
        fabric,
        "error link-degraded: leaf1:1 to cn1 runs at 1xHDR, though both ends have 4xHDR enabled\n"
        "error link-degraded: leaf1:2 to cn2 runs at 1xHDR, though both ends have 4xHDR enabled\n");
}

RUN_TESTS(CASE(hdr100_adapters_throughout_hide_no_link_that_is_slower_still),
          CASE(edr_cables_throughout_are_one_finding),
          CASE(a_rate_that_only_one_switch_shares_is_a_warning),
          CASE(so_is_one_that_recurs_too_often_for_chance),
          CASE(and_one_that_a_family_of_hosts_shares),
          CASE(a_few_slow_links_are_faults_and_so_is_any_number_at_1x))
