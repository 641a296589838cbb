#include "analysis/compare/comparison.h"

#include "topo/model/chassis.h"
#include "topo/model/labels.h"
#include "topo/select/hostlist.h"

#include <string.h>

/* "2 switches and cn[001-006]"; empty if the node took nothing with it. */
static Label followers_label(const Difference *difference)
{
    Join parts = {.last_separator = " and "};
    if (difference->switches)
        join_add(&parts, "%s", counted(difference->switches, "switch").text);
    if (difference->hosts.count)
        join_add(&parts, "%s%s", difference->hosts_remain ? "links to " : "",
                 hosts_label(&difference->hosts).text);
    return join_label(&parts);
}

static Label switch_label(const Fabric *fabric, const Port *port, const Difference *difference,
                          const char *state)
{
    const Label followers = followers_label(difference);
    const Label name =
        difference->chips
            ? label("%s (%s)", fabric->chassis.items[difference->absence->chassis].name,
                    counted(difference->chips, "chip").text)
            : label("%s", port_node(fabric, port)->label);
    if (difference->shared_causes)
        return label("%s is %s; behind it and %s, %s are unreachable", name.text, state,
                     counted(difference->shared_causes, "other lost switch").text, followers.text);
    if (!*followers.text && !difference->cables)
        return label("%s is %s", name.text, state);
    return label("%s is %s, with %s", name.text, state,
                 *followers.text ? followers.text : counted(difference->cables, "cable").text);
}

static Label socket_label(const Comparison *comparison, const Difference *difference)
{
    const Port *own =
        difference->absence->anchor ? difference->absence->anchor : difference->expected;
    const Port *peer = port_peer(comparison->expected, own),
               *socket = mapped_port(&comparison->pairing.forward, peer);
    return socket ? port_label(comparison->actual, socket)
           : peer ? port_label(comparison->expected, peer)
                  : label("the fabric");
}

static Label missing_label(const Comparison *comparison, const Difference *difference)
{
    const Node *node = port_node(comparison->expected, difference->expected);
    const Host *host = node_host(comparison->expected, node);
    if (node->type == NODE_SWITCH)
        return switch_label(comparison->expected, difference->expected, difference, "gone");
    const Label socket = socket_label(comparison, difference);
    if (difference->adapters < 2)
        return label("%s is gone from %s", node->label, socket.text);
    if (difference->adapters == host->count)
        return label("%s is gone, with all %u adapters; the first was on %s", host->name,
                     difference->adapters, socket.text);
    return label("%s has lost %u of its %u adapters; the first is %s, from %s", host->name,
                 difference->adapters, host->count, node->label, socket.text);
}

static Label silent_label(const Comparison *comparison, const Difference *difference)
{
    const Node *node = port_node(comparison->expected, difference->expected);
    const Label followers = node->type == NODE_SWITCH ? followers_label(difference) : (Label){""};
    unsigned links_up = 0;
    NODE_PORTS_EACH (port, comparison->expected, node) {
        const Port *socket =
            mapped_port(&comparison->pairing.forward, port_peer(comparison->expected, port));
        links_up += socket && socket->link == LINK_SILENT;
    }
    return label(
        "%s does not answer, though %s%s", node->label,
        links_up > 1
            ? label("%u of its links are up", links_up).text
            : label("its link on %s is up", socket_label(comparison, difference).text).text,
        *followers.text ? label("; %s behind it could not be read", followers.text).text : "");
}

static Label replaced_label(const Comparison *comparison, const Difference *difference)
{
    const Node *old = port_node(comparison->expected, difference->expected),
               *new = port_node(comparison->actual, difference->actual);
    const bool is_renamed = strcmp(old->short_name, new->short_name) != 0;
    return label("%s was replaced: GUID %s is now %s%s",
                 place_label(comparison->expected, difference->expected).text,
                 guid_label(node_any_guid(comparison->expected, old)).text,
                 guid_label(node_any_guid(comparison->actual, new)).text,
                 is_renamed ? label(", called '%s'", new->short_name).text : "");
}

