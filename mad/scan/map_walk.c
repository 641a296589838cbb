#include "mad/scan/map_walk.h"

#include "mad/discover/agent.h"
#include "mad/scan/steps.h"
#include "topo/change/counterpart.h"
#include "topo/model/hosts.h"
#include "topo/parts/sms.h"
#include "topo/route/ways.h"
#include "topo/select/pattern.h"
#include "topo/select/selector_index.h"
#include "topo/select/subject.h"
#include "topo/select/trace_end.h"

#include <string.h>

/* The steps are taken one at a time, so for more ports the whole walk is faster. */
#define PORTS_MAX 512

typedef struct {
    const Fabric *map;
    Agent *local;
    const Port *origin; /* in the map */
    PortId *ways;
} MapWalk;

static bool is_node(const Agent *agent, const Fabric *map, const Port *port)
{
    const uint64_t guid = port_node(map, port)->guid;
    return agent && (guid ? agent->info.guid == guid
                          : agent->info.port_guid == port_endpoint(map, port)->guid);
}

/* The agent of the port's switch, or of that port of an adapter. */
static Agent *reach(const MapWalk *walk, const Port *port)
{
    AUTO_FREE Indices exits = {0};
    Agent *at = directed_route_to(walk->map, walk->origin, walk->ways,
                                  port_endpoint(walk->map, port), &exits)
                    ? walk->local
                    : NULL;
    PORTS_EACH (out, walk->map, exits) {
        at = at && out->number <= at->info.port_count ? step_across(at, out->number) : NULL;
        at = is_node(at, walk->map, port_peer(walk->map, out)) ? at : NULL;
    }
    return at;
}

static uint32_t lid_of(const Agent *agent)
{
    return agent ? agent->ports[agent_endpoint(agent)].info.lid : 0;
}

static bool walk_shown(const MapWalk *walk, const char *text)
{
    Subject subject = {0};
    Error unused;
    bool is_good = subject_find(walk->map, text, &subject, &unused) &&
                   (subject.is_one || subject.is_list) && subject.ports.count <= PORTS_MAX;
    PORTS_EACH (port, walk->map, subject.ports) {
        Agent *agent = is_good ? reach(walk, port) : NULL;
        is_good = agent &&
                  (port->number && agent_is_switch(agent)
                       ? port->number <= agent->info.port_count && step_across(agent, port->number)
                       : step_to_all_neighbours(agent));
    }
    ARRAY_FREE(subject.ports);
    return is_good;
}

/* Every port of both ends is visited, so that they pair off in the result as they do in the map. */
static bool walk_trace(const MapWalk *walk, const char *from, const char *to)
{
    AUTO(end_pairs_free) EndPairs pairs = {0};
    Error unused;
    bool is_good = trace_find_pairs(walk->map, from, to, &pairs, &unused) == END_FOUND &&
                   !pairs.unpaired.count && pairs.count <= PORTS_MAX;
    ARRAY_EACH (const EndPair, ends, pairs) {
        Agent *a = is_good ? reach(walk, fabric_port(walk->map, ends->from.port)) : NULL,
              *b = is_good ? reach(walk, fabric_port(walk->map, ends->to.port)) : NULL;
        is_good = a && b && step_to_lid(a, lid_of(b)) == b && step_to_lid(b, lid_of(a)) == a;
    }
    return is_good;
}

/* A lost uplink is on no route, and still takes bandwidth from the hosts of its leaf. */
static bool check_uplinks(const MapWalk *walk, const Port *host_port)
{
    const Node *leaf = port_neighbour_switch(walk->map, host_port);
    Agent *agent = leaf ? reach(walk, node_port(walk->map, leaf, 0)) : NULL;
    if (!agent || leaf->port_count > agent->info.port_count)
        return false;
    NODE_PORTS_EACH (port, walk->map, leaf)
        if (port_neighbour_switch(walk->map, port) && !step_across(agent, port->number))
            return false;
    return true;
}

/* A host that is listed and that the map lacks may be new. */
static bool knows_all_hosts(const Fabric *map, const Selectors *job)
{
    AUTO(strings_free) Strings names = {0};
    ARRAY_EACH (const Selector, selector, *job)
        if (selector->kind != SELECT_PATTERN || !pattern_expand(selector->text, PORTS_MAX, &names))
            return false;
    ARRAY_EACH (char *const, name, names)
        if (!name_index_first(map, *name, NAMES_SHORT_TOO))
            return false;
    return true;
}

