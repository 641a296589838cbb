#include "analysis/history/flapping.h"

#include "base/map.h"

#define AMBIGUOUS (NONE - 1)

static uint64_t ends_key(const FlappingLink *link)
{
    return hash_mix(link->guid) + hash_mix(link->peer_guid);
}

static FlappingLinks sum_up(const Timeline *timeline, Window window)
{
    FlappingLinks links = {0};
    AUTO(map_free) Map index = {0};
    ARRAY_EACH (const Event, event, *timeline) {
        if (event->kind != EVENT_FLAPPING || !*event->name ||
            !window_meets(window, event->since, event->time))
            continue;
        const uint32_t at = map_number(&index, hash_text(event->name) + event->recording);
        if (at >= links.count)
            ARRAY_PUSH(links,
                       (FlappingLink){event->name, event->guid, event->peer_guid,
                                      .first = event->time, .is_recorded = event->recording});
        FlappingLink *link = &links.items[at];
        link->downs += MIN(event->count, UINT32_MAX);
        link->last = event->time;
    }
    return links;
}

static int compare_worst_first(const void *left, const void *right)
{
    const FlappingLink *a = left, *b = right;
    return a->downs != b->downs ? ORDER(b->downs, a->downs) : text_natural_order(a->name, b->name);
}

FlappingLinks timeline_flapping_links(const Timeline *timeline, Window window)
{
    FlappingLinks links = sum_up(timeline, window);
    AUTO(map_free) Map by_name = {0}, by_ends = {0};
    for (uint32_t i = 0; i < links.count; i++) {
        const FlappingLink *link = &links.items[i];
        if (link->is_recorded && map_get(&by_name, hash_text(link->name)) == NONE) {
            map_put(&by_name, hash_text(link->name), i);
            map_put(&by_ends, ends_key(link),
                    map_get(&by_ends, ends_key(link)) == NONE ? i : AMBIGUOUS);
        }
    }
    /* A log may know only the two switches, where the recorder knows the cable. */
    for (uint32_t i = 0; i < links.count; i++) {
        FlappingLink *link = &links.items[i];
        const uint32_t named = map_get(&by_name, hash_text(link->name));
        const uint32_t same = named != NONE ? named : map_get(&by_ends, ends_key(link));
        if (same >= AMBIGUOUS || same == i)
            continue;
        FlappingLink *kept = &links.items[same];
        *kept = (FlappingLink){kept->name,
                               kept->guid,
                               kept->peer_guid,
                               MAX(kept->downs, link->downs),
                               MIN(kept->first, link->first),
                               MAX(kept->last, link->last),
                               true};
        link->downs = 0;
    }
    ARRAY_SORT(links, compare_worst_first);
    while (links.count && !ARRAY_LAST(links).downs)
        links.count--;
    return links;
}
