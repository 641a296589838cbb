#include "analysis/log/traps.h"

#include <string.h>

#define WAIT_MS 60000
#define QUEUE_MAX 65536
#define PAIR_MS 250       /* between the traps of known neighbours */
#define CLOSER_MS 20      /* by so much, one trap is closer than another */
#define LINE_MS 1000      /* a sweep may find the change before its trap is logged */
#define BLIND_PAIR_MS 250 /* between those of switches not known to be */
#define QUIET_MS 100      /* around which no third switch may have sent one */
#define LOOK_AHEAD 32

static Trap *trap_at(const Traps *traps, uint32_t position)
{
    return position - traps->base < traps->queue.count ? &traps->queue.items[position - traps->base]
                                                       : NULL;
}

static bool same_sender(const Trap *a, const Trap *b)
{
    return link_end_key(a->sender) == link_end_key(b->sender);
}

static bool are_neighbours(const NameResolver *resolver, uint64_t a, uint64_t b)
{
    for (size_t i = 0; a && b && i < resolver->count; i++) {
        const Fabric *fabric = resolver->fabrics[i];
        const Port *own = fabric_find_port(fabric, a), *other = fabric_find_port(fabric, b);
        if (!own || !other)
            continue;
        NODE_PORTS_EACH (port, fabric, port_node(fabric, own))
            if (port->peer != NONE && port_peer(fabric, port)->node == other->node)
                return true;
    }
    return false;
}

static bool has_hosts(const NameResolver *resolver, uint64_t guid)
{
    const ResolvedPort resolved = resolver_find(resolver, guid);
    if (resolved.port)
        NODE_PORTS_EACH (port, resolved.fabric, port_node(resolved.fabric, resolved.port))
            if (port->peer != NONE && node_is_host(port_neighbour(resolved.fabric, port)))
                return true;
    return false;
}

static bool is_third(const Trap *other, const Trap *trap, const Trap *partner)
{
    return other && !other->is_explained && !same_sender(other, trap) &&
           !same_sender(other, partner) && other->time > trap->time - QUIET_MS &&
           other->time < partner->time + QUIET_MS;
}

/* The fabric may have been read while the link was down. Two leaves are more likely to have lost a
 * host each. */
static Trap *find_blind_partner(const Traps *traps, const Trap *trap)
{
    const NameResolver *resolver = traps->links.builder->resolver;
    Trap *partner = NULL;
    for (uint32_t step = 1; step <= LOOK_AHEAD; step++) {
        Trap *later = trap_at(traps, traps->next + step);
        if (!partner && later && !later->is_paired && !same_sender(later, trap) &&
            later->time - trap->time <= BLIND_PAIR_MS)
            partner = later;
    }
    for (uint32_t step = 1; partner && step <= LOOK_AHEAD; step++)
        if (is_third(trap_at(traps, traps->next + step), trap, partner) ||
            is_third(trap_at(traps, traps->next - step), trap, partner))
            return NULL;
    return partner && !partner->is_explained &&
                   !(has_hosts(resolver, trap->sender.guid) &&
                     has_hosts(resolver, partner->sender.guid))
               ? partner
               : NULL;
}

static bool may_pair(const Traps *traps, const Trap *trap, const Trap *other)
{
    return !other->is_paired && !same_sender(other, trap) &&
           !(other->is_explained && trap->is_explained) &&
           are_neighbours(traps->links.builder->resolver, trap->sender.guid, other->sender.guid);
}

/* Whether a third switch's trap, at most so far from this one, could be its other end. */
static bool has_rival(const Traps *traps, const Trap *trap, const Trap *partner, Millis distance)
{
    for (uint32_t step = 1; step <= LOOK_AHEAD; step++) {
        const Trap *other = trap_at(traps, traps->next + step);
        if (other && llabs(other->time - trap->time) <= distance && !other->is_explained &&
            !same_sender(other, partner) && may_pair(traps, trap, other))
            return true;
    }
    return false;
}

/* The closest pair comes first. If both could as well pair with others, no cable is named. */
static Trap *find_partner(const Traps *traps, Trap *trap)
{
    for (uint32_t step = 1; traps->links.builder->resolver->count && step <= LOOK_AHEAD; step++) {
        Trap *later = trap_at(traps, traps->next + step);
        const Millis gap = later ? later->time - trap->time : 0;
        if (!later || gap > (trap->is_explained ? QUIET_MS : PAIR_MS))
            break;
        if (!may_pair(traps, trap, later) || has_rival(traps, later, trap, gap - CLOSER_MS))
            continue;
        if (!trap->is_ambiguous && !later->is_ambiguous &&
            !(has_rival(traps, trap, later, gap + CLOSER_MS) &&
              has_rival(traps, later, trap, gap + CLOSER_MS)))
            return later;
        trap->is_ambiguous = later->is_ambiguous = true;
    }
    return trap->is_explained || trap->is_ambiguous ? NULL : find_blind_partner(traps, trap);
}

