#include "analysis/compare/diff.h"

#include "analysis/compare/comparison.h"
#include "analysis/compare/pairing.h"
#include "topo/change/counterpart.h"
#include "topo/model/labels.h"
#include "topo/parts/registry.h"

static Label describe_presence(const Diff *diff, const Change *change)
{
    const char *state = change->subject.fabric == diff->after ? "new" : "gone";
    return change->is_of_node
               ? label("%s is %s", place_label(change->subject.fabric, change->subject.port).text,
                       state)
               : label("the cable %s is %s",
                       cable_label(change->subject.fabric, change->subject.port).text, state);
}

static void add_presence(Diff *diff, EventKind kind, const Port *port, DifferenceId difference)
{
    const bool is_new = kind == CHANGE_NODE_ADDED || kind == CHANGE_LINK_ADDED,
               is_of_node = kind <= CHANGE_NODE_ADDED;
    const Fabric *fabric = is_new ? diff->after : diff->before;
    port = is_of_node || port_is_first_end(fabric, port) ? port : port_peer(fabric, port);
    const Value value =
        value_text(is_of_node ? port_node(fabric, port)->name
                              : port_whole_label(fabric, port_peer(fabric, port)).text);
    Change *change = add_port_change(diff, kind, NULL, NULL, is_new ? (Value){0} : value,
                                     is_new ? value : (Value){0});
    change->subject = (PortRef){fabric, port};
    change->is_of_node = is_of_node;
    change->difference = difference;
    change->describe = describe_presence;
}

static void add_difference(FabricDiff *result, DifferenceId id)
{
    const Difference *difference = &result->comparison.differences.items[id];
    const DifferenceKind kind = difference->kind;
    const bool has_moved = kind == DIFF_CABLE_MOVED || kind == DIFF_CABLE_SWAPPED;
    if (kind == DIFF_NODE_MISSING || kind == DIFF_NODE_REPLACED)
        add_presence(&result->diff, CHANGE_NODE_REMOVED, difference->expected, id);
    if (kind == DIFF_NODE_ADDED || kind == DIFF_NODE_REPLACED)
        add_presence(&result->diff, CHANGE_NODE_ADDED, difference->actual, id);
    if (kind == DIFF_CABLE_MISSING || has_moved)
        add_presence(&result->diff, CHANGE_LINK_REMOVED, difference->expected, id);
    if (kind == DIFF_CABLE_ADDED || has_moved) {
        /* A new node may be in the socket of one that is gone. */
        const DifferenceId node =
            has_moved && !cable_nodes_are_present(&result->comparison, difference->cable)
                ? cause_at_ends(&result->comparison, difference->actual, DIFF_NODE_ADDED)
                : NONE;
        add_presence(&result->diff, CHANGE_LINK_ADDED, difference->actual,
                     node == NONE ? id : node);
    }
}

/* Links go by GUID, so those of a replaced node are removed and added. */
static void add_replaced_links(FabricDiff *result)
{
    ARRAY_EACH (const CableMatch, cable, result->comparison.cables.all) {
        const DifferenceId node =
            cause_at_ends(&result->comparison, cable->expected[0], DIFF_NODE_REPLACED);
        if (node == NONE || cable->state != MATCH_IN_PLACE)
            continue;
        add_presence(&result->diff, CHANGE_LINK_REMOVED, cable->expected[0], node);
        add_presence(&result->diff, CHANGE_LINK_ADDED, cable->actual[0], node);
    }
}

static void diff_part(Diff *diff, const PartKind *part)
{
    const Fabric *after = diff->after;
    if (part->diff)
        part->diff(diff);
    ARRAY_EACH (const Node, node, after->nodes) {
        const Node *was = part->diff_node ? node_counterpart(after, node, diff->before) : NULL;
        if (was)
            part->diff_node(diff, was, node);
    }
    ARRAY_EACH (const Port, port, after->ports) {
        const Port *was = part->diff_port ? port_counterpart(after, port, diff->before) : NULL;
        if (was)
            part->diff_port(diff, was, port);
    }
}

static int compare_changes(const void *left, const void *right)
{
    const Change *a = left, *b = right;
    if (a->kind != b->kind || a->device)
        return ORDER(a->kind, b->kind) ? ORDER(a->kind, b->kind)
                                       : text_natural_order(a->attribute, b->attribute);
    const Node *first = port_node(a->subject.fabric, a->subject.port),
               *second = port_node(b->subject.fabric, b->subject.port);
    const int by_type = a->kind <= CHANGE_NODE_ADDED
                            ? ORDER(second->type == NODE_SWITCH, first->type == NODE_SWITCH)
                            : 0;
    const int by_name = by_type ? by_type : text_natural_order(first->label, second->label);
    if (by_name || change_port(a) != change_port(b))
        return by_name ? by_name : ORDER(change_port(a), change_port(b));
    return first->guid != second->guid ? ORDER(first->guid, second->guid)
                                       : text_natural_order(a->attribute ? a->attribute : "",
                                                            b->attribute ? b->attribute : "");
}

