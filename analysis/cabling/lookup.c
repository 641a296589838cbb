#include "analysis/cabling/lookup.h"

#include "topo/model/names.h"

#define NAMESAKES_MAX 256 /* that are looked at */

static void enter(NameIndex *index, Map *map, const char *name, NodeId node)
{
    const uint64_t key = planned_name_key(name);
    const uint32_t first = map_get(map, key);
    if (!*name || (first < index->entries.count && index->entries.items[first].node == node))
        return;
    map_put(map, key, (uint32_t)index->entries.count);
    ARRAY_PUSH(index->entries, (NameEntry){node, first});
}

NameIndex name_index_make(const Fabric *fabric)
{
    NameIndex index = {.fabric = fabric};
    for (NodeId id = 0; id < fabric->nodes.count; id++) {
        const Node *node = fabric_node(fabric, id);
        enter(&index, &index.by_name, node->name, id);
        enter(&index, &index.by_name, node->short_name, id);
        if (node->alias) {
            Label raw;
            TEXT_COPY_PRINTABLE(raw.text, node->description);
            enter(&index, &index.by_name, raw.text, id);
            enter(&index, &index.by_name, name_shortened(raw.text).text, id);
        }
        if (node->type != NODE_SWITCH && !name_is_default(node->short_name))
            enter(&index, &index.by_host, node_first_word(node).text, id);
    }
    return index;
}

void name_index_free(NameIndex *index)
{
    map_free(&index->by_name);
    map_free(&index->by_host);
    ARRAY_FREE(index->entries);
}

static uint32_t first_entry(const NameIndex *index, const char *name)
{
    const uint64_t key = planned_name_key(name);
    uint32_t entry = map_get(&index->by_name, key);
    /* A switch that was replaced by another model keeps only its short name. */
    if (entry == NONE)
        entry = map_get(&index->by_name, planned_name_key(name_shortened(name).text));
    return entry != NONE ? entry : map_get(&index->by_host, key);
}

bool name_index_covers(const NameIndex *index, const char *name, const Node *node)
{
    uint32_t entry = first_entry(index, name);
    for (unsigned seen = 0; entry != NONE && seen < NAMESAKES_MAX;
         entry = index->entries.items[entry].next, seen++)
        if (index->entries.items[entry].node == node_id(index->fabric, node))
            return true;
    return false;
}

static FoundEnd with_port(const Fabric *fabric, const Node *node, const PlannedEnd *end)
{
    const bool exists = end->port ? end->port <= node->port_count : node->type != NODE_SWITCH;
    if (!exists)
        return (FoundEnd){LOOKUP_NO_PORT, .node = node};
    return (FoundEnd){LOOKUP_FOUND, node,
                      end->port ? node_port(fabric, node, end->port)
                                : node_main_port(fabric, node)};
}

static const Node *node_with_guid(const Fabric *fabric, uint64_t guid)
{
    const Port *port = fabric_find_port(fabric, guid);
    return fabric_find_node(fabric, guid) || !port ? fabric_find_node(fabric, guid)
                                                   : port_node(fabric, port);
}

/* Some dumps make a node of each port of an adapter. The port number tells those apart. */
static bool is_other_port(const Fabric *fabric, const Node *node, const PlannedEnd *end)
{
    return !node->guid && end->port && node_main_port(fabric, node)->number != end->port;
}

FoundEnd name_index_find(const NameIndex *index, const PlannedEnd *end)
{
    const Fabric *fabric = index->fabric;
    const bool is_factory = name_is_default(name_shortened(end->name).text);
    const Node *by_guid = end->guid ? node_with_guid(fabric, end->guid) : NULL;
    /* An unmanaged switch never gets another name. An adapter without one could be any host's. */
    if (by_guid &&
        (is_factory ? by_guid->type == NODE_SWITCH : name_index_covers(index, end->name, by_guid)))
        return with_port(fabric, by_guid, end);
    if (is_factory)
        return (FoundEnd){.result = end->guid && end->port > ADAPTER_PORTS_MAX ? LOOKUP_NO_NODE
                                                                               : LOOKUP_FACTORY};
    const uint32_t first = first_entry(index, end->name);
    if (first == NONE)
        return (FoundEnd){.result = LOOKUP_NO_NODE};
    const Node *found = NULL;
    for (uint32_t entry = first; entry != NONE; entry = index->entries.items[entry].next) {
        const Node *node = fabric_node(fabric, index->entries.items[entry].node);
        if (is_other_port(fabric, node, end))
            continue;
        if (found)
            return (FoundEnd){LOOKUP_SEVERAL, .node = found};
        found = node;
    }
    return with_port(fabric, found ? found : fabric_node(fabric, index->entries.items[first].node),
                     end);
}
