#include "analysis/log/name_resolver.h"

#include "base/parse.h"
#include "topo/model/hosts.h"
#include "topo/model/labels.h"
#include "topo/model/name_index.h"

#include <string.h>

ResolvedPort resolver_find(const NameResolver *resolver, uint64_t guid)
{
    for (size_t i = 0; guid && i < resolver->count; i++) {
        const Fabric *fabric = resolver->fabrics[i];
        const Port *port = fabric_find_port(fabric, guid);
        const Node *node = port ? NULL : fabric_find_node(fabric, guid);
        if (node)
            port = node_port(fabric, node, node->type != NODE_SWITCH && node->port_count == 1);
        if (port)
            return (ResolvedPort){fabric, port, false};
    }
    return (ResolvedPort){0};
}

ResolvedPort fabric_follow(const Fabric *fabric, const Port *origin, const char *path)
{
    const Port *at = origin;
    uint64_t number;
    if (!origin || !take_decimal(&path, 0, &number))
        return (ResolvedPort){0};
    while (take(&path, ",")) {
        const Node *node = port_node(fabric, at);
        if (!take_decimal(&path, node->port_count, &number) || !number ||
            (node->type != NODE_SWITCH && at != origin))
            return (ResolvedPort){0};
        const Port *out = node_port(fabric, node, (unsigned)number);
        at = port_peer(fabric, out);
        if (!at)
            return *path ? (ResolvedPort){0} : (ResolvedPort){fabric, out, true};
    }
    return (ResolvedPort){fabric, port_endpoint(fabric, at), false};
}

ResolvedPort resolver_follow(const NameResolver *resolver, uint64_t origin, const char *path)
{
    ResolvedPort best = {0};
    for (size_t i = 0; origin && i < resolver->count && (!best.port || best.is_beyond); i++) {
        const Fabric *fabric = resolver->fabrics[i];
        const ResolvedPort resolved = fabric_follow(fabric, fabric_find_port(fabric, origin), path);
        best = resolved.port ? resolved : best;
    }
    return best;
}

uint64_t resolver_node_guid(const NameResolver *resolver, uint64_t guid)
{
    const ResolvedPort resolved = resolver_find(resolver, guid);
    return resolved.port ? node_any_guid(resolved.fabric, port_node(resolved.fabric, resolved.port))
                         : guid;
}

static const char *logged_name(const NameResolver *resolver, uint64_t guid)
{
    const uint32_t index = map_get(&resolver->logged.index, guid);
    return index == NONE ? "" : resolver->logged.names.items[index];
}

Label resolver_name(const NameResolver *resolver, uint64_t guid, const char *description)
{
    const ResolvedPort resolved = resolver_find(resolver, guid);
    if (resolved.port)
        return port_label(resolved.fabric, resolved.port);
    const uint32_t mapped = resolver->names ? map_get(&resolver->names->index, guid) : NONE;
    if (mapped != NONE)
        return label("%s", resolver->names->names.items[mapped]);
    const Label logged = name_shortened(logged_name(resolver, guid));
    if (!*description && !name_is_default(logged.text))
        return logged;
    return *description ? label("%s (%s)", description, guid_label(guid).text) : guid_label(guid);
}

Label resolver_place(const NameResolver *resolver, uint64_t guid, const char *description)
{
    const ResolvedPort resolved = resolver_find(resolver, guid);
    return resolved.port ? place_label(resolved.fabric, resolved.port)
                         : resolver_name(resolver, guid, description);
}

Label resolver_host(const NameResolver *resolver, uint64_t guid)
{
    static const char *const devices[] = {" HCA-", " mlx", " hfi", " qib", " ib"};
    const ResolvedPort resolved = resolver_find(resolver, guid);
    const Host *host = resolved.port
                           ? node_host(resolved.fabric, port_node(resolved.fabric, resolved.port))
                           : NULL;
    const char *name = resolved.port ? "" : logged_name(resolver, guid),
               *device = name + strcspn(name, " ");
    for (size_t i = 0; i < COUNT_OF(devices) && !name_is_default(name); i++)
        if (starts_with(device, devices[i]))
            return label("%.*s", (int)(device - name), name);
    return label("%s", host && host->name ? host->name : "");
}

bool resolver_is_switch(const NameResolver *resolver, uint64_t guid)
{
    const ResolvedPort resolved = resolver_find(resolver, guid);
    return resolved.port ? port_on_switch(resolved.fabric, resolved.port)
                         : map_get(&resolver->switches, guid) != NONE ||
                               starts_with(logged_name(resolver, guid), "MF0;");
}
