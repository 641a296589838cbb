/* What the polls of the switches cost, and when they ask for a scan. */
#include "testing.h"

#include "src/record/switch_watch.h"

#define SECOND_US 1000000
#define LEAVES 58 /* with the spines, six polls in a round */

typedef struct {
    Fake *fake;
    Engine *engine;
    SwitchWatch *watch;
    const Fabric *fabric;
    unsigned scans_asked;
} Scene;

static void on_ask(void *context)
{
    ((Scene *)context)->scans_asked++;
}

static void begin(Scene *scene)
{
    const EngineOptions options = engine_defaults();
    *scene = (Scene){fake_create(model_tree(LEAVES, 2, 1), 0),
                     .watch = switch_watch_create(on_ask, scene)};
    scene->fabric = scan_or_fail(scene->fake, PART_TOPOLOGY);
    switch_watch_learn(scene->watch, scene->fabric);
    scene->engine = engine_create(&scene->fake->transport, &options);
}

static void pass(Scene *scene, unsigned rounds)
{
    while (rounds--) {
        switch_watch_poll(scene->watch, scene->engine);
        assert_true(engine_idle(scene->engine, scene->fake->now + SECOND_US));
    }
}

static void end(Scene *scene)
{
    engine_destroy(scene->engine);
    switch_watch_destroy(scene->watch);
    fabric_free(scene->fabric);
    fake_destroy(scene->fake);
}

TEST(each_switch_is_asked_once_in_a_cycle)
{
    Scene scene;
    begin(&scene);
    const uint64_t before = scene.fake->sent;
    pass(&scene, SWITCH_CYCLE_ROUNDS);
    assert_int_equal(scene.fake->sent - before, LEAVES + 2);
    assert_int_equal(scene.scans_asked, 0);
    end(&scene);
}

TEST(a_silent_switch_asks_for_one_scan_and_a_scan_in_vain_is_followed_by_a_rest)
{
    Scene scene;
    begin(&scene);
    fake_quirks(scene.fake, "leaf7")->ignores = ATTR_NODE_INFO;
    pass(&scene, SWITCH_CYCLE_ROUNDS + 1);
    assert_int_equal(scene.scans_asked, 1);
    switch_watch_learn(scene.watch, scene.fabric);
    fake_quirks(scene.fake, "leaf8")->ignores = ATTR_NODE_INFO;
    pass(&scene, 3 * SWITCH_CYCLE_ROUNDS);
    assert_int_equal(scene.scans_asked, 1);
    end(&scene);
}

RUN_TESTS(CASE(each_switch_is_asked_once_in_a_cycle),
          CASE(a_silent_switch_asks_for_one_scan_and_a_scan_in_vain_is_followed_by_a_rest))
