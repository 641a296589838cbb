#include "topo/model/chassis.h"

#include "topo/model/name_index.h"

#include <string.h>

/* A director's leaf modules are joined only through its spines, so two of them can have only a
 * cable between them. */
static bool is_leaf_module(const char *module)
{
    return module[0] == '/' && (module[1] == 'L' || module[1] == 'l');
}

bool name_is_module(const char *name)
{
    return strcasestr(name, "/U") != NULL;
}

bool names_share_chassis(const char *a, const char *b)
{
    const size_t length = strcspn(a, "/");
    if (!length || length != strcspn(b, "/") || strncasecmp(a, b, length) != 0 || !strcasecmp(a, b))
        return false;
    const bool has_modules = name_is_module(a + length) || name_is_module(b + length);
    return has_modules && !(is_leaf_module(a + length) && is_leaf_module(b + length));
}

/* Simulators and cloned firmware repeat a system GUID, so the names must not speak against it. */
static bool share_system(const Node *a, const Node *b)
{
    const size_t length = strcspn(a->description, " :/");
    return a->system_guid && a->system_guid == b->system_guid &&
           length == strcspn(b->description, " :/") &&
           !strncmp(a->description, b->description, length) && !strchr(a->short_name, '/');
}

bool link_is_internal(const Fabric *fabric, const Port *port)
{
    const Node *near = port_node(fabric, port), *far = port_neighbour(fabric, port);
    if (!far || near == far)
        return false;
    if (node_is_aggregation(near) || node_is_aggregation(far) || port->is_marked_internal ||
        port_peer(fabric, port)->is_marked_internal)
        return true;
    return near->type != NODE_CA && far->type != NODE_CA &&
           (names_share_chassis(near->short_name, far->short_name) || share_system(near, far));
}

bool port_has_cable(const Fabric *fabric, const Port *port)
{
    return port->peer != NONE && !link_is_internal(fabric, port);
}

bool node_is_built_in(const Fabric *fabric, const Node *node)
{
    if (node->type != NODE_ROUTER)
        return node_is_aggregation(node);
    NODE_PORTS_EACH (port, fabric, node)
        if (link_is_internal(fabric, port))
            return true;
    return false;
}

ChassisId chassis_join(Fabric *fabric, const Node *node)
{
    const char *name = node->short_name;
    ChassisId id = NONE;
    if (node->type != NODE_SWITCH || !name_is_module(name))
        return NONE;
    for (const char *slash = strchr(name, '/'); slash; slash = strchr(slash + 1, '/')) {
        const Label prefix = label("%.*s", (int)(slash - name), name);
        const ChassisId parent = id;
        if ((id = map_get(&fabric->chassis_index, name_key(prefix.text))) >=
            fabric->chassis.count) {
            id = (ChassisId)fabric->chassis.count;
            map_put(&fabric->chassis_index, name_key(prefix.text), id);
            ARRAY_PUSH(fabric->chassis, (Chassis){mem_copy_text(prefix.text), .parent = parent});
        }
        fabric->chassis.items[id].chips++;
    }
    return id;
}

bool fabric_has_chassis(const Fabric *fabric, const char *name)
{
    return map_get(&fabric->chassis_index, name_key(name)) != NONE;
}

bool port_is_internal(const Fabric *fabric, const Port *port)
{
    const Node *neighbour = port_neighbour(fabric, port);
    return node_is_built_in(fabric, port_node(fabric, port)) ||
           (neighbour && node_is_built_in(fabric, neighbour));
}

size_t fabric_cable_count(const Fabric *fabric)
{
    size_t count = 0;
    PORTS_EACH (port, fabric, fabric->links)
        count += !port_is_internal(fabric, port);
    return count;
}
