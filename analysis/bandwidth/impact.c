#include "analysis/bandwidth/impact.h"

#include "topo/model/chassis.h"
#include "topo/parts/sms.h"

Impact impact_make(const Fabric *fabric)
{
    return (Impact){fabric, .unlinked = NEW(bool, fabric->ports.count)};
}

static void unlink_cable(Impact *impact, const Port *port)
{
    const PortId id = port_id(impact->fabric, port);
    if (port->peer == NONE || impact->unlinked[id])
        return;
    impact->unlinked[id] = impact->unlinked[port->peer] = true;
    impact->cables += port_has_cable(impact->fabric, port);
}

void impact_unlink(Impact *impact, const Port *port)
{
    ARRAY_PUSH(impact->subjects, port_id(impact->fabric, port));
    if (port->number) {
        unlink_cable(impact, port);
        return;
    }
    impact->unlinked[port_id(impact->fabric, port)] = true;
    NODE_PORTS_EACH (own, impact->fabric, port_node(impact->fabric, port))
        unlink_cable(impact, own);
}

/* The switch at or behind an endpoint, or NONE. Unlike data, an SM's packets need no Active link.
 */
static uint32_t switch_at(const SwitchGraph *graph, const Port *port)
{
    const Fabric *fabric = graph->fabric;
    const Node *node = port->number ? port_neighbour_switch(fabric, port) : port_node(fabric, port);
    return node && !graph->unlinked[port_id(fabric, port)] ? graph->number_of[node_id(fabric, node)]
                                                           : NONE;
}

/* The distances to a switch of the part that keeps the most host ports; of equal parts, the
 * master's. NULL if no host is left. */
static const uint8_t *find_main_part(SwitchGraph *graph, const Indices *ports)
{
    const Fabric *fabric = graph->fabric;
    const Sm *master = fabric_master(fabric);
    const uint32_t masters = master ? switch_at(graph, fabric_port(fabric, master->port)) : NONE;
    AUTO_FREE uint32_t *hosts_on = NEW(uint32_t, fabric->switches.count);
    PORTS_EACH (port, fabric, *ports)
        if (switch_at(graph, port) != NONE)
            hosts_on[switch_at(graph, port)]++;
    const uint8_t *best = NULL;
    size_t most = 0;
    for (uint32_t leaf = 0; leaf < fabric->switches.count; leaf++) {
        if (!hosts_on[leaf])
            continue;
        const uint8_t *distances = switch_graph_distances(graph, leaf);
        size_t weight = masters != NONE && distances[masters] != DISTANCE_NONE;
        for (uint32_t other = leaf; other < fabric->switches.count; other++) {
            if (distances[other] != DISTANCE_NONE) {
                weight += 2 * (size_t)hosts_on[other];
                hosts_on[other] = 0;
            }
        }
        best = weight > most ? distances : best;
        most = MAX(most, weight);
    }
    return best;
}

static bool remains(const SwitchGraph *graph, const uint8_t *main_part, const Port *port)
{
    const uint32_t at = switch_at(graph, port);
    if (!graph->fabric->switches.count) /* two hosts, back to back */
        return !graph->unlinked[port_id(graph->fabric, port)];
    return main_part && at != NONE && main_part[at] != DISTANCE_NONE;
}

static bool loses_uplink(const SwitchGraph *graph, const Node *leaf)
{
    const Fabric *fabric = graph->fabric;
    NODE_PORTS_EACH (port, fabric, leaf)
        if (port_neighbour_switch(fabric, port) && graph->unlinked[port_id(fabric, port)])
            return true;
    return false;
}

static Indices judge_hosts(Impact *impact, const SwitchGraph *graph, const uint8_t *main_part,
                           const Indices *ports)
{
    enum { KEEPS = 1, LOSES = 2, IS_SLOWED = 4 };
    const Fabric *fabric = impact->fabric;
    AUTO_FREE uint8_t *fates = NEW(uint8_t, fabric->hosts.count);
    Indices remaining = {0};
    PORTS_EACH (port, fabric, *ports) {
        uint8_t *fate = &fates[port_node(fabric, port)->host];
        if (!remains(graph, main_part, port)) {
            *fate |= LOSES;
            continue;
        }
        *fate |= KEEPS;
        if (loses_uplink(graph, port_neighbour(fabric, port)))
            *fate |= IS_SLOWED;
        ARRAY_PUSH(remaining, port_id(fabric, port));
    }
    for (HostId host = 0; host < fabric->hosts.count; host++) {
        HostSet *set = fates[host] == LOSES      ? &impact->cut_off
                       : fates[host] & LOSES     ? &impact->degraded
                       : fates[host] & IS_SLOWED ? &impact->slowed
                                                 : NULL;
        if (set)
            ARRAY_PUSH(*set, &fabric->hosts.items[host]);
    }
    host_set_normalize(&impact->cut_off);
    host_set_normalize(&impact->degraded);
    host_set_normalize(&impact->slowed);
    return remaining;
}

