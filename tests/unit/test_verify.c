/* The fast verifier against a naive walk of every pair, on random damaged fabrics. */
#include "testing.h"
#include "topo/route/trace.h"
#include "topo/route/verify.h"

#include <string.h>

#define WALK_MAX 40
#define EXITS_MAX 256

typedef enum {
    WALK_ARRIVES,
    WALK_HOLE,
    WALK_LOOP,
    WALK_MISDELIVERED,
    WALK_UNKNOWN,
    WALK_KINDS
} WalkEnd;

typedef struct {
    WalkEnd end;
    PortId exits[WALK_MAX];
    unsigned length;
} Walk;

typedef struct {
    uint64_t pairs, pairs_broken, pairs_unknown, by_cables[HOPS_COUNTED];
    bool seen[WALK_KINDS];
    Map exits; /* numbers the ports that walks leave by */
    bool depends[EXITS_MAX][EXITS_MAX];
} Naive;

static Walk walk(const Fabric *fabric, const Port *source, uint32_t lid)
{
    Walk result = {.end = WALK_LOOP};
    for (const Port *at = port_peer(fabric, source); result.length < WALK_MAX;) {
        const Node *node = port_node(fabric, at);
        const int out = node->type == NODE_SWITCH ? lft_get(&node->lft, lid) : 0;
        if (out == 0) {
            result.end =
                port_owns_lid(port_endpoint(fabric, at), lid) ? WALK_ARRIVES : WALK_MISDELIVERED;
            break;
        }
        const Port *port =
            out > 0 && out <= node->port_count ? node_port(fabric, node, (unsigned)out) : NULL;
        if (!port || port->peer == NONE || port->state != STATE_ACTIVE ||
            port_peer(fabric, port)->state != STATE_ACTIVE) {
            result.end = out == LFT_UNREAD ? WALK_UNKNOWN : WALK_HOLE;
            break;
        }
        result.exits[result.length++] = port_id(fabric, port);
        at = port_peer(fabric, port);
    }
    return result;
}

static uint32_t exit_number(Naive *naive, PortId port)
{
    if (map_get(&naive->exits, port) == NONE)
        map_put(&naive->exits, port, (uint32_t)naive->exits.count);
    REQUIRE(naive->exits.count <= EXITS_MAX, "the fabric is too large for this test");
    return map_get(&naive->exits, port);
}

static bool *dependency(Naive *naive, PortId port, PortId next)
{
    const uint32_t row = exit_number(naive, port);
    return &naive->depends[row][exit_number(naive, next)];
}

static void walk_pair(const Fabric *fabric, const Port *from, const Port *to, Naive *naive)
{
    Walk verdict = {.end = WALK_ARRIVES};
    for (uint32_t lid = to->lid; port_owns_lid(to, lid); lid++) {
        const Walk this = walk(fabric, from, lid);
        naive->seen[this.end] = true;
        for (unsigned i = 1; this.end == WALK_ARRIVES && i < this.length; i++)
            *dependency(naive, this.exits[i - 1], this.exits[i]) = true;
        if (verdict.end == WALK_ARRIVES)
            verdict = this;
    }
    naive->pairs++;
    ++*(verdict.end == WALK_ARRIVES   ? &naive->by_cables[verdict.length + 1]
        : verdict.end == WALK_UNKNOWN ? &naive->pairs_unknown
                                      : &naive->pairs_broken);
}

static Naive walk_all_pairs(const Fabric *fabric)
{
    Naive naive = {0};
    ARRAY_EACH (const PortId, from, fabric->endpoints)
        ARRAY_EACH (const PortId, to, fabric->endpoints)
            if (from != to && !port_on_switch(fabric, fabric_port(fabric, *from)) &&
                !port_on_switch(fabric, fabric_port(fabric, *to)))
                walk_pair(fabric, fabric_port(fabric, *from), fabric_port(fabric, *to), &naive);
    return naive;
}

