/* Hosts, and sets of them. */
#pragma once

#include "topo/model/fabric.h"

/* Derives the built-in nodes, hosts and chassis. Sealing does so; a scan that looks up names
 * before then calls it too. */
void fabric_group_nodes(Fabric *fabric);

/* NULL for a switch or a built-in node. */
const Host *node_host(const Fabric *fabric, const Node *node);
const Host *fabric_find_host(const Fabric *fabric, const char *name);
/* Equal for one host in several fabrics, if it has a name. */
uint64_t host_key(const Host *host);
/* The name of the host or switch that the port belongs to. */
const char *owner_name(const Fabric *fabric, const Port *port);
/* The cabled ports of hosts, in the natural order of their names. `selected`, by NodeId, may be
 * NULL for all. The caller frees them. */
Indices fabric_host_ports(const Fabric *fabric, const bool *selected);

static inline const Node *host_adapter(const Fabric *fabric, const Host *host, uint32_t index)
{
    return fabric_node(fabric, fabric->adapters.items[host->first + index]);
}

/* "mlx5_2" for "gpu012 mlx5_2"; empty if the name is one word. */
const char *adapter_device(const Node *node);
/* Linux numbers adapters as it finds them, so those after a lost one move down: "mlx5_1" for
 * "mlx5_2". Empty if the name ends in no number above 0. */
Label device_numbered_down(const char *device);

/* The hosts may belong to several fabrics. A zeroed set is empty; free it with ARRAY_FREE. */
typedef ARRAY(const Host *) HostSet;

/* Adds the node's host, if it has one. `node` may be NULL. */
void host_set_add(HostSet *set, const Fabric *fabric, const Node *node);
/* Adds the hosts at both ends of the port's cable. `port` may be NULL. */
void host_set_add_cable(HostSet *set, const Fabric *fabric, const Port *port);
void host_set_add_all(HostSet *set, const HostSet *more);
/* Sorts by name, with unnamed hosts last, and keeps the first that was added of each name. */
void host_set_normalize(HostSet *set);
