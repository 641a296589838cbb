#include "analysis/history/merge.h"

#include "base/map.h"

#include <string.h>

#define CLOCKS_APART_MS 5000
#define REACH_MS 120000 /* a log's "since" may be months back, with other losses between */
#define LOOK_AHEAD 8

static bool is_about_the_master(const Event *event)
{
    return event->kind == EVENT_MASTER_LOST || event->kind == EVENT_MASTER_ELECTED ||
           event->kind == EVENT_ROUTES_CONVERGED;
}

/* 0 for an event that is never taken for another's. A log may not know a master's GUID. */
static uint64_t key_of(const Event *event)
{
    if (is_about_the_master(event))
        return hash_mix(event->kind);
    const bool is_presence = event->kind == CHANGE_NODE_REMOVED || event->kind == CHANGE_NODE_ADDED;
    return event->guid && is_presence ? hash_mix(event->kind) ^ hash_mix(event->guid) : 0;
}

/* The events not yet matched, chained by key. */
typedef struct {
    Timeline *timeline;
    Map first;
    uint32_t *next;
    Map is_gone; /* by GUID, after so many events */
    size_t passed;
} Candidates;

static Event *take_match(Candidates *candidates, const Event *event)
{
    const uint64_t key = key_of(event);
    const Millis since = MAX(event->since, event->time - REACH_MS) - CLOCKS_APART_MS;
    unsigned looked = 0;
    for (uint32_t at = key ? map_get(&candidates->first, key) : NONE;
         at != NONE && looked < LOOK_AHEAD; at = candidates->next[at]) {
        Event *other = &candidates->timeline->items[at];
        const bool is_past = other->time < since;
        const bool fits = !is_past && other->since <= event->time + CLOCKS_APART_MS &&
                          (!other->guid || !event->guid || other->guid == event->guid);
        if (fits || (is_past && !looked))
            map_put(&candidates->first, key, candidates->next[at]);
        if (fits)
            return other;
        looked += !is_past;
    }
    return NULL;
}

/* A standby finds a port gone only when it takes over, however long after it left. */
static bool is_old_news(Candidates *candidates, const Event *event)
{
    const Timeline *timeline = candidates->timeline;
    if (!event->logged || event->cause != REMOVAL_FOUND_LATE)
        return false;
    for (; candidates->passed < timeline->count &&
           timeline->items[candidates->passed].time <= event->time;
         candidates->passed++) {
        const Event *other = &timeline->items[candidates->passed];
        const bool left = other->kind == CHANGE_NODE_REMOVED;
        if (left || other->kind == CHANGE_NODE_ADDED)
            map_put(&candidates->is_gone, other->guid, left);
    }
    return map_get(&candidates->is_gone, event->guid) == true;
}

static void enrich(Event *kept, const Event *other)
{
    kept->logged = other->logged;
    kept->is_consequence |= other->is_consequence;
    if (other->cause == REMOVAL_OF_SWITCH && !kept->is_consequence)
        kept->cause = other->cause;
    if (!kept->hosts.count)
        event_add_hosts(kept, &other->hosts);
    if (kept->kind == EVENT_ROUTES_CONVERGED) {
        if (other->logged)
            event_append(kept, label("; %s", other->detail));
        return;
    }
    /* If they do not overlap, the clocks differ. */
    if (other->guid && other->since <= kept->time && kept->since <= other->time) {
        kept->since = MAX(kept->since, other->since);
        kept->time = MIN(kept->time, other->time);
    }
    if (other->reason && other->kind == EVENT_MASTER_LOST && other->cause != LOSS_UNKNOWN) {
        event_append(kept, label("; by the logs, %s", other->reason));
        if (kept->cause == LOSS_UNKNOWN)
            kept->cause = other->cause;
    }
}

/* Whether a recorder was at work then, and had a master. */
static bool saw_a_master(const Timeline *timeline, Millis time)
{
    bool is_running = false, has_master = true;
    ARRAY_EACH (const Event, event, *timeline) {
        if (event->time > time)
            return is_running && has_master && !(event->kind == EVENT_GAP && event->since <= time);
        if (event->kind == EVENT_STARTED || event->kind == EVENT_STOPPED)
            is_running = event->kind == EVENT_STARTED;
        if (event->kind == EVENT_MASTER_LOST || event->kind == EVENT_MASTER_ELECTED)
            has_master = event->kind == EVENT_MASTER_ELECTED;
    }
    return false;
}

