/* Tiers, oversubscription and rails. */
#include "testing.h"
#include "topo/shape/shape.h"
#include "wiring.h"

TEST(oversubscription_multiplies_from_tier_to_tier)
{
    /* Two pods of four leaves. A leaf has four hosts and two spines; a spine has two cores. */
    Wiring wiring = {0};
    wiring_add_tree(&wiring, 8, 0, 4);
    for (unsigned i = 0; i < 16; i++)
        wiring_join(&wiring, wired(&wiring, label("leaf%u", 1 + i / 2).text, 11 + i % 2),
                    wired(&wiring, label("spine%u", i / 8 * 2 + i % 2).text, 1 + i / 2 % 4));
    for (unsigned i = 0; i < 8; i++)
        wiring_join(&wiring, wired(&wiring, label("spine%u", i / 2).text, 11 + i % 2),
                    wired(&wiring, label("core%u", i % 2).text, 1 + i / 2));
    const Fabric *fabric = wiring_load(&wiring);
    Shape shape = shape_make(fabric);
    assert_true(shape.is_fat_tree);
    assert_int_equal(shape.tiers.top, 3);
    assert_int_equal(shape.pod_count, 2);
    assert_float_equal(shape.oversubscription, 4, 0.001);
    shape_free(&shape);
    fabric_free(fabric);
}

/* Eight hosts have a rail on each of two leaves. The first `crossed` have them the other way. */
static Rails rails_with(unsigned crossed, const Fabric **fabric)
{
    Wiring wiring = {0};
    wiring_add_tree(&wiring, 2, 2, 0);
    for (unsigned host = 0; host < 8; host++)
        for (unsigned rail = 0; rail < 2; rail++)
            wiring_join(
                &wiring,
                wired(&wiring, label("leaf%u", 1 + (rail ^ (host < crossed))).text, 1 + host),
                wired(&wiring, label("cn%u mlx5_%u", host, rail).text, 1));
    *fabric = wiring_load(&wiring);
    return rails_make(*fabric);
}

TEST(half_of_the_hosts_on_a_leaf_make_no_rail)
{
    for (unsigned crossed = 0; crossed <= 4; crossed++) {
        const Fabric *fabric;
        Rails rails = rails_with(crossed, &fabric);
        assert_true(crossed > 1 || rails.count == 2);
        assert_int_equal(rails.strays.count, rails.count == 2 ? 2 * crossed : 0);
        assert_true(crossed < 4 || rails.count == 1);
        rails_free(&rails);
        fabric_free(fabric);
    }
}

RUN_TESTS(CASE(oversubscription_multiplies_from_tier_to_tier),
          CASE(half_of_the_hosts_on_a_leaf_make_no_rail))
