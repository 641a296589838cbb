/* A probe that comes back with the GUID of a known switch has found either another cable to it, or
 * a second switch with the same GUID. Believing the first would merge two switches silently.
 *
 * The known switch's PortInfo for that port must be read anyway, so it is fetched the long way
 * round: from the switch out along the claimed cable and back in. If it arrives at the claimed
 * port, the cable is real, at no extra cost. If not, each switch with that GUID is asked in turn
 * what is really behind the port.
 *
 * Port numbers can agree by chance. Where a fabric has many cables to spare, the true neighbour is
 * then found another way and contradicts the claim. Where it has few, it might stay hidden, so the
 * first claims are also checked by asking the neighbour for its GUID.
 *
 * A duplicate GUID is a serious finding, so a cable that merely flaps must never pass for one. */
#include "mad/discover/claims.h"

#include "mad/discover/agent.h"

#define DOUBLE_CHECKS 40
#define AGENTS_PER_FURTHER_CHECK 32
#define CONTRADICTIONS_FOR_TWIN 4 /* times in a row that the cable works and its port is down */
#define STATE_READINGS_MAX 16     /* for one candidate */

struct Claim {
    const WalkSteps *walk;
    Agent *from;
    uint8_t from_port;
    NodeInfo info;
    uint64_t seen_at;
    Agent *candidate;
    unsigned candidates_tried;
    unsigned state_readings, contradictions; /* of this candidate */
    bool is_waiting, has_waited;             /* for a port whose far end is known */
    uint8_t known_port;                      /* a port of the candidate whose far end is known */
};

static void try_candidate(Claim *claim);
static void try_next_candidate(Claim *claim);

static bool is_possible(const Claim *claim, const Agent *agent)
{
    const bool is_own_port = agent == claim->from && claim->info.arrival_port == claim->from_port;
    return agent_is_switch(agent) && !is_own_port &&
           agent->info.port_count == claim->info.port_count &&
           agent->info.port_guid == claim->info.port_guid;
}

static void ask(Claim *claim, const DirectedPath *path, uint16_t attribute, uint32_t modifier,
                QueryKind kind, QueryDone *done)
{
    const Query query = {
        .request = {.path = *path, .attribute = attribute, .modifier = modifier},
        .kind = kind,
        .node = claim->info.guid,
        .done = done,
        .context = claim,
    };
    engine_submit(claim->from->explorer->engine, &query);
}

/* The way that the probe went. */
static DirectedPath claimed_path(const Claim *claim)
{
    DirectedPath path = claim->from->path;
    path_extend(&path, claim->from_port);
    return path;
}

/* The cable stays unknown. */
static void give_up(const Claim *claim, HoleCause cause)
{
    claim->from->ports[claim->from_port].peer_fault = cause;
    claim->from->explorer->saw_change |= cause == CAUSE_CHANGED;
}

static bool says_down(const Claim *claim, const Reply *reply)
{
    Port port = {0};
    return reply->data && decode_link(reply->data, claim->candidate->capabilities, &port) &&
           port.link == LINK_NONE;
}

static void accept(Claim *claim)
{
    const AgentPort *near = &claim->from->ports[claim->from_port];
    const AgentPort *far = &claim->candidate->ports[claim->info.arrival_port];
    if (!near->peer && !far->peer)
        agent_link(claim->from, claim->from_port, claim->candidate, claim->info.arrival_port);
    else if (near->peer != claim->candidate || near->peer_port != claim->info.arrival_port)
        claim->from->explorer->saw_change = true;
}

static void on_port_state(const Query *query, const Reply *reply);

static void ask_port_state(Claim *claim)
{
    if (++claim->state_readings > STATE_READINGS_MAX)
        give_up(claim, CAUSE_CHANGED);
    else
        ask(claim, &claim->candidate->path, ATTR_PORT_INFO, claim->info.arrival_port, QUERY_PLAIN,
            on_port_state);
}

static void on_probe_repeated(const Query *query, const Reply *reply)
{
    Claim *claim = query->context;
    NodeInfo info;
    if (!reply->data || !decode_node_info(reply->data, &info) || info.guid != claim->info.guid ||
        info.arrival_port != claim->info.arrival_port) {
        give_up(claim, CAUSE_CHANGED);
        return;
    }
    /* A retry leaves the cable time to come back up. */
    claim->contradictions += !reply->was_retried;
    if (claim->contradictions == CONTRADICTIONS_FOR_TWIN)
        try_next_candidate(claim);
    else
        ask_port_state(claim);
}

