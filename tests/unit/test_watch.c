/* When the recorder takes a silent master for slow, and when for lost. The clock is virtual. */
#include "testing.h"

#include "src/record/watch.h"

#define SECOND_US 1000000

typedef struct {
    Fake *fake;
    Engine *engine;
    Watch *watch;
    Timeline events;
    unsigned alarms, scans_asked;
} Scene;

static void on_event(void *context, Event event)
{
    ARRAY_PUSH(((Scene *)context)->events, event);
}

static void on_alarm(void *context, Millis time, const char *reason)
{
    (void)time, (void)reason;
    ((Scene *)context)->alarms++;
}

static void on_unease(void *context)
{
    ((Scene *)context)->scans_asked++;
}

static void set_silent(Scene *scene, bool silent)
{
    fake_quirks(scene->fake, "cn1")->ignores = silent ? ATTR_SM_INFO : 0;
}

static void begin(Scene *scene, bool silent)
{
    const EngineOptions options = engine_defaults();
    *scene = (Scene){fake_create(model_tree(2, 1, 2), 0),
                     .watch = watch_create((WatchListener){on_event, on_alarm, on_unease, scene})};
    Fabric *truth = scene->fake->truth;
    const PortId standby = model_named(truth, "cn3")->first_port + 1;
    truth->ports.items[standby].is_sm = true;
    ARRAY_PUSH(*fabric_edit_sms(truth), (Sm){standby, .state = SM_STANDBY});
    set_silent(scene, silent);
    const Fabric *fabric = scan_or_fail(scene->fake, PART_TOPOLOGY | PART_SMS);
    watch_learn(scene->watch, fabric, clock_wall());
    fabric_free(fabric);
    scene->engine = engine_create(&scene->fake->transport, &options);
}

static void pass(Scene *scene, unsigned seconds)
{
    while (seconds--) {
        watch_poll(scene->watch, scene->engine);
        assert_true(engine_idle(scene->engine, scene->fake->now + SECOND_US));
    }
}

static void expect_kinds(const Scene *scene, const char *expected)
{
    Label kinds = {""};
    ARRAY_EACH (const Event, event, scene->events)
        kinds = label("%s%s%s%s ", kinds.text, event_kind_name(event->kind),
                      event->cause ? ":" : "", event->cause ? event_cause_name(event->cause) : "");
    assert_string_equal(kinds.text, expected);
}

static void end(Scene *scene)
{
    engine_destroy(scene->engine);
    watch_destroy(scene->watch);
    fake_destroy(scene->fake);
    timeline_free(&scene->events);
}

TEST(a_busy_master_is_slow_even_if_the_recording_begins_with_it)
{
    for (int from_start = 0; from_start < 2; from_start++) {
        Scene scene;
        begin(&scene, from_start);
        for (int spell = 0; spell < 2; spell++) {
            set_silent(&scene, true);
            pass(&scene, 36);
            assert_true(watch_view(scene.watch).has_master &&
                        watch_view(scene.watch).in_doubt_since);
            set_silent(&scene, false);
            pass(&scene, 3);
        }
        expect_kinds(&scene, "sm-slow sm-slow sm-slow sm-slow ");
        assert_true(!scene.alarms && scene.scans_asked == 2 &&
                    !watch_view(scene.watch).in_doubt_since);
        end(&scene);
    }
}

TEST(a_master_silent_for_as_long_as_a_standby_waits_is_lost_from_its_first_miss)
{
    Scene scene;
    begin(&scene, false);
    set_silent(&scene, true);
    pass(&scene, 38);
    expect_kinds(&scene, "sm-slow ");
    const Millis first_miss = watch_view(scene.watch).in_doubt_since;
    while (clock_wall() == first_miss)
        continue;
    pass(&scene, 6);
    expect_kinds(&scene, "sm-slow sm-master-lost:hung ");
    assert_int_equal(ARRAY_LAST(scene.events).time, first_miss);
    assert_false(watch_view(scene.watch).has_master);
    end(&scene);
}

TEST(a_slow_master_is_lost_as_soon_as_another_has_taken_over)
{
    Scene scene;
    begin(&scene, false);
    set_silent(&scene, true);
    pass(&scene, 5);
    const Millis first_miss = watch_view(scene.watch).in_doubt_since;
    ARRAY_LAST(*fabric_edit_sms(scene.fake->truth)).state = SM_MASTER;
    pass(&scene, 5);
    expect_kinds(&scene, "sm-slow sm-master-lost:hung sm-master-elected ");
    assert_int_equal(scene.events.items[1].time, first_miss);
    end(&scene);
}

TEST(an_incident_that_a_scan_opens_leaves_room_for_a_poll_under_way)
{
    Scene scene;
    begin(&scene, false);
    watch_poll(scene.watch, scene.engine);
    const SmView view = watch_view(scene.watch);
    assert_true(view.open_since && !view.in_doubt_since);
    pass(&scene, 1);
    assert_int_equal(watch_view(scene.watch).open_since, 0);
    end(&scene);
}

TEST(an_sm_that_is_discovering_keeps_its_incident_open)
{
    Scene scene;
    begin(&scene, false);
    Sm *standby = &ARRAY_LAST(*fabric_edit_sms(scene.fake->truth));
    standby->state = SM_DISCOVERING;
    pass(&scene, 2);
    assert_true(watch_view(scene.watch).in_doubt_since);
    standby->state = SM_STANDBY;
    pass(&scene, 2);
    assert_false(watch_view(scene.watch).in_doubt_since);
    end(&scene);
}

TEST(an_adapter_that_refuses_sminfo_has_lost_its_sm_at_once)
{
    Scene scene;
    begin(&scene, false);
    pass(&scene, 2);
    fake_quirks(scene.fake, "cn1")->refuses = ATTR_SM_INFO;
    scene.fake->truth->ports.items[model_named(scene.fake->truth, "cn1")->first_port + 1].is_sm =
        false;
    pass(&scene, 2);
    expect_kinds(&scene, "sm-master-lost:exited ");
    end(&scene);
}

RUN_TESTS(CASE(an_adapter_that_refuses_sminfo_has_lost_its_sm_at_once),
          CASE(an_sm_that_is_discovering_keeps_its_incident_open),
          CASE(an_incident_that_a_scan_opens_leaves_room_for_a_poll_under_way),
          CASE(a_slow_master_is_lost_as_soon_as_another_has_taken_over),
          CASE(a_busy_master_is_slow_even_if_the_recording_begins_with_it),
          CASE(a_master_silent_for_as_long_as_a_standby_waits_is_lost_from_its_first_miss))
