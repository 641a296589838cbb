#include "mad/discover/agent.h"

#include "base/limits.h"

bool agent_is_switch(const Agent *agent)
{
    return agent->info.type == NODE_SWITCH;
}

uint8_t agent_endpoint(const Agent *agent)
{
    return agent_is_switch(agent) ? 0 : agent->info.arrival_port;
}

static void join_twins(Explorer *explorer, Agent *agent)
{
    const uint32_t first = map_get(&explorer->agents_by_guid, agent->info.guid);
    if (first == NONE) {
        map_put(&explorer->agents_by_guid, agent->info.guid, (uint32_t)explorer->agents.count);
        return;
    }
    Agent *twin = explorer->agents.items[first];
    agent->next_twin = twin->next_twin;
    twin->next_twin = agent;
    /* Unless it is an adapter's other port, it is a duplicate or has moved, so ask again. */
    for (unsigned looked_at = 0; twin && looked_at < TWINS_MAX; twin = twin->next_twin, looked_at++)
        if (twin != agent && agent_endpoint(twin) == agent_endpoint(agent))
            twin->must_identify = agent->must_identify = true;
}

Agent *agent_add(Explorer *explorer, const NodeInfo *info, Agent *parent, uint8_t parent_port,
                 uint64_t seen_at)
{
    if (explorer->agents.count >= LIMIT_NODES ||
        explorer->port_total + info->port_count > LIMIT_PORTS) {
        explorer->at_limit = true;
        return NULL;
    }
    Agent *agent = NEW(Agent, 1);
    *agent = (Agent){.explorer = explorer,
                     .info = *info,
                     .ports = NEW(AgentPort, info->port_count + 1U),
                     .parent = parent,
                     .identified_at = seen_at,
                     .id = NONE};
    agent->ports[agent_endpoint(agent)].info.guid = info->port_guid;
    if (parent) {
        agent->path = parent->path;
        path_extend(&agent->path, parent_port);
        agent_link(parent, parent_port, agent, info->arrival_port);
    }
    join_twins(explorer, agent);
    ARRAY_PUSH(explorer->agents, agent);
    explorer->port_total += info->port_count;
    explorer->progress->done = (unsigned)explorer->agents.count;
    return agent;
}

void agent_link(Agent *a, uint8_t a_port, Agent *b, uint8_t b_port)
{
    a->ports[a_port].peer = b;
    a->ports[a_port].peer_port = b_port;
    b->ports[b_port].peer = a;
    b->ports[b_port].peer_port = a_port;
}

bool agent_is_cut_off(const Agent *agent)
{
    while (agent && !agent->lost)
        agent = agent->parent;
    return agent;
}

Agent *agent_at(const Explorer *explorer, const Port *port)
{
    const Fabric *fabric = explorer->fabric;
    return explorer->agent_of_port[port_id(fabric, port_endpoint(fabric, port))];
}

Node *agent_node(const Agent *agent)
{
    Fabric *fabric = agent->explorer->fabric;
    return fabric ? &fabric->nodes.items[agent->id] : (Node *)&agent->node;
}

const Port *agent_port(const Agent *agent, uint8_t number)
{
    return node_port(agent->explorer->fabric, agent_node(agent), number);
}

static bool is_reachable(const Query *query)
{
    return !agent_is_cut_off(query->context);
}

Query agent_query(Agent *agent, uint16_t attribute, uint32_t modifier, QueryDone *done)
{
    return (Query){
        .request = {.path = agent->path, .attribute = attribute, .modifier = modifier},
        .node = agent->info.guid,
        .wanted = is_reachable,
        .done = done,
        .context = agent,
    };
}

/* Without SMSupportsExtendedSpeeds (bit 31), a port may leave out FDR and faster speeds. Before an
 * adapter's first PortInfo, its capabilities show only in the rate at the other end. */
uint32_t port_info_modifier(const Agent *agent, uint8_t number)
{
    const AgentPort *port = &agent->ports[number];
    const bool is_fast = !agent->capabilities.known && port->peer &&
                         port->peer->ports[port->peer_port].info.rate.speed >= SPEED_FDR;
    return number |
           (agent->capabilities.extended_speeds || is_fast ? PORT_INFO_EXTENDED_SPEEDS : 0);
}

void agent_ask(Agent *agent, uint16_t attribute, uint32_t modifier, QueryDone *done)
{
    const Query query = agent_query(agent, attribute, modifier, done);
    engine_submit(agent->explorer->engine, &query);
}

HoleCause cause_of(const Reply *reply)
{
    switch (reply->outcome) {
    case OUTCOME_SILENT: return CAUSE_SILENT;
    case OUTCOME_REFUSED: return CAUSE_REFUSED;
    case OUTCOME_SKIPPED: return CAUSE_CHANGED;
    case OUTCOME_UNCAPTURED: return CAUSE_NOT_IN_FILE;
    case OUTCOME_ANSWERED: break;
    }
    return CAUSE_NONSENSE;
}

void agent_fault_because(Agent *agent, const HoleKind *kind, HoleCause cause, uint8_t port,
                         const char *reason)
{
    Explorer *explorer = agent->explorer;
    const Fault *last = explorer->faults.count ? &ARRAY_LAST(explorer->faults) : NULL;
    if (!last || last->place.agent != agent || last->place.port != port || last->kind != kind)
        ARRAY_PUSH(explorer->faults, (Fault){{agent, port}, kind, cause, reason});
}

void agent_fault(Agent *agent, const HoleKind *kind, HoleCause cause, uint8_t port)
{
    agent_fault_because(agent, kind, cause, port, NULL);
}

uint64_t cable_key(uint64_t guid, uint8_t port)
{
    return hash_mix(guid) + port;
}
