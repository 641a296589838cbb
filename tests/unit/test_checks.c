/* Findings that ibsim cannot be made to produce. */
#include "testing.h"
#include "topo/parts/counters.h"
#include "topo/parts/sms.h"

#include <string.h>

static Port *port_of(Fabric *fabric, const char *name, unsigned number)
{
    return &fabric->ports.items[model_named(fabric, name)->first_port + number];
}

static void set_rate(Fabric *fabric, Port *port, Rate rate, bool also_enabled)
{
    for (int end = 0; end < 2; end++, port = &fabric->ports.items[port->peer]) {
        port->rate = rate;
        if (also_enabled) {
            port->widths_enabled = (uint16_t)(1U << rate.lanes);
            port->speeds_enabled = (uint16_t)(1U << rate.speed);
        }
    }
}

static void expect_links_after_scan(Fabric *truth, const char *expected)
{
    Fake *fake = fake_create(truth, 0);
    const Fabric *found = scan_or_fail(fake, 0);
    expect_findings(found, AREA_BIT(LINKS), expected);
    fabric_free(found);
    fake_destroy(fake);
}

TEST(a_link_below_what_both_ends_enable_is_degraded_and_nothing_else)
{
    Fabric *fabric = model_tree(4, 2, 8);
    set_rate(fabric, port_of(fabric, "leaf1", 2), (Rate){.lanes = 1, .speed = SPEED_HDR}, false);
    set_rate(fabric, port_of(fabric, "leaf2", 9), (Rate){.lanes = 4, .speed = SPEED_XDR}, true);
    set_rate(fabric, port_of(fabric, "leaf2", 9), (Rate){.lanes = 4, .speed = SPEED_NDR}, false);
    expect_links_after_scan(
        fabric,
        "link-degraded: leaf1:2 to cn2 runs at 1xHDR, though both ends have 4xHDR enabled\n"
        "link-degraded: spine1:2 to leaf2:9 runs at 4xNDR, though both ends have 4xXDR enabled\n");
}

TEST(ends_that_disagree_are_one_finding)
{
    Fabric *fabric = model_tree(2, 1, 2);
    Port *port = port_of(fabric, "cn3", 1);
    port->mtu_code = 4;
    port->vls_code = 1;
    port->rate.speed = SPEED_EDR;
    expect_links_after_scan(fabric,
                            "link-mismatch: the ends of leaf2:1 to cn3 disagree: rate 4xHDR "
                            "against 4xEDR, MTU 4096 against 2048, 4 VLs against 1\n");
}

TEST(one_slow_host_among_280_stands_out)
{
    Fabric *fabric = model_tree(14, 4, 20);
    set_rate(fabric, port_of(fabric, "leaf3", 5), (Rate){.lanes = 4, .speed = SPEED_DDR}, true);
    expect_links_after_scan(fabric, "link-slower-than-peers: leaf3:5 to cn45 runs at 4xDDR, but 19 "
                                    "comparable links at 4xHDR\n");
}

TEST(generations_that_are_mixed_on_purpose_do_not_drown_the_report)
{
    const Rate edr = {.lanes = 4, .speed = SPEED_EDR};
    Fabric *fabric = model_tree(14, 4, 20);
    for (unsigned number = 1; number <= 24; number++)
        set_rate(fabric, port_of(fabric, "leaf1", number), edr, true);
    expect_findings(fabric, AREA_BIT(LINKS), "");
    for (unsigned leaf = 2; leaf <= 14; leaf++)
        for (unsigned number = 1; number <= 3; number++)
            set_rate(fabric, port_of(fabric, label("leaf%u", leaf).text, number), edr, true);
    expect_links_after_scan(fabric, "link-slower-than-peers: 39 cables run at 4xEDR beside faster "
                                    "ones, too many to be chance; one is leaf2:1 to cn21\n");
}

TEST(a_misaligned_lid_and_overlapping_blocks)
{
    Model model = {.lmc = 2};
    const NodeId leaf = model_node(&model, NODE_SWITCH, 4, "leaf"),
                 first = model_host(&model, leaf, "cn1"), second = model_host(&model, leaf, "cn2");
    builder_port(&model.builder, second, 1)->lid = 6;
    builder_port(&model.builder, model_host(&model, leaf, "cn3"), 1)->lid = 0xFFFF;
    builder_port(&model.builder, model_host(&model, leaf, "cn4"), 1)->lid = 0xFFFF;
    Fabric *fabric = model_finish(&model, first);
    expect_findings(
        fabric, AREA_BIT(LIDS),
        "lid-duplicate: LID 0x0006 is owned by cn1 (on leaf:1) and cn2 (on leaf:2)\n"
        "lid-unassigned: cn3 (on leaf:3) has no LID\nlid-unassigned: cn4 (on leaf:4) has no LID\n"
        "lid-misaligned: cn2 (on leaf:2) has base LID 0x0006, which with LMC 2 must be a multiple "
        "of 4\n");
    fabric_free(fabric);
}

