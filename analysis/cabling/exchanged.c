#include "analysis/cabling/exchanged.h"

/* The other switch that has this end of the cable, in the port of the planned number; or NONE. */
static NodeId found_on(const Fabric *fabric, const CableMatch *cable, size_t end)
{
    const Port *own = cable->sockets[end], *far = cable->sockets[!end];
    const Port *there = far ? port_peer(fabric, far) : NULL;
    return there && there != own && there->number == own->number && port_on_switch(fabric, there)
               ? there->node
               : NONE;
}

static NodeId winner(const Vote *vote)
{
    return vote->most > 1 && 2 * vote->most > vote->total ? (NodeId)vote->leader : NONE;
}

NodeId *exchanged_names_find(const Comparison *comparison)
{
    const Fabric *fabric = comparison->actual;
    AUTO_FREE Vote *votes = NEW(Vote, fabric->nodes.count); /* of each switch's planned cables */
    ARRAY_EACH (const CableMatch, cable, comparison->cables.all)
        for (size_t end = 0; end < 2; end++)
            if (cable->sockets[end] && port_on_switch(fabric, cable->sockets[end]))
                vote_add(&votes[cable->sockets[end]->node], found_on(fabric, cable, end));
    NodeId *other = indices_all_none(fabric->nodes.count);
    for (NodeId id = 0; id < fabric->nodes.count; id++) {
        if (winner(&votes[id]) != NONE && winner(&votes[winner(&votes[id])]) == id)
            other[id] = winner(&votes[id]);
        vote_free(&votes[id]);
    }
    return other;
}
