#include "topo/change/changes.h"

#include "topo/change/counterpart.h"
#include "topo/model/labels.h"

#include <inttypes.h>

Value value_text(const char *text)
{
    return (Value){.text = text ? mem_copy_text(text) : NULL};
}

Value value_number(uint64_t number)
{
    return (Value){.is_number = true, .number = number};
}

Change *add_port_change(Diff *diff, EventKind kind, const Port *port, const char *attribute,
                        Value before, Value after)
{
    ARRAY_PUSH(diff->changes,
               (Change){kind,
                        {port ? diff->after : NULL, port},
                        port ? port_counterpart(diff->after, port, diff->before) : NULL,
                        .attribute = attribute ? mem_copy_text(attribute) : NULL,
                        before,
                        after,
                        .difference = NONE});
    return &ARRAY_LAST(diff->changes);
}

Change *add_node_change(Diff *diff, EventKind kind, const Node *node, const char *attribute,
                        Value before, Value after)
{
    Change *change =
        add_port_change(diff, kind, node_port(diff->after, node, 0), attribute, before, after);
    change->is_of_node = true;
    return change;
}

static Label describe_table(const Diff *diff, const Change *change)
{
    const TableChanges entries = change->entries;
    const char *name = port_node(diff->after, change->subject.port)->label;
    const uint64_t total = change->after.number;
    if (change->kind == CHANGE_LANES)
        return label("%s: %s changed", name, counted(total, "SL-to-VL map").text);
    if (change->kind == CHANGE_MULTICAST)
        return label("%s: %s changed (%s%s)%s%s", name, counted(total, "multicast group").text,
                     total > 1 ? "first " : "", lid_label(entries.first_lid).text,
                     entries.added ? label(", %u new", entries.added).text : "",
                     entries.removed ? label(", %u gone", entries.removed).text : "");
    return label("%s: %s rerouted%s%s", name, counted(entries.changed, "destination").text,
                 entries.removed ? label(", %u no longer routed", entries.removed).text : "",
                 entries.added ? label(", %u newly routed", entries.added).text : "");
}

void add_table_change(Diff *diff, EventKind kind, const Node *node, TableChanges entries)
{
    const uint32_t total = entries.changed + entries.removed + entries.added;
    if (!total)
        return;
    Change *change = add_node_change(diff, kind, node, NULL, (Value){0}, value_number(total));
    change->entries = entries;
    change->weight = total;
    change->describe = describe_table;
}

void diff_free(Diff *diff)
{
    ARRAY_EACH (Change, change, diff->changes) {
        free(change->attribute);
        free(change->before.text);
        free(change->after.text);
    }
    ARRAY_FREE(diff->changes);
}

uint64_t change_guid(const Change *change)
{
    return change->device ? change->device->guid
                          : port_node(change->subject.fabric, change->subject.port)->guid;
}

const char *change_name(const Change *change)
{
    return change->device ? change->device->name
                          : port_node(change->subject.fabric, change->subject.port)->name;
}

int change_port(const Change *change)
{
    return change->device       ? change->device_port
           : change->is_of_node ? -1
                                : change->subject.port->number;
}

static Label value_label(Value value)
{
    return value.text        ? label("%s", value.text)
           : value.is_number ? label("%" PRIu64, value.number)
                             : label("none");
}

Label change_label(const Diff *diff, const Change *change)
{
    if (change->describe)
        return change->describe(diff, change);
    const bool is_of_port = change->is_of_node || change->kind == CHANGE_PORT_STATE ||
                            change->kind == CHANGE_LID || change->kind == CHANGE_PREFIX ||
                            change->kind == CHANGE_PKEYS;
    return label(
        "%s%s went from %s to %s",
        change->attribute ? label("the %s of ", change->attribute).text : "",
        (is_of_port ? place_label : cable_label)(change->subject.fabric, change->subject.port).text,
        value_label(change->before).text, value_label(change->after).text);
}
