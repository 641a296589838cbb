/* Breadth-first discovery. One level of switches is probed at a time, so that by the time the next
 * level asks, it knows which of its cables are already found. */
#include "mad/discover/explore.h"

#include "mad/discover/agent.h"
#include "mad/discover/claims.h"
#include "topo/model/labels.h"

static void explore_new_node(Agent *from, uint8_t port, const NodeInfo *info, uint64_t seen_at);
static void explore_port(Agent *agent, uint8_t number);
static void explore_absorb_port(Agent *agent, uint8_t number, const uint8_t *port_info);

static const WalkSteps steps = {explore_new_node, explore_port, explore_absorb_port};

static bool probe_is_wanted(const Query *query)
{
    const Agent *agent = query->context;
    const AgentPort *port = &agent->ports[query->detail];
    return !port->peer && !port->claim && !agent->explorer->at_limit && !agent_is_cut_off(agent);
}

static void on_probe(const Query *query, const Reply *reply)
{
    Agent *agent = query->context;
    const uint8_t number = (uint8_t)query->detail;
    AgentPort *port = &agent->ports[number];
    NodeInfo info;
    port->peer_fault = cause_of(reply);
    port->was_probed = reply->outcome != OUTCOME_SKIPPED;
    if (!agent_heard(agent, reply) || !decode_node_info(reply->data, &info) || !info.arrival_port)
        return;
    port->peer_fault = CAUSE_CHANGED;
    if (port->peer)
        agent->explorer->saw_change |=
            port->peer->info.guid != info.guid || port->peer_port != info.arrival_port;
    else if (info.type == NODE_SWITCH &&
             map_get(&agent->explorer->agents_by_guid, info.guid) != NONE)
        claim_open(&steps, agent, number, &info, reply->asked_at);
    else
        explore_new_node(agent, number, &info, reply->asked_at);
    if (port->peer && port->peer->parent == agent)
        port->peer->lossy |= reply->was_retried;
}

static void send_probe(Agent *agent, uint8_t number)
{
    Query query = agent_query(agent, ATTR_NODE_INFO, 0, on_probe);
    query.kind = QUERY_PROBE;
    query.wanted = probe_is_wanted;
    query.detail = number;
    agent->ports[number].was_probed = true;
    if (path_extend(&query.request.path, number))
        engine_submit(agent->explorer->engine, &query);
    else
        agent->ports[number].peer_fault = CAUSE_TOO_FAR;
}

static void probe(Agent *agent, uint8_t number)
{
    Explorer *explorer = agent->explorer;
    const AgentPort *port = &agent->ports[number];
    if (port->info.link != LINK_SILENT || port->peer || port->claim || port->was_probed ||
        (explorer->is_partial && !port->is_chosen))
        return;
    if (map_get(explorer->avoided, cable_key(agent->info.guid, number)) != NONE)
        ARRAY_PUSH(explorer->put_off, (AgentPlace){agent, number});
    else
        send_probe(agent, number);
}

/* If this fails the link is taken for QDR, unless its other end knows better. */
static void on_vendor_port_info(const Query *query, const Reply *reply)
{
    Agent *agent = query->context;
    if (reply->outcome == OUTCOME_ANSWERED)
        decode_vendor_port_info(reply->data, &agent->ports[query->request.modifier].info);
}

static void explore_absorb_port(Agent *agent, uint8_t number, const uint8_t *port_info)
{
    Port *info = &agent->ports[number].info;
    info->attributes = port_attributes_decode(port_info);
    if (number == agent_endpoint(agent)) {
        agent->capabilities = decode_capabilities(port_info);
        decode_addresses(port_info, info);
    }
    if (number == 0)
        return; /* a switch's port 0 has no link, and no state that means anything */
    if (!decode_link(port_info, agent->capabilities, info)) {
        agent_fault(agent, &hole_port, CAUSE_NONSENSE, number);
        return;
    }
    if (may_be_fdr10(&agent->info, info) && !agent->explorer->request->no_vendor_attributes) {
        Query query = agent_query(agent, ATTR_VENDOR_PORT_INFO, number, on_vendor_port_info);
        query.kind = QUERY_DOUBTFUL;
        engine_submit(agent->explorer->engine, &query);
    }
    probe(agent, number);
}

static void expand(Agent *agent, size_t stagger);