/* Takes away ports that depend on nothing, until none or only cycles are left. */
static bool has_cycle(const Naive *naive)
{
    const size_t count = naive->exits.count;
    bool *gone = NEW(bool, count);
    size_t left = count;
    for (size_t before = 0; before != left;) {
        before = left;
        for (size_t a = 0; a < count; a++) {
            bool is_free = !gone[a];
            for (size_t b = 0; is_free && b < count; b++)
                is_free = gone[b] || !naive->depends[a][b];
            gone[a] |= is_free;
            left -= is_free;
        }
    }
    free(gone);
    return left;
}

/* Whether some host's packets for the LID come to the switch: any, or only from another switch. */
static bool is_reached(const Fabric *fabric, const Node *node, uint32_t lid, bool from_elsewhere)
{
    ARRAY_EACH (const PortId, id, fabric->endpoints) {
        const Port *from = fabric_port(fabric, *id);
        if (port_on_switch(fabric, from) || port_owns_lid(from, lid))
            continue;
        const Walk this = walk(fabric, from, lid);
        if (!from_elsewhere && port_neighbour(fabric, from) == node)
            return true;
        for (unsigned i = 0; i < this.length; i++)
            if (port_neighbour(fabric, fabric_port(fabric, this.exits[i])) == node)
                return true;
    }
    return false;
}

/* The missing entries that ftree and updn may leave: those that no traffic is sent into, for a
 * switch or for a host on a switch that has no entry either. */
static uint64_t count_gaps(const Fabric *fabric, uint64_t *unused_faults)
{
    uint64_t gaps = 0;
    for (uint32_t lid = 1; lid < fabric_node(fabric, fabric->switches.items[0])->lft.size; lid++) {
        const Port *owner = fabric_lid_owner(fabric, lid);
        if (!owner)
            continue;
        const bool is_switch = port_on_switch(fabric, owner);
        const Node *home = is_switch ? port_node(fabric, owner) : port_neighbour(fabric, owner);
        ARRAY_EACH (const NodeId, id, fabric->switches) {
            const Node *node = fabric_node(fabric, *id);
            if (node == home || lft_get(&node->lft, lid) != LFT_NO_ROUTE ||
                is_reached(fabric, node, lid, is_switch))
                continue;
            ++*(lft_get(&node->lft, node_port(fabric, home, 0)->lid) == LFT_NO_ROUTE
                    ? &gaps
                    : unused_faults);
        }
    }
    return gaps;
}

static void cable_any_ports(Model *model, NodeId a, NodeId b, Random *random)
{
    const NodeId nodes[] = {a, b};
    uint8_t ports[2];
    do {
        for (size_t end = 0; end < 2; end++)
            ports[end] =
                (uint8_t)(1 + random_below(random,
                                           builder_node(&model->builder, nodes[end])->port_count));
    } while (!builder_link(&model->builder, a, ports[0], b, ports[1]));
    for (size_t end = 0; end < 2; end++)
        builder_describe_port(&model->builder, nodes[end], ports[end],
                              &(Port){.state = STATE_ACTIVE, .rate = RATE_4X_HDR});
}

/* A ring with chords, of switches with up to 254 ports, cabled all over their range. */
static Fabric *wide_random(Random *random)
{
    Model model = {0};
    const uint32_t switches = 3 + random_below(random, 7);
    for (NodeId id = 0; id < switches; id++)
        model_node(
            &model, NODE_SWITCH,
            (uint8_t)(random_chance(random, 20) ? PORT_NUMBER_MAX : 40 + random_below(random, 215)),
            label("sw%u", id).text);
    for (NodeId id = 0; id < switches; id++)
        cable_any_ports(&model, id, (id + 1) % switches, random);
    for (uint32_t chords = random_below(random, 3); chords; chords--)
        cable_any_ports(&model, random_below(random, switches), random_below(random, switches),
                        random);
    const NodeId first_host = model_host(&model, 0, "cn0");
    const unsigned percent = random_chance(random, 60) ? 90 : 15;
    for (NodeId id = 1; id < switches; id++)
        if (random_chance(random, percent))
            model_host(&model, id, label("cn%u", id).text);
    return model_finish(&model, first_host);
}

