#include "topo/select/trace_end.h"

#include "topo/model/hosts.h"
#include "topo/model/names.h"
#include "topo/select/subject.h"

#include <string.h>

static EndLookup find_ends(const Fabric *fabric, const char *text, Subject *subject, Error *error)
{
    if (!subject_find(fabric, text, subject, error))
        return END_NOT_FOUND;
    if (subject->is_one || subject->is_list)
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
 * are left over get NONE. The caller frees it. */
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
            partners[i] = next < few->count ? next++ : NONE;
    }
    return partners;
}

/* A host of another kind, such as a file server, serves all rails with the ports that it has. */
static void pair_off(const Fabric *fabric, const Subject *from, const Subject *to, EndPairs *pairs)
{
    const bool from_has_more = from->ports.count >= to->ports.count;
    const Indices *many = from_has_more ? &from->ports : &to->ports,
                  *few = from_has_more ? &to->ports : &from->ports;
    const Node *larger = port_node(fabric, fabric_port(fabric, many->items[0])),
               *smaller = port_node(fabric, fabric_port(fabric, few->items[0]));
    const Host *host = node_host(fabric, smaller);
    const bool lacks_some = host && few->count >= host->count &&
                            !strcmp(node_family(larger).text, node_family(smaller).text);
    AUTO_FREE uint32_t *partners = find_partners(fabric, many, few);
    for (size_t i = 0; i < many->count; i++) {
        const uint32_t partner = partners[i] == NONE ? 0 : partners[i];
        pairs->are_rails &= partners[i] != NONE || lacks_some;
        if (partners[i] == NONE && lacks_some)
            ARRAY_PUSH(pairs->unpaired, many->items[i]);
        else
            ARRAY_PUSH(*pairs, (EndPair){end_at(fabric, from, from_has_more ? i : partner),
                                         end_at(fabric, to, from_has_more ? partner : i)});
    }
}

/* The ports of the next host of a list, which it borrows. */
static bool take_host(const Fabric *fabric, const Subject *all, size_t *next, Subject *one)
{
    const size_t first = *next;
    if (first == all->ports.count)
        return false;
    const Node *node = port_node(fabric, fabric_port(fabric, all->ports.items[first]));
    for (++*next; *next < all->ports.count; ++*next) {
        const Node *other = port_node(fabric, fabric_port(fabric, all->ports.items[*next]));
        if (all->is_list && other != node && (node->host == NONE || other->host != node->host))
            break;
    }
    *one = (Subject){{all->ports.items + first, .count = *next - first}, .lid = all->lid};
    return true;
}

static bool pair_hosts(const Fabric *fabric, const Subject *sources, const Subject *targets,
                       EndPairs *pairs, Error *error)
{
    Subject from, to;
    pairs->are_rails = sources->is_one && targets->is_one;
    for (size_t i = 0; pairs->count <= END_PAIRS_MAX && take_host(fabric, sources, &i, &from);)
        for (size_t j = 0; take_host(fabric, targets, &j, &to);)
            if (from.ports.items[0] != to.ports.items[0] || (sources->is_one && targets->is_one))
                pair_off(fabric, &from, &to, pairs);
    return pairs->count <= END_PAIRS_MAX || FAIL(error,
                                                 "these lists give more than %d routes; --check "
                                                 "--match judges all routes between many hosts",
                                                 END_PAIRS_MAX);
}

void end_pairs_free(EndPairs *pairs)
{
    ARRAY_FREE(*pairs);
    ARRAY_FREE(pairs->unpaired);
}

EndLookup trace_find_pairs(const Fabric *fabric, const char *from, const char *to, EndPairs *pairs,
                           Error *error)
{
    Subject source = {0}, target = {0};
    EndLookup result = find_ends(fabric, from, &source, error);
    if (result == END_FOUND)
        result = find_ends(fabric, to, &target, error);
    if (result == END_FOUND && !pair_hosts(fabric, &source, &target, pairs, error))
        result = END_AMBIGUOUS;
    ARRAY_FREE(source.ports);
    ARRAY_FREE(target.ports);
    return result;
}
