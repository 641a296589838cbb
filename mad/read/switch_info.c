#include "mad/read/parts.h"

#include "mad/discover/agent.h"
#include "topo/parts/topology.h"

static void on_switch_info(const Query *query, const Reply *reply)
{
    Agent *agent = query->context;
    if (!agent_expect(agent, reply, &part_switch_info.hole, 0))
        return;
    agent->switch_info = decode_switch_info(reply->data);
    Node *node = agent_node(agent);
    node->has_switch_info = true;
    node->enhanced_port0 = agent->switch_info.enhanced_port0;
    node->port_state_changed = agent->switch_info.port_state_changed;
}

void ask_switch_info(Agent *agent)
{
    agent_ask(agent, ATTR_SWITCH_INFO, 0, on_switch_info);
}

bool read_switch_info(Explorer *explorer)
{
    if (explorer->fabric->parts & PART_SWITCH_INFO)
        return true;
    explorer->fabric->parts |= PART_SWITCH_INFO;
    NODES_EACH (node, explorer->fabric, explorer->fabric->switches)
        ask_switch_info(explorer->agent_of_port[node->first_port]);
    return engine_run(explorer->engine);
}
