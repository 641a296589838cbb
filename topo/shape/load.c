#include "topo/shape/load.h"

#include "topo/change/counterpart.h"
#include "topo/model/chassis.h"

#include <math.h>

#define RATIO_STEPS 100

static double round_ratio(double ratio)
{
    return round(ratio * RATIO_STEPS) / RATIO_STEPS;
}

double link_weight(const Fabric *fabric, const Port *port)
{
    const Rate rate = link_rate(fabric, port);
    return rate_is_known(rate) ? rate_data_gbps(rate) : 1;
}

bool port_leads_up(const Fabric *fabric, const Tiers *tiers, const Load *loads, const Port *port)
{
    if (!port_neighbour_switch(fabric, port))
        return false;
    const NodeId far = port_peer(fabric, port)->node;
    return tiers->of[far] > tiers->of[port->node] ||
           (tiers->of[far] == tiers->of[port->node] && loads[far].chain < loads[port->node].chain);
}

/* A switch from which no chain leads to an uplink keeps NONE. */
static void measure_chains(const Fabric *fabric, const Tiers *tiers, Load *loads)
{
    AUTO_FREE Indices queue = {0};
    ARRAY_EACH (const NodeId, id, fabric->switches) {
        loads[*id].chain = NONE;
        NODE_PORTS_EACH (port, fabric, fabric_node(fabric, *id))
            loads[*id].chain = port_is_uplink(fabric, tiers, port) ? 0 : loads[*id].chain;
        if (!loads[*id].chain)
            ARRAY_PUSH(queue, *id);
    }
    for (size_t next = 0; next < queue.count; next++) {
        const NodeId id = queue.items[next];
        NODE_PORTS_EACH (port, fabric, fabric_node(fabric, id)) {
            const NodeId far =
                port_neighbour_switch(fabric, port) ? port_peer(fabric, port)->node : id;
            if (tiers->of[far] == tiers->of[id] && loads[far].chain == NONE) {
                loads[far].chain = loads[id].chain + 1;
                ARRAY_PUSH(queue, far);
            }
        }
    }
}

typedef struct {
    const Tiers *tiers;
    const Load *loads;
} Order;

/* A switch comes before all that it leads up to. */
static int compare_from_below(const void *left, const void *right, void *context)
{
    const Order *order = context;
    const NodeId a = *(const NodeId *)left, b = *(const NodeId *)right;
    return order->tiers->of[a] != order->tiers->of[b]
               ? ORDER(order->tiers->of[a], order->tiers->of[b])
               : ORDER(order->loads[b].chain, order->loads[a].chain);
}

static void measure_switch(const Fabric *fabric, const Tiers *tiers, Load *loads, const Node *node)
{
    Load *load = &loads[node_id(fabric, node)];
    bool has_known = false, has_unknown = false;
    NODE_PORTS_EACH (port, fabric, node) {
        const Node *far = port_neighbour(fabric, port);
        const bool leads_up = port_leads_up(fabric, tiers, loads, port);
        load->is_doubtful |= far_end_is_unread(fabric, port);
        if (!leads_up && !(far && node_is_host(far)))
            continue;
        *(leads_up ? &load->up : &load->hosts) += link_weight(fabric, port);
        *(rate_is_known(link_rate(fabric, port)) ? &has_known : &has_unknown) = true;
        load->uplinks += leads_up;
    }
    load->is_doubtful |= has_known && has_unknown;
    NODE_PORTS_EACH (port, fabric, node)
        if (port_leads_up(fabric, tiers, loads, port))
            loads[port_peer(fabric, port)->node].hosts +=
                load->hosts * link_weight(fabric, port) / load->up;
}

Load *loads_make(const Fabric *fabric, const Tiers *tiers)
{
    Load *loads = NEW(Load, fabric->nodes.count);
    AUTO_FREE Indices from_below = {0};
    measure_chains(fabric, tiers, loads);
    ARRAY_EACH (const NodeId, id, fabric->switches)
        ARRAY_PUSH(from_below, *id);
    ARRAY_SORT_WITH(from_below, compare_from_below, (&(Order){tiers, loads}));
    NODES_EACH (node, fabric, from_below)
        measure_switch(fabric, tiers, loads, node);
    return loads;
}

double load_ratio(const Load *load)
{
    return load->uplinks && !load->is_doubtful ? round_ratio(load->hosts / load->up) : 0;
}

void add_hosts_below(HostSet *hosts, const Fabric *fabric, const Tiers *tiers, const Load *loads,
                     const Node *node)
{
    AUTO_FREE Indices queue = {0};
    AUTO(map_free) Map seen = {0};
    ARRAY_PUSH(queue, node_id(fabric, node));
    for (size_t next = 0; next < queue.count; next++) {
        NODE_PORTS_EACH (port, fabric, fabric_node(fabric, queue.items[next])) {
            const Port *peer = port_peer(fabric, port);
            host_set_add(hosts, fabric, port_neighbour(fabric, port));
            if (port_neighbour_switch(fabric, port) && port_leads_up(fabric, tiers, loads, peer) &&
                map_tally(&seen, peer->node) == 1)
                ARRAY_PUSH(queue, peer->node);
        }
    }
}

/* What a switch takes in from below, and can pass up. */
typedef struct {
    uint64_t down, up;
} Capacity;

static Capacity capacity_of(const Fabric *fabric, const Tiers *tiers, const Node *node)
{
    double down = 0, up = 0;
    NODE_PORTS_EACH (port, fabric, node) {
        const Node *far = port_neighbour(fabric, port);
        if (far && !far->is_built_in && tiers->of[node_id(fabric, far)] != tiers->of[port->node])
            *(port_is_uplink(fabric, tiers, port) ? &up : &down) += link_weight(fabric, port);
    }
    return (Capacity){(uint64_t)lround(down), (uint64_t)lround(up)};
}

/* Of the switches with the tier's usual uplinks, the fullest that is not alone: part-filled leaves,
 * missing cables and one odd leaf say nothing about the design. */
static double usual_taper(const Fabric *fabric, const Tiers *tiers, uint32_t tier)
{
    AUTO_FREE ARRAY(Capacity) all = {0};
    AUTO(map_free) Map ups = {0}, downs = {0};
    uint64_t up = 0, fullest = 0, fullest_shared = 0;
    uint32_t most = 0;
    ARRAY_EACH (const NodeId, id, fabric->switches)
        if (tiers->of[*id] == tier)
            ARRAY_PUSH(all, capacity_of(fabric, tiers, fabric_node(fabric, *id)));
    ARRAY_EACH (const Capacity, each, all) {
        const uint32_t count = each->up ? map_tally(&ups, each->up) : 0;
        if (count > most || (count == most && each->up > up)) {
            most = count;
            up = each->up;
        }
    }
    ARRAY_EACH (const Capacity, each, all) {
        if (each->up != up)
            continue;
        fullest = MAX(fullest, each->down);
        if (map_tally(&downs, each->down) > 1)
            fullest_shared = MAX(fullest_shared, each->down);
    }
    return up ? (double)(fullest_shared ? fullest_shared : fullest) / (double)up : 0;
}

double usual_oversubscription(const Fabric *fabric, const Tiers *tiers)
{
    double so_far = usual_taper(fabric, tiers, 1), worst = so_far;
    for (uint32_t tier = 2; tier < tiers->top; tier++) {
        so_far *= usual_taper(fabric, tiers, tier);
        worst = MAX(worst, so_far);
    }
    return round_ratio(worst);
}