static void on_port_info(const Query *query, const Reply *reply)
{
    Agent *agent = query->context;
    const uint8_t number = (uint8_t)query->request.modifier;
    if (!agent_expect(agent, reply, &hole_port, number))
        return;
    /* The local port's speeds are unknown until it is asked, so it may need asking twice. */
    if (!agent->parent && number && !(query->request.modifier & PORT_INFO_EXTENDED_SPEEDS) &&
        may_hide_extended_speed(reply->data))
        agent_ask(agent, ATTR_PORT_INFO, number | PORT_INFO_EXTENDED_SPEEDS, on_port_info);
    else
        explore_absorb_port(agent, number, reply->data);
    if (!number && agent->explorer->is_partial)
        expand(agent, 0);
}

static void explore_port(Agent *agent, uint8_t number)
{
    agent_ask(agent, ATTR_PORT_INFO, port_info_modifier(agent, number), on_port_info);
}

static void on_description(const Query *query, const Reply *reply)
{
    Agent *agent = query->context;
    if (agent_expect(agent, reply, &hole_description, agent_endpoint(agent)))
        decode_description(reply->data, &agent->node);
}

static void read_identity(Agent *agent)
{
    explore_port(agent, agent_endpoint(agent));
    agent_ask(agent, ATTR_NODE_DESCRIPTION, 0, on_description);
}

static void explore_new_node(Agent *from, uint8_t port, const NodeInfo *info, uint64_t seen_at)
{
    Agent *agent = agent_add(from->explorer, info, from, port, seen_at);
    if (agent)
        read_identity(agent);
}

/* Each switch starts at another port: the same port of like switches tends to lead to one node. */
static void expand(Agent *agent, size_t stagger)
{
    agent->expanded = true;
    for (unsigned step = 0; step < agent->info.port_count; step++) {
        const uint8_t number = (uint8_t)((step + stagger) % agent->info.port_count + 1);
        if (agent->ports[number].claim)
            claim_confirm(agent->ports[number].claim);
        else if (!agent->explorer->is_partial || agent->ports[number].peer)
            explore_port(agent, number);
    }
}

static void on_local_node(const Query *query, const Reply *reply)
{
    NodeInfo info;
    if (reply->outcome == OUTCOME_ANSWERED && decode_node_info(reply->data, &info))
        read_identity(agent_add(query->context, &info, NULL, 0, reply->asked_at));
}

static bool check_local_port(const Explorer *explorer, Error *error)
{
    const Transport *transport = engine_transport(explorer->engine);
    if (!explorer->agents.count)
        return FAIL(error,
                    "%s port %u does not answer management queries.\nIf the fabric uses M_Keys, "
                    "pass the key with -y; otherwise look at dmesg for the driver's errors.",
                    transport->device, transport->port);
    const Agent *local = explorer->agents.items[0];
    const Port *port = &local->ports[agent_endpoint(local)].info;
    if (port->link == LINK_NONE)
        return FAIL(error,
                    "%s port %u is down (%s).\nCheck its cable and the switch port, or choose "
                    "another port with -C and -P.",
                    transport->device, transport->port,
                    or_unknown(phys_state_name(port->phys_state)));
    return true;
}

static bool explore_levels(Explorer *explorer)
{
    for (size_t next = 0; next < explorer->agents.count || explorer->put_off.count;) {
        if (next == explorer->agents.count) {
            ARRAY_EACH (const AgentPlace, place, explorer->put_off)
                send_probe(place->agent, place->port);
            explorer->put_off.count = 0;
        }
        for (; next < explorer->agents.count; next++)
            if (agent_is_switch(explorer->agents.items[next]))
                expand(explorer->agents.items[next], next);
        if (!engine_run(explorer->engine))
            return false;
        claims_resume(explorer);
        if (!engine_run(explorer->engine))
            return false;
    }
    return true;
}

bool explore_origin(Explorer *explorer, Error *error)
{
    const Query query = {.request = {.attribute = ATTR_NODE_INFO},
                         .kind = QUERY_DOUBTFUL,
                         .done = on_local_node,
                         .context = explorer};
    engine_submit(explorer->engine, &query);
    return engine_run(explorer->engine) && check_local_port(explorer, error);
}

void explore_cable(Agent *agent, uint8_t number)
{
    AgentPort *port = &agent->ports[number];
    port->is_chosen = true;
    if (port->info.link == LINK_UNKNOWN)
        explore_port(agent, number);
    else
        probe(agent, number);
}

bool explore(Explorer *explorer, Error *error)
{
    return explore_origin(explorer, error) && explore_levels(explorer) &&
           identities_confirm(explorer);
}
