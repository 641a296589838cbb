#include "mad/scan/poll.h"

#include "mad/discover/attributes.h"

/* By NodeId of each switch in reach: the port that the route to it leaves the hop before by. */
static PortId *find_routes(const Fabric *fabric)
{
    const Port *origin = fabric_port(fabric, fabric->origin);
    PortId *via = indices_all_none(fabric->nodes.count);
    AUTO_FREE Indices queue = {0};
    ARRAY_PUSH(queue, origin->node);
    for (size_t next = 0; next < queue.count; next++) {
        NODE_PORTS_EACH (port, fabric, fabric_node(fabric, queue.items[next])) {
            const bool may_leave = port_on_switch(fabric, port) || port == origin;
            const NodeId far = may_leave && port_neighbour_switch(fabric, port)
                                   ? port_peer(fabric, port)->node
                                   : origin->node;
            if (far != origin->node && via[far] == NONE) {
                via[far] = port_id(fabric, port);
                ARRAY_PUSH(queue, far);
            }
        }
    }
    return via;
}

bool poll_aim(Poll *poll, const Fabric *fabric, const Port *port)
{
    const Port *origin = fabric_port(fabric, fabric->origin);
    AUTO_FREE PortId *via = find_routes(fabric);
    DirectedPath backwards = {0};
    bool reached = port == origin;
    for (PortId hop = port_on_switch(fabric, port) ? via[port->node] : port->peer;
         !reached && hop != NONE;) {
        const Port *out = fabric_port(fabric, hop);
        if (!path_extend(&backwards, out->number))
            break;
        reached = out->node == origin->node;
        hop = via[out->node];
    }
    if (!reached)
        return false;
    poll->path.hops = 0;
    while (backwards.hops)
        path_extend(&poll->path, backwards.ports[--backwards.hops]);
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

/* After recabling the route may end at another port, whose lack of an SM says nothing. */
static void on_node_info(const Query *query, const Reply *reply)
{
    Poll *poll = query->context;
    NodeInfo info;
    if (reply->outcome == OUTCOME_ANSWERED && decode_node_info(reply->data, &info) &&
        info.port_guid == poll->port_guid)
        poll_port(poll->engine, poll);
    else
        conclude(poll, POLL_PORT_SILENT);
}

static void on_sm_info(const Query *query, const Reply *reply)
{
    Poll *poll = query->context;
    uint64_t port_guid;
    if (reply->outcome != OUTCOME_ANSWERED || !decode_sm_info(reply->data, &poll->sm, &port_guid))
        ask(poll, ATTR_NODE_INFO, 0, on_node_info);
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
