#include "analysis/history/event_hosts.h"

#include "io/snapshot/snapshot.h"
#include "topo/route/verify.h"

#define SNAPSHOTS_OPENED_MAX 20 /* verifying the largest fabric takes a second */

/* NULL if it is gone, or the budget is spent. */
static const Fabric *open_snapshot_of(const History *history, const Event *event, unsigned *budget)
{
    if (!event || !event->recording || !*event->snapshot || !*budget)
        return NULL;
    --*budget;
    Error unused;
    AUTO_FREE char *path = history_snapshot_path(history, event);
    return snapshot_read_path(path, history->names, &unused);
}

static void add_unreachable(const History *history, Event *event, unsigned *budget)
{
    AUTO_FABRIC const Fabric *fabric = open_snapshot_of(history, event, budget);
    if (!fabric)
        return;
    AUTO(route_report_free) RouteReport routes = routes_verify(fabric);
    AUTO_FREE HostSet hosts = routes_unreachable_hosts(fabric, &routes);
    event_add_hosts(event, &hosts);
}

static void complete_incident(History *history, const Incident *incident, unsigned *budget)
{
    AUTO_FABRIC const Fabric *before = NULL;
    bool has_looked = false;
    for (size_t i = incident->first; i < incident->end; i++) {
        Event *event = &history->timeline.items[i];
        if (event->hosts.count || !event->recording)
            continue;
        if (event->kind == EVENT_ROUTES_BROKEN && event->count)
            add_unreachable(history, event, budget);
        if ((event->kind != CHANGE_NODE_REMOVED && event->kind != CHANGE_LID) || event->weight ||
            event->is_consequence)
            continue;
        before = has_looked ? before : open_snapshot_of(history, incident->before, budget);
        has_looked = true;
        AUTO_FREE HostSet hosts = {0};
        if (before)
            host_set_add(&hosts, before, fabric_find_node(before, event->guid));
        event_add_hosts(event, &hosts);
    }
}

void history_complete_hosts(History *history)
{
    unsigned budget = SNAPSHOTS_OPENED_MAX;
    for (size_t i = history->incidents.count; i-- && budget;)
        complete_incident(history, &history->incidents.items[i], &budget);
}
