#include "analysis/checks/node_names.h"

#include "topo/model/labels.h"
#include "topo/model/names.h"

#define PLACES_NAMED 4

const Rule rule_name_duplicate = {
    .name = "name-duplicate",
    .severity = SEVERITY_WARNING,
    .rank = 386,
    .meaning =
        "Several nodes have one name, so plans, selectors and people cannot tell them apart.",
    .remedy = "Set the host name before the RDMA driver starts, or run rdma-ndd; name switches in "
              "a node name map.",
};

const Rule rule_name_default = {
    .name = "name-default",
    .severity = SEVERITY_INFO,
    .rank = 387,
    .meaning =
        "The node still has its name from the factory. Its host may be powered but not booted.",
    .remedy = "Run rdma-ndd on the host; name an unmanaged switch in a node name map.",
};

static Label where_label(const Fabric *fabric, const Port *port)
{
    return port->peer != NONE ? label("on %s", port_label(fabric, port_peer(fabric, port)).text)
                              : guid_label(node_any_guid(fabric, port_node(fabric, port)));
}

/* Some dumps make a node of each port of an adapter, and those rightly share a name. */
static uint64_t duplicate_key(const Fabric *fabric, const Node *node)
{
    const char *name = node->type == NODE_SWITCH
                           ? node->name
                           : node->short_name; /* a box's chips may share the short one */
    return hash_text(name) + (node->guid ? 0 : node_main_port(fabric, node)->number);
}

static DESCRIBE(describe_duplicate_name)
{
    const NodeId *named = finding->details;
    Join places = {0};
    for (size_t i = 0; i < MIN(finding->count, PLACES_NAMED); i++)
        join_add(&places, "%s",
                 where_label(fabric, node_main_port(fabric, fabric_node(fabric, named[i]))).text);
    join_add_unlisted(&places, finding->count - places.count);
    text_add(text, "%zu nodes are called '%s': %s", (size_t)finding->count,
             port_node(fabric, port)->short_name, join_label(&places).text);
}

static void report_duplicate_name(const Fabric *fabric, NodeId first, const NodeId *next,
                                  Findings *findings)
{
    NodeId named[PLACES_NAMED] = {0};
    size_t count = 0;
    for (NodeId id = first; id != NONE; id = next[id], count++)
        if (count < PLACES_NAMED)
            named[count] = id;
    if (count < 2)
        return;
    Finding *finding =
        finding_add(findings, &rule_name_duplicate,
                    node_main_port(fabric, fabric_node(fabric, first)), describe_duplicate_name);
    WITH_DETAILS(finding, named)->count = count;
    finding->sort_weight = (double)count;
}

static DESCRIBE(describe_factory_name)
{
    text_add(text, "the %s %s is still called '%s'",
             port_on_switch(fabric, port) ? "switch" : "adapter", where_label(fabric, port).text,
             port_node(fabric, port)->short_name);
}

void check_names(const Fabric *fabric, Findings *findings)
{
    AUTO_FREE NodeId *next = NEW(NodeId, fabric->nodes.count);
    AUTO(map_free) Map first_by_name = {0};
    for (NodeId id = (NodeId)fabric->nodes.count; id--;) {
        const Node *node = fabric_node(fabric, id);
        if (!node_has_name(node) || node->is_built_in)
            continue;
        const Port *port = node_main_port(fabric, node);
        if (name_is_default(node->short_name)) {
            finding_add(findings, &rule_name_default, port, describe_factory_name);
            continue;
        }
        const uint64_t key = duplicate_key(fabric, node);
        next[id] = map_get(&first_by_name, key);
        map_put(&first_by_name, key, id);
    }
    ARRAY_EACH (const Node, node, fabric->nodes)
        if (map_get(&first_by_name, duplicate_key(fabric, node)) == node_id(fabric, node))
            report_duplicate_name(fabric, node_id(fabric, node), next, findings);
}
