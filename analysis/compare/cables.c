#include "analysis/compare/cables.h"

#include "topo/change/counterpart.h"
#include "topo/model/chassis.h"

#define CHAIN_MAX 32

typedef struct {
    CableMatches result;
    const Pairing *pairing;
    const Fabric *expected, *actual;
    uint32_t *expected_at; /* by actual PortId: the match that belongs there, or NONE */
} Matcher;

#define PENDING_EACH(cable, matcher)                                                               \
    ARRAY_EACH (CableMatch, cable, (matcher).result.all)                                           \
        if (cable->state == MATCH_PENDING)

/* `port` is the given end of the actual cable. */
static void claim(Matcher *matcher, CableMatch *cable, size_t end, const Port *port,
                  CableState state)
{
    uint32_t *claimed_by = matcher->result.claimed_by;
    cable->state = state;
    cable->actual[end] = port;
    cable->actual[!end] = port_peer(matcher->actual, port);
    claimed_by[port_id(matcher->actual, port)] = claimed_by[port->peer] =
        (uint32_t)(cable - matcher->result.all.items);
}

/* Nobody can move a link inside a chassis. */
static bool is_unclaimed(const Matcher *matcher, const Port *port)
{
    return port && port->peer != NONE && matcher->result.claimed_by[port->peer] == NONE &&
           !link_is_internal(matcher->actual, port);
}

static void add_cable(Matcher *matcher, const Port *first)
{
    CableMatch added = {.expected = {first, port_peer(matcher->expected, first)}};
    for (size_t end = 0; end < 2; end++)
        if ((added.sockets[end] = mapped_port(&matcher->pairing->forward, added.expected[end])))
            matcher->expected_at[port_id(matcher->actual, added.sockets[end])] =
                (uint32_t)matcher->result.all.count;
    ARRAY_PUSH(matcher->result.all, added);
    if (!added.sockets[0] || !added.sockets[1] ||
        port_peer(matcher->actual, added.sockets[0]) != added.sockets[1])
        return;
    const bool is_assumed = matcher->pairing->is_assumed[port_id(matcher->expected, first)] ||
                            matcher->pairing->is_assumed[first->peer];
    claim(matcher, &ARRAY_LAST(matcher->result.all), 0, added.sockets[0],
          is_assumed ? MATCH_UNVERIFIED : MATCH_IN_PLACE);
    ARRAY_LAST(matcher->result.all).doubt = is_assumed ? DOUBT_PORT_LABEL : DOUBT_NONE;
}

/* What is in the socket at this end may be the other end, and nothing can prove it. */
static void match_unverified(Matcher *matcher, CableMatch *cable, size_t end)
{
    const Port *socket = cable->sockets[end], *other = cable->sockets[!end];
    const Pairing *pairing = matcher->pairing;
    if (far_end_is_unread(matcher->actual, socket) &&
        (!other || other->link == LINK_UNKNOWN || other->link == LINK_SILENT)) {
        cable->state = MATCH_UNVERIFIED;
        cable->doubt = DOUBT_UNREAD;
    } else if (is_unclaimed(matcher, socket) &&
               (cable->doubt =
                    doubt_about_occupant(pairing, &pairing->forward, cable->expected[!end]))) {
        claim(matcher, cable, end, socket, MATCH_UNVERIFIED);
    }
}

/* The ways to recognise a moved cable, likeliest first. */
typedef enum {
    BY_ITS_ADAPTER,
    BY_ONE_END_AND_NODES,
    BY_ONE_END,
    BY_NODES,
    BY_REMAINING_END, /* the node at its other end is absent */
} Recognition;

static const Port *port_between(const Matcher *matcher, const Node *near, const Node *far)
{
    NODE_PORTS_EACH (port, matcher->actual, near)
        if (is_unclaimed(matcher, port) && port_neighbour(matcher->actual, port) == far)
            return port;
    return NULL;
}

/* This end of the actual cable that the expected one has become, or NULL. */
static const Port *find_moved(const Matcher *matcher, const CableMatch *cable, size_t end,
                              Recognition way)
{
    const Mapping *forward = &matcher->pairing->forward;
    const Node *own = mapped_node(forward, port_node(matcher->expected, cable->expected[end])),
               *other = mapped_node(forward, port_node(matcher->expected, cable->expected[!end]));
    if (way == BY_NODES)
        return own && other ? port_between(matcher, own, other) : NULL;
    if (!is_unclaimed(matcher, cable->sockets[end]))
        return NULL;
    const Node *far = port_neighbour(matcher->actual, cable->sockets[end]);
    const bool fits = way == BY_ITS_ADAPTER ? !port_on_switch(matcher->actual, cable->sockets[end])
                      : way == BY_ONE_END_AND_NODES ? far == other
                      : way == BY_ONE_END           ? other && far->type == other->type
                                                    : !other;
    return fits ? cable->sockets[end] : NULL;
}

static void match_moved(Matcher *matcher, Recognition way)
{
    PENDING_EACH (cable, *matcher) {
        for (size_t end = 0; end < 2 && cable->state == MATCH_PENDING; end++) {
            const Port *port = find_moved(matcher, cable, end, way);
            if (port)
                claim(matcher, cable, end, port, MATCH_MOVED);
        }
    }
}

