#include "src/record/removals.h"

#include "topo/model/labels.h"
#include "topo/select/hostlist.h"

static uint64_t key_of_end(const Fabric *fabric, const Port *port)
{
    return hash_mix(hash_mix(port_node(fabric, port)->guid) + port->number);
}

static uint64_t key_of(const Change *change)
{
    const PortRef subject = change->subject;
    return change->is_of_node
               ? change_guid(change)
               : key_of_end(subject.fabric, subject.port) ^
                     key_of_end(subject.fabric, port_peer(subject.fabric, subject.port));
}

static char *describe_return(const Change *change, const HostSet *hosts, Millis away)
{
    const PortRef subject = change->subject;
    const bool has_hosts =
        change->is_of_node && port_on_switch(subject.fabric, subject.port) && hosts->count;
    return text_format(
        "%s%s is back, %s after it was found gone%s%s", change->is_of_node ? "" : "the cable ",
        (change->is_of_node ? place_label : cable_label)(subject.fabric, subject.port).text,
        duration_label(away).text, has_hosts ? ", with " : "",
        has_hosts ? hosts_label(hosts).text : "");
}

void removals_follow(Removals *removals, const FabricDiff *result, const Change *change,
                     Event *event)
{
    const bool has_left =
        change->kind == CHANGE_NODE_REMOVED || change->kind == CHANGE_LINK_REMOVED;
    if (!has_left && change->kind != CHANGE_NODE_ADDED && change->kind != CHANGE_LINK_ADDED)
        return;
    const uint32_t index = map_number(&removals->index, key_of(change));
    if (index >= removals->found_gone_at.count)
        ARRAY_PUSH(removals->found_gone_at, 0);
    uint64_t *found_gone_at = &removals->found_gone_at.items[index];
    const uint64_t now = clock_steady_us();
    if (!has_left && *found_gone_at && change_cause_kind(result, change) == change->kind) {
        free(event->detail);
        event->detail =
            describe_return(change, &event->hosts, (Millis)((now - *found_gone_at) / 1000));
    }
    *found_gone_at = has_left ? now : 0;
}

void removals_free(Removals *removals)
{
    map_free(&removals->index);
    ARRAY_FREE(removals->found_gone_at);
}
