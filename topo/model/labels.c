#include "topo/model/labels.h"

#include "topo/model/panel.h"

#include <inttypes.h>

#define NAME_IN(names, index) ((size_t)(index) < COUNT_OF(names) ? (names)[index] : NULL)

Label guid_label(uint64_t guid)
{
    return label("0x%016" PRIx64, guid);
}

Label lid_label(uint32_t lid)
{
    return label("0x%04X", lid);
}

Label lid_range_label(uint32_t first, uint32_t last)
{
    return first == last ? lid_label(first) : label("0x%04X-0x%04X", first, last);
}

Label port_lids_label(const Port *port)
{
    if (!port_lid_count(port))
        return label(port->has_lid ? "none" : "unknown");
    return lid_range_label(port->lid, port->lid + port_lid_count(port) - 1);
}

static Label port_of_label(const Node *node, const char *name, const Port *port)
{
    if (!port->number || (node->type != NODE_SWITCH && node->port_count == 1))
        return label("%s", name);
    return label("%s:%u", name, port->number);
}

Label port_label(const Fabric *fabric, const Port *port)
{
    const Node *node = port_node(fabric, port);
    if (*port->panel_label && node->type == NODE_SWITCH)
        return label("%s:%s", node->label, port_number_label(port).text);
    return port_of_label(node, node->label, port);
}

Label port_whole_label(const Fabric *fabric, const Port *port)
{
    return port_of_label(port_node(fabric, port), port_node(fabric, port)->whole_label, port);
}

Label place_label(const Fabric *fabric, const Port *port)
{
    const Port *peer = port_peer(fabric, port);
    if (!peer || port_on_switch(fabric, port))
        return port_label(fabric, port);
    return label("%s (on %s)", port_label(fabric, port).text, port_label(fabric, peer).text);
}

Label cable_label(const Fabric *fabric, const Port *port)
{
    const Port *peer = port_peer(fabric, port);
    if (!peer)
        return port_label(fabric, port);
    return label("%s to %s", port_label(fabric, port).text, port_label(fabric, peer).text);
}

static const char *const causes[CAUSE_COUNT] = {
    [CAUSE_SILENT] = "no answer",
    [CAUSE_REFUSED] = "the query was refused",
    [CAUSE_NONSENSE] = "the answer made no sense",
    [CAUSE_CHANGED] = "it moved or vanished during the scan",
    [CAUSE_TOO_FAR] = "it is beyond the 63 hops of a directed route",
    [CAUSE_LIMIT] = "the fabric is larger than fabscan's limits",
    [CAUSE_UNREACHABLE] = "LID routing does not reach it",
    [CAUSE_NOT_IN_FILE] = "missing from the file, which may be cut off",
};

Label hole_label_without_names(const Hole *hole)
{
    return label("%sone or more nodes: %s", hole->kind->subject, causes[hole->cause]);
}

Label hole_label(const Fabric *fabric, const Hole *hole)
{
    if (hole->note)
        return label("%s", hole->note);
    const Node *node = fabric_node(fabric, hole->node);
    const Port *port = node_port(fabric, node, hole->port);
    const Label place =
        hole->kind == &hole_peer ? port_label(fabric, port) : place_label(fabric, port);
    return label("%s%s: %s", hole->kind->subject, place.text, causes[hole->cause]);
}

const char *node_type_name(NodeType type)
{
    static const char *const names[] = {NULL, "ca", "switch", "router"};
    return NAME_IN(names, type);
}

const char *port_state_name(unsigned state)
{
    static const char *const names[] = {NULL, "Down", "Init", "Armed", "Active"};
    return NAME_IN(names, state);
}

const char *phys_state_name(unsigned phys_state)
{
    static const char *const names[] = {NULL,
                                        "Sleep",
                                        "Polling",
                                        "Disabled",
                                        "PortConfigurationTraining",
                                        "LinkUp",
                                        "LinkErrorRecovery",
                                        "PhyTest"};
    return NAME_IN(names, phys_state);
}

const char *hole_cause_name(HoleCause cause)
{
    static const char *const names[] = {
        [CAUSE_SILENT] = "no-answer",        [CAUSE_REFUSED] = "refused",
        [CAUSE_NONSENSE] = "nonsense",       [CAUSE_CHANGED] = "changed",
        [CAUSE_TOO_FAR] = "too-far",         [CAUSE_LIMIT] = "limit",
        [CAUSE_UNREACHABLE] = "unreachable", [CAUSE_NOT_IN_FILE] = "not-in-file"};
    return NAME_IN(names, cause);
}

unsigned mtu_bytes(unsigned code)
{
    return code >= 1 && code <= 5 ? 128U << code : 0;
}

unsigned vl_count(unsigned code)
{
    return code == 5 ? 15 : code >= 1 && code < 5 ? 1U << (code - 1) : 0;
}
