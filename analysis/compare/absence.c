#include "analysis/compare/absence.h"

#include "analysis/baseline/boxes.h"
#include "topo/change/counterpart.h"
#include "topo/model/chassis.h"
#include "topo/model/hosts.h"

#include <string.h>

typedef struct {
    Departures result;
    const Fabric *old, *now;

    bool *is_hidden;    /* by the old NodeId: absent only because the scan could not see that far */
    uint32_t *cause_of; /* by the old NodeId: the departure that it is counted under, or NONE */
    bool *is_accounted; /* by the new PortId: its cable is an old one, here or moved */
    LostBoxes boxes;
} Search;

static bool is_absent(const Search *search, NodeId old)
{
    return search->result.pairing.successor[old] == NONE;
}

static uint32_t add(Search *search, Departure departure)
{
    ARRAY_PUSH(search->result.all, departure);
    return (uint32_t)search->result.all.count - 1;
}

/* Where the far end of an old port's cable is now, or NULL. */
static const Port *socket_for(const Search *search, const Port *old)
{
    return old->peer == NONE ? NULL
                             : port_now(&search->result.pairing, port_peer(search->old, old));
}

static void mark(Search *search, const Port *now, uint32_t departure)
{
    if (now && search->result.at_port[port_id(search->now, now)] == NONE)
        search->result.at_port[port_id(search->now, now)] = departure;
}

typedef struct {
    uint32_t cables, silent, vacated; /* of those with a node at the far end now */
    const Port *was, *first;
} Sockets;

static Sockets sockets_of(const Search *search, const Node *old)
{
    Sockets sockets = {.was = node_port(search->old, old, 0)};
    NODE_PORTS_EACH (port, search->old, old) {
        const Port *socket = socket_for(search, port);
        sockets.cables +=
            port->peer != NONE && !node_is_built_in(search->old, port_neighbour(search->old, port));
        if (!socket || !port_is_present(search->now, socket))
            continue;
        const bool is_silent = socket->link == LINK_SILENT;
        sockets.silent += is_silent;
        sockets.vacated += socket->link == LINK_NONE || socket->link == LINK_CABLED;
        if (!sockets.first || (is_silent && sockets.silent == 1)) {
            sockets.first = socket;
            sockets.was = old->type == NODE_SWITCH ? sockets.was : port;
        }
    }
    return sockets;
}

/* A node is gone if every socket that it was plugged into has been read and has let go of it. */
static bool is_proven_gone(const Search *search, const Node *old, const Sockets *sockets)
{
    return sockets->vacated && !sockets->silent && !search->is_hidden[node_id(search->old, old)];
}

static void blame(Search *search, const Node *old, uint32_t departure)
{
    search->cause_of[node_id(search->old, old)] = departure;
    NODE_PORTS_EACH (port, search->old, old) {
        const Port *socket = socket_for(search, port);
        if (socket && (search->result.all.items[departure].kind != NODE_SILENT ||
                       socket->link == LINK_SILENT))
            mark(search, socket, departure);
    }
}

/* A director or one of its modules is one cause, however many chips it has. */
static void blame_box(Search *search, const Node *first, const Sockets *sockets, Indices *queue)
{
    const uint64_t box = lost_box_of(&search->boxes, first);
    Departure departure = {SWITCH_MISSING, sockets->was, sockets->first,
                           .box_name_length = lost_box_name_length(&search->boxes, first)};
    const uint32_t cause = add(search, departure);
    ARRAY_EACH (const NodeId, id, search->old->switches) {
        const Node *chip = fabric_node(search->old, *id);
        if (search->cause_of[*id] != NONE || !is_absent(search, *id) ||
            lost_box_of(&search->boxes, chip) != box)
            continue;
        search->result.all.items[cause].chips++;
        search->result.all.items[cause].cables +=
            node_count_ports(search->old, chip, port_has_cable);
        blame(search, chip, cause);
        ARRAY_PUSH(*queue, *id);
    }
}

