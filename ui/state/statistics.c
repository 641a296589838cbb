#include "ui/state/statistics.h"

#include "analysis/table/counter_columns.h"
#include "analysis/table/internal.h"
#include "topo/model/chassis.h"
#include "topo/model/names.h"
#include "topo/parts/samples.h"

#include <string.h>

#define SORTS_MAX 200 /* beyond these, the rest are counted together */

/* Counts one more of that name. */
static Share *tally(Shares *shares, const char *name)
{
    Share added = {.count = 0};
    size_t index = 0;
    TEXT_COPY(added.name, name);
    while (index < MIN(shares->count, SORTS_MAX) &&
           strcmp(shares->items[index].name, added.name) != 0)
        index++;
    if (index == SORTS_MAX)
        TEXT_COPY(added.name, "others");
    if (index == shares->count)
        ARRAY_PUSH(*shares, added);
    shares->items[index].count++;
    return &shares->items[index];
}

static int compare_shares(const void *left, const void *right)
{
    const Share *a = left, *b = right;
    return a->count != b->count ? ORDER(b->count, a->count) : text_natural_order(a->name, b->name);
}

static void rank(Ranking *ranking, PortId port, double value)
{
    size_t place = ranking->count;
    for (; place && ranking->items[place - 1].value < value; place--)
        if (place < LINKS_RANKED)
            ranking->items[place] = ranking->items[place - 1];
    if (place < LINKS_RANKED)
        ranking->items[place] = (RankedLink){port, value};
    ranking->count += ranking->count < LINKS_RANKED;
}

/* Either end may have been measured without the other. */
static void rank_link(Statistics *statistics, const Fabric *fabric, const Port *port)
{
    uint64_t errors;
    double near = -1, far = -1, sent = 0, received = 0;
    if (cable_errors(fabric, port, &errors) && errors)
        rank(&statistics->worst, port_id(fabric, port), (double)errors);
    near = port_utilization(fabric, port, &near) ? near : -1;
    far = port_utilization(fabric, port_peer(fabric, port), &far) ? far : -1;
    const Port *busier = near >= far ? port : port_peer(fabric, port);
    if (MAX(near, far) < 0)
        return;
    port_xmit_gbps(fabric, busier, &sent);
    port_rcv_gbps(fabric, busier, &received);
    rank(&statistics->busiest, sent >= received ? port_id(fabric, busier) : busier->peer,
         MAX(near, far));
}

static void count_links(Statistics *statistics, const Fabric *fabric)
{
    PORTS_EACH (port, fabric, fabric->links) {
        statistics->unrated += !rate_is_known(link_rate(fabric, port));
        if (port_is_negligible(fabric, port))
            continue;
        rank_link(statistics, fabric, port);
        if (!port_is_internal(fabric, port)) {
            statistics->links++;
            tally(&statistics->rates, rate_label(link_rate(fabric, port)).text);
        }
    }
}

static void count_switch(Statistics *statistics, const Fabric *fabric, const Shape *shape,
                         const Node *node)
{
    const uint32_t tier = shape->tiers.of[node_id(fabric, node)],
                   pod = shape->pod_count > 1 ? shape->pod_of[node_id(fabric, node)] : 0;
    const unsigned adapters = switch_host_count(fabric, node);
    const size_t level = shape->is_fat_tree ? shape->tiers.top - tier : 0;
    unsigned uplinks = 0, sockets = 0, up = 0;
    double load = -1, share;
    NODE_PORTS_EACH (port, fabric, node) {
        const bool is_socket = !port_is_internal(fabric, port);
        sockets += is_socket;
        up += is_socket && (port->link == LINK_CABLED || port->link == LINK_SILENT);
        uplinks += port_is_uplink(fabric, &shape->tiers, port);
        load = port_utilization(fabric, port, &share) ? MAX(load, share) : load;
    }
    if (level < statistics->tiers.count) {
        statistics->tiers.items[level].count++;
        statistics->tiers.items[level].part += up;
        statistics->tiers.items[level].whole += sockets;
    }
    ARRAY_PUSH(statistics->switches,
               (SwitchCell){node_id(fabric, node), shape->is_fat_tree ? tier : 0, pod,
                            statistics->busiest.count ? load : (double)up / MAX(sockets, 1)});
    if (tier == 1 && shape->is_fat_tree && shape->tiers.top > 1)
        tally(&statistics->leaves, label("%u down, %u up", adapters, uplinks).text);
    if (pod && pod <= statistics->pods.count) {
        statistics->pods.items[pod - 1].count += adapters;
        statistics->pods.items[pod - 1].whole++;
    }
}

