#include "mad/discover/agent.h"

/* Moving a cable and training the link takes longer than this. */
#define FASTEST_RECABLING_US 250000

static void on_identity(const Query *query, const Reply *reply)
{
    Agent *agent = query->context;
    NodeInfo info;
    agent->being_identified = false;
    if (reply->outcome == OUTCOME_SKIPPED) {
        agent_fault(agent, &hole_node, CAUSE_CHANGED, agent_endpoint(agent));
        return;
    }
    const bool answered =
        reply->outcome == OUTCOME_ANSWERED && decode_node_info(reply->data, &info);
    if (answered && info.guid == agent->info.guid &&
        info.arrival_port == agent->info.arrival_port) {
        agent->identified_at = reply->answered_at;
        agent->must_identify = false;
        return;
    }
    agent->lost = true;
    agent->explorer->saw_change |= answered || agent->must_identify;
    agent_fault(agent, &hole_node, answered ? CAUSE_CHANGED : cause_of(reply),
                agent_endpoint(agent));
    /* If the break is further up, a whole subtree need not time out query by query. */
    for (Agent *above = agent->parent; above; above = above->parent)
        identity_suspect(above);
}

void identity_suspect(Agent *agent)
{
    if (agent->being_identified || agent->lost)
        return;
    agent->being_identified = true;
    Query query = agent_query(agent, ATTR_NODE_INFO, 0, on_identity);
    query.kind = QUERY_URGENT;
    engine_submit(agent->explorer->engine, &query);
}

bool identities_confirm(Explorer *explorer)
{
    ARRAY_EACH (Agent *, each, explorer->agents) {
        Agent *agent = *each;
        if (agent->parent && (agent->must_identify ||
                              agent->answered_at > agent->identified_at + FASTEST_RECABLING_US))
            identity_suspect(agent);
    }
    return engine_run(explorer->engine);
}

bool agent_heard(Agent *agent, const Reply *reply)
{
    if (reply->outcome == OUTCOME_SILENT) {
        agent->unanswered = true;
        identity_suspect(agent);
    } else if (reply->outcome != OUTCOME_SKIPPED) {
        agent->answered_at = reply->answered_at;
        agent->lossy |= reply->was_retried;
    }
    return reply->outcome == OUTCOME_ANSWERED;
}

bool agent_expect(Agent *agent, const Reply *reply, const HoleKind *kind, uint8_t port)
{
    if (agent_heard(agent, reply))
        return true;
    agent_fault(agent, kind, cause_of(reply), port);
    return false;
}
