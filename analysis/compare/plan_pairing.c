#include "analysis/compare/plan_pairing.h"

#include "topo/model/builder.h"
#include "topo/model/chassis.h"
#include "topo/model/hosts.h"
#include "topo/model/names.h"

/* One end of a planned cable, while the fabric is being built. */
typedef struct {
    PlannedPort origin;
    NodeId node; /* the builder's */
    uint8_t number;
} DraftEnd;

typedef struct {
    const Fabric *actual;
    PlannedFabric *result;
    Builder builder;
    ARRAY(DraftEnd) ends; /* two for each cable */
    Map nodes;            /* the builder's NodeId, by node_key */
    Map port_uses;        /* of the names that are not on the fabric */
    uint32_t *end_at;     /* by actual PortId: an index into `ends`, or NONE */
} PlanBuilder;

/* The node that was found, unless the end is not even known to be on it. */
static const Node *partner_of(const PlannedPort *origin)
{
    const FoundEnd *found = &origin->found;
    return found->port || (found->result == LOOKUP_NO_PORT && origin->end->port) ? found->node
                                                                                 : NULL;
}

/* Many nodes may have one factory name, so a port that is used again is on another node. */
static uint64_t node_key(PlanBuilder *plan, const DraftEnd *end)
{
    if (partner_of(&end->origin))
        return node_id(plan->actual, partner_of(&end->origin));
    const uint64_t name =
        name_key(name_shortened(end->origin.end->name).text) + end->origin.end->guid;
    return hash_mix(name) + map_tally(&plan->port_uses, name + end->number);
}

static NodeId add_node(PlanBuilder *plan, const PlannedPort *origin)
{
    const Node *partner = partner_of(origin);
    const NodeId id =
        partner ? builder_add_node(&plan->builder, partner->type,
                                   node_any_guid(plan->actual, partner), partner->port_count)
                : builder_add_node(&plan->builder, NODE_CA, origin->end->guid, 0);
    if (id != NONE)
        builder_node(&plan->builder, id)->alias =
            mem_copy_text(partner ? partner->name : origin->end->name);
    return id;
}

/* False at the limits of a fabric. */
static bool place_end(PlanBuilder *plan, DraftEnd *end, const Node *far_partner)
{
    const PlannedPort *origin = &end->origin;
    const bool is_unmapped = origin->found.result == LOOKUP_UNMAPPED;
    end->number = origin->found.port ? origin->found.port->number
                  : is_unmapped      ? 1
                                     : MAX(origin->end->port, 1);
    const uint64_t key = node_key(plan, end);
    if ((end->node = map_get(&plan->nodes, key)) == NONE)
        map_put(&plan->nodes, key, end->node = add_node(plan, origin));
    if (end->node == NONE || !builder_widen(&plan->builder, end->node, end->number))
        return false;
    /* A plan does not say what kind of node a name stands for. */
    if (is_unmapped ? origin->found.node->type == NODE_SWITCH
                    : !partner_of(origin) &&
                          (end->number > ADAPTER_PORTS_MAX || *origin->end->panel_label ||
                           origin->found.result == LOOKUP_NO_PORT ||
                           name_is_module(name_shortened(origin->end->name).text) ||
                           (far_partner && far_partner->type != NODE_SWITCH)))
        builder_node(&plan->builder, end->node)->type = NODE_SWITCH;
    return true;
}

/* The reader cannot know that two spellings name one port. */
static bool is_repeat(PlanBuilder *plan, const DraftEnd ends[2])
{
    for (size_t side = 0; side < 2; side++) {
        const Port *port = ends[side].origin.found.port, *far = ends[!side].origin.found.port;
        const uint32_t index = port ? plan->end_at[port_id(plan->actual, port)] : NONE;
        if (index >= plan->ends.count)
            continue;
        const PlannedPort *known_far = &plan->ends.items[index ^ 1].origin;
        if (!far || far != known_far->found.port)
            ARRAY_PUSH(plan->result->conflicts,
                       (PlanConflict){port, known_far->cable, ends->origin.cable});
        return true;
    }
    return false;
}

static void add_cable(PlanBuilder *plan, const PlannedCable *cable, const FoundEnd found[2])
{
    DraftEnd ends[2];
    for (size_t side = 0; side < 2; side++)
        ends[side].origin = (PlannedPort){cable, &cable->ends[side], found[side]};
    if (is_repeat(plan, ends))
        return;
    if (!place_end(plan, &ends[0], partner_of(&ends[1].origin)) ||
        !place_end(plan, &ends[1], partner_of(&ends[0].origin))) {
        plan->result->cables_over_limit++;
        return;
    }
    if (!builder_link(&plan->builder, ends[0].node, ends[0].number, ends[1].node, ends[1].number)) {
        ARRAY_PUSH(plan->result->conflicts, (PlanConflict){.first = cable, .second = cable});
        return;
    }
    for (const DraftEnd *end = ends; end < ends + 2; end++) {
        if (end->origin.found.port)
            plan->end_at[port_id(plan->actual, end->origin.found.port)] =
                (uint32_t)plan->ends.count;
        ARRAY_PUSH(plan->ends, *end);
    }
}

/* The plan is taken to be complete: nothing belongs on a port that it does not list. */
static Fabric *finish_fabric(Builder *builder, NodeId *ids)
{
    Fabric *fabric = builder_finish(builder, ids);
    ARRAY_EACH (Node, node, fabric->nodes)
        node->port_count_known = true;
    ARRAY_EACH (Port, port, fabric->ports)
        port->link = port->peer == NONE ? LINK_NONE : LINK_CABLED;
    fabric_group_nodes(fabric);
    return fabric;
}

