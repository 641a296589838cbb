#include "mad/scan/poll.h"

#include "mad/discover/attributes.h"
#include "topo/route/ways.h"

PortId *poll_routes(const Fabric *fabric)
{
    return directed_routes_from(fabric, fabric_port(fabric, fabric->origin));
}

bool poll_aim(Poll *poll, const Fabric *fabric, const Port *port)
{
    AUTO_FREE PortId *routes = poll_routes(fabric);
    return poll_aim_by(poll, fabric, routes, port);
}

bool poll_aim_by(Poll *poll, const Fabric *fabric, const PortId *routes, const Port *port)
{
    AUTO_FREE Indices exits = {0};
    if (!directed_route_to(fabric, fabric_port(fabric, fabric->origin), routes, port, &exits) ||
        exits.count > PATH_HOPS_MAX)
        return false;
    poll->path.hops = 0;
    PORTS_EACH (out, fabric, exits)
        path_extend(&poll->path, out->number);
    poll->node_guid = port_node(fabric, port)->guid;
    poll->port_guid = port->guid;
    poll->port_number = port->number;
    return true;
}

static void ask(Poll *poll, uint16_t attribute, uint32_t modifier,
                void (*done)(const Query *, const Reply *))
{
    const Query query = {
        .request = {.path = poll->path, .attribute = attribute, .modifier = modifier},
        .kind = QUERY_POLL,
        .node = poll->node_guid,
        .done = done,
        .context = poll};
    poll->busy = true;
    engine_submit(poll->engine, &query);
}

static void conclude(Poll *poll, PollResult result)
{
    poll->result = result;
    poll->busy = false;
    poll->done(poll);
}

static void on_port_info(const Query *query, const Reply *reply)
{
    Poll *poll = query->context;
    if (reply->outcome != OUTCOME_ANSWERED) {
        conclude(poll, POLL_PORT_SILENT);
        return;
    }
    poll->port = (Port){0};
    decode_addresses(reply->data, &poll->port);
    if (poll->port_number)
        decode_link(reply->data, decode_capabilities(reply->data), &poll->port);
    conclude(poll, poll->port.is_sm ? POLL_SM_SILENT : POLL_NO_SM);
}

/* After recabling the route may end at another port. */
static bool is_own_node_info(const Poll *poll, const Reply *reply)
{
    NodeInfo info;
    return reply->outcome == OUTCOME_ANSWERED && decode_node_info(reply->data, &info) &&
           info.port_guid == poll->port_guid;
}

static void on_node_info_of_sm(const Query *query, const Reply *reply)
{
    Poll *poll = query->context;
    if (is_own_node_info(poll, reply))
        poll_port(poll->engine, poll);
    else
        conclude(poll, POLL_PORT_SILENT);
}

static void on_node_info(const Query *query, const Reply *reply)
{
    Poll *poll = query->context;
    conclude(poll, is_own_node_info(poll, reply) ? POLL_NODE_ANSWERED : POLL_PORT_SILENT);
}

static void on_sm_info(const Query *query, const Reply *reply)
{
    Poll *poll = query->context;
    uint64_t port_guid;
    if (reply->outcome != OUTCOME_ANSWERED || !decode_sm_info(reply->data, &poll->sm, &port_guid))
        ask(poll, ATTR_NODE_INFO, 0, on_node_info_of_sm);
    else /* after recabling, the route may lead to another SM */
        conclude(poll, port_guid == poll->port_guid ? POLL_SM_ANSWERED : POLL_PORT_SILENT);
}

void poll_sm(Engine *engine, Poll *poll)
{
    poll->engine = engine;
    ask(poll, ATTR_SM_INFO, 0, on_sm_info);
}

void poll_port(Engine *engine, Poll *poll)
{
    poll->engine = engine;
    ask(poll, ATTR_PORT_INFO, poll->port_number, on_port_info);
}

void poll_node(Engine *engine, Poll *poll)
{
    poll->engine = engine;
    ask(poll, ATTR_NODE_INFO, 0, on_node_info);
}
