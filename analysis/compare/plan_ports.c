/* Finds the ports and adapters that a plan calls otherwise than the fabric does. */
#include "analysis/compare/plan_ends.h"

#include "base/parse.h"
#include "topo/model/hosts.h"
#include "topo/model/name_index.h"

#include <string.h>

/* The host on the fabric that the end's name begins with, or NULL. */
static const Host *planned_host(const PlanEnds *ends, size_t index)
{
    const char *name = plan_end(ends, index)->name;
    return fabric_find_host(ends->fabric, label("%.*s", (int)strcspn(name, " "), name).text);
}

static const char *planned_device(const PlanEnds *ends, size_t index)
{
    const char *name = plan_end(ends, index)->name;
    return skip_blanks(name + strcspn(name, " "));
}

static int compare_devices(const void *left, const void *right, void *ends)
{
    return text_natural_order(planned_device(ends, *(const uint32_t *)left),
                              planned_device(ends, *(const uint32_t *)right));
}

static bool socket_is_empty(const PlanEnds *ends, size_t index)
{
    return ends->found[index ^ 1].port && ends->found[index ^ 1].port->link == LINK_NONE;
}

/* Whether each socket holds the planned adapter, numbered down by one for each empty socket before
 * it, and some are so numbered. `own` has the host's ends in the order of their devices. */
static bool is_renumbered(const PlanEnds *ends, const Host *host, const Indices *own)
{
    uint32_t lost = 0, lowered = 0;
    ARRAY_EACH (const uint32_t, index, *own) {
        const Port *occupant = plan_end_occupant(ends, *index);
        Label device = label("%s", planned_device(ends, *index));
        if (socket_is_empty(ends, *index)) {
            lost++;
            continue;
        }
        for (uint32_t step = 0; step < lost; step++)
            device = device_numbered_down(device.text);
        if (!occupant || node_host(ends->fabric, port_node(ends->fabric, occupant)) != host ||
            name_key(adapter_device(port_node(ends->fabric, occupant))) != name_key(device.text))
            return false;
        lowered += lost != 0;
    }
    return lowered;
}

static void take_occupant(PlanEnds *ends, size_t index, const Port *occupant, bool is_assumed)
{
    ends->found[index] = (FoundEnd){LOOKUP_FOUND, port_node(ends->fabric, occupant), occupant,
                                    .is_assumed = is_assumed};
}

static void undo_renumbering(PlanEnds *ends, const Host *host, Indices *own)
{
    if (host->count >= own->count || own->count > PORT_NUMBER_MAX)
        return;
    ARRAY_SORT_WITH(*own, compare_devices, ends);
    if (!is_renumbered(ends, host, own))
        return;
    ARRAY_EACH (const uint32_t, index, *own) {
        if (socket_is_empty(ends, *index))
            ends->found[*index] = (FoundEnd){.result = LOOKUP_LOST};
        else
            take_occupant(ends, *index, plan_end_occupant(ends, *index), false);
    }
}

/* After a host's name, a number is an adapter's unless the host has one adapter with that many
 * ports. */
static void detect_adapter_numbers(PlanEnds *ends, const Host *host, const Indices *own)
{
    bool counts_adapters = false;
    ARRAY_EACH (const uint32_t, index, *own)
        counts_adapters |= ends->found[*index].is_by_host && plan_end(ends, *index)->port &&
                           !ends->found[*index].port;
    ARRAY_EACH (const uint32_t, index, *own)
        if (counts_adapters && ends->found[*index].is_by_host)
            ends->found[*index] = (FoundEnd){LOOKUP_UNMAPPED, host_adapter(ends->fabric, host, 0),
                                             .is_by_host = true};
}

/* Whether the plan's "2" or "mlx5_ib1" counts up to this adapter. */
static bool is_counted_adapter(const PlanEnds *ends, size_t index, const Host *host,
                               const Node *adapter)
{
    const char *number = strstr(planned_device(ends, index), "_ib");
    uint64_t position = plan_end(ends, index)->port - 1ULL;
    if (!ends->found[index].is_by_host &&
        !(number && parse_number(number + strlen("_ib"), UINT8_MAX, &position)))
        return false;
    return position < host->count &&
           host_adapter(ends->fabric, host, (uint32_t)position) == adapter;
}