/* The absent switches that border on what is there, and the silent nodes, are the causes. */
static void find_causes(Search *search, Indices *queue)
{
    ARRAY_EACH (const Node, node, search->old->nodes) {
        const NodeId id = node_id(search->old, node);
        if (!is_absent(search, id) || search->cause_of[id] != NONE ||
            node_is_built_in(search->old, node))
            continue;
        const Sockets sockets = sockets_of(search, node);
        if (!sockets.silent &&
            !(node->type == NODE_SWITCH && is_proven_gone(search, node, &sockets)))
            continue;
        if (!sockets.silent && lost_box_of(&search->boxes, node)) {
            blame_box(search, node, &sockets, queue);
            continue;
        }
        blame(search, node,
              add(search, (Departure){sockets.silent ? NODE_SILENT : SWITCH_MISSING, sockets.was,
                                      sockets.first,
                                      .cables = sockets.silent ? sockets.silent : sockets.cables}));
        if (node->type == NODE_SWITCH)
            ARRAY_PUSH(*queue, id);
    }
}

static void count_under(Search *search, const Node *node, uint32_t cause)
{
    const uint32_t host = node->host;
    Departure *departure = &search->result.all.items[cause];
    departure->switches += node->type == NODE_SWITCH;
    departure->adapters += host != NONE;
    departure->whole_hosts += host != NONE && search->old->hosts.items[host].count == 1;
    blame(search, node, cause);
}

/* A pod that is cut off lies behind all of its spines, though it is counted under one. */
static void count_accomplices(Search *search, const Indices *queue, size_t causes)
{
    bool *is_follower = NEW(bool, search->old->nodes.count);
    Map pairs = {0};
    for (size_t next = causes; next < queue->count; next++)
        is_follower[queue->items[next]] = true;
    for (size_t next = 0; next < causes; next++) {
        const uint32_t own = search->cause_of[queue->items[next]];
        NODE_PORTS_EACH (port, search->old, fabric_node(search->old, queue->items[next])) {
            const NodeId far = port->peer == NONE ? NONE : port_peer(search->old, port)->node;
            const uint32_t other = far != NONE && is_follower[far] ? search->cause_of[far] : own;
            if (other != own && map_tally(&pairs, (uint64_t)other << 32 | own) == 1)
                search->result.all.items[other].accomplices++;
        }
    }
    map_free(&pairs);
    free(is_follower);
}

/* Whatever else is absent goes to the nearest cause. */
static void spread_causes(Search *search, Indices *queue)
{
    for (size_t next = 0; next < queue->count; next++) {
        const uint32_t cause = search->cause_of[queue->items[next]];
        NODE_PORTS_EACH (port, search->old, fabric_node(search->old, queue->items[next])) {
            const NodeId far = port->peer == NONE ? NONE : port_peer(search->old, port)->node;
            if (far == NONE || !is_absent(search, far) || search->cause_of[far] != NONE)
                continue;
            count_under(search, fabric_node(search->old, far), cause);
            if (fabric_node(search->old, far)->type == NODE_SWITCH)
                ARRAY_PUSH(*queue, far);
        }
    }
}

/* Some dumps make a node of each port of an adapter. */
static bool has_other_port_up(const Search *search, const Host *host, const Node *adapter)
{
    for (uint32_t index = 0; !adapter->guid && index < host->count; index++) {
        const Node *other = host_adapter(search->old, host, index);
        if (!is_absent(search, node_id(search->old, other)) && !strcmp(other->name, adapter->name))
            return true;
    }
    return false;
}

static void find_missing_host(Search *search, const Host *host)
{
    uint32_t departure = NONE;
    for (uint32_t index = 0; index < host->count; index++) {
        const Node *adapter = host_adapter(search->old, host, index);
        const NodeId id = node_id(search->old, adapter);
        if (!is_absent(search, id) || search->cause_of[id] != NONE)
            continue;
        const Sockets sockets = sockets_of(search, adapter);
        if (!is_proven_gone(search, adapter, &sockets))
            continue;
        if (has_other_port_up(search, host, adapter)) {
            blame(search, adapter,
                  add(search, (Departure){LINK_MISSING, port_peer(search->old, sockets.was),
                                          .now = sockets.first}));
            continue;
        }
        if (departure == NONE)
            departure = add(search, (Departure){HOST_MISSING, sockets.was, sockets.first,
                                                .adapters_in_host = host->count});
        search->result.all.items[departure].adapters++;
        blame(search, adapter, departure);
    }
}

