#include "mad/read/own_drops.h"

#include "mad/discover/agent.h"
#include "topo/route/trace.h"

static void charge(Fabric *fabric, const Port *port, DropKind kind, uint32_t tries)
{
    if (!port || !port_on_switch(fabric, port))
        return;
    OwnDrops *own = &fabric_edit_counters(fabric)[port_id(fabric, port)].own[kind];
    own->total += tries;
    own->pending += tries;
}

/* False if the tables do not tell the whole way. Its two ends are charged even so. */
static bool charge_route(Fabric *fabric, const Port *endpoint, uint32_t tries)
{
    AUTO(trace_free) Trace trace = trace_route(fabric, fabric->origin, endpoint->lid);
    ARRAY_EACH (const Hop, hop, trace.hops) {
        const Node *node = fabric_node(fabric, hop->node);
        if (hop->in_port > 0)
            charge(fabric, node_port(fabric, node, (unsigned)hop->in_port), DROP_RELAY, tries);
        if (hop->out_port > 0 && hop->out_port <= node->port_count)
            charge(fabric, node_port(fabric, node, (unsigned)hop->out_port), DROP_DISCARD, tries);
    }
    if (trace.fate == FATE_UNKNOWN)
        charge(fabric, port_peer(fabric, endpoint), DROP_DISCARD, tries);
    return trace.fate != FATE_UNKNOWN;
}

void own_drops_charge(Fabric *fabric, uint32_t *lost_tries)
{
    uint32_t anywhere = 0;
    PORTS_EACH (endpoint, fabric, fabric->endpoints) {
        uint32_t *tries = &lost_tries[port_id(fabric, endpoint)];
        if (*tries && !charge_route(fabric, endpoint, *tries))
            anywhere += *tries;
        *tries = 0;
    }
    if (!anywhere)
        return;
    ARRAY_EACH (const Port, port, fabric->ports)
        for (DropKind kind = 0; port_neighbour_switch(fabric, port) && kind < DROP_KINDS; kind++)
            charge(fabric, port, kind, anywhere);
}

static uint64_t key_of(const Fabric *fabric, const Port *port, DropKind kind)
{
    return cable_key(port_node(fabric, port)->guid, port->number) * DROP_KINDS + kind;
}

void own_drops_remember(Map *totals, const Fabric *fabric)
{
    const Counters *all = part_data(fabric, PART_ERRORS);
    for (PortId id = 0; all && id < fabric->ports.count; id++)
        for (DropKind kind = 0; kind < DROP_KINDS; kind++)
            if (all[id].own[kind].total)
                map_put(totals, key_of(fabric, fabric_port(fabric, id), kind),
                        all[id].own[kind].total);
}

void own_drops_recall(const Map *totals, Fabric *fabric)
{
    for (PortId id = 0; totals && totals->count && id < fabric->ports.count; id++) {
        for (DropKind kind = 0; kind < DROP_KINDS; kind++) {
            const uint32_t total = map_get(totals, key_of(fabric, fabric_port(fabric, id), kind));
            fabric_edit_counters(fabric)[id].own[kind].total = total == NONE ? 0 : total;
        }
    }
}
