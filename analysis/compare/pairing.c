#include "analysis/compare/pairing.h"

#include "topo/model/labels.h"
#include "topo/model/panel.h"

static Mapping mapping_make(const Fabric *from, const Fabric *to)
{
    return (Mapping){from, to, indices_all_none(from->nodes.count),
                     indices_all_none(from->ports.count), NEW(uint8_t, from->nodes.count)};
}

Pairing pairing_make(const Fabric *expected, const Fabric *actual)
{
    return (Pairing){mapping_make(expected, actual),
                     mapping_make(actual, expected),
                     .is_replaced = NEW(bool, expected->nodes.count),
                     .rates = NEW(MinimumRate, expected->ports.count),
                     .is_assumed = NEW(bool, expected->ports.count),
                     .planned_names = NEW(const char *, actual->nodes.count)};
}

static void mapping_free(Mapping *mapping)
{
    free(mapping->nodes);
    free(mapping->ports);
    free(mapping->doubts);
}

void pairing_free(Pairing *pairing)
{
    mapping_free(&pairing->forward);
    mapping_free(&pairing->backward);
    ARRAY_FREE(pairing->cables);
    free(pairing->is_replaced);
    free(pairing->rates);
    free(pairing->is_assumed);
    free(pairing->planned_names);
    *pairing = (Pairing){0};
}

static void map_node(Mapping *mapping, const Node *from, const Node *to)
{
    mapping->nodes[node_id(mapping->from, from)] = node_id(mapping->to, to);
    mapping->doubts[node_id(mapping->from, from)] = DOUBT_NONE;
    for (unsigned number = 0; number <= MIN(from->port_count, to->port_count); number++)
        mapping->ports[from->first_port + number] = to->first_port + number;
}

void pairing_join(Pairing *pairing, const Node *expected, const Node *actual)
{
    map_node(&pairing->forward, expected, actual);
    map_node(&pairing->backward, actual, expected);
}

Doubt doubt_about_occupant(const Pairing *pairing, const Mapping *mapping, const Port *port)
{
    const Port *socket = mapped_port(mapping, port_peer(mapping->from, port));
    const Port *occupant = socket ? port_peer(mapping->to, socket) : NULL;
    const bool is_forward = mapping == &pairing->forward;
    const Port *expected = is_forward ? port : occupant, *actual = is_forward ? occupant : port;
    if (!occupant ||
        (pairing->forward.nodes[expected->node] != NONE && !pairing->backward.doubts[actual->node]))
        return DOUBT_NONE;
    return pairing->may_be_same(pairing, expected, actual);
}

Label actual_port_label(const Pairing *pairing, const Port *port)
{
    const char *name = pairing->planned_names[port->node];
    return name ? label("%s:%s", name, port_number_label(port).text)
                : port_label(pairing->forward.to, port);
}

Label actual_cable_label(const Pairing *pairing, const Port *port)
{
    return label("%s to %s", actual_port_label(pairing, port).text,
                 actual_port_label(pairing, port_peer(pairing->forward.to, port)).text);
}
