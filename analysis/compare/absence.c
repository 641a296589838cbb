/* A socket is the port that a node was, or should be, plugged into, as the other fabric has it. */
#include "analysis/compare/absence.h"

#include "topo/change/counterpart.h"
#include "topo/model/chassis.h"
#include "topo/model/hosts.h"

#include <string.h>

typedef struct {
    const Pairing *pairing;
    const Mapping *mapping;
    const Fabric *fabric;
    Absence *all;
    uint32_t *vacated;      /* by NodeId: sockets that were read, and do not hold the node */
    uint32_t *paired_chips; /* by ChassisId */
    NodeId *first_in_chassis, *first_in_host;
    Indices queue; /* switches whose neighbours have yet to be visited */
} Search;

static bool is_undecided(const Search *search, NodeId id)
{
    return search->mapping->nodes[id] == NONE && search->all[id].cause == NONE;
}

static ChassisId lost_chassis(const Search *search, NodeId id)
{
    const Chassis *all = search->fabric->chassis.items;
    ChassisId lost = NONE;
    for (ChassisId at = fabric_node(search->fabric, id)->chassis; at != NONE; at = all[at].parent)
        if (all[at].chips > 1 && !search->paired_chips[at] &&
            !fabric_has_chassis(search->mapping->to, all[at].name))
            lost = at;
    return lost;
}

/* The chips of a lost chassis, and the adapters of a host, share the cause of the first. */
static void decide(Search *search, NodeId id, NodeState state, NodeId cause)
{
    const Node *node = fabric_node(search->fabric, id);
    Absence *absence = &search->all[id];
    absence->chassis = state == NODE_GONE ? lost_chassis(search, id) : NONE;
    NodeId *first = absence->chassis != NONE ? &search->first_in_chassis[absence->chassis]
                    : state == NODE_GONE && cause == id && node->host != NONE
                        ? &search->first_in_host[node->host]
                        : NULL;
    if (first && *first == NONE)
        *first = cause;
    absence->state = state;
    absence->cause = first ? *first : cause;
    if (cause != id)
        absence->doubt = search->all[cause].doubt;
    if (node->type == NODE_SWITCH)
        ARRAY_PUSH(search->queue, id);
}

/* Whatever is absent behind a switch goes to the nearest cause. */
static void spread(Search *search)
{
    for (size_t next = 0; next < search->queue.count; next++) {
        const Absence *from = &search->all[search->queue.items[next]];
        NODE_PORTS_EACH (port, search->fabric,
                         fabric_node(search->fabric, search->queue.items[next])) {
            const Port *peer = port_peer(search->fabric, port);
            /* A dead switch is not behind a hung neighbour: its other links are down. */
            if (peer && is_undecided(search, peer->node) &&
                !(from->state != NODE_GONE && port_on_switch(search->fabric, peer) &&
                  search->vacated[peer->node] > 1))
                decide(search, peer->node, from->state == NODE_GONE ? NODE_GONE : NODE_UNKNOWN,
                       from->cause);
        }
    }
    search->queue.count = 0;
}

/* Decides the nodes that their own sockets show to be silent, or leave in doubt. */
static void read_sockets(Search *search, NodeId id, Doubt general_doubt)
{
    const Mapping *mapping = search->mapping;
    Absence *absence = &search->all[id];
    bool is_silent = false;
    NODE_PORTS_EACH (port, search->fabric, fabric_node(search->fabric, id)) {
        const Port *peer = port_peer(search->fabric, port), *socket = mapped_port(mapping, peer);
        if (peer && !socket &&
            port_is_past_the_cut(mapped_node(mapping, port_node(search->fabric, peer)),
                                 peer->number))
            absence->doubt = DOUBT_UNREAD;
        if (!socket || !port_is_present(mapping->to, socket))
            continue;
        const Doubt doubt = far_end_is_unread(mapping->to, socket)
                                ? DOUBT_UNREAD
                                : doubt_about_occupant(search->pairing, mapping, port);
        if (!absence->anchor || (socket->link == LINK_SILENT && !is_silent))
            absence->anchor = port;
        is_silent |= socket->link == LINK_SILENT;
        absence->doubt = absence->doubt ? absence->doubt : doubt;
        search->vacated[id] += !doubt;
    }
    absence->has_left_its_place = search->vacated[id] && !absence->doubt && !mapping->doubts[id];
    if (!absence->doubt)
        absence->doubt = general_doubt;
    if (absence->doubt) {
        decide(search, id, is_silent ? NODE_SILENT : NODE_UNKNOWN, id);
    } else if (mapping->doubts[id]) {
        /* That it cannot be identified says nothing about its neighbours. */
        *absence =
            (Absence){NODE_UNKNOWN, mapping->doubts[id], id, NONE, .anchor = absence->anchor};
    }
}

