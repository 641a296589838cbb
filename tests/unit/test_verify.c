/* The fast verifier against a naive walk of every pair, on random damaged fabrics. */
#include "testing.h"

#include <string.h>

#define WALK_MAX 40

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
    bool *depends; /* ports x ports */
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

static void walk_pair(const Fabric *fabric, const Port *from, const Port *to, Naive *naive)
{
    Walk verdict = {.end = WALK_ARRIVES};
    for (uint32_t lid = to->lid; port_owns_lid(to, lid); lid++) {
        const Walk this = walk(fabric, from, lid);
        naive->seen[this.end] = true;
        for (unsigned i = 1; this.end == WALK_ARRIVES && i < this.length; i++)
            naive->depends[this.exits[i - 1] * fabric->ports.count + this.exits[i]] = true;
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
    Naive naive = {.depends = NEW(bool, fabric->ports.count * fabric->ports.count)};
    ARRAY_EACH (const PortId, from, fabric->endpoints)
        ARRAY_EACH (const PortId, to, fabric->endpoints)
            if (from != to && !port_on_switch(fabric, fabric_port(fabric, *from)) &&
                !port_on_switch(fabric, fabric_port(fabric, *to)))
                walk_pair(fabric, fabric_port(fabric, *from), fabric_port(fabric, *to), &naive);
    return naive;
}

/* Takes away ports that depend on nothing, until none or only cycles are left. */
static bool has_cycle(const bool *depends, size_t count)
{
    bool *gone = NEW(bool, count);
    size_t left = count;
    for (size_t before = 0; before != left;) {
        before = left;
        for (size_t a = 0; a < count; a++) {
            bool is_free = !gone[a];
            for (size_t b = 0; is_free && b < count; b++)
                is_free = gone[b] || !depends[a * count + b];
            gone[a] |= is_free;
            left -= is_free;
        }
    }
    free(gone);
    return left;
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
        switch (random_below(random, 8)) {
        case 0: lft_set(&node->lft, lid, LFT_NO_ROUTE); break;
        case 1: lft_set(&node->lft, lid, LFT_UNREAD); break;
        case 2: lft_set(&node->lft, lid, 200); break;
        case 3:
            fabric->ports.items[node->first_port + 1 + random_below(random, 4)].state = STATE_INIT;
            break;
        default: lft_set(&node->lft, lid, (int)random_below(random, 6)); break;
        }
    }
}

static void compare(const Fabric *fabric, const Naive *naive, const RouteReport *fast,
                    unsigned seed)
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
    REQUIRE((cycle->count > 0) == has_cycle(naive->depends, fabric->ports.count),
            "seed %u: credit loop", seed);
    for (size_t i = 0; i < cycle->count; i++)
        REQUIRE(naive->depends[cycle->items[i] * fabric->ports.count +
                               cycle->items[(i + 1) % cycle->count]],
                "seed %u: the cycle is not real", seed);
}

TEST(the_verifier_agrees_with_a_walk_of_all_pairs)
{
    size_t seen[WALK_KINDS] = {0}, credit_loops = 0;
    for (unsigned seed = 0; seed < seed_count(2000); seed++) {
        Random random = {seed};
        Fabric *fabric = model_random(&random);
        RouteReport healthy = routes_verify(fabric);
        REQUIRE(!healthy.breaks.count && !healthy.unknown && !healthy.gaps,
                "seed %u: a healthy fabric has faults", seed);
        damage(fabric, &random);
        Naive naive = walk_all_pairs(fabric);
        RouteReport fast = routes_verify(fabric);
        compare(fabric, &naive, &fast, seed);
        for (WalkEnd end = 0; end < WALK_KINDS; end++)
            seen[end] += naive.seen[end];
        credit_loops += fast.credit_loop.count > 0;
        free(naive.depends);
        route_report_free(&fast);
        route_report_free(&healthy);
        fabric_free(fabric);
    }
    /* The property is worth only as much as the cases that it met. */
    for (WalkEnd end = 0; end < WALK_KINDS; end++)
        assert_true(seen[end] > 100);
    assert_true(credit_loops > 10);
}

RUN_TESTS(CASE(the_verifier_agrees_with_a_walk_of_all_pairs))