/* The logs may end with a loss that only a standby's failed polls suggest. A recorder knows better.
 * If it saw that loss too, the log's is no longer here. */
static void drop_refuted_loss(const Timeline *timeline, Timeline *more)
{
    size_t at = more->count;
    while (at && more->items[at - 1].kind != EVENT_MASTER_LOST &&
           more->items[at - 1].kind != EVENT_MASTER_ELECTED)
        at--;
    Event *lost = at > 1 ? &more->items[at - 1] : NULL;
    if (!lost || !lost->logged || lost->cause != LOSS_UNKNOWN ||
        (lost - 1)->kind != EVENT_INCIDENT_OPENED || !saw_a_master(timeline, lost->time))
        return;
    event_free(lost);
    event_free(lost - 1);
    memmove(lost - 1, lost + 1, (more->count - at) * sizeof *lost);
    more->count -= 2;
}

/* Whether the recorder had an incident for this loss in a log. An earlier release had none for a
 * switch. */
static bool is_recorded_loss(const Event *event, const Event *match)
{
    return match && (event->kind == EVENT_MASTER_LOST || match->cause == REMOVAL_OF_SWITCH);
}

/* Of the first `*kept` events. */
static void drop_event(Timeline *timeline, size_t index, size_t *kept)
{
    event_free(&timeline->items[index]);
    memmove(&timeline->items[index], &timeline->items[index + 1],
            (--*kept - index) * sizeof *timeline->items);
}

/* A log's incident about a loss that was recorded only lends the recorded one an earlier start. */
static void drop_known(Timeline *timeline, Timeline *more)
{
    Candidates candidates = {timeline, .next = NEW(uint32_t, timeline->count)};
    for (uint32_t i = (uint32_t)timeline->count; i--;) {
        const uint64_t key = key_of(&timeline->items[i]);
        candidates.next[i] = map_get(&candidates.first, key);
        map_put(&candidates.first, key, i);
    }
    size_t kept = 0, opening = SIZE_MAX; /* of an incident whose loss is still to come */
    bool is_recorded = false, is_election_recorded = true;
    ARRAY_EACH (const Event, event, *more) {
        /* The SUBNET UP of a master from before the recording is not that of its successor. */
        const bool is_earlier =
            event->logged && event->kind == EVENT_ROUTES_CONVERGED && !is_election_recorded;
        Event *match = is_earlier ? NULL : take_match(&candidates, event);
        if (event->kind == EVENT_MASTER_ELECTED)
            is_election_recorded = match;
        if (event->logged && event->kind == EVENT_INCIDENT_OPENED) {
            opening = kept;
            is_recorded = false;
        }
        if (opening != SIZE_MAX &&
            (event->kind == EVENT_MASTER_LOST || event->cause == REMOVAL_OF_SWITCH)) {
            is_recorded = is_recorded_loss(event, match);
            if (is_recorded && match->time < event->time)
                drop_event(more, opening, &kept);
            opening = SIZE_MAX;
        }
        if (event->kind == EVENT_INCIDENT_CLOSED)
            opening = SIZE_MAX;
        if (match)
            enrich(match, event);
        if (match || is_old_news(&candidates, event) ||
            (is_recorded && event->kind == EVENT_INCIDENT_CLOSED))
            event_free(event);
        else
            more->items[kept++] = *event;
    }
    more->count = kept;
    map_free(&candidates.first);
    map_free(&candidates.is_gone);
    free(candidates.next);
}

static bool goes_first(const Event *added, const Event *event)
{
    return added->time < event->time ||
           (added->time == event->time && added->kind == EVENT_INCIDENT_OPENED);
}

void timeline_merge(Timeline *timeline, Timeline *more)
{
    if (!timeline->count) {
        timeline_free(timeline);
        *timeline = *more;
        *more = (Timeline){0};
        return;
    }
    drop_known(timeline, more);
    timeline_sort(timeline);
    drop_refuted_loss(timeline, more);
    Timeline merged = {0};
    for (size_t i = 0, j = 0; i < timeline->count || j < more->count;) {
        const bool adds = i == timeline->count ||
                          (j < more->count && goes_first(&more->items[j], &timeline->items[i]));
        Event event = adds ? more->items[j++] : timeline->items[i++];
        event.era = merged.count ? MAX(ARRAY_LAST(merged).era, event.era) : event.era;
        ARRAY_PUSH(merged, event);
    }
    ARRAY_FREE(*timeline);
    ARRAY_FREE(*more);
    *timeline = merged;
}