/* Nothing answered behind the candidate's port. If that port is down while the claimed cable works,
 * the claim is another's. The two cannot be seen at one instant, so they are looked at in turn. */
static void on_port_state(const Query *query, const Reply *reply)
{
    Claim *claim = query->context;
    const DirectedPath path = claimed_path(claim);
    const bool answered = agent_heard(claim->candidate, reply);
    if (says_down(claim, reply)) {
        ask(claim, &path, ATTR_NODE_INFO, 0, QUERY_DETOUR, on_probe_repeated);
    } else if (answered && claim->state_readings > 1) {
        claim->contradictions = 0;
        try_candidate(claim); /* it was down, and is up again */
    } else {
        give_up(claim, CAUSE_SILENT);
    }
}

static void on_known_port(const Query *query, const Reply *reply)
{
    Claim *claim = query->context;
    const AgentPort *known = &claim->candidate->ports[claim->known_port];
    NodeInfo info;
    if (!reply->data || !decode_node_info(reply->data, &info))
        give_up(claim, cause_of(reply));
    else if (info.guid == known->peer->info.guid && info.arrival_port == known->peer_port)
        accept(claim);
    else
        try_next_candidate(claim);
}

static void on_known_port_state(const Query *query, const Reply *reply)
{
    Claim *claim = query->context;
    DirectedPath path = query->request.path;
    if (says_down(claim, reply))
        try_next_candidate(claim);
    else if (path_extend(&path, claim->known_port))
        ask(claim, &path, ATTR_NODE_INFO, 0, QUERY_DETOUR, on_known_port);
    else
        accept(claim);
}

/* The cable that the switch was found by; for the local one, any to a node of another GUID. */
static uint8_t find_known_port(const Agent *agent)
{
    if (agent->parent)
        return agent->info.arrival_port;
    for (unsigned number = 1; number <= agent->info.port_count; number++)
        if (agent->ports[number].peer && agent->ports[number].peer->info.guid != agent->info.guid)
            return (uint8_t)number;
    return 0;
}

/* With one GUID at both ends, a loop and crossed cables to a twin look alike from either side. Only
 * the candidate itself, though, has the candidate's other neighbours. */
static void tell_loop_from_twin(Claim *claim)
{
    const DirectedPath path = claimed_path(claim);
    if ((claim->known_port = find_known_port(claim->candidate)))
        ask(claim, &path, ATTR_PORT_INFO, claim->known_port, QUERY_DETOUR, on_known_port_state);
    else if (!claim->has_waited)
        claim->has_waited = claim->is_waiting = true; /* the other ports are being probed */
    else
        accept(claim);
}

static void on_reverse_probe(const Query *query, const Reply *reply)
{
    Claim *claim = query->context;
    NodeInfo info;
    if (!agent_heard(claim->candidate, reply) || !decode_node_info(reply->data, &info))
        ask_port_state(claim);
    else if (info.guid != claim->from->info.guid || info.arrival_port != claim->from_port)
        try_next_candidate(claim);
    else if (info.guid == claim->info.guid)
        tell_loop_from_twin(claim);
    else
        accept(claim);
}

static void try_candidate(Claim *claim)
{
    DirectedPath path = claim->candidate->path;
    if (agent_is_cut_off(claim->candidate) || !path_extend(&path, claim->info.arrival_port))
        accept(claim); /* it cannot be asked */
    else
        ask(claim, &path, ATTR_NODE_INFO, 0, QUERY_PROBE, on_reverse_probe);
}

static Agent *first_with_guid(const Claim *claim)
{
    const Explorer *explorer = claim->from->explorer;
    return explorer->agents.items[map_get(&explorer->agents_by_guid, claim->info.guid)];
}

/* Twins are tried in the order of their finding, so that one found meanwhile is not missed. */
static Agent *next_candidate(const Claim *claim)
{
    Agent *first = first_with_guid(claim), *next = NULL;
    if (!claim->candidate)
        return first;
    for (Agent *twin = first->next_twin; twin && twin != claim->candidate; twin = twin->next_twin)
        next = twin;
    return next;
}

