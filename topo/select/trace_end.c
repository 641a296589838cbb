#include "topo/select/trace_end.h"

#include "topo/select/subject.h"

#include <string.h>

static EndLookup find_ends(const Fabric *fabric, const char *text, Subject *subject, Error *error)
{
    if (!subject_find(fabric, text, subject, error))
        return END_NOT_FOUND;
    if (subject->is_one)
        return END_FOUND;
    subject_is_ambiguous(fabric, subject, text, error);
    return END_AMBIGUOUS;
}

/* A switch's port stands for the host on it, or else for the switch. */
static TraceEnd end_at(const Fabric *fabric, const Subject *subject, size_t index)
{
    const Port *port = fabric_port(fabric, subject->ports.items[index]),
               *peer = port_peer(fabric, port);
    const bool means_peer = port_on_switch(fabric, port) && peer && !port_on_switch(fabric, peer);
    const Port *end = means_peer ? peer : port_endpoint(fabric, port);
    return (TraceEnd){port_id(fabric, end), subject->lid ? subject->lid : end->lid};
}

static bool are_namesakes(const Fabric *fabric, PortId left, PortId right)
{
    const Port *a = fabric_port(fabric, left), *b = fabric_port(fabric, right);
    const char *first = port_node(fabric, a)->short_name,
               *second = port_node(fabric, b)->short_name;
    return a->number == b->number && !strcasecmp(strchrnul(first, ' '), strchrnul(second, ' '));
}

/* By index in `many`, its partner's in `few`. Hosts number their adapters differently, so equal
 * numbers of them pair off in order. Otherwise one lacks some, and namesakes pair first; those that
 * are left over all go to the other's first. The caller frees it. */
static uint32_t *find_partners(const Fabric *fabric, const Indices *many, const Indices *few)
{
    uint32_t *partners = NEW(uint32_t, many->count);
    AUTO_FREE bool *taken = NEW(bool, few->count);
    for (size_t i = 0; i < many->count; i++) {
        partners[i] = NONE;
        for (uint32_t j = 0; many->count != few->count && j < few->count && partners[i] == NONE;
             j++) {
            if (!taken[j] && are_namesakes(fabric, many->items[i], few->items[j])) {
                partners[i] = j;
                taken[j] = true;
            }
        }
    }
    uint32_t next = 0;
    for (size_t i = 0; i < many->count; i++) {
        while (next < few->count && taken[next])
            next++;
        if (partners[i] == NONE)
            partners[i] = next < few->count ? next++ : 0;
    }
    return partners;
}

static void pair_off(const Fabric *fabric, const Subject *from, const Subject *to, EndPairs *pairs)
{
    const bool from_has_more = from->ports.count >= to->ports.count;
    const Indices *many = from_has_more ? &from->ports : &to->ports,
                  *few = from_has_more ? &to->ports : &from->ports;
    AUTO_FREE uint32_t *partners = find_partners(fabric, many, few);
    for (size_t i = 0; i < many->count; i++)
        ARRAY_PUSH(*pairs, (EndPair){end_at(fabric, from, from_has_more ? i : partners[i]),
                                     end_at(fabric, to, from_has_more ? partners[i] : i)});
}

EndLookup trace_find_pairs(const Fabric *fabric, const char *from, const char *to, EndPairs *pairs,
                           Error *error)
{
    Subject source = {0}, target = {0};
    EndLookup result = find_ends(fabric, from, &source, error);
    if (result == END_FOUND)
        result = find_ends(fabric, to, &target, error);
    if (result == END_FOUND)
        pair_off(fabric, &source, &target, pairs);
    ARRAY_FREE(source.ports);
    ARRAY_FREE(target.ports);
    return result;
}