/* A new master anywhere would have given the local port its own LID. */
static bool walk_sms(const MapWalk *walk)
{
    ARRAY_EACH (const Sm, sm, *fabric_sms(walk->map))
        if (!reach(walk, fabric_port(walk->map, sm->port)))
            return false;
    return step_to_lid(walk->local, walk->local->ports[agent_endpoint(walk->local)].info.sm_lid);
}

static bool walk_job(const MapWalk *walk, const Selectors *job)
{
    AUTO_FREE bool *selected = nodes_selected(walk->map, job);
    AUTO_FREE Indices ports = fabric_host_ports(walk->map, selected);
    AUTO_FREE ARRAY(Agent *) agents = {0}, senders = {0}; /* one of those for each leaf */
    AUTO(map_free) Map leaves = {0};
    if (!ports.count || ports.count > PORTS_MAX || !knows_all_hosts(walk->map, job))
        return false;
    PORTS_EACH (port, walk->map, ports) {
        ARRAY_PUSH(agents, reach(walk, port));
        if (!step_to_all_neighbours(ARRAY_LAST(agents)) || !check_uplinks(walk, port))
            return false;
        if (map_tally(&leaves, port_peer(walk->map, port)->node) == 1)
            ARRAY_PUSH(senders, ARRAY_LAST(agents));
    }
    ARRAY_EACH (Agent *const, sender, senders) {
        Agent *leaf = (*sender)->ports[agent_endpoint(*sender)].peer;
        ARRAY_EACH (Agent *const, receiver, agents)
            if (step_to_lid(leaf, lid_of(*receiver)) != *receiver)
                return false;
    }
    return walk_sms(walk);
}

bool map_walk(Explorer *explorer)
{
    const ScanRequest *request = explorer->request;
    MapWalk walk = {request->map, .local = explorer->agents.items[0]};
    walk.origin = fabric_find_port(walk.map, walk.local->info.port_guid);
    if (!walk.origin)
        return false;
    AUTO_FREE PortId *ways = walk.ways = directed_routes_from(walk.map, walk.origin);
    return (!request->shown || walk_shown(&walk, request->shown)) &&
           (!request->trace_from || walk_trace(&walk, request->trace_from, request->trace_to)) &&
           (!request->job || walk_job(&walk, request->job));
}

static bool is_usual_in_map(const Fabric *map, const Port *port)
{
    AUTO_FREE LinkRates rates = {0};
    NODE_PORTS_EACH (other, map, port_node(map, port))
        if (other->peer != NONE)
            ARRAY_PUSH(rates, rate_data_gbps(link_rate(map, other)));
    return !port_on_switch(map, port) || rate_is_usual(link_rate(map, port), &rates);
}

static bool is_as_in_map(const Fabric *fabric, const Port *port, const Fabric *map,
                         bool judges_rates)
{
    const Port *was = port_counterpart(fabric, port, map);
    if (port->link != LINK_CABLED)
        return port->link == LINK_UNKNOWN || !port->number || !was || was->peer == NONE;
    return was && was->peer != NONE &&
           port_counterpart(fabric, port_peer(fabric, port), map) == port_peer(map, was) &&
           (!judges_rates || (rate_equal(link_rate(fabric, port), link_rate(map, was)) &&
                              is_usual_in_map(map, was)));
}

static void take_label(char **own, const char *theirs)
{
    free(*own);
    *own = mem_copy_text(theirs);
}

bool map_confirm(Explorer *explorer)
{
    Fabric *fabric = explorer->fabric;
    const ScanRequest *request = explorer->request;
    ARRAY_EACH (const Port, port, fabric->ports)
        if (!is_as_in_map(fabric, port, request->map, request->shown || request->job))
            return false;
    ARRAY_EACH (Node, node, fabric->nodes) {
        const Node *was = node_counterpart(fabric, node, request->map);
        if (!was || strcmp(was->name, node->name) != 0)
            return false;
        take_label(&node->label, was->label);
        take_label(&node->whole_label, was->whole_label);
    }
    return true;
}