static Doubt may_be_same(const Pairing *pairing, const Port *expected, const Port *actual)
{
    const Node *planned = port_node(pairing->forward.from, expected),
               *found = port_node(pairing->forward.to, actual);
    if (pairing->backward.doubts[actual->node] && pairing->forward.nodes[expected->node] == NONE)
        return pairing->backward.doubts[actual->node];
    if (pairing->backward.doubts[actual->node])
        return DOUBT_NONE;
    if (actual->number != expected->number &&
        (found->type == NODE_SWITCH || expected->number > ADAPTER_PORTS_MAX))
        return DOUBT_NONE;
    if (pairing->forward.doubts[expected->node] == DOUBT_SHARED_NAME &&
        planned_name_covers(planned->name, found))
        return DOUBT_SHARED_NAME;
    if (!name_is_default(found->short_name) || mapped_node(&pairing->backward, found))
        return DOUBT_NONE;
    return node_has_name(found) ? DOUBT_FACTORY_NAME : DOUBT_UNREAD_NAME;
}

static void pair_end(Pairing *pairing, const Node *node, const PlannedPort *origin)
{
    if (partner_of(origin) && !mapped_node(&pairing->forward, node))
        pairing_join(pairing, node, partner_of(origin));
    else if (origin->found.result == LOOKUP_SEVERAL || origin->found.result == LOOKUP_FACTORY)
        pairing->forward.doubts[node_id(pairing->forward.from, node)] =
            origin->found.result == LOOKUP_SEVERAL ? DOUBT_SHARED_NAME : DOUBT_FACTORY_NAME;
}

static void mark_named_nodes(PlanEnds *ends)
{
    for (size_t index = 0; index < ends->count; index++)
        if (ends->found[index].node)
            ends->is_named[node_id(ends->fabric, ends->found[index].node)] = true;
}

static PlanEnds find_ends(const CablingPlan *plan, const Fabric *fabric)
{
    const size_t count = plan->cables.count * 2;
    PlanEnds ends = {plan,
                     fabric,
                     NEW(FoundEnd, count),
                     count,
                     NEW(bool, fabric->nodes.count),
                     NEW(const PlannedEnd *, fabric->nodes.count)};
    for (size_t index = 0; index < count; index++)
        ends.found[index] = planned_end_find(fabric, plan_end(&ends, index));
    mark_named_nodes(&ends);
    place_switches(&ends);
    resolve_ports(&ends);
    mark_named_nodes(&ends);
    place_adapters(&ends);
    return ends;
}

/* It may be any switch whose name was not found, and its unnamed adapters any of that one's. */
static void doubt_switch(Pairing *pairing, const Node *node)
{
    const Fabric *fabric = pairing->forward.to;
    pairing->backward.doubts[node_id(fabric, node)] = DOUBT_FACTORY_NAME;
    NODE_PORTS_EACH (port, fabric, node) {
        const Node *far = port_neighbour(fabric, port);
        if (far && node_is_host(far) && name_is_default(far->short_name) &&
            !mapped_node(&pairing->backward, far))
            pairing->backward.doubts[node_id(fabric, far)] = DOUBT_FACTORY_NAME;
    }
}

static void note_factory_named_switches(Pairing *pairing, const PlanEnds *ends)
{
    bool lacks_a_name = false;
    for (size_t index = 0; index < ends->count; index++)
        lacks_a_name |= ends->found[index].result == LOOKUP_NO_NODE &&
                        !plan_end(ends, index)->guid &&
                        (plan_end(ends, index)->port || *plan_end(ends, index)->panel_label);
    NODES_EACH (node, ends->fabric, ends->fabric->switches) {
        const NodeId id = node_id(ends->fabric, node);
        if (!name_is_default(node->short_name))
            continue;
        if (ends->in_place_of[id])
            pairing->planned_names[id] = ends->in_place_of[id]->name;
        else if (lacks_a_name && !ends->is_named[id])
            doubt_switch(pairing, node);
    }
}

Pairing pair_by_plan(const CablingPlan *plan, const Fabric *actual, PlannedFabric *planned)
{
    *planned = (PlannedFabric){.ends = find_ends(plan, actual)};
    PlanBuilder builder = {actual, planned, .end_at = indices_all_none(actual->ports.count)};
    ARRAY_EACH (const PlannedCable, cable, plan->cables)
        add_cable(&builder, cable, planned->ends.found + 2 * (cable - plan->cables.items));
    AUTO_FREE NodeId *ids = NEW(NodeId, builder.builder.drafts.count);
    planned->fabric = finish_fabric(&builder.builder, ids);
    planned->ports = NEW(PlannedPort, planned->fabric->ports.count);

    Pairing pairing = pairing_make(planned->fabric, actual);
    pairing.may_be_same = may_be_same;
    ARRAY_EACH (const DraftEnd, end, builder.ends) {
        const Node *node = fabric_node(planned->fabric, ids[end->node]);
        const PortId port = node->first_port + end->number;
        planned->ports[port] = end->origin;
        pairing.rates[port] = end->origin.cable->rate;
        pairing.is_assumed[port] = end->origin.found.is_assumed;
        if (end->origin.end == end->origin.cable->ends)
            ARRAY_PUSH(pairing.cables, port);
        pair_end(&pairing, node, &end->origin);
    }
    note_factory_named_switches(&pairing, &planned->ends);
    free(builder.end_at);
    ARRAY_FREE(builder.ends);
    map_free(&builder.nodes);
    map_free(&builder.port_uses);
    return pairing;
}

void planned_fabric_free(PlannedFabric *planned)
{
    fabric_free(planned->fabric);
    free(planned->ports);
    free(planned->ends.found);
    free(planned->ends.is_named);
    free(planned->ends.in_place_of);
    ARRAY_FREE(planned->conflicts);
}