static const Port *random_port(const Fabric *fabric, const Node *node, Random *random)
{
    const Port *chosen = node_port(fabric, node, 0);
    uint32_t seen = 0;
    NODE_PORTS_EACH (port, fabric, node)
        if (port->peer != NONE && !random_below(random, ++seen))
            chosen = port;
    return chosen;
}

/* Takes away a host's entry and its switch's, as updn does; and sometimes sends the LID there. */
static void leave_gap(Fabric *fabric, const Port *owner, uint32_t lid, Random *random)
{
    Node *home =
        &fabric->nodes
             .items[port_on_switch(fabric, owner) ? owner->node : port_peer(fabric, owner)->node];
    const Port *exit = random_port(fabric, home, random);
    if (!port_neighbour_switch(fabric, exit))
        return;
    Lft *lft = &fabric->nodes.items[port_peer(fabric, exit)->node].lft;
    lft_set(lft, lid, LFT_NO_ROUTE);
    lft_set(lft, node_port(fabric, home, 0)->lid, LFT_NO_ROUTE);
    if (random_chance(random, 50))
        lft_set(&home->lft, lid, exit->number);
}

static void damage(Fabric *fabric, Random *random)
{
    for (uint32_t faults = random_below(random, 12); faults; faults--) {
        Node *node = &fabric->nodes.items[fabric->switches.items[random_below(
            random, (uint32_t)fabric->switches.count)]];
        const Port *owner = fabric_port(
            fabric,
            fabric->endpoints.items[random_below(random, (uint32_t)fabric->endpoints.count)]);
        const uint32_t lid = owner->lid + random_below(random, port_lid_count(owner));
        switch (random_below(random, 10)) {
        case 0: lft_set(&node->lft, lid, LFT_NO_ROUTE); break;
        case 1: lft_set(&node->lft, lid, LFT_UNREAD); break;
        case 2: lft_set(&node->lft, lid, 200); break;
        case 3:
            fabric->ports.items[node->first_port + 1 + random_below(random, 4)].state = STATE_INIT;
            break;
        case 4: leave_gap(fabric, owner, lid, random); break;
        case 5:
        case 6: lft_set(&node->lft, lid, random_port(fabric, node, random)->number); break;
        default: lft_set(&node->lft, lid, (int)random_below(random, 6)); break;
        }
    }
}

static void compare(Naive *naive, const RouteReport *fast, unsigned seed)
{
    uint64_t attributed = 0;
    bool blamed[WALK_KINDS] = {false};
    ARRAY_EACH (const Break, cause, fast->breaks) {
        attributed += cause->host_pairs;
        blamed[cause->kind == BREAK_LOOP           ? WALK_LOOP
               : cause->kind == BREAK_MISDELIVERED ? WALK_MISDELIVERED
                                                   : WALK_HOLE] = true;
    }
    REQUIRE(fast->pairs == naive->pairs && fast->pairs_broken == naive->pairs_broken &&
                fast->pairs_unknown == naive->pairs_unknown && attributed == naive->pairs_broken,
            "seed %u: pairs", seed);
    REQUIRE(!memcmp(fast->pairs_by_cables, naive->by_cables, sizeof naive->by_cables),
            "seed %u: hop counts", seed);
    for (WalkEnd end = WALK_HOLE; end <= WALK_MISDELIVERED; end++)
        REQUIRE(blamed[end] || !naive->seen[end], "seed %u: fault of kind %d missed", seed, end);
    const Indices *cycle = &fast->credit_loop;
    REQUIRE((cycle->count > 0) == has_cycle(naive), "seed %u: credit loop", seed);
    for (size_t i = 0; i < cycle->count; i++)
        REQUIRE(*dependency(naive, cycle->items[i], cycle->items[(i + 1) % cycle->count]),
                "seed %u: the cycle is not real", seed);
}

