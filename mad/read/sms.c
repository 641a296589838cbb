/* SMInfo. It is the SM's process that answers, not the port, so silence says nothing about the
 * route. */
#include "mad/read/parts.h"

#include "mad/discover/agent.h"
#include "topo/parts/sms.h"

static void ask(Agent *agent, PortId port, uint16_t attribute, uint32_t modifier, QueryDone *done)
{
    Query query = agent_query(agent, attribute, modifier, done);
    query.kind = QUERY_DOUBTFUL;
    query.detail = port;
    engine_submit(agent->explorer->engine, &query);
}

/* An SM that has ended since its port was read is gone, not hung. */
static void on_second_look(const Query *query, const Reply *reply)
{
    Agent *agent = query->context;
    Fabric *fabric = agent->explorer->fabric;
    Port now = {.is_sm = true};
    if (reply->outcome == OUTCOME_ANSWERED)
        decode_addresses(reply->data, &now);
    fabric->ports.items[query->detail].is_sm = now.is_sm;
    if (now.is_sm) {
        ARRAY_PUSH(*fabric_edit_sms(fabric), (Sm){.port = query->detail, .state = SM_UNKNOWN});
        agent_fault(agent, &part_sms.hole, CAUSE_SILENT, agent_endpoint(agent));
    }
}

static void on_sm_info(const Query *query, const Reply *reply)
{
    Agent *agent = query->context;
    Sm sm = {.port = query->detail};
    uint64_t port_guid;
    if (reply->outcome == OUTCOME_UNCAPTURED) {
        agent_fault(agent, &part_sms.hole, CAUSE_NOT_IN_FILE, agent_endpoint(agent));
        return;
    }
    if (reply->outcome != OUTCOME_ANSWERED || !decode_sm_info(reply->data, &sm, &port_guid)) {
        ask(agent, query->detail, ATTR_PORT_INFO, agent_endpoint(agent), on_second_look);
        return;
    }
    ARRAY_PUSH(*fabric_edit_sms(agent->explorer->fabric), sm);
    if (port_guid != agent->info.port_guid)
        identity_suspect(agent);
}

bool ask_sms(Explorer *explorer)
{
    ARRAY_EACH (const PortId, id, explorer->fabric->endpoints)
        if (fabric_port(explorer->fabric, *id)->is_sm)
            ask(explorer->agent_of_port[*id], *id, ATTR_SM_INFO, 0, on_sm_info);
    return true;
}
