#include "src/record/switch_watch.h"

#include "base/map.h"

#include <string.h>

#define GONE_ROUNDS 3600  /* for which a lost switch is still asked */
#define REST_MIN_MS 10000 /* after a scan that the polls asked for in vain */
#define REST_PER_SCAN_TIME 10

typedef struct {
    uint64_t guid, port_guid;
    DirectedPath path; /* the last that led there */
    bool is_present;   /* in the last scan */
    bool contradicts;  /* its last poll says otherwise */
    bool has_asked;    /* for a scan, since it began to contradict */
    uint64_t gone_in_round;
    /* On the steady clock, or 0: when it last answered, and last did not. */
    uint64_t answered_at, missed_at;
} WatchedSwitch;

struct SwitchWatch {
    void (*ask_for_scan)(void *context);
    void *context;
    ARRAY(WatchedSwitch) switches;
    Map index; /* by GUID */
    Poll poll;
    size_t asked, polls_left; /* an index, and how many more in this round */
    uint64_t round, asked_at, rests_until;
    bool awaits_scan;
};

static void poll_next(SwitchWatch *watch, Engine *engine)
{
    while (watch->polls_left) {
        watch->polls_left--;
        watch->asked = (watch->asked + 1) % watch->switches.count;
        const WatchedSwitch *next = &watch->switches.items[watch->asked];
        if (!next->is_present && watch->round - next->gone_in_round > GONE_ROUNDS)
            continue;
        watch->poll.path = next->path;
        watch->poll.node_guid = next->guid;
        watch->poll.port_guid = next->port_guid;
        watch->asked_at = clock_steady_us();
        poll_node(engine, &watch->poll);
        return;
    }
}

static void on_polled(Poll *poll)
{
    SwitchWatch *watch = poll->context;
    WatchedSwitch *asked = &watch->switches.items[watch->asked];
    const bool answers = poll->result == POLL_NODE_ANSWERED;
    *(answers ? &asked->answered_at : &asked->missed_at) = watch->asked_at;
    asked->contradicts = answers != asked->is_present;
    asked->has_asked &= asked->contradicts;
    if (asked->contradicts && !asked->has_asked && clock_steady_us() >= watch->rests_until) {
        asked->has_asked = watch->awaits_scan = true;
        watch->ask_for_scan(watch->context);
    }
    poll_next(watch, poll->engine);
}

SwitchWatch *switch_watch_create(void (*ask_for_scan)(void *context), void *context)
{
    SwitchWatch *watch = NEW(SwitchWatch, 1);
    *watch = (SwitchWatch){ask_for_scan, context, .poll = {.done = on_polled, .context = watch}};
    return watch;
}

void switch_watch_destroy(SwitchWatch *watch)
{
    ARRAY_FREE(watch->switches);
    map_free(&watch->index);
    free(watch);
}

/* Whether the scan has news of the switch. */
static bool update(WatchedSwitch *watched, const Fabric *fabric, const PortId *routes,
                   uint64_t round)
{
    const Node *node = fabric_find_node(fabric, watched->guid);
    Poll aimed = {0};
    const bool is_present = node && node->type == NODE_SWITCH &&
                            poll_aim_by(&aimed, fabric, routes, node_port(fabric, node, 0));
    const bool is_rerouted =
        is_present && (aimed.path.hops != watched->path.hops ||
                       memcmp(aimed.path.ports, watched->path.ports, aimed.path.hops) != 0);
    const bool has_news = is_present != watched->is_present || is_rerouted;
    /* Silence on another route did not show that it was still away. */
    if (is_present && !watched->is_present && !watched->contradicts)
        watched->missed_at = 0;
    if (is_present) {
        watched->path = aimed.path;
        watched->port_guid = aimed.port_guid;
    } else if (watched->is_present) {
        watched->gone_in_round = round;
    }
    watched->is_present = is_present;
    watched->has_asked &= !has_news;
    return has_news;
}

void switch_watch_learn(SwitchWatch *watch, const Fabric *fabric)
{
    AUTO_FREE PortId *routes = poll_routes(fabric);
    ARRAY_EACH (const Node, node, fabric->nodes)
        if (node->type == NODE_SWITCH &&
            map_number(&watch->index, node->guid) >= watch->switches.count)
            ARRAY_PUSH(watch->switches, (WatchedSwitch){.guid = node->guid});
    bool has_news = false;
    ARRAY_EACH (WatchedSwitch, watched, watch->switches)
        has_news |= update(watched, fabric, routes, watch->round);
    /* A switch that drops every other SMP must not keep the recorder scanning. */
    const Millis took = fabric->scan.finished - fabric->scan.started;
    if (watch->awaits_scan && !has_news)
        watch->rests_until =
            clock_steady_us() + (uint64_t)MAX(REST_MIN_MS, took * REST_PER_SCAN_TIME) * 1000;
    watch->awaits_scan = false;
}

void switch_watch_poll(SwitchWatch *watch, Engine *engine)
{
    const size_t count = watch->switches.count,
                 share = (count + SWITCH_CYCLE_ROUNDS - 1) / SWITCH_CYCLE_ROUNDS;
    watch->round++;
    watch->polls_left = MIN(count, MAX(share, SWITCH_POLLS_MIN));
    if (!watch->poll.busy)
        poll_next(watch, engine);
}

void switch_watch_abandon_poll(SwitchWatch *watch)
{
    watch->poll.busy = false;
}

Millis switch_watch_age_of_change(const SwitchWatch *watch, uint64_t guid)
{
    const uint32_t index = map_get(&watch->index, guid);
    const WatchedSwitch *watched = index == NONE ? NULL : &watch->switches.items[index];
    const uint64_t unchanged_at = !watched              ? 0
                                  : watched->is_present ? watched->missed_at
                                                        : watched->answered_at;
    return unchanged_at ? (Millis)((clock_steady_us() - unchanged_at) / 1000) + 1 : -1;
}
