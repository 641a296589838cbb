/* Finds which nodes are in the places of names that match none. */
#include "analysis/compare/plan_ends.h"

#include "topo/model/name_index.h"
#include "topo/model/names.h"

#define PLACING_VOTES_MIN 2   /* one cable may be the wrong one */
#define PLACING_ROUNDS_MAX 16 /* each reaches one tier further from the named nodes */

static uint64_t end_name_key(const PlanEnds *ends, size_t index)
{
    return name_key(name_shortened(plan_end(ends, index)->name).text);
}

static bool is_unknown_name(const PlanEnds *ends, size_t index)
{
    return ends->found[index].result == LOOKUP_NO_NODE &&
           !name_is_default(name_shortened(plan_end(ends, index)->name).text);
}

/* The switches that a plan's name could stand for, and the names that a switch could have. */
typedef struct {
    Map numbers; /* of the names */
    ARRAY(Vote) for_name;
    Vote *for_switch; /* by NodeId */
} Ballot;

/* `places` is by end: the port that it stands for so far, or NULL. */
static Ballot vote_on_places(const PlanEnds *ends, const Port *const *places, const Indices *open)
{
    Ballot ballot = {.for_switch = NEW(Vote, ends->fabric->nodes.count)};
    ARRAY_EACH (const uint32_t, index, *open) {
        const Port *occupant =
            places[*index ^ 1] ? port_peer(ends->fabric, places[*index ^ 1]) : NULL;
        if (!occupant)
            continue;
        const uint32_t name = map_number(&ballot.numbers, end_name_key(ends, *index));
        if (name >= ballot.for_name.count)
            ARRAY_PUSH(ballot.for_name, (Vote){0});
        vote_add(&ballot.for_name.items[name], occupant->node);
        vote_add(&ballot.for_switch[occupant->node], name);
    }
    return ballot;
}

static void ballot_free(Ballot *ballot, size_t node_count)
{
    ARRAY_EACH (Vote, vote, ballot->for_name)
        vote_free(vote);
    for (NodeId id = 0; id < node_count; id++)
        vote_free(&ballot->for_switch[id]);
    ARRAY_FREE(ballot->for_name);
    free(ballot->for_switch);
    map_free(&ballot->numbers);
}

static bool is_decided(const Vote *vote)
{
    return vote->most >= PLACING_VOTES_MIN && vote->most * 2 > vote->total;
}

/* The switch that most of the name's cables lead to, if most that lead there are the name's. */
static const Node *elected_switch(const PlanEnds *ends, const Ballot *ballot, size_t index)
{
    const uint32_t name = map_get(&ballot->numbers, end_name_key(ends, index));
    if (name >= ballot->for_name.count || !is_decided(&ballot->for_name.items[name]))
        return NULL;
    const NodeId id = (NodeId)ballot->for_name.items[name].leader;
    const PlannedEnd *holder = ends->in_place_of[id];
    const bool is_free =
        !ends->is_named[id] &&
        (!holder || name_key(name_shortened(holder->name).text) == end_name_key(ends, index));
    return is_free && fabric_node(ends->fabric, id)->type == NODE_SWITCH &&
                   is_decided(&ballot->for_switch[id]) && ballot->for_switch[id].leader == name
               ? fabric_node(ends->fabric, id)
               : NULL;
}

/* Returns whether the end was placed. Only a switch with a factory name is taken for the planned
 * one. */
static bool place_end(PlanEnds *ends, const Ballot *ballot, size_t index, const Port **places)
{
    const Node *node = elected_switch(ends, ballot, index);
    if (!node)
        return false;
    const FoundEnd found = planned_port_find(ends->fabric, node, plan_end(ends, index));
    ends->in_place_of[node_id(ends->fabric, node)] = plan_end(ends, index);
    places[index] = found.port;
    if (name_is_default(node->short_name))
        ends->found[index] = found;
    return true;
}

/* Hosts identify their leaves, those the spines, and so on. */
void place_switches(PlanEnds *ends)
{
    AUTO_FREE const Port **places = NEW(const Port *, ends->count);
    AUTO_FREE Indices open = {0};
    for (uint32_t index = 0; index < ends->count; index++) {
        places[index] = ends->found[index].port;
        if (is_unknown_name(ends, index))
            ARRAY_PUSH(open, index);
    }
    for (size_t round = 0, before = 0; round < PLACING_ROUNDS_MAX && open.count != before;
         round++) {
        Ballot ballot = vote_on_places(ends, places, &open);
        before = open.count;
        ARRAY_KEEP_IF(index, open, !place_end(ends, &ballot, *index, places));
        ballot_free(&ballot, ends->fabric->nodes.count);
    }
}

void place_adapters(PlanEnds *ends)
{
    for (size_t index = 0; index < ends->count; index++) {
        const Port *occupant = plan_end_occupant(ends, index);
        if (occupant && is_unknown_name(ends, index) && !port_on_switch(ends->fabric, occupant) &&
            !ends->is_named[occupant->node])
            ends->in_place_of[occupant->node] = plan_end(ends, index);
    }
}