static void try_next_candidate(Claim *claim)
{
    claim->state_readings = claim->contradictions = 0;
    do {
        if (++claim->candidates_tried > TWINS_MAX) {
            give_up(claim, CAUSE_NONSENSE);
            return;
        }
        claim->candidate = next_candidate(claim);
    } while (claim->candidate && !is_possible(claim, claim->candidate));
    if (claim->candidate)
        try_candidate(claim);
    else if (!claim->from->ports[claim->from_port].peer)
        claim->walk->new_node(claim->from, claim->from_port, &claim->info, claim->seen_at);
}

static void on_neighbour_guid(const Query *query, const Reply *reply)
{
    Claim *claim = query->context;
    const uint8_t number = claim->info.arrival_port;
    claim->candidate->ports[number].claim = NULL;
    if (reply->outcome == OUTCOME_ANSWERED &&
        decode_first_guid(reply->data) == claim->from->info.port_guid) {
        accept(claim);
    } else {
        claim->walk->read_port(claim->candidate,
                               number); /* the round trip may have read another switch's */
        try_candidate(claim);
    }
}

static void double_check(Claim *claim)
{
    Query query = {.request = {.path = claim->candidate->path, .attribute = ATTR_GUID_INFO},
                   .kind = QUERY_DETOUR,
                   .node = claim->from->info.guid,
                   .done = on_neighbour_guid,
                   .context = claim};
    path_extend(&query.request.path, claim->info.arrival_port);
    claim->candidate->ports[claim->info.arrival_port].claim = claim;
    engine_submit(claim->from->explorer->engine, &query);
}

static bool deserves_double_check(Explorer *explorer)
{
    const bool deserves = explorer->is_second_pass ||
                          explorer->claims_double_checked <
                              DOUBLE_CHECKS + explorer->agents.count / AGENTS_PER_FURTHER_CHECK;
    explorer->claims_double_checked += deserves;
    return deserves;
}

static void on_round_trip(const Query *query, const Reply *reply)
{
    Claim *claim = query->context;
    Agent *agent = claim->candidate;
    const uint8_t number = claim->info.arrival_port;
    agent->ports[number].claim = NULL;
    if (reply->outcome == OUTCOME_ANSWERED && decode_arrival_port(reply->data) == number) {
        agent_heard(agent, reply);
        (deserves_double_check(agent->explorer) ? double_check : accept)(claim);
        claim->walk->absorb_port(agent, number, reply->data);
    } else {
        claim->walk->read_port(agent, number);
        try_candidate(claim);
    }
}

void claim_confirm(Claim *claim)
{
    DirectedPath path = claim->candidate->path;
    const Query query = {.context = claim};
    if (!agent_is_cut_off(claim->candidate) && path_extend(&path, claim->info.arrival_port) &&
        path_extend(&path, claim->from_port))
        ask(claim, &path, ATTR_PORT_INFO,
            port_info_modifier(claim->candidate, claim->info.arrival_port), QUERY_DETOUR,
            on_round_trip);
    else
        on_round_trip(&query, &(Reply){.outcome = OUTCOME_SKIPPED});
}

void claim_open(const WalkSteps *walk, Agent *from, uint8_t port, const NodeInfo *info,
                uint64_t seen_at)
{
    Claim *claim = NEW(Claim, 1);
    *claim =
        (Claim){.walk = walk, .from = from, .from_port = port, .info = *info, .seen_at = seen_at};
    ARRAY_PUSH(from->explorer->claims, claim);
    Agent *known = first_with_guid(claim);
    AgentPort *claimed = is_possible(claim, known) ? &known->ports[info->arrival_port] : NULL;
    if (!claimed || known->next_twin || claimed->peer || claimed->claim ||
        info->guid == from->info.guid) {
        try_next_candidate(claim);
        return;
    }
    claim->candidate = known;
    claimed->claim = claim;
    if (known->expanded)
        claim_confirm(claim);
}

void claims_resume(Explorer *explorer)
{
    ARRAY_EACH (Claim *const, claim, explorer->claims) {
        if ((*claim)->is_waiting) {
            (*claim)->is_waiting = false;
            tell_loop_from_twin(*claim);
        }
    }
}
