#include "topo/model/hosts.h"

#include "base/parse.h"
#include "topo/model/chassis.h"
#include "topo/model/names.h"

#include <string.h>

static int compare_adapters(const void *left, const void *right, void *fabric)
{
    const Node *a = fabric_node(fabric, *(const NodeId *)left),
               *b = fabric_node(fabric, *(const NodeId *)right);
    const int order = text_natural_order(adapter_device(a), adapter_device(b));
    return order ? order : ORDER(a, b);
}

static void join_host(Fabric *fabric, Map *by_name, Node *node)
{
    const char *name = name_is_default(node->short_name) ? NULL : node_first_word(node);
    const uint64_t key = name ? name_key(name) : node_id(fabric, node);
    if ((node->host = map_get(by_name, key)) >= fabric->hosts.count) {
        node->host = (HostId)fabric->hosts.count;
        map_put(by_name, key, node->host);
        ARRAY_PUSH(fabric->hosts, (Host){.name = name});
    }
    fabric->hosts.items[node->host].count++;
    ARRAY_PUSH(fabric->adapters, NONE);
}

static void list_adapters(Fabric *fabric)
{
    uint32_t end = 0;
    ARRAY_EACH (Host, host, fabric->hosts)
        host->first = end += host->count;
    ARRAY_EACH (const Node, node, fabric->nodes)
        if (node->host != NONE)
            fabric->adapters.items[--fabric->hosts.items[node->host].first] = node_id(fabric, node);
    ARRAY_EACH (const Host, host, fabric->hosts)
        sort_items(fabric->adapters.items + host->first, host->count, sizeof(NodeId),
                   compare_adapters, fabric);
}

void fabric_group_nodes(Fabric *fabric)
{
    AUTO(map_free) Map by_name = {0};
    fabric_clear_groups(fabric);
    ARRAY_EACH (Node, node, fabric->nodes) {
        node->is_built_in = node_is_built_in(fabric, node);
        node->chassis = chassis_join(fabric, node);
        node->host = NONE;
        if (node_is_host(node))
            join_host(fabric, &by_name, node);
    }
    list_adapters(fabric);
}

const Host *node_host(const Fabric *fabric, const Node *node)
{
    return node->host < fabric->hosts.count ? &fabric->hosts.items[node->host] : NULL;
}

const Host *fabric_find_host(const Fabric *fabric, const char *name)
{
    NAMED_NODES_EACH (entry, fabric, name, NAME_FIRST_WORD) {
        const Host *host = node_host(fabric, fabric_node(fabric, entry->node));
        if (host && host->name)
            return host;
    }
    return NULL;
}

const char *adapter_device(const Node *node)
{
    return skip_blanks(node->short_name + strcspn(node->short_name, " "));
}

Label device_numbered_down(const char *device)
{
    size_t stem = strlen(device);
    uint64_t number;
    while (stem && is_digit(device[stem - 1]))
        stem--;
    return parse_number(device + stem, UINT8_MAX, &number) && number
               ? label("%.*s%u", (int)stem, device, (unsigned)number - 1)
               : (Label){""};
}

void host_set_add(HostSet *set, const Fabric *fabric, const Node *node)
{
    if (node && node_host(fabric, node))
        ARRAY_PUSH(*set, node_host(fabric, node));
}

void host_set_add_cable(HostSet *set, const Fabric *fabric, const Port *port)
{
    if (!port)
        return;
    host_set_add(set, fabric, port_node(fabric, port));
    host_set_add(set, fabric, port_neighbour(fabric, port));
}

void host_set_add_all(HostSet *set, const HostSet *more)
{
    ARRAY_EACH (const Host *const, host, *more)
        ARRAY_PUSH(*set, *host);
}

static int compare_hosts(const void *left, const void *right)
{
    const char *a = (*(const Host *const *)left)->name, *b = (*(const Host *const *)right)->name;
    return a && b ? text_natural_order(a, b) : ORDER(!a, !b);
}

void host_set_normalize(HostSet *set)
{
    if (set->count < 2)
        return;
    AUTO(map_free) Map seen = {0};
    ARRAY_KEEP_IF(host, *set,
                  map_tally(&seen, (*host)->name ? name_key((*host)->name) : (uintptr_t)*host) ==
                      1);
    ARRAY_SORT(*set, compare_hosts);
}

Indices fabric_host_ports(const Fabric *fabric, const bool *selected)
{
    AUTO_FREE HostSet hosts = {0};
    ARRAY_EACH (const Host, host, fabric->hosts)
        ARRAY_PUSH(hosts, host);
    host_set_normalize(&hosts);
    Indices ports = {0};
    ARRAY_EACH (const Host *const, host, hosts) {
        for (uint32_t index = 0; index < (*host)->count; index++) {
            const Node *node = host_adapter(fabric, *host, index);
            NODE_PORTS_EACH (port, fabric, node)
                if (port->peer != NONE && (!selected || selected[port->node]))
                    ARRAY_PUSH(ports, port_id(fabric, port));
        }
    }
    return ports;
}

const char *owner_name(const Fabric *fabric, const Port *port)
{
    const Node *node = port_node(fabric, port);
    const Host *host = node_host(fabric, node);
    return host && host->name ? host->name : node->label;
}

uint64_t host_key(const Host *host)
{
    return host->name ? name_key(host->name) : (uintptr_t)host;
}