static int compare_cells(const void *left, const void *right, void *context)
{
    const SwitchCell *a = left, *b = right;
    if (a->tier != b->tier || a->pod != b->pod)
        return a->tier != b->tier ? ORDER(b->tier, a->tier) : ORDER(a->pod, b->pod);
    return text_natural_order(fabric_node(context, a->node)->label,
                              fabric_node(context, b->node)->label);
}

static void count_switches(Statistics *statistics, const Fabric *fabric, const Shape *shape)
{
    for (uint32_t tier = shape->is_fat_tree ? shape->tiers.top : fabric->switches.count > 0; tier;
         tier--) {
        ARRAY_PUSH(statistics->tiers, (Share){.count = 0});
        TEXT_COPY(ARRAY_LAST(statistics->tiers).name,
                  shape->is_fat_tree ? tier_label(tier).text : "switches");
    }
    for (uint32_t pod = 1; shape->pod_count > 1 && pod <= shape->pod_count; pod++) {
        ARRAY_PUSH(statistics->pods, (Share){.count = 0});
        TEXT_COPY(ARRAY_LAST(statistics->pods).name, label("pod %u", pod).text);
    }
    NODES_EACH (node, fabric, fabric->switches)
        count_switch(statistics, fabric, shape, node);
    ARRAY_SORT_WITH(statistics->switches, compare_cells, fabric);
}

static void count_hosts(Statistics *statistics, const Fabric *fabric)
{
    statistics->hosts = fabric->hosts.count;
    statistics->adapters = fabric->adapters.count;
    statistics->built_in = fabric->nodes.count - fabric->switches.count - fabric->adapters.count;
    ARRAY_EACH (const Host, host, fabric->hosts) {
        const Node *node = host_adapter(fabric, host, 0);
        const Label family =
            !host->name ? label("factory names") : label("%s*", node_family(node).text);
        tally(&statistics->families, family.text)->whole += host->count;
    }
}

static void count_lids(Statistics *statistics, const Fabric *fabric)
{
    PORTS_EACH (port, fabric, fabric->endpoints) {
        const Node *node = port_node(fabric, port);
        if (!port->has_lid)
            continue;
        Share *share = tally(&statistics->lid_kinds, !port_lid_count(port)            ? "no LID"
                                                     : node->type == NODE_SWITCH      ? "switches"
                                                     : node_is_built_in(fabric, node) ? "built in"
                                                                                      : "adapters");
        if (port_lid_count(port)) {
            share->part = share->part ? share->part : port->lid;
            share->whole = port->lid + port_lid_count(port) - 1;
        }
    }
}

Statistics statistics_make(const Fabric *fabric, const Shape *shape)
{
    Statistics statistics = {0};
    count_links(&statistics, fabric);
    count_switches(&statistics, fabric, shape);
    count_hosts(&statistics, fabric);
    count_lids(&statistics, fabric);
    ARRAY_SORT(statistics.rates, compare_shares);
    ARRAY_SORT(statistics.leaves, compare_shares);
    ARRAY_SORT(statistics.families, compare_shares);
    ARRAY_SORT(statistics.lid_kinds, compare_shares);
    return statistics;
}

void statistics_free(Statistics *statistics)
{
    ARRAY_FREE(statistics->switches);
    ARRAY_FREE(statistics->tiers);
    ARRAY_FREE(statistics->pods);
    ARRAY_FREE(statistics->rates);
    ARRAY_FREE(statistics->leaves);
    ARRAY_FREE(statistics->families);
    ARRAY_FREE(statistics->lid_kinds);
}
