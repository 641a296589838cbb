#include "mad/scan/steps.h"

#include "mad/discover/agent.h"
#include "mad/discover/explore.h"
#include "mad/read/parts.h"
#include "topo/route/trace.h"

#define ENOUGH_PEERS 4

bool all_is_well(const Explorer *explorer)
{
    return engine_run(explorer->engine) && !explorer->faults.count && !explorer->saw_change;
}

Agent *step_across(Agent *agent, uint8_t number)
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

Agent *step_to_lid(Agent *at, uint32_t lid)
{
    if (at && owns(at, lid))
        return at;
    for (unsigned hops = 0; at && hops <= PATH_HOPS_MAX; hops++) {
        const int number = hops && !agent_is_switch(at) ? 0 : exit_port(at, lid);
        if (!number)
            return owns(at, lid) ? at : NULL;
        at = number == NO_PORT ? NULL : step_across(at, (uint8_t)number);
    }
    return NULL;
}

bool step_to_all_neighbours(Agent *agent)
{
    for (unsigned number = 1; agent && number <= agent->info.port_count; number++)
        if (!agent->ports[number].peer &&
            (agent_is_switch(agent) || number == agent_endpoint(agent)))
            explore_cable(agent, (uint8_t)number);
    return agent && all_is_well(agent->explorer);
}

bool rate_is_usual(Rate rate, const LinkRates *on_switch)
{
    size_t alike = 0, faster = 0;
    ARRAY_EACH (const double, gbps, *on_switch) {
        alike += *gbps == rate_data_gbps(rate);
        faster += *gbps > rate_data_gbps(rate);
    }
    return rate.lanes > 1 && alike >= ENOUGH_PEERS && (!faster || alike * 3 > on_switch->count);
}
