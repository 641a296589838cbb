#include "topo/shape/rail_members.h"

#include "topo/shape/rails.h"

/* The nth port of a host that has one for each rail is in rail n. Another host's is in the rail
 * that most such ports on its leaf are in; or in NONE, with the other storage and management hosts.
 */
static uint32_t *number_rails(const Fabric *fabric, uint32_t count)
{
    uint32_t *rail_of = indices_all_none(fabric->ports.count);
    AUTO_FREE uint32_t *of_leaf = indices_all_none(fabric->nodes.count),
                       *most = NEW(uint32_t, fabric->nodes.count);
    AUTO_FREE Indices all = fabric_host_ports(fabric, NULL);
    AUTO(map_free) Map sizes = {0}, seen = {0}, votes = {0};
    PORTS_EACH (port, fabric, all)
        map_tally(&sizes, port_node(fabric, port)->host);
    PORTS_EACH (port, fabric, all) {
        const HostId host = port_node(fabric, port)->host;
        const NodeId leaf = port_peer(fabric, port)->node;
        if (map_get(&sizes, host) < count)
            continue;
        const uint32_t rail = rail_of[port_id(fabric, port)] = map_tally(&seen, host) - 1;
        const uint32_t alike = map_tally(&votes, (uint64_t)leaf << 32 | rail);
        of_leaf[leaf] = alike > most[leaf] ? rail : of_leaf[leaf];
        most[leaf] = MAX(most[leaf], alike);
    }
    PORTS_EACH (port, fabric, all)
        if (rail_of[port_id(fabric, port)] == NONE)
            rail_of[port_id(fabric, port)] = of_leaf[port_peer(fabric, port)->node];
    return rail_of;
}

RailMembers rail_members_make(const Fabric *fabric, const Indices *ports)
{
    AUTO(rails_free) Rails pattern = rails_make(fabric);
    AUTO_FREE uint32_t *rail_of = pattern.count > 1 ? number_rails(fabric, pattern.count) : NULL;
    AUTO(map_free) Map numbers = {0};
    RailMembers rails = {0};
    ARRAY_EACH (const PortId, port, *ports) {
        const uint32_t index = map_number(&numbers, rail_of ? rail_of[*port] : 0);
        if (index >= rails.count)
            ARRAY_PUSH(rails, (Indices){0});
        ARRAY_PUSH(rails.items[index], *port);
    }
    return rails;
}

void rail_members_free(RailMembers *rails)
{
    ARRAY_EACH (Indices, rail, *rails)
        ARRAY_FREE(*rail);
    ARRAY_FREE(*rails);
}
