#include "mad/discover/explore.h"

#include "mad/discover/agent.h"
#include "topo/model/builder.h"

#include <string.h>

/* Ports with one node GUID are one adapter unless anything about them disagrees. */
static bool is_other_port_of(const Builder *builder, NodeId id, const Agent *agent)
{
    const Node *node = builder_node(builder, id);
    return !agent_is_switch(agent) && node->type == agent->info.type &&
           node->port_count == agent->info.port_count &&
           node->system_guid == agent->info.system_guid &&
           builder_port(builder, id, agent_endpoint(agent))->link == LINK_UNKNOWN &&
           (!node->has_description || !agent->node.has_description ||
            !strcmp(node->description, agent->node.description));
}

static NodeId node_for(Builder *builder, const Agent *agent)
{
    const NodeInfo *info = &agent->info;
    const Agent *twin =
        agent->explorer->agents.items[map_get(&agent->explorer->agents_by_guid, info->guid)];
    for (unsigned looked_at = 0; twin && looked_at < TWINS_MAX; twin = twin->next_twin, looked_at++)
        if (twin->id != NONE && is_other_port_of(builder, twin->id, agent))
            return twin->id;
    const NodeId id = builder_add_node(builder, info->type, info->guid, info->port_count);
    Node *node = builder_node(builder, id);
    node->port_count_known = true;
    node->system_guid = info->system_guid;
    node->vendor_id = info->vendor_id;
    node->device_id = info->device_id;
    return id;
}

static void add_port(Builder *builder, Agent *agent, uint8_t number)
{
    const AgentPort *port = &agent->ports[number];
    Port info = port->info;
    if (port->peer && info.link == LINK_NONE) {
        agent->explorer->saw_change = true;
        agent_fault(agent, &hole_port, CAUSE_CHANGED, number);
    }
    if (port->peer)
        info.link = LINK_SILENT;
    else if (info.link == LINK_SILENT && !agent->explorer->at_limit)
        agent_fault(agent, &hole_peer, port->peer_fault, number);
    builder_describe_port(builder, agent->id, number, &info);
}

static void add_agent(Builder *builder, Agent *agent)
{
    agent->id = node_for(builder, agent);
    Node *node = builder_node(builder, agent->id);
    if (agent->node.has_description) {
        node->has_description = true;
        memcpy(node->description, agent->node.description, sizeof node->description);
    }
    if (agent->node.has_switch_info) {
        node->has_switch_info = true;
        node->enhanced_port0 = agent->node.enhanced_port0;
        node->port_state_changed = agent->node.port_state_changed;
        node->lft = agent->node.lft;
        agent->node.lft = (Lft){0};
    }
    for (unsigned number = 0; number <= agent->info.port_count; number++)
        if (agent_is_switch(agent) || number == agent_endpoint(agent))
            add_port(builder, agent, (uint8_t)number);
}

static void add_cables(Builder *builder, const Agent *agent)
{
    for (unsigned number = 1; number <= agent->info.port_count; number++) {
        const AgentPort *port = &agent->ports[number];
        if (port->peer)
            builder_link(builder, agent->id, (uint8_t)number, port->peer->id, port->peer_port);
    }
}

void assemble_fabric(Explorer *explorer)
{
    Builder builder = {0};
    ARRAY_EACH (Agent *, agent, explorer->agents)
        add_agent(&builder, *agent);
    ARRAY_EACH (Agent *, agent, explorer->agents)
        add_cables(&builder, *agent);
    const Agent *local = explorer->agents.items[0];
    builder_set_origin(&builder, local->id, agent_endpoint(local));
    if (explorer->at_limit)
        builder_add_hole(&builder, (Hole){&hole_node, CAUSE_LIMIT, 0, NONE,
                                          text_format("the scan stopped: the fabric has %s",
                                                      builder_limit_label().text)});

    AUTO_FREE NodeId *ids = NEW(NodeId, builder.drafts.count);
    Fabric *fabric = explorer->fabric = builder_finish(&builder, ids);
    fabric->is_partial = explorer->is_partial;
    explorer->agent_of_port = NEW(Agent *, fabric->ports.count);
    ARRAY_EACH (Agent *, agent, explorer->agents) {
        (*agent)->id = ids[(*agent)->id];
        explorer->agent_of_port[fabric_node(fabric, (*agent)->id)->first_port +
                                agent_endpoint(*agent)] = *agent;
    }
}
