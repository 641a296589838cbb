#include "ui/state/bookmark.h"

uint64_t port_key(const Fabric *fabric, const Port *port)
{
    return hash_mix(node_any_guid(fabric, port_node(fabric, port))) + port->number;
}

Bookmark bookmark_of(const Fabric *fabric, const Port *port)
{
    return (Bookmark){node_any_guid(fabric, port_node(fabric, port)), port->number, port->node};
}

const Port *bookmark_port(const Fabric *fabric, Bookmark bookmark)
{
    const Port *by_port_guid = fabric_find_port(fabric, bookmark.guid);
    const Node *node =
        by_port_guid ? port_node(fabric, by_port_guid) : fabric_find_node(fabric, bookmark.guid);
    if (bookmark.node < fabric->nodes.count &&
        node_any_guid(fabric, fabric_node(fabric, bookmark.node)) == bookmark.guid)
        node = fabric_node(fabric, bookmark.node);
    return node && bookmark.number <= node->port_count ? node_port(fabric, node, bookmark.number)
                                                       : NULL;
}
