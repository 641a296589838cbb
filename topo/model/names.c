#include "topo/model/names.h"

#include "base/parse.h"
#include "topo/model/labels.h"

#include <assert.h>
#include <string.h>

void name_map_add(NameMap *map, uint64_t guid, const char *name)
{
    if (map_get(&map->index, guid) != NONE)
        return;
    map_put(&map->index, guid, (uint32_t)map->names.count);
    ARRAY_PUSH(map->names, text_printable(name));
}

void name_map_free(NameMap *map)
{
    map_free(&map->index);
    strings_free(&map->names);
}

static void name_node(const Fabric *fabric, Node *node, const NameMap *map)
{
    const uint32_t mapped = map ? map_get(&map->index, node_any_guid(fabric, node)) : NONE;
    if (mapped != NONE) {
        free(node->alias);
        node->alias = mem_copy_text(map->names.items[mapped]);
    }

    node->name = text_printable(node->alias ? node->alias : node->description);

    node->short_name = mem_copy_text(name_shortened(node->name).text);
}

static char *make_label(const Fabric *fabric, const Node *node, bool shared)
{
    Label name;
    TEXT_COPY(name.text, node->name);
    const char *trimmed = trim(name.text);
    const uint64_t guid = node_any_guid(fabric, node);
    if (!*trimmed)
        return mem_copy_text(guid ? guid_label(guid).text : "unnamed node");
    return mem_copy_text(shared && guid ? label("%s (%s)", trimmed, guid_label(guid).text).text
                                        : trimmed);
}

void fabric_apply_names(Fabric *fabric, const NameMap *map)
{
    assert(!fabric->is_sealed);
    fabric_clear_names(fabric);
    AUTO(map_free) Map uses = {0}, short_uses = {0};
    ARRAY_EACH (Node, node, fabric->nodes) {
        name_node(fabric, node, map);
        map_tally(&uses, hash_text(node->name));
        map_tally(&short_uses, hash_text(node->short_name));
    }
    ARRAY_EACH (Node, node, fabric->nodes) {
        const bool is_unique =
            *node->short_name && map_get(&short_uses, hash_text(node->short_name)) == 1;

        node->whole_label = make_label(fabric, node, map_get(&uses, hash_text(node->name)) > 1);

        node->label = mem_copy_text(is_unique ? node->short_name : node->whole_label);
    }
    name_index_build(fabric);
}

static int compare_labels(const void *left, const void *right, void *context)
{
    const NodeId a = *(const NodeId *)left, b = *(const NodeId *)right;
    const int by_label = text_natural_order(fabric_node(context, a)->whole_label,
                                            fabric_node(context, b)->whole_label);
    return by_label ? by_label : ORDER(a, b);
}

Indices nodes_by_name(const Fabric *fabric)
{
    Indices order = {0};
    for (NodeId id = 0; id < fabric->nodes.count; id++)
        ARRAY_PUSH(order, id);
    ARRAY_SORT_WITH(order, compare_labels, fabric);
    return order;
}

bool node_has_name(const Node *node)
{
    return node->alias || node->has_description;
}

const char *node_first_word(const Node *node)
{
    return node_name_in(node, NAME_FIRST_WORD);
}

Label node_family(const Node *node)
{
    Label family;
    TEXT_COPY(family.text, node_first_word(node));
    char *at = family.text;
    for (; *at == '-' || *at == '_' || (unsigned)(*at | 0x20) - 'a' < 26; at++)
        if (*at != '_')
            *at |= 0x20;
    *at = '\0';
    return family;
}

static bool is_unnamed_switch(const char *name)
{
    const char *suffix = name + strlen("switch-");
    return starts_with(name, "switch-") && strspn(suffix, "0123456789abcdef") == 6 &&
           (!suffix[6] || suffix[6] == '/');
}

bool name_is_default(const char *short_name)
{
    static const char *const makers[] = {"Mellanox Technologies", "QLogic Infiniband HCA",
                                         "Intel Infiniband HCA"};
    static const char *const hosts[] = {"localhost", "localhost.localdomain", "(none)", ""};
    const size_t length = strcspn(short_name, " ");
    for (size_t i = 0; i < COUNT_OF(hosts); i++)
        if (length == strlen(hosts[i]) && starts_with(short_name, hosts[i]))
            return true;
    return contains_any(short_name, makers, COUNT_OF(makers)) || is_unnamed_switch(short_name);
}
