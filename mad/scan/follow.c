#include "mad/scan/follow.h"

#include "base/parse.h"
#include "mad/discover/agent.h"
#include "mad/discover/explore.h"
#include "mad/read/parts.h"
#include "topo/route/trace.h"

/* 0 if the text is anything else. */
static uint32_t lid_in(const char *text)
{
    uint64_t lid;
    return text && parse_number(text, LID_MAX, &lid) ? (uint32_t)lid : 0;
}

bool follow_applies(const ScanRequest *request)
{
    return request->may_be_partial && (request->trace_from || request->shown) &&
           (!request->trace_from || (lid_in(request->trace_from) && lid_in(request->trace_to))) &&
           (!request->shown || lid_in(request->shown));
}

static bool all_is_well(const Explorer *explorer)
{
    return engine_run(explorer->engine) && !explorer->faults.count && !explorer->saw_change;
}

/* The agent behind the port, if the cable carries data. */
static Agent *cross(Agent *agent, uint8_t number)
{
    const AgentPort *port = &agent->ports[number];
    if (!port->peer)
        explore_cable(agent, number);
    const bool is_active = all_is_well(agent->explorer) && port->peer &&
                           port->info.state == STATE_ACTIVE &&
                           port->peer->ports[port->peer_port].info.state == STATE_ACTIVE;
    return is_active ? port->peer : NULL;
}

/* The agent's exit port for the LID: 0 for its own, and NO_PORT if it has none. */
static int exit_port(Agent *agent, uint32_t lid)
{
    if (!agent_is_switch(agent))
        return agent_endpoint(agent);
    const int number = read_entry(agent, lid) ? lft_get(&agent->node.lft, lid) : NO_PORT;
    return number <= agent->info.port_count ? number : NO_PORT;
}

static bool owns(const Agent *agent, uint32_t lid)
{
    return port_owns_lid(&agent->ports[agent_endpoint(agent)].info, lid);
}

/* The owner of the LID, or NULL if packets from `at` do not get there. */
static Agent *follow(Agent *at, uint32_t lid)
{
    if (at && owns(at, lid))
        return at;
    for (unsigned hops = 0; at && hops <= PATH_HOPS_MAX; hops++) {
        const int number = hops && !agent_is_switch(at) ? 0 : exit_port(at, lid);
        if (!number)
            return owns(at, lid) ? at : NULL;
        at = number == NO_PORT ? NULL : cross(at, (uint8_t)number);
    }
    return NULL;
}

static bool follow_trace(Agent *local, uint32_t from_lid, uint32_t to_lid)
{
    Agent *from = follow(local, from_lid);
    return from && follow(follow(from, to_lid), from_lid) == from;
}

/* No route to one port of an adapter leads past its others. */
static bool read_whole(Agent *agent)
{
    if (!agent || (!agent_is_switch(agent) && agent->info.port_count > 1))
        return false;
    agent->explorer->shown = agent;
    for (unsigned number = 1; number <= agent->info.port_count; number++)
        if (!agent->ports[number].peer)
            explore_cable(agent, (uint8_t)number);
    return all_is_well(agent->explorer);
}

/* A name that many share is shown with its GUID, and only the whole fabric tells whether it is.
 * Factory names mostly are, but for a managed switch's, which ends in part of its MAC address. */
static bool has_telling_names(const Fabric *fabric)
{
    ARRAY_EACH (const Node, node, fabric->nodes)
        if ((name_is_default(node->short_name) && !starts_with(node->short_name, "switch-")) ||
            fabric_find_node(fabric, node->guid) != node)
            return false;
    return true;
}

bool follow_routes(Explorer *explorer)
{
    const ScanRequest *request = explorer->request;
    Error unused;
    explorer->is_partial = true;
    if (!explore_origin(explorer, &unused))
        return false;
    Agent *local = explorer->agents.items[0];
    if ((request->trace_from &&
         !follow_trace(local, lid_in(request->trace_from), lid_in(request->trace_to))) ||
        (request->shown && !read_whole(follow(local, lid_in(request->shown)))) ||
        !identities_confirm(explorer))
        return false;
    assemble_fabric(explorer);
    fabric_apply_names(explorer->fabric, request->names);
    return all_is_well(explorer) && has_telling_names(explorer->fabric);
}
