#include "analysis/history/outages.h"

#include "base/map.h"

#include <string.h>

typedef struct {
    const Timeline *timeline;
    const uint32_t *returns;
    const Incident *incident;
    uint32_t number;
    size_t first; /* of this incident's outages */
    Outages outages;
} Search;

static bool is_at_once(const Event *a, const Event *b)
{
    return a && b ? llabs(a->time - b->time) <= ONE_SWEEP_MS : a == b;
}

static void add_host(Search *search, Outage like, const Host *host)
{
    size_t at = search->outages.count;
    while (at > search->first && is_at_once(search->outages.items[at - 1].began, like.began) &&
           (search->outages.items[at - 1].reason != like.reason ||
            !is_at_once(search->outages.items[at - 1].ended, like.ended)))
        at--;
    if (at == search->first || !is_at_once(search->outages.items[at - 1].began, like.began)) {
        like.incident = search->number;
        ARRAY_PUSH(search->outages, like);
        at = search->outages.count;
    }
    ARRAY_PUSH(search->outages.items[at - 1].hosts, host);
}

static Map names_in(const Event *event)
{
    Map names = {0};
    for (size_t i = 0; event && i < event->hosts.count; i++)
        map_tally(&names, hash_text(event->hosts.items[i]->name));
    return names;
}

static const Event *return_of(const Search *search, const Event *event)
{
    const uint32_t index = search->returns[event - search->timeline->items];
    return index == NONE ? NULL : &search->timeline->items[index];
}

/* For a host that did not come back with its switch, which may have been replaced. */
static const Event *return_of_adapter(const Search *search, const Event *cause, const Host *host)
{
    for (size_t i = search->incident->first; i < search->incident->end; i++) {
        const Event *event = &search->timeline->items[i];
        if (event->kind == CHANGE_NODE_REMOVED && event->is_consequence &&
            is_at_once(event, cause) && event->hosts.count &&
            !strcmp(event->hosts.items[0]->name, host->name))
            return return_of(search, event);
    }
    return NULL;
}

static void follow_removal(Search *search, const Event *event)
{
    const Event *back = return_of(search, event);
    AUTO(map_free) Map returned = names_in(back);
    ARRAY_EACH (const Host *const, host, event->hosts) {
        const Event *ended = map_get(&returned, hash_text((*host)->name)) != NONE ? back
                             : event->cause == REMOVAL_OF_SWITCH
                                 ? return_of_adapter(search, event, *host)
                                 : back;
        add_host(search, (Outage){.reason = OUTAGE_LINK_LOST, event, ended}, *host);
    }
}

/* The routes to a host stay broken until a scan's list of the unreachable lacks it. */
static void follow_breaks(Search *search, const Event *event, const Event *previous)
{
    AUTO(map_free) Map earlier = names_in(previous);
    AUTO_FREE HostSet cut_off = {0};
    ARRAY_EACH (const Host *const, host, event->hosts)
        if (map_get(&earlier, hash_text((*host)->name)) == NONE)
            ARRAY_PUSH(cut_off, *host);
    const Event *const end = search->timeline->items + search->incident->end;
    for (const Event *later = event + 1; cut_off.count && later < end; later++) {
        if (!later->recording ||
            (later->kind != EVENT_ROUTES_CONVERGED && later->kind != EVENT_ROUTES_BROKEN))
            continue;
        AUTO(map_free) Map still = names_in(later->kind == EVENT_ROUTES_BROKEN ? later : NULL);
        ARRAY_EACH (const Host *const, host, cut_off)
            if (map_get(&still, hash_text((*host)->name)) == NONE)
                add_host(search, (Outage){.reason = OUTAGE_UNREACHABLE, event, later}, *host);
        ARRAY_KEEP_IF(host, cut_off, map_get(&still, hash_text((*host)->name)) != NONE);
    }
    ARRAY_EACH (const Host *const, host, cut_off)
        add_host(search, (Outage){.reason = OUTAGE_UNREACHABLE, event}, *host);
}

static void search_incident(Search *search)
{
    const Event *broken = NULL;
    for (size_t i = search->incident->first; i < search->incident->end; i++) {
        const Event *event = &search->timeline->items[i];
        if (event->kind == EVENT_ROUTES_BROKEN) {
            follow_breaks(search, event, broken);
            broken = event;
        } else if (event->kind == EVENT_ROUTES_CONVERGED && event->recording) {
            broken = NULL;
        } else if (event->kind == CHANGE_LID || event->kind == CHANGE_PREFIX) {
            const OutageReason reason =
                event->kind == CHANGE_LID ? OUTAGE_LID_CHANGED : OUTAGE_PREFIX_CHANGED;
            ARRAY_EACH (const Host *const, host, event->hosts)
                add_host(search, (Outage){.reason = reason, event}, *host);
        } else if ((event->kind == CHANGE_NODE_REMOVED || event->kind == CHANGE_LINK_REMOVED) &&
                   !event->is_consequence && event->cause != REMOVAL_FOUND_LATE) {
            follow_removal(search, event);
        }
    }
}

Outages outages_find(const Timeline *timeline, const Incidents *incidents)
{
    AUTO_FREE uint32_t *returns = timeline_returns(timeline);
    Search search = {timeline, .returns = returns};
    ARRAY_EACH (const Incident, incident, *incidents) {
        search.incident = incident;
        search.number++;
        search.first = search.outages.count;
        search_incident(&search);
    }
    ARRAY_EACH (Outage, outage, search.outages)
        host_set_normalize(&outage->hosts);
    return search.outages;
}

void outages_free(Outages *outages)
{
    ARRAY_EACH (Outage, outage, *outages)
        ARRAY_FREE(outage->hosts);
    ARRAY_FREE(*outages);
}

Outages outages_of(const Outages *all, uint32_t incident)
{
    Outages own = {0};
    ARRAY_EACH (Outage, outage, *all)
        if (outage->incident == incident && !own.count++)
            own.items = outage;
    return own;
}

HostSet outages_hosts(const Outages *outages)
{
    HostSet hosts = {0};
    ARRAY_EACH (const Outage, outage, *outages)
        host_set_add_all(&hosts, &outage->hosts);
    host_set_normalize(&hosts);
    return hosts;
}

/* Logs show no routes, and events name no adapter that has its factory name. */
bool incident_spared_all_hosts(const Timeline *timeline, const Incident *incident)
{
    bool is_spared =
        incident->is_recorded && !incident->gap && !(incident->worst && incident->worst->count);
    for (size_t i = incident->first; i < incident->end; i++) {
        const Event *event = &timeline->items[i];
        is_spared &= event->kind != CHANGE_LID && event->kind != CHANGE_PREFIX &&
                     (event->kind != CHANGE_NODE_REMOVED || event->cause == REMOVAL_OF_SWITCH);
    }
    return is_spared;
}

const char *outage_reason_name(OutageReason reason)
{
    static const char *const names[] = {[OUTAGE_LINK_LOST] = "link-lost",
                                        [OUTAGE_UNREACHABLE] = "unreachable",
                                        [OUTAGE_LID_CHANGED] = "lid-changed",
                                        [OUTAGE_PREFIX_CHANGED] = "prefix-changed"};
    return names[reason];
}
