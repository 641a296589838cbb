#include "topo/parts/topology.h"

#include "base/parse.h"
#include "topo/change/changes.h"
#include "topo/model/labels.h"

#include <string.h>

/* Dumps turn unprintable bytes into spaces, and some lose spaces at the ends. */
static Label comparable_description(const Node *node)
{
    Label plain = label("%s", node->description);
    for (char *at = plain.text; *at; at++)
        if (*at < ' ' || *at > '~')
            *at = ' ';
    return label("%s", trim(plain.text));
}

static Label describe_renaming(const Diff *diff, const Change *change)
{
    (void)diff;
    return label("'%s' is now called '%s'", change->before.text, change->after.text);
}

static void diff_description(Diff *diff, const Node *was, const Node *node)
{
    if (!was->has_description || !node->has_description ||
        !strcmp(was->description, node->description) ||
        !strcmp(comparable_description(was).text, comparable_description(node).text))
        return;
    const Value before = {.text = text_printable(was->description)},
                after = {.text = text_printable(node->description)};
    add_node_change(diff, CHANGE_NODE_RENAMED, node, NULL, before, after)->describe =
        describe_renaming;
}

static void diff_rate(Diff *diff, const Port *was, const Port *port)
{
    const Rate before = link_rate(diff->before, was), after = link_rate(diff->after, port);
    const bool has_same_codes = (after.raw_width || after.raw_speed) && rate_equal(before, after);
    if (was->peer != NONE && !rate_conflicts(before, after) && !has_same_codes &&
        !(rate_is_known(before) && rate_is_known(after))) {
        diff->links_without_rate++;
        diff->complete = false;
    }
    if (was->peer != NONE && rate_conflicts(before, after))
        add_port_change(diff, CHANGE_LINK_RATE, port, NULL, value_text(rate_label(before).text),
                        value_text(rate_label(after).text))
            ->weight = (uint64_t)MAX(rate_data_gbps(before) - rate_data_gbps(after), 0);
}

/* A port without a link flickers between Polling and Training; only Disabled is reported. */
static const char *state_of(const Port *port)
{
    return port->phys_state == PHYS_DISABLED ? "Disabled" : port_state_name(port->state);
}

static void diff_state(Diff *diff, const Port *was, const Port *port)
{
    const char *before = state_of(was), *after = state_of(port);
    const bool cable_came_or_went = (was->link == LINK_CABLED && port->link == LINK_NONE) ||
                                    (was->link == LINK_NONE && port->link == LINK_CABLED);
    if (before && after && strcmp(before, after) != 0 && !cable_came_or_went)
        add_port_change(diff, CHANGE_PORT_STATE, port, NULL, value_text(before), value_text(after));
}

static Value lid_value(const Port *port)
{
    return port_lid_count(port)
               ? (Value){mem_copy_text(port_lids_label(port).text), true, port->lid}
               : (Value){0};
}

static void diff_lid(Diff *diff, const Port *was, const Port *port)
{
    const bool lmc_changed = was->has_lmc && port->has_lmc && was->lmc != port->lmc;
    if (was->has_lid && port->has_lid &&
        (lmc_changed || (was->lid != port->lid && (port_lid_count(was) || port_lid_count(port)))))
        add_port_change(diff, CHANGE_LID, port, "LID", lid_value(was), lid_value(port));
}

static void diff_prefix(Diff *diff, const Port *was, const Port *port)
{
    uint64_t before, after;
    if (port_subnet_prefix(was, &before) && port_subnet_prefix(port, &after) && before != after)
        add_port_change(diff, CHANGE_PREFIX, port, "subnet prefix",
                        value_text(guid_label(before).text), value_text(guid_label(after).text));
}

static unsigned mtu_of(const Port *port)
{
    return mtu_bytes(port->mtu_code);
}

static unsigned vls_of(const Port *port)
{
    return vl_count(port->vls_code);
}

/* What the SM sets on both ends of a cable is reported for the first end that shows a change. Until
 * a port is Active, it shows its defaults. */
static void diff_setting(Diff *diff, const Port *first, EventKind kind, const char *noun,
                         unsigned (*value)(const Port *port))
{
    const Port *const ends[] = {first, fabric_port(diff->after, first->peer)};
    for (size_t end = 0; end < COUNT_OF(ends); end++) {
        const Port *was = port_counterpart(diff->after, ends[end], diff->before);
        const unsigned before = was && was->state == STATE_ACTIVE ? value(was) : 0,
                       after = ends[end]->state == STATE_ACTIVE ? value(ends[end]) : 0;
        if (before && after && before != after) {
            add_port_change(diff, kind, ends[end], noun, value_number(before), value_number(after));
            return;
        }
    }
}

static void diff_port(Diff *diff, const Port *was, const Port *port)
{
    diff_state(diff, was, port);
    diff_lid(diff, was, port);
    diff_prefix(diff, was, port);
}

static void diff_links(Diff *diff)
{
    PORTS_EACH (port, diff->after, diff->after->links) {
        const Port *was = port_counterpart(diff->after, port, diff->before);
        if (was)
            diff_rate(diff, was, port);
        diff_setting(diff, port, CHANGE_MTU, "MTU", mtu_of);
        diff_setting(diff, port, CHANGE_VLS, "number of VLs", vls_of);
    }
}

const PartKind part_topology = {
    .bit = PART_TOPOLOGY,
    .key = "topology",
    .noun = "topology",
    .diff = diff_links,
    .diff_node = diff_description,
    .diff_port = diff_port,
};

const PartKind part_switch_info = {
    .bit = PART_SWITCH_INFO,
    .key = "switch-info",
    .noun = "switch information",
    .hole = {"switch-info", "the switch information of ",
             PART_SWITCH_INFO | PART_ROUTES | PART_MULTICAST | PART_PARTITIONS | PART_LANES,
             .number = 4},
};
