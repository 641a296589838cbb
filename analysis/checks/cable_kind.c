#include "analysis/checks/cable_kind.h"

#include "topo/model/chassis.h"

bool leads_to_built_in(const Fabric *fabric, const Port *port)
{
    const Node *far = port_neighbour(fabric, port);
    /* Not every dump distinguishes a router from an adapter. */
    return far && far->type != NODE_SWITCH &&
           (link_is_internal(fabric, port) ||
            names_share_chassis(far->short_name, port_node(fabric, port)->short_name));
}

CableKind cable_kind(const Fabric *fabric, const Port *port)
{
    const Node *far = port_neighbour(fabric, port);
    if (!far || !port_on_switch(fabric, port) || leads_to_built_in(fabric, port) ||
        !rate_is_known(link_rate(fabric, port)))
        return CABLE_KIND_COUNT;
    return far->type == NODE_SWITCH ? CABLE_SWITCH : CABLE_HOST;
}
