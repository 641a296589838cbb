#include "mad/scan/follow.h"

#include "base/parse.h"
#include "mad/discover/agent.h"
#include "mad/discover/explore.h"
#include "mad/read/parts.h"
#include "mad/scan/map_walk.h"
#include "mad/scan/steps.h"

/* 0 if the text is anything else. */
static uint32_t lid_in(const char *text)
{
    uint64_t lid;
    return text && parse_number(text, LID_MAX, &lid) ? (uint32_t)lid : 0;
}

static bool names_only_lids(const ScanRequest *request)
{
    return (request->trace_from || request->shown) &&
           (!request->trace_from || (lid_in(request->trace_from) && lid_in(request->trace_to))) &&
           (!request->shown || lid_in(request->shown));
}

/* A LID may have moved to another port since the map was made. */
static bool uses_map(const ScanRequest *request)
{
    return request->map && (request->job || request->shown || request->trace_from) &&
           !lid_in(request->shown) && !lid_in(request->trace_from) && !lid_in(request->trace_to);
}

bool follow_applies(const ScanRequest *request)
{
    return request->may_be_partial && (names_only_lids(request) || uses_map(request));
}

static bool follow_trace(Agent *local, uint32_t from_lid, uint32_t to_lid)
{
    Agent *from = step_to_lid(local, from_lid);
    return from && step_to_lid(step_to_lid(from, to_lid), from_lid) == from;
}

static void on_other_port(const Query *query, const Reply *reply)
{
    const Agent *agent = query->context;
    Port port = {0};
    if (reply->outcome == OUTCOME_ANSWERED && decode_link(reply->data, agent->capabilities, &port))
        agent->ports[query->detail].seen_rate = port.link == LINK_NONE ? (Rate){0} : port.rate;
}

/* Whether the links of the shown node are like the others on its switch, or on itself. */
static bool has_usual_rates(const Agent *shown)
{
    Agent *hub = agent_is_switch(shown) ? (Agent *)shown : shown->ports[agent_endpoint(shown)].peer;
    if (!hub || !agent_is_switch(hub))
        return true;
    for (unsigned number = 1; number <= hub->info.port_count; number++) {
        Query query = agent_query(hub, ATTR_PORT_INFO, port_info_modifier(hub, (uint8_t)number),
                                  on_other_port);
        query.detail = number;
        hub->ports[number].seen_rate =
            hub->ports[number].peer ? hub->ports[number].info.rate : (Rate){0};
        if (hub->ports[number].info.link == LINK_UNKNOWN)
            engine_submit(hub->explorer->engine, &query);
    }
    bool are_usual = all_is_well(hub->explorer);
    AUTO_FREE LinkRates rates = {0};
    for (unsigned number = 1; number <= hub->info.port_count; number++)
        if (rate_is_known(hub->ports[number].seen_rate))
            ARRAY_PUSH(rates, rate_data_gbps(hub->ports[number].seen_rate));
    for (unsigned number = 1; number <= hub->info.port_count; number++)
        if (hub->ports[number].peer && (hub == shown || hub->ports[number].peer == shown))
            are_usual &= rate_is_usual(hub->ports[number].seen_rate, &rates);
    return are_usual;
}

static bool read_whole(Agent *agent)
{
    /* No route to one port of an adapter leads past its others. */
    return agent && (agent_is_switch(agent) || agent->info.port_count == 1) &&
           step_to_all_neighbours(agent) && has_usual_rates(agent);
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

static bool follow_lids(Explorer *explorer)
{
    const ScanRequest *request = explorer->request;
    Agent *local = explorer->agents.items[0];
    return (!request->trace_from ||
            follow_trace(local, lid_in(request->trace_from), lid_in(request->trace_to))) &&
           (!request->shown || read_whole(step_to_lid(local, lid_in(request->shown))));
}

bool follow_routes(Explorer *explorer)
{
    const ScanRequest *request = explorer->request;
    Error unused;
    explorer->is_partial = true;
    if (!explore_origin(explorer, &unused) ||
        !(uses_map(request) ? map_walk : follow_lids)(explorer) || !identities_confirm(explorer))
        return false;
    assemble_fabric(explorer);
    fabric_apply_names(explorer->fabric, request->names);
    return all_is_well(explorer) &&
           (uses_map(request) ? map_confirm(explorer) : has_telling_names(explorer->fabric));
}
