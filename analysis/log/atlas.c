#include "analysis/log/atlas.h"

#include "base/parse.h"
#include "topo/model/labels.h"

Locus atlas_find(const Atlas *atlas, uint64_t guid)
{
    for (size_t i = 0; guid && i < atlas->count; i++) {
        const Fabric *fabric = atlas->fabrics[i];
        const Port *port = fabric_find_port(fabric, guid);
        const Node *node = port ? NULL : fabric_find_node(fabric, guid);
        if (node)
            port = node_port(fabric, node, node->type != NODE_SWITCH && node->port_count == 1);
        if (port)
            return (Locus){fabric, port, false};
    }
    return (Locus){0};
}

Locus fabric_follow(const Fabric *fabric, const Port *origin, const char *path)
{
    const Port *at = origin;
    uint64_t number;
    if (!origin || !take_decimal(&path, 0, &number))
        return (Locus){0};
    while (take(&path, ",")) {
        const Node *node = port_node(fabric, at);
        if (!take_decimal(&path, node->port_count, &number) || !number ||
            (node->type != NODE_SWITCH && at != origin))
            return (Locus){0};
        const Port *out = node_port(fabric, node, (unsigned)number);
        at = port_peer(fabric, out);
        if (!at)
            return *path ? (Locus){0} : (Locus){fabric, out, true};
    }
    return (Locus){fabric, port_endpoint(fabric, at), false};
}

Locus atlas_follow(const Atlas *atlas, uint64_t origin, const char *path)
{
    Locus best = {0};
    for (size_t i = 0; origin && i < atlas->count && (!best.port || best.is_beyond); i++) {
        const Fabric *fabric = atlas->fabrics[i];
        const Locus locus = fabric_follow(fabric, fabric_find_port(fabric, origin), path);
        best = locus.port ? locus : best;
    }
    return best;
}

uint64_t atlas_node_guid(const Atlas *atlas, uint64_t guid)
{
    const Locus locus = atlas_find(atlas, guid);
    return locus.port ? node_any_guid(locus.fabric, port_node(locus.fabric, locus.port)) : guid;
}

Label atlas_name(const Atlas *atlas, uint64_t guid, const char *description)
{
    const Locus locus = atlas_find(atlas, guid);
    if (locus.port)
        return port_label(locus.fabric, locus.port);
    const uint32_t mapped = atlas->names ? map_get(&atlas->names->index, guid) : NONE;
    if (mapped != NONE)
        return label("%s", atlas->names->names.items[mapped]);
    return *description ? label("%s (%s)", description, guid_label(guid).text) : guid_label(guid);
}

Label atlas_place(const Atlas *atlas, uint64_t guid, const char *description)
{
    const Locus locus = atlas_find(atlas, guid);
    return locus.port ? place_label(locus.fabric, locus.port)
                      : atlas_name(atlas, guid, description);
}
