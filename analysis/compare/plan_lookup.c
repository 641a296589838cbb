#include "analysis/compare/plan_lookup.h"

#include "topo/model/hosts.h"
#include "topo/model/names.h"
#include "topo/model/panel.h"

#include <string.h>

#define PLAN_FORMS (NAME_WHOLE | NAME_SHORT | NAME_RAW)

/* The first node that a plan's name stands for. `forms` is set for name_index_next. */
static const NameEntry *first_named(const Fabric *fabric, const char *name, NameForms *forms)
{
    const NameEntry *entry = name_index_first(fabric, name, *forms = PLAN_FORMS);
    /* A switch that was replaced by another model keeps only its short name. */
    if (!entry)
        entry = name_index_first(fabric, name_shortened(name).text, PLAN_FORMS);
    if (!entry && fabric_find_host(fabric, name))
        entry = name_index_first(fabric, name, *forms = NAME_FIRST_WORD);
    return entry;
}

bool planned_name_covers(const char *name, const Node *node)
{
    return node_is_called(node, name, PLAN_FORMS | (node->host == NONE ? 0 : NAME_FIRST_WORD)) ||
           node_is_called(node, name_shortened(name).text, PLAN_FORMS);
}

FoundEnd planned_port_find(const Fabric *fabric, const Node *node, const PlannedEnd *end)
{
    if (*end->panel_label) {
        const Port *port = node_port_by_label(fabric, node, end->panel_label);
        return (FoundEnd){port ? LOOKUP_FOUND : LOOKUP_UNMAPPED, node, .port = port};
    }
    const bool exists = end->port ? end->port <= node->port_count : node->type != NODE_SWITCH;
    if (!exists)
        return (FoundEnd){LOOKUP_NO_PORT, .node = node};
    return (FoundEnd){LOOKUP_FOUND, node,
                      .port = end->port ? node_port(fabric, node, end->port)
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

/* A port such as "Eth3" reads as an adapter's name, and is then a part of the end's. */
static FoundEnd find_switch_with_foreign_port(const Fabric *fabric, const PlannedEnd *end)
{
    const char *blank = strrchr(end->name, ' ');
    const NameEntry *entry =
        blank ? name_index_first(fabric, label("%.*s", (int)(blank - end->name), end->name).text,
                                 PLAN_FORMS)
              : NULL;
    if (!entry || end->port || fabric_node(fabric, entry->node)->type != NODE_SWITCH)
        return (FoundEnd){.result = LOOKUP_NO_NODE};
    return (FoundEnd){LOOKUP_UNMAPPED, .node = fabric_node(fabric, entry->node)};
}

FoundEnd planned_end_find(const Fabric *fabric, const PlannedEnd *end)
{
    const bool is_factory = name_is_default(name_shortened(end->name).text);
    const Node *by_guid = end->guid ? node_with_guid(fabric, end->guid) : NULL;
    /* Only its GUID tells one node with a factory name from another. */
    if (by_guid && (is_factory || planned_name_covers(end->name, by_guid)))
        return planned_port_find(fabric, by_guid, end);
    if (is_factory)
        return (FoundEnd){.result = end->guid && end->port > ADAPTER_PORTS_MAX ? LOOKUP_NO_NODE
                                                                               : LOOKUP_FACTORY};
    NameForms forms;
    const NameEntry *first = first_named(fabric, end->name, &forms);
    if (!first)
        return find_switch_with_foreign_port(fabric, end);
    const Node *found = NULL;
    for (const NameEntry *entry = first; entry; entry = name_index_next(fabric, entry, forms)) {
        const Node *node = fabric_node(fabric, entry->node);
        if (is_other_port(fabric, node, end) || (forms == NAME_FIRST_WORD && node->host == NONE))
            continue;
        if (found)
            return (FoundEnd){LOOKUP_SEVERAL, found, .is_by_host = forms == NAME_FIRST_WORD};
        found = node;
    }
    FoundEnd result =
        planned_port_find(fabric, found ? found : fabric_node(fabric, first->node), end);
    result.is_by_host = forms == NAME_FIRST_WORD;
    return result;
}