/* Some dumps make a node of each port of an adapter. Losing one of those is losing a cable. */
static bool has_other_port_up(const Search *search, const Node *node)
{
    const Host *host = node->guid ? NULL : node_host(search->fabric, node);
    for (uint32_t index = 0; host && index < host->count; index++) {
        const Node *other = host_adapter(search->fabric, host, index);
        if (mapped_node(search->mapping, other) && !strcmp(other->name, node->name))
            return true;
    }
    return false;
}

static void decide_switches(Search *search, NodeState state, bool needs_socket)
{
    ARRAY_EACH (const NodeId, id, search->fabric->switches)
        if (is_undecided(search, *id) && (search->vacated[*id] || !needs_socket))
            decide(search, *id, state, *id);
    spread(search);
}

static void decide_adapter(Search *search, NodeId id, NodeState without_socket)
{
    if (is_undecided(search, id) && !has_other_port_up(search, fabric_node(search->fabric, id)))
        decide(search, id, search->vacated[id] ? NODE_GONE : without_socket, id);
}

/* Whether a node that nothing leads to may be on the other fabric all the same. */
static bool may_be_hidden(const Pairing *pairing, const Mapping *mapping)
{
    const Mapping *other = mapping == &pairing->forward ? &pairing->backward : &pairing->forward;
    for (NodeId id = 0; id < other->from->nodes.count; id++)
        if (other->doubts[id])
            return true;
    return fabric_may_hide_nodes(mapping->to);
}

static void count_paired_chips(Search *search)
{
    ARRAY_EACH (const NodeId, id, search->fabric->switches)
        for (ChassisId at = fabric_node(search->fabric, *id)->chassis; at != NONE;
             at = search->fabric->chassis.items[at].parent)
            search->paired_chips[at] += search->mapping->nodes[*id] != NONE;
}

Absence *absences_find(const Pairing *pairing, const Mapping *mapping)
{
    const Fabric *fabric = mapping->from;
    Search search = {pairing,
                     mapping,
                     fabric,
                     NEW(Absence, fabric->nodes.count),
                     NEW(uint32_t, fabric->nodes.count),
                     NEW(uint32_t, fabric->chassis.count),
                     indices_all_none(fabric->chassis.count),
                     .first_in_host = indices_all_none(fabric->hosts.count)};
    const Doubt general_doubt = has_unlocated_hole(mapping->to) ? DOUBT_UNREAD : DOUBT_NONE;
    const NodeState without_socket = may_be_hidden(pairing, mapping) ? NODE_UNKNOWN : NODE_GONE;
    count_paired_chips(&search);
    for (NodeId id = 0; id < fabric->nodes.count; id++) {
        search.all[id].cause = search.all[id].chassis = NONE;
        if (mapping->nodes[id] == NONE)
            read_sockets(&search, id, general_doubt);
    }
    spread(&search);
    decide_switches(&search, NODE_GONE, true);
    decide_switches(&search, without_socket, false);
    ARRAY_EACH (const NodeId, id, fabric->adapters)
        decide_adapter(&search, *id, without_socket);
    for (NodeId id = 0; id < fabric->nodes.count; id++)
        decide_adapter(&search, id, without_socket); /* the built-in nodes */
    free(search.vacated);
    free(search.paired_chips);
    free(search.first_in_chassis);
    free(search.first_in_host);
    ARRAY_FREE(search.queue);
    return search.all;
}