static Label added_label(const Comparison *comparison, const Difference *difference)
{
    const Fabric *fabric = comparison->actual;
    if (port_on_switch(fabric, difference->actual))
        return switch_label(fabric, difference->actual, difference, "new");
    return label(
        "%s is new%s", place_label(fabric, difference->actual).text,
        difference->adapters > 1
            ? label(", with %s of its host", counted(difference->adapters - 1, "more adapter").text)
                  .text
            : "");
}

static Label moved_label(const Comparison *comparison, const CableMatch *cable)
{
    const Fabric *fabric = comparison->actual;
    const size_t end = cable_moved_end(cable);
    if (end == 2)
        return label("the cable %s now runs from %s",
                     cable_label(comparison->expected, cable->expected[0]).text,
                     cable_label(fabric, cable->actual[0]).text);
    if (!port_on_switch(fabric, cable->actual[end]) &&
        cable->actual[end]->node == cable->sockets[end]->node)
        return label("the cable from %s has moved from port %u to port %u of %s",
                     port_label(fabric, cable->actual[!end]).text, cable->sockets[end]->number,
                     cable->actual[end]->number, port_node(fabric, cable->actual[end])->label);
    return label("%s%s has moved from %s to %s",
                 port_on_switch(fabric, cable->actual[!end]) ? "the cable from " : "",
                 port_label(fabric, cable->actual[!end]).text,
                 port_label(fabric, cable->sockets[end]).text,
                 port_label(fabric, cable->actual[end]).text);
}

static const Port *moved_plug(const CableMatch *cable)
{
    return cable->actual[cable_moved_end(cable) == 1];
}

Label swapped_ports_label(const Comparison *comparison, const Difference *difference)
{
    return label("%s and %s",
                 actual_port_label(&comparison->pairing, moved_plug(difference->cable)).text,
                 actual_port_label(&comparison->pairing, moved_plug(difference->partner)).text);
}

static Label swap_label(const Comparison *comparison, const Difference *difference)
{
    const Fabric *fabric = comparison->actual;
    return label(
        "%s are swapped: they now lead to %s and %s",
        swapped_ports_label(comparison, difference).text,
        actual_port_label(&comparison->pairing, port_peer(fabric, moved_plug(difference->cable)))
            .text,
        actual_port_label(&comparison->pairing, port_peer(fabric, moved_plug(difference->partner)))
            .text);
}

Label difference_label(const Comparison *comparison, const Difference *difference)
{
    const Fabric *expected = comparison->expected, *actual = comparison->actual;
    switch (difference->kind) {
    case DIFF_NODE_MISSING: return missing_label(comparison, difference);
    case DIFF_NODE_SILENT: return silent_label(comparison, difference);
    case DIFF_NODE_REPLACED: return replaced_label(comparison, difference);
    case DIFF_NODE_ADDED: return added_label(comparison, difference);
    case DIFF_CABLE_MISSING:
        return label("the %s %s is down",
                     link_is_internal(expected, difference->expected) ? "internal link" : "cable",
                     cable_label(expected, difference->expected).text);
    case DIFF_CABLE_MOVED: return moved_label(comparison, difference->cable);
    case DIFF_CABLE_SWAPPED:
        return difference->caused_by == NONE ? swap_label(comparison, difference)
                                             : moved_label(comparison, difference->cable);
    case DIFF_CABLE_SLOWER:
        return label("%s runs at %s, and ran at %s", cable_label(actual, difference->actual).text,
                     rate_label(link_rate(actual, difference->actual)).text,
                     rate_label(link_rate(expected, difference->expected)).text);
    case DIFF_CABLE_ADDED:
        return label("the cable %s is new", cable_label(actual, difference->actual).text);
    case DIFF_NODE_UNVERIFIED:
    case DIFF_CABLE_UNVERIFIED:
    case DIFF_KIND_COUNT: break;
    }
    return label("%s could not be verified", cable_label(expected, difference->expected).text);
}