static void account_for(Search *search, const Port *now)
{
    search->is_accounted[port_id(search->now, now)] = search->is_accounted[now->peer] = true;
}

static void check_rate(Search *search, const Port *was, const Port *now)
{
    const Rate before = link_rate(search->old, was), after = link_rate(search->now, now);
    const bool is_slower = rate_is_known(before) && rate_is_known(after)
                               ? rate_data_gbps(after) < rate_data_gbps(before)
                               : after.lanes && after.lanes < before.lanes;
    search->result.rates_unknown += !is_slower && !(rate_is_known(before) && rate_is_known(after));
    /* A source without the vendor's attribute shows FDR10 as QDR. */
    if (!is_slower || (before.speed == SPEED_FDR10 && after.speed == SPEED_QDR &&
                       before.lanes == after.lanes && !(now->speeds_enabled >> SPEED_FDR10 & 1)))
        return;
    const uint32_t departure = add(search, (Departure){LINK_SLOWED, was, .now = now});
    mark(search, now, departure);
    mark(search, port_peer(search->now, now), departure);
}

/* An old cable whose ends are both on nodes that are still there. */
typedef struct {
    const Port *was;
    const Port *near, *far; /* now; either is NULL if a replacement lacks the port */
    bool is_settled;
} Loose;

typedef ARRAY(Loose) LooseCables;

static LooseCables find_loose_cables(Search *search)
{
    LooseCables loose = {0};
    ARRAY_EACH (const PortId, id, search->old->links) {
        const Port *was = fabric_port(search->old, *id);
        if (is_absent(search, was->node) || is_absent(search, port_peer(search->old, was)->node) ||
            node_is_built_in(search->old, port_neighbour(search->old, was)))
            continue;
        const Port *near = port_now(&search->result.pairing, was), *far = socket_for(search, was);
        if (near && far && port_peer(search->now, near) == far) {
            account_for(search, near);
            check_rate(search, was, near);
        } else {
            ARRAY_PUSH(loose, (Loose){was, near, .far = far});
        }
    }
    return loose;
}

static bool is_unclaimed(const Search *search, const Port *now)
{
    return now && now->peer != NONE && !search->is_accounted[port_id(search->now, now)];
}

/* The likelier ways in which a cable can have moved come first. */
typedef enum { ON_ITS_HOST, SAME_NODES_ONE_END, ONE_END, SAME_NODES, WAY_COUNT } Way;

/* The first end of the cable that the old one has become, or NULL. */
static const Port *moved_cable(const Search *search, const Loose *cable, Way way)
{
    const Pairing *pairing = &search->result.pairing;
    const NodeId near = pairing->successor[cable->was->node],
                 far = pairing->successor[port_peer(search->old, cable->was)->node];
    const bool to_host = fabric_node(search->now, far)->type != NODE_SWITCH;
    if (way == ON_ITS_HOST)
        return to_host && is_unclaimed(search, cable->far) ? port_peer(search->now, cable->far)
                                                           : NULL;
    if (way == ONE_END) {
        if (!to_host && is_unclaimed(search, cable->near) &&
            port_neighbour_switch(search->now, cable->near))
            return cable->near;
        return !to_host && is_unclaimed(search, cable->far) &&
                       port_neighbour_switch(search->now, cable->far)
                   ? port_peer(search->now, cable->far)
                   : NULL;
    }
    NODE_PORTS_EACH (port, search->now, fabric_node(search->now, near))
        if (is_unclaimed(search, port) && port_peer(search->now, port)->node == far &&
            (way == SAME_NODES || port == cable->near ||
             port_peer(search->now, port) == cable->far))
            return port;
    return NULL;
}