FabricDiff fabric_diff(const Fabric *before, const Fabric *after)
{
    const Parts both = before->parts & after->parts;
    FabricDiff result = {.diff = {before, after, .compared = both}};
    result.diff.complete = (both & (PART_TOPOLOGY | PART_ROUTES)) &&
                           !fabric_has_holes(before, both) && !fabric_has_holes(after, both);
    if (both & PART_TOPOLOGY)
        result.comparison = comparison_make(pair_by_guid(before, after));
    for (DifferenceId id = 0; id < result.comparison.differences.count; id++)
        add_difference(&result, id);
    add_replaced_links(&result);
    EACH_PART (part)
        if (both & (*part)->bit)
            diff_part(&result.diff, *part);
    ARRAY_SORT(result.diff.changes, compare_changes);

    result.first_change = indices_all_none(result.comparison.differences.count);
    for (uint32_t index = (uint32_t)result.diff.changes.count; index--;)
        if (result.diff.changes.items[index].difference != NONE)
            result.first_change[result.diff.changes.items[index].difference] = index;
    return result;
}

void fabric_diff_free(FabricDiff *result)
{
    diff_free(&result->diff);
    comparison_free(&result->comparison);
    free(result->first_change);
}

const Difference *change_cause(const FabricDiff *result, const Change *change)
{
    return change->difference == NONE
               ? NULL
               : difference_cause(&result->comparison,
                                  &result->comparison.differences.items[change->difference]);
}

uint32_t change_caused_by(const FabricDiff *result, const Change *change)
{
    const Difference *cause = change_cause(result, change);
    const uint32_t first =
        cause ? result->first_change[cause - result->comparison.differences.items] : NONE;
    return first == change - result->diff.changes.items ? NONE : first;
}

EventKind change_cause_kind(const FabricDiff *result, const Change *change)
{
    static const EventKind kinds[DIFF_KIND_COUNT] = {[DIFF_CABLE_SWAPPED] = EVENT_LINK_SWAPPED,
                                                     [DIFF_CABLE_MOVED] = EVENT_LINK_MOVED,
                                                     [DIFF_NODE_REPLACED] = EVENT_NODE_REPLACED};
    const Difference *cause = change_cause(result, change);
    return cause && kinds[cause->kind] ? kinds[cause->kind] : change->kind;
}

static const Difference *cause_stood_for(const FabricDiff *result, const Change *change)
{
    return change_caused_by(result, change) == NONE ? change_cause(result, change) : NULL;
}

HostSet change_hosts(const FabricDiff *result, const Change *change)
{
    HostSet hosts = {0};
    if (cause_stood_for(result, change))
        host_set_add_all(&hosts, &cause_stood_for(result, change)->hosts);
    else
        host_set_add_cable(&hosts, change->subject.fabric, change->subject.port);
    host_set_normalize(&hosts);
    return hosts;
}

uint64_t change_weight(const FabricDiff *result, const Change *change)
{
    const Difference *cause = cause_stood_for(result, change);
    if (cause)
        return 1 + cause->hosts.count +
               port_on_switch(change->subject.fabric, change->subject.port);
    return change->weight;
}

Label change_summary(const FabricDiff *result, const Change *change)
{
    const Difference *cause = cause_stood_for(result, change);
    return cause ? difference_label(&result->comparison, cause)
                 : change_label(&result->diff, change);
}

Event change_event(const FabricDiff *result, const Change *change)
{
    Event event = event_make(change->kind, result->diff.before->scan.finished,
                             result->diff.after->scan.finished, change_guid(change),
                             change_name(change), "%s", change_summary(result, change).text);
    AUTO_FREE HostSet hosts = change_hosts(result, change);
    event_add_hosts(&event, &hosts);
    event.weight = change_weight(result, change);
    event.is_consequence = change_caused_by(result, change) != NONE;
    if (change_cause_kind(result, change) == CHANGE_NODE_REMOVED && !event.is_consequence &&
        port_on_switch(change->subject.fabric, change->subject.port))
        event.cause = REMOVAL_OF_SWITCH;
    return event;
}

Label compared_label(Parts compared)
{
    Join list = {0};
    EACH_PART (part)
        if ((compared & ~(Parts)PART_LOCAL & (*part)->bit) &&
            ((*part)->diff || (*part)->diff_node || (*part)->diff_port))
            join_add(&list, "%s", (*part)->noun);
    return list.count ? join_label(&list) : label("nothing");
}