TEST(two_masters_and_stale_sm_lids)
{
    Fabric *fabric = model_tree(2, 1, 2);
    ARRAY_PUSH(*fabric_edit_sms(fabric),
               (Sm){port_id(fabric, port_of(fabric, "cn4", 1)), SM_MASTER, 3, 0});
    expect_findings(fabric, AREA_BIT(SM),
                    "sm-multiple-masters: 2 subnet managers are master: cn1 (on leaf1:1) with "
                    "priority 15, cn4 (on leaf2:2) with priority 3\n");
    ARRAY_LAST(*fabric_edit_sms(fabric)).state = SM_STANDBY;
    expect_findings(fabric, AREA_BIT(SM), "");
    port_of(fabric, "cn2", 1)->sm_lid = port_of(fabric, "cn3", 1)->sm_lid = 7;
    expect_findings(fabric, AREA_BIT(SM),
                    "sm-stale-lid: cn2 (on leaf1:2) and 1 other port use LID 0x0007 (cn4) as the "
                    "SM LID, but the master is LID 0x0003 (cn1)\n");
    fabric_free(fabric);
}

TEST(a_lid_that_no_switch_routes_is_one_finding)
{
    Fabric *fabric = model_tree(4, 2, 2);
    const uint32_t lid = port_of(fabric, "cn8", 1)->lid;
    ARRAY_EACH (const NodeId, id, fabric->switches)
        lft_set(&fabric->nodes.items[*id].lft, lid, LFT_NO_ROUTE);
    expect_findings(fabric, AREA_BIT(ROUTES),
                    "route-black-hole: most switches have no route to cn8 (on leaf4:2), LID "
                    "0x000E, which cuts off 7 host pairs\n");
    fabric_free(fabric);
}

TEST(entries_for_lids_that_nobody_owns_are_no_fault)
{
    Fabric *fabric = model_tree(2, 2, 2);
    Lft *table = &model_named(fabric, "leaf1")->lft;
    lft_grow(table, 200);
    lft_set(table, 199, 6);
    expect_findings(fabric, AREA_BIT(ROUTES), "");
    fabric_free(fabric);
}

TEST(waiting_is_weighed_against_traffic)
{
    Fabric *fabric = model_tree(1, 0, 2);
    Counters *counters =
        &fabric_edit_counters(fabric)[port_id(fabric, port_of(fabric, "leaf1", 2))];
    counters->value[COUNTER_XMIT_WAIT] = 5000000;
    counters->value[COUNTER_XMIT_BYTES] = 1000000000000;
    expect_findings(fabric, AREA_BIT(COUNTERS), "");
    counters->value[COUNTER_XMIT_BYTES] = 1000000000;
    expect_findings(fabric, AREA_BIT(COUNTERS),
                    "port-congestion: leaf1:2 to cn2: PortXmitWait 5,000,000; it waited 4% as long "
                    "as it sent\n");
    /* A tick of Switch-IB is 16 times Quantum's, and an unknown device's gives no share. */
    counters->value[COUNTER_XMIT_BYTES] = 16000000000;
    expect_findings(fabric, AREA_BIT(COUNTERS), "");
    model_named(fabric, "leaf1")->device_id = 0xCB20;
    expect_findings(fabric, AREA_BIT(COUNTERS),
                    "port-congestion: leaf1:2 to cn2: PortXmitWait 5,000,000; it waited 4% as long "
                    "as it sent\n");
    model_named(fabric, "leaf1")->device_id = 1;
    counters->value[COUNTER_XMIT_BYTES] = 1000000000;
    expect_findings(fabric, AREA_BIT(COUNTERS),
                    "port-congestion: leaf1:2 to cn2: PortXmitWait 5,000,000\n");
    fabric_free(fabric);
}

RUN_TESTS(CASE(a_link_below_what_both_ends_enable_is_degraded_and_nothing_else),
          CASE(ends_that_disagree_are_one_finding), CASE(one_slow_host_among_280_stands_out),
          CASE(generations_that_are_mixed_on_purpose_do_not_drown_the_report),
          CASE(a_misaligned_lid_and_overlapping_blocks), CASE(two_masters_and_stale_sm_lids),
          CASE(a_lid_that_no_switch_routes_is_one_finding),
          CASE(entries_for_lids_that_nobody_owns_are_no_fault),
          CASE(waiting_is_weighed_against_traffic))