static void judge_sms(Impact *impact, const SwitchGraph *graph, const uint8_t *main_part)
{
    ARRAY_EACH (const Sm, sm, *fabric_sms(impact->fabric)) {
        if (!remains(graph, main_part, fabric_port(impact->fabric, sm->port))) {
            ARRAY_PUSH(impact->sms_lost, sm->port);
            impact->is_master_lost |= sm->state == SM_MASTER;
        } else if (sm->state == SM_UNKNOWN) {
            ARRAY_PUSH(impact->sms_unknown, sm->port);
        } else if (sm->state != SM_INACTIVE) {
            ARRAY_PUSH(impact->sms_left, sm->port);
        }
    }
}

typedef struct {
    Impact *impact;
    const SwitchGraph *graph;
} PairCount;

static bool is_broken(Fate fate)
{
    return fate != FATE_ARRIVES && fate != FATE_UNKNOWN;
}

/* With an LMC, a pair is cut if the route to any of the LIDs is. */
static void count_route(void *context, const LeafGroup *group, const Port *to, uint32_t senders,
                        const Route *route)
{
    const PairCount *count = context;
    bool is_unknown = route->fate == FATE_UNKNOWN, is_cut = is_broken(route->fate);
    for (uint32_t lid = to->lid + 1U; !is_cut && port_owns_lid(to, lid); lid++) {
        Route other;
        switch_graph_route(count->graph, group->leaf, to, lid, &other);
        is_unknown |= other.fate == FATE_UNKNOWN;
        is_cut = is_broken(other.fate);
    }
    count->impact->pairs += senders;
    if (is_cut)
        count->impact->pairs_cut += senders;
    else if (is_unknown)
        count->impact->pairs_unknown += senders;
}

static void count_pairs(Impact *impact, const SwitchGraph *graph, const Indices *remaining)
{
    const Fabric *fabric = impact->fabric;
    AUTO_FREE Indices ports = {0};
    PORTS_EACH (port, fabric, *remaining)
        if (port_lid_count(port) && switch_graph_leaf(graph, port) != NONE)
            ARRAY_PUSH(ports, port_id(fabric, port));
    AUTO(leaf_groups_free) LeafGroups groups = leaf_groups_make(graph, &ports);
    impact->has_tables = true;
    switch_graph_each_route(graph, &groups, count_route, &(PairCount){impact, graph});
}

void impact_assess(Impact *impact)
{
    const Fabric *fabric = impact->fabric;
    AUTO(switch_graph_free) SwitchGraph cabled =
                                            switch_graph_make(fabric, impact->unlinked, STATE_INIT),
                                        after = switch_graph_make(fabric, impact->unlinked,
                                                                  STATE_ACTIVE);
    AUTO_FREE Indices ports = fabric_host_ports(fabric, NULL);
    const uint8_t *main_part = find_main_part(&cabled, &ports);
    AUTO_FREE Indices remaining = judge_hosts(impact, &cabled, main_part, &ports);
    judge_sms(impact, &cabled, main_part);
    if (fabric->parts & PART_ROUTES)
        count_pairs(impact, &after, &remaining);
    AUTO(switch_graph_free) SwitchGraph before = switch_graph_make(fabric, NULL, STATE_ACTIVE);
    impact->before = bandwidth_of_all_to_all(&before, &remaining);
    impact->after = bandwidth_of_all_to_all(&after, &remaining);
}

void impact_free(Impact *impact)
{
    free(impact->unlinked);
    ARRAY_FREE(impact->subjects);
    ARRAY_FREE(impact->cut_off);
    ARRAY_FREE(impact->degraded);
    ARRAY_FREE(impact->slowed);
    ARRAY_FREE(impact->sms_lost);
    ARRAY_FREE(impact->sms_left);
    ARRAY_FREE(impact->sms_unknown);
}

bool impact_is_severe(const Impact *impact)
{
    return impact->cut_off.count ||
           (impact->sms_lost.count && !impact->sms_left.count && !impact->sms_unknown.count);
}

bool impact_is_undecided(const Impact *impact)
{
    return impact->sms_lost.count && !impact->sms_left.count && impact->sms_unknown.count;
}
