/* The short cut to a LID, held against the walk through the whole fabric. */
#include "testing.h"

#include "topo/model/labels.h"
#include "topo/parts/counters.h"
#include "topo/select/trace_end.h"

#include <string.h>

static const Fabric *scan_for(Fake *fake, ScanRequest request, bool may_be_partial)
{
    const EngineOptions options = engine_defaults();
    request.may_be_partial = may_be_partial;
    const Fabric *found = fake_scan_with(fake, &options, &request);
    REQUIRE(found && !fake->violation, "the scan failed");
    return found;
}

static void describe_leg(Text *text, const Fabric *fabric, TraceEnd from, TraceEnd to)
{
    Trace trace = trace_route(fabric, from.port, to.lid);
    text_add(text, "%s %s:", port_label(fabric, fabric_port(fabric, from.port)).text,
             trace_outcome(fabric, &trace).text);
    ARRAY_EACH (const Hop, hop, trace.hops) {
        const Node *node = fabric_node(fabric, hop->node);
        const bool leaves = hop->out_port > 0 && hop->out_port <= node->port_count;
        text_add(
            text, " %d %s %d %s", hop->in_port, node->label, hop->out_port,
            leaves ? rate_label(link_rate(fabric, node_port(fabric, node, (unsigned)hop->out_port)))
                         .text
                   : "");
    }
    trace_free(&trace);
}

/* The caller frees it. */
static char *describe_trace(const Fabric *fabric, const ScanRequest *request)
{
    EndPairs pairs = {0};
    Error error;
    Text text = {0};
    if (trace_find_pairs(fabric, request->trace_from, request->trace_to, &pairs, &error) !=
        END_FOUND)
        text_add(&text, "%s", error.text);
    ARRAY_EACH (const EndPair, ends, pairs) {
        describe_leg(&text, fabric, ends->from, ends->to);
        describe_leg(&text, fabric, ends->to, ends->from);
    }
    ARRAY_FREE(pairs);
    return text_release(&text);
}

static Label random_lid(Fake *fake)
{
    const Indices *endpoints = &fake->truth->endpoints;
    const Port *port = fabric_port(
        fake->truth, endpoints->items[random_below(&fake->random, (uint32_t)endpoints->count)]);
    return label("%u", port->lid + random_below(&fake->random, port_lid_count(port)));
}

static void spoil_tables(Fake *fake)
{
    ARRAY_EACH (const NodeId, id, fake->truth->switches) {
        Node *node = &fake->truth->nodes.items[*id];
        for (uint32_t lid = 1; lid < node->lft.size; lid++)
            if (random_chance(&fake->random, 15))
                lft_set(&node->lft, lid, (int)random_below(&fake->random, node->port_count + 2U));
    }
}

TEST(a_trace_is_the_same_either_way)
{
    size_t short_cuts = 0;
    for (unsigned seed = 0; seed < seed_count(1000); seed++) {
        Fake *fake = fake_create(model_random(&(Random){seed}), seed);
        const Label from = random_lid(fake), to = random_lid(fake);
        const ScanRequest request = {.trace_from = from.text, .trace_to = to.text};
        fake->mischief.loss = seed % 3 ? 0 : 3;
        if (seed % 2)
            spoil_tables(fake);
        const Fabric *quick = scan_for(fake, request, true),
                     *whole = scan_for(fake, request, false);
        char *found = describe_trace(quick, &request), *expected = describe_trace(whole, &request);
        REQUIRE(!strcmp(found, expected) && quick->holes.count == whole->holes.count,
                "seed %u: %s\ninstead of %s", seed, found, expected);
        REQUIRE(!quick->is_partial || !strstr(found, "dies"), "seed %u: no fallback", seed);
        assert_false(whole->is_partial);
        short_cuts += quick->is_partial;
        free(found);
        free(expected);
        fabric_free(quick);
        fabric_free(whole);
        fake_destroy(fake);
    }
    assert_in_range(short_cuts, seed_count(1000) / 2, seed_count(1000) * 9 / 10);
}

