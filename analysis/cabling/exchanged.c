#include "analysis/cabling/exchanged.h"

/* A majority vote among a switch's planned cables for the switch that has them. */
typedef struct {
    NodeId leader;
    uint32_t lead, votes, cables;
} Poll;

/* The other switch that has this end of the cable, in the port of the planned number; or NONE. */
static NodeId found_on(const Fabric *fabric, const CableMatch *cable, size_t end)
{
    const Port *own = cable->sockets[end], *far = cable->sockets[!end];
    const Port *there = far ? port_peer(fabric, far) : NULL;
    return there && there != own && there->number == own->number && port_on_switch(fabric, there)
               ? there->node
               : NONE;
}

static void count_vote(Poll *poll, NodeId vote, bool is_recount)
{
    if (is_recount) {
        poll->cables++;
        poll->votes += vote != NONE && vote == poll->leader;
    } else if (!poll->lead || vote == poll->leader) {
        poll->leader = vote;
        poll->lead++;
    } else {
        poll->lead--;
    }
}

static NodeId winner(const Poll *poll)
{
    return poll->votes > 1 && 2 * poll->votes > poll->cables ? poll->leader : NONE;
}

NodeId *exchanged_names_find(const Comparison *comparison)
{
    const Fabric *fabric = comparison->actual;
    AUTO_FREE Poll *polls = NEW(Poll, fabric->nodes.count);
    for (unsigned round = 0; round < 2; round++)
        ARRAY_EACH (const CableMatch, cable, comparison->cables.all)
            for (size_t end = 0; end < 2; end++)
                if (cable->sockets[end] && port_on_switch(fabric, cable->sockets[end]))
                    count_vote(&polls[cable->sockets[end]->node], found_on(fabric, cable, end),
                               round == 1);
    NodeId *other = indices_all_none(fabric->nodes.count);
    for (NodeId id = 0; id < fabric->nodes.count; id++)
        if (winner(&polls[id]) != NONE && winner(&polls[winner(&polls[id])]) == id)
            other[id] = winner(&polls[id]);
    return other;
}