/* `now` is where the old port is, or NULL. */
static bool has_let_go(const Search *search, const Port *was, const Port *now)
{
    if (now)
        return now->link == LINK_NONE || far_end_is_known(search->now, now);
    return fabric_node(search->now, search->result.pairing.successor[was->node])->port_count_known;
}

static void settle(Search *search, Loose *cable, DepartureKind kind, const Port *now)
{
    const uint32_t departure = add(search, (Departure){kind, cable->was, .now = now});
    mark(search, cable->near, departure);
    mark(search, cable->far, departure);
    cable->is_settled = true;
}

static void compare_cables(Search *search)
{
    LooseCables loose = find_loose_cables(search);
    for (Way way = 0; way < WAY_COUNT; way++) {
        ARRAY_EACH (Loose, cable, loose) {
            const Port *moved = cable->is_settled ? NULL : moved_cable(search, cable, way);
            if (!moved)
                continue;
            account_for(search, moved);
            check_rate(search, cable->was, moved);
            settle(search, cable, LINK_MOVED, moved);
        }
    }
    ARRAY_EACH (Loose, cable, loose)
        if (!cable->is_settled &&
            (has_let_go(search, cable->was, cable->near) ||
             has_let_go(search, port_peer(search->old, cable->was), cable->far)))
            settle(search, cable, LINK_MISSING, cable->near ? cable->near : cable->far);
    ARRAY_FREE(loose);
}

static void find_newcomers(Search *search)
{
    const Pairing *pairing = &search->result.pairing;
    bool *was_hidden = nodes_hidden_from(search->now, search->old);
    ARRAY_EACH (const Node, node, search->now->nodes) {
        const NodeId id = node_id(search->now, node), old = pairing->predecessor[id];
        search->result.nodes_paired += old != NONE;
        if (node_is_built_in(search->now, node))
            continue;
        if (old == NONE && !was_hidden[id])
            add(search, (Departure){NODE_NEW, .now = node_main_port(search->now, node)});
        else if (old != NONE && pairing->is_replaced[old])
            add(search, (Departure){NODE_REPLACED,
                                    node_main_port(search->old, fabric_node(search->old, old)),
                                    .now = node_main_port(search->now, node)});
    }
    free(was_hidden);
}

/* A dead switch is not behind a hung one, although they were neighbours: its other cables are down.
 */
static void uncover(Search *search)
{
    ARRAY_EACH (const Node, node, search->old->nodes) {
        bool *is_hidden = &search->is_hidden[node_id(search->old, node)];
        const Sockets sockets = *is_hidden ? sockets_of(search, node) : (Sockets){0};
        if (node->type == NODE_SWITCH && sockets.vacated > 1 && !sockets.silent &&
            !lost_an_unknown_part(search->now))
            *is_hidden = false;
    }
}

Departures departures_find(const Fabric *baseline, const Fabric *fabric)
{
    Search search = {
        {pairing_make(baseline, fabric), .at_port = indices_all_none(fabric->ports.count)},
        baseline,
        fabric,

        nodes_hidden_from(baseline, fabric),
        indices_all_none(baseline->nodes.count),
        .is_accounted = NEW(bool, fabric->ports.count)};
    Indices queue = {0};
    search.boxes = lost_boxes_find(&search.result.pairing);
    uncover(&search);
    find_causes(&search, &queue);
    const size_t causes = queue.count;
    spread_causes(&search, &queue);
    count_accomplices(&search, &queue, causes);
    ARRAY_EACH (const Host, host, baseline->hosts)
        find_missing_host(&search, host);
    compare_cables(&search);
    find_newcomers(&search);
    ARRAY_FREE(queue);

    lost_boxes_free(&search.boxes);
    free(search.is_hidden);
    free(search.cause_of);
    free(search.is_accounted);
    return search.result;
}

void departures_free(Departures *departures)
{
    pairing_free(&departures->pairing);
    ARRAY_FREE(departures->all);
    free(departures->at_port);
    departures->at_port = NULL;
}
