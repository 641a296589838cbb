#include "mad/read/reach.h"

#include "mad/discover/agent.h"
#include "topo/route/trace.h"

static bool has_usable_lid(const Fabric *fabric, const Port *port)
{
    return port_lid_count(port) && fabric->lid_owner_count[port->lid] == 1 &&
           link_is_active(fabric, port);
}

static bool route_is_broken(const Fabric *fabric, const Port *from, const Port *to)
{
    AUTO(trace_free) Trace trace = trace_route(fabric, port_id(fabric, from), to->lid);
    return trace_is_broken(&trace);
}

bool lid_is_unreachable(const Fabric *fabric, const Port *endpoint)
{
    const Port *local = fabric_port(fabric, fabric->origin);
    return !has_usable_lid(fabric, local) || !has_usable_lid(fabric, endpoint) ||
           route_is_broken(fabric, local, endpoint) || route_is_broken(fabric, endpoint, local);
}

Query lid_query(Agent *agent, MadClass mad_class, uint16_t attribute, uint32_t modifier,
                QueryDone *done)
{
    return (Query){
        .request = {.mad_class = mad_class,
                    .lid = agent->ports[agent_endpoint(agent)].info.lid,
                    .attribute = attribute,
                    .modifier = modifier},
        .kind = QUERY_DOUBTFUL,
        .node = agent->info.guid,
        .done = done,
        .context = agent,
    };
}