/* The moved match that has claimed the cable in this socket by the cable's other end, or NULL. */
static CableMatch *rival_for(const Matcher *matcher, const Port *socket)
{
    if (!socket || socket->peer == NONE)
        return NULL;
    const uint32_t index = matcher->expected_at[socket->peer];
    return index < matcher->result.all.count && index == matcher->result.claimed_by[socket->peer] &&
                   matcher->result.all.items[index].state == MATCH_MOVED
               ? &matcher->result.all.items[index]
               : NULL;
}

/* A moved cable between switches touches two expected ones. If the first to claim it has another
 * candidate at its other end, it takes that one instead, and so on along a chain. */
static void match_by_reassigning(Matcher *matcher, CableMatch *cable, size_t end)
{
    struct {
        CableMatch *cable;
        size_t end;
    } chain[CHAIN_MAX] = {{cable, end}};
    for (size_t length = 1; length < CHAIN_MAX; length++) {
        const Port *wanted = chain[length - 1].cable->sockets[chain[length - 1].end];
        CableMatch *rival = rival_for(matcher, wanted);
        if (!rival || !port_on_switch(matcher->actual, wanted) ||
            !port_neighbour_switch(matcher->actual, wanted))
            return;
        chain[length].cable = rival;
        chain[length].end = rival->sockets[0] == port_peer(matcher->actual, wanted);
        if (!find_moved(matcher, rival, chain[length].end, BY_ONE_END))
            continue;
        for (size_t i = 0; i <= length; i++)
            claim(matcher, chain[i].cable, chain[i].end, chain[i].cable->sockets[chain[i].end],
                  MATCH_MOVED);
        return;
    }
}

/* Whether what the other fabric shows at this end rules the cable out. */
static bool end_excludes_cable(const Mapping *mapping, const Absence *absences, const Port *end)
{
    const Port *socket = mapped_port(mapping, end);
    const Node *node = mapped_node(mapping, port_node(mapping->from, end));
    /* A plan identifies a node by its name, and a cut dump may not identify it at all. */
    if (socket && socket->link == LINK_CABLED)
        return port_neighbour(mapping->to, socket)->alias ||
               node_any_guid(mapping->to, port_neighbour(mapping->to, socket));
    if (socket)
        return socket->link == LINK_NONE;
    return node ? node->port_count_known : absences[end->node].state == NODE_GONE;
}

static bool end_is_unread(const Mapping *mapping, const Absence *absences, const Port *end)
{
    const Port *socket = mapped_port(mapping, end);
    return absences[end->node].state != NODE_PRESENT ||
           (socket ? far_end_is_unread(mapping->to, socket) || socket->link == LINK_CABLED
                   : port_is_past_the_cut(mapped_node(mapping, port_node(mapping->from, end)),
                                          end->number));
}

bool cable_is_absent(const Mapping *mapping, const Absence *absences, const Port *port)
{
    const Port *peer = port_peer(mapping->from, port);
    return end_excludes_cable(mapping, absences, port) ||
           end_excludes_cable(mapping, absences, peer) ||
           (!end_is_unread(mapping, absences, port) && !end_is_unread(mapping, absences, peer));
}

CableMatches cables_match(const Pairing *pairing, const Absence *absences)
{
    const Fabric *expected = pairing->forward.from, *actual = pairing->forward.to;
    Matcher matcher = {{.claimed_by = indices_all_none(actual->ports.count)},
                       pairing,
                       expected,
                       actual,
                       indices_all_none(actual->ports.count)};
    PORTS_EACH (port, expected, pairing->cables)
        add_cable(&matcher, port);
    for (size_t end = 0; end < 2; end++)
        PENDING_EACH (cable, matcher)
            match_unverified(&matcher, cable, end);
    for (Recognition way = 0; way <= BY_ONE_END; way++)
        match_moved(&matcher, way);
    for (size_t end = 0; end < 2; end++)
        PENDING_EACH (cable, matcher)
            match_by_reassigning(&matcher, cable, end);
    match_moved(&matcher, BY_NODES);
    match_moved(&matcher, BY_REMAINING_END);
    PENDING_EACH (cable, matcher) {
        const Doubt doubt =
            MAX(absences[cable->expected[0]->node].doubt, absences[cable->expected[1]->node].doubt);
        cable->state = cable_is_absent(&pairing->forward, absences, cable->expected[0])
                           ? MATCH_MISSING
                           : MATCH_UNVERIFIED;
        cable->doubt = doubt ? doubt : DOUBT_UNREAD;
    }
    free(matcher.expected_at);
    return matcher.result;
}

void cable_matches_free(CableMatches *matches)
{
    ARRAY_FREE(matches->all);
    free(matches->claimed_by);
}

size_t cable_moved_end(const CableMatch *cable)
{
    for (size_t end = 0; end < 2 && cable->state == MATCH_MOVED; end++)
        if (cable->sockets[end] && cable->actual[!end] == cable->sockets[!end])
            return end;
    return 2;
}