static void agree_on(Fabric *(*make)(Random *), uint64_t seeds)
{
    uint64_t seen[WALK_KINDS] = {0}, credit_loops = 0, gaps = 0, unused_faults = 0;
    for (unsigned seed = 0; seed < seed_count(seeds); seed++) {
        Random random = {seed};
        Fabric *fabric = make(&random);
        RouteReport healthy = routes_verify(fabric);
        REQUIRE(!healthy.breaks.count && !healthy.unknown && !healthy.gaps,
                "seed %u: a healthy fabric has faults", seed);
        damage(fabric, &random);
        Naive naive = walk_all_pairs(fabric);
        RouteReport fast = routes_verify(fabric);
        compare(&naive, &fast, seed);
        REQUIRE(fast.gaps == count_gaps(fabric, &unused_faults), "seed %u: gaps by design", seed);
        for (WalkEnd end = 0; end < WALK_KINDS; end++)
            seen[end] += naive.seen[end];
        credit_loops += fast.credit_loop.count > 0;
        gaps += fast.gaps;
        map_free(&naive.exits);
        route_report_free(&fast);
        route_report_free(&healthy);
        fabric_free(fabric);
    }
    /* The property is worth only as much as the cases that it met. */
    for (WalkEnd end = 0; end < WALK_KINDS; end++)
        assert_true(seen[end] > seeds / 20);
    assert_true(credit_loops > 10 && gaps > 10 && unused_faults > 10);
}

TEST(the_verifier_agrees_with_a_walk_of_all_pairs)
{
    agree_on(model_random, 2000);
}

TEST(and_so_it_does_on_switches_of_up_to_254_ports)
{
    agree_on(wide_random, 1000);
}

/* Shortest routes along a line never turn back, so a loop here means that one port's dependencies
 * were taken for another's. That shows only where most ports carry traffic. */
TEST(a_line_of_densely_cabled_wide_switches_has_no_credit_loop)
{
    for (unsigned seed = 0; seed < seed_count(20); seed++) {
        Random random = {seed};
        Model model = {.lmc = 7};
        const uint8_t ports = (uint8_t)(seed ? 65 + random_below(&random, 190) : PORT_NUMBER_MAX);
        for (NodeId id = 0; id < 5; id++) {
            model_node(&model, NODE_SWITCH, ports, label("sw%u", id).text);
            for (unsigned cables = 0; id && cables < ports / 2U - 2; cables++)
                cable_any_ports(&model, id - 1, id, &random);
        }
        model_host(&model, 0, "cn1");
        Fabric *fabric = model_finish(&model, model_host(&model, 4, "cn2"));
        RouteReport report = routes_verify(fabric);
        REQUIRE(report.pairs_by_cables[6] == 2 && !report.credit_loop.count, "seed %u", seed);
        route_report_free(&report);
        fabric_free(fabric);
    }
}

TEST(two_hosts_back_to_back_are_two_pairs)
{
    Model model = {.lmc = 1};
    const NodeId first = model_node(&model, NODE_CA, 1, "cn1");
    model_cable(&model, first, model_node(&model, NODE_CA, 1, "cn2"), RATE_4X_HDR);
    Fabric *fabric = model_finish(&model, first);
    RouteReport report = routes_verify(fabric);
    assert_true(report.pairs == 2 && report.pairs_by_cables[1] == 2 && !report.breaks.count);
    route_report_free(&report);
    fabric->ports.items[fabric->origin].state = STATE_ARMED;
    report = routes_verify(fabric);
    assert_true(report.pairs == 2 && report.pairs_broken == 2 && report.breaks.count == 2);
    route_report_free(&report);
    fabric_free(fabric);
}

RUN_TESTS(CASE(the_verifier_agrees_with_a_walk_of_all_pairs),
          CASE(and_so_it_does_on_switches_of_up_to_254_ports),
          CASE(a_line_of_densely_cabled_wide_switches_has_no_credit_loop),
          CASE(two_hosts_back_to_back_are_two_pairs))