static Label describe_port(const Fabric *fabric, const Port *port)
{
    const Port *peer = port_peer(fabric, port);
    return label("%s %u %s %u %d %d", cable_label(fabric, port).text, port->state,
                 rate_label(link_rate(fabric, port)).text,
                 peer ? port_endpoint(fabric, peer)->lid : 0, port_counters(fabric, port) != NULL,
                 peer && port_counters(fabric, peer));
}

static bool has_slow_link(const Fabric *whole, const Node *node)
{
    AUTO(audit_free) Audit audit = audit_run(whole, &(AuditRequest){.areas = AREA_BIT(LINKS)});
    ARRAY_EACH (const Finding, finding, audit.findings) {
        const Port *port = finding_port(finding);
        if (!strcmp(finding->rule->name, "link-slower-than-peers") &&
            (port_node(whole, port) == node || port_neighbour(whole, port) == node))
            return true;
    }
    return false;
}

TEST(a_shown_node_is_the_same_either_way)
{
    unsigned short_cuts = 0;
    for (unsigned seed = 0; seed < seed_count(500); seed++) {
        Fabric *truth = seed % 2 ? model_random(&(Random){seed}) : model_tree(2, 1, 6);
        if (seed % 4 == 0) {
            Port *slow = &truth->ports.items[truth->links.items[seed / 4 % truth->links.count]],
                 *peer = &truth->ports.items[slow->peer];
            slow->rate.speed = peer->rate.speed = SPEED_EDR;
            slow->speeds_enabled = peer->speeds_enabled = 1U << SPEED_EDR;
        }
        Fake *fake = fake_create(truth, seed);
        const Label lid = random_lid(fake);
        const ScanRequest request = {.parts = PART_ERRORS, .shown = lid.text};
        const Fabric *quick = scan_for(fake, request, true),
                     *whole = scan_for(fake, request, false);
        const uint32_t number = (uint32_t)strtoul(lid.text, NULL, 10);
        const Node *found = port_node(quick, fabric_lid_owner(quick, number)),
                   *expected = port_node(whole, fabric_lid_owner(whole, number));
        NODE_PORTS_EACH (port, whole, expected)
            assert_string_equal(describe_port(quick, node_port(quick, found, port->number)).text,
                                describe_port(whole, port).text);
        assert_int_equal(quick->holes.count, 0);
        REQUIRE(!quick->is_partial ||
                    ((expected->type == NODE_SWITCH || expected->port_count == 1) &&
                     !has_slow_link(whole, expected)),
                "seed %u: the wrong way", seed);
        short_cuts += quick->is_partial;
        fabric_free(quick);
        fabric_free(whole);
        fake_destroy(fake);
    }
    assert_in_range(short_cuts, seed_count(500) / 3, seed_count(500) * 9 / 10);
}

static bool takes_short_cut(Fake *fake, const char *from, const char *to)
{
    const Fabric *found = scan_for(fake, (ScanRequest){.trace_from = from, .trace_to = to}, true);
    const bool is_partial = found->is_partial;
    assert_true(is_partial == fabric_may_hide_nodes(found));
    fabric_free(found);
    return is_partial;
}

TEST(names_unknown_lids_and_factory_names_take_the_whole_walk)
{
    Fake *fake = fake_create(model_tree(20, 10, 10), 0);
    Node *far = model_named(fake->truth, "cn200");
    const Label from = lid_label(node_port(fake->truth, model_named(fake->truth, "cn100"), 1)->lid),
                to = lid_label(node_port(fake->truth, far, 1)->lid);
    assert_true(takes_short_cut(fake, from.text, to.text));
    assert_in_range(fake->sent, 1, 70);
    assert_false(takes_short_cut(fake, "cn100", to.text));
    assert_false(takes_short_cut(fake, from.text, "0x999"));
    TEXT_COPY(far->description, "MT4123 ConnectX6 Mellanox Technologies");
    assert_false(takes_short_cut(fake, from.text, to.text));
    fake_destroy(fake);
}

RUN_TESTS(CASE(a_trace_is_the_same_either_way), CASE(a_shown_node_is_the_same_either_way),
          CASE(names_unknown_lids_and_factory_names_take_the_whole_walk))