/* The plan may call an adapter otherwise than its host does. */
static void map_adapters(PlanEnds *ends, const Host *host, const Indices *own)
{
    AUTO(map_free) Map taken = {0};
    ARRAY_EACH (const uint32_t, index, *own)
        if (ends->found[*index].port)
            map_tally(&taken, ends->found[*index].port->node);
    ARRAY_EACH (const uint32_t, index, *own) {
        const Lookup result = ends->found[*index].result;
        const Port *occupant = plan_end_occupant(ends, *index);
        const Node *adapter = occupant ? port_node(ends->fabric, occupant) : NULL;
        /* If the host has some of the planned names, another name is another adapter. */
        if (((result == LOOKUP_NO_NODE && !taken.count) || result == LOOKUP_UNMAPPED) && adapter &&
            node_host(ends->fabric, adapter) == host && map_get(&taken, occupant->node) == NONE)
            take_occupant(ends, *index, occupant, !is_counted_adapter(ends, *index, host, adapter));
    }
}

static void resolve_adapters(PlanEnds *ends)
{
    const Fabric *fabric = ends->fabric;
    AUTO_FREE Indices *of_host = NEW(Indices, fabric->hosts.count);
    for (uint32_t index = 0; index < ends->count; index++) {
        const Host *host = planned_host(ends, index);
        if (host)
            ARRAY_PUSH(of_host[host - fabric->hosts.items], index);
    }
    for (HostId id = 0; id < fabric->hosts.count; id++) {
        undo_renumbering(ends, &fabric->hosts.items[id], &of_host[id]);
        detect_adapter_numbers(ends, &fabric->hosts.items[id], &of_host[id]);
        map_adapters(ends, &fabric->hosts.items[id], &of_host[id]);
        ARRAY_FREE(of_host[id]);
    }
}

static bool is_on_unmapped_switch(const PlanEnds *ends, size_t index)
{
    return ends->found[index].result == LOOKUP_UNMAPPED &&
           ends->found[index].node->type == NODE_SWITCH;
}

/* A switch port whose label says nothing is taken to be the one that the far end's cable leads to.
 */
static void assume_ports_by_far_ends(PlanEnds *ends)
{
    for (size_t index = 0; index < ends->count; index++) {
        const Port *occupant = plan_end_occupant(ends, index);
        if (is_on_unmapped_switch(ends, index) && occupant &&
            port_node(ends->fabric, occupant) == ends->found[index].node)
            take_occupant(ends, index, occupant, true);
    }
}

static bool may_be_meant(const PlanEnds *ends, size_t index, const Node *node)
{
    const FoundEnd *found = &ends->found[index];
    if (found->result == LOOKUP_UNMAPPED && found->node->type == NODE_SWITCH)
        return node == found->node;
    return !found->port && node && node->host != NONE &&
           node_host(ends->fabric, node) == planned_host(ends, index);
}

/* If neither port is known, any other cable between the two will do. */
static void assume_ports_by_nodes(PlanEnds *ends)
{
    const Fabric *fabric = ends->fabric;
    AUTO_FREE bool *is_taken = NEW(bool, fabric->ports.count);
    for (size_t index = 0; index < ends->count; index++)
        if (ends->found[index].port)
            is_taken[port_id(fabric, ends->found[index].port)] = true;
    for (size_t index = 0; index < ends->count; index++) {
        if (!is_on_unmapped_switch(ends, index))
            continue;
        NODE_PORTS_EACH (port, fabric, ends->found[index].node) {
            if (!may_be_meant(ends, index ^ 1, port_neighbour(fabric, port)) ||
                is_taken[port_id(fabric, port)] || is_taken[port->peer])
                continue;
            is_taken[port_id(fabric, port)] = is_taken[port->peer] = true;
            take_occupant(ends, index, port, true);
            take_occupant(ends, index ^ 1, port_peer(fabric, port), true);
            break;
        }
    }
}

void resolve_ports(PlanEnds *ends)
{
    resolve_adapters(ends);
    assume_ports_by_far_ends(ends);
    assume_ports_by_nodes(ends);
}