static void judge_next(Traps *traps)
{
    Trap *trap = trap_at(traps, traps->next);
    Trap *partner = trap->is_paired ? NULL : find_partner(traps, trap);
    if (partner)
        partner->is_paired = true;
    if (partner || !(trap->is_paired || trap->is_explained))
        links_count(&traps->links, trap->sender, partner ? partner->sender : (LinkEnd){0},
                    trap->time, trap->source, NULL);
    traps->next++;
    if (traps->next - traps->base > QUEUE_MAX) {
        const uint32_t done = QUEUE_MAX - LOOK_AHEAD;
        traps->queue.count -= done;
        memmove(traps->queue.items, traps->queue.items + done, traps->queue.count * sizeof(Trap));
        traps->base += done;
    }
}

/* A trap that comes during a sweep is answered by the next. */
static bool is_recent(const Traps *traps, const Trap *trap)
{
    return trap && trap->sweep + 1 >= traps->sweep;
}

static void explain_switch(Traps *traps, uint64_t guid)
{
    Trap *newest = trap_at(traps, map_get(&traps->newest, guid));
    for (Trap *trap = newest;
         is_recent(traps, trap) && trap->sweep == newest->sweep && !trap->is_explained;
         trap = trap_at(traps, trap->previous))
        trap->is_explained = true;
}

void traps_explain(Traps *traps, uint64_t guid)
{
    const ResolvedPort resolved = resolver_find(traps->links.builder->resolver, guid);
    if (!resolved.port) {
        /* It may have hung on any switch. */
        const uint32_t last = traps->base + (uint32_t)traps->queue.count - 1;
        const Trap *newest = trap_at(traps, last);
        Trap *trap;
        for (uint32_t at = last; is_recent(traps, trap = trap_at(traps, at)) &&
                                 trap->sweep == newest->sweep && !trap->is_explained;
             at--)
            trap->is_explained = true;
        return;
    }
    explain_switch(traps, guid);
    NODE_PORTS_EACH (port, resolved.fabric, port_node(resolved.fabric, resolved.port))
        if (port->peer != NONE && (port == resolved.port || !resolved.port->number))
            explain_switch(traps,
                           port_endpoint(resolved.fabric, port_peer(resolved.fabric, port))->guid);
}

/* A host's departures and returns are reported elsewhere, if the logs have them. */
static void take_link(Traps *traps, const LogEntry *entry)
{
    const Fact *fact = &entry->kept->fact;
    const ResolvedPort resolved = resolver_find(traps->links.builder->resolver, fact->guid);
    const Node *node = resolved.port ? port_node(resolved.fabric, resolved.port) : NULL;
    const Port *peer =
        node && fact->port <= node->port_count
            ? port_peer(resolved.fabric, node_port(resolved.fabric, node, fact->port))
            : NULL;
    explain_switch(traps, fact->guid);
    map_put(&traps->named_at, fact->guid, (uint32_t)entry->time & INT32_MAX);
    if (!peer || port_on_switch(resolved.fabric, peer) || !strstr(entry->kept->about, "DOWN") ||
        map_get(&traps->come_and_go, peer->guid) == NONE)
        links_count(&traps->links, (LinkEnd){fact->guid, 0, fact->port},
                    peer ? (LinkEnd){port_endpoint(resolved.fabric, peer)->guid, 0, peer->number}
                         : (LinkEnd){0},
                    entry->time, entry->source, entry->kept);
}

Traps traps_make(EventBuilder *builder, const Lids *lids)
{
    Traps traps = {.links.builder = builder, .lids = lids};
    ARRAY_EACH (const KeptFact, kept, builder->logs->facts)
        if (kept->fact.kind == FACT_LEFT || kept->fact.kind == FACT_CAME)
            map_tally(&traps.come_and_go, kept->fact.guid);
    return traps;
}

void traps_take(Traps *traps, const LogEntry *entry)
{
    const Fact *fact = &entry->kept->fact;
    const uint32_t end = traps->base + (uint32_t)traps->queue.count;
    while (traps->next < end && (entry->time - trap_at(traps, traps->next)->time > WAIT_MS ||
                                 end - traps->next > QUEUE_MAX))
        judge_next(traps);
    traps->sweep += entry->kind == FACT_SUBNET_UP;
    if (!window_holds(traps->links.builder->window, entry->time))
        return;
    if (entry->kind == FACT_LINK) {
        take_link(traps, entry);
    } else if (entry->kind == FACT_TRAP) {
        const LinkEnd sender = {fact->guid ? fact->guid : lids_owner(traps->lids, fact->lid),
                                fact->lid, 0};
        ARRAY_PUSH(traps->queue, (Trap){sender, entry->time, entry->source, traps->sweep,
                                        .previous = map_get(&traps->newest, link_end_key(sender))});
        const uint32_t named_at = map_get(&traps->named_at, sender.guid);
        ARRAY_LAST(traps->queue).is_explained =
            named_at != NONE && (((uint32_t)entry->time - named_at) & INT32_MAX) <= LINE_MS;
        map_put(&traps->newest, link_end_key(sender), end);
    }
}

void traps_finish(Traps *traps)
{
    while (trap_at(traps, traps->next))
        judge_next(traps);
    links_finish(&traps->links);
    ARRAY_FREE(traps->queue);
    map_free(&traps->newest);
    map_free(&traps->named_at);
    map_free(&traps->come_and_go);
}
