#include "analysis/cabling/faults.h"

#include "topo/model/chassis.h"

/* The cables of a switch, a chassis or a host that has no partner. */
typedef struct {
    CablingFault fault;
    uint32_t sockets; /* cables whose other end is on the fabric */
    uint32_t moved;
    bool is_host;
} AbsentUnit;

typedef struct {
    Cabling *cabling;
    const Comparison *comparison;
    ARRAY(AbsentUnit) units;
    Map unit_index;
} Finder;

const PlannedPort *planned_port(const Cabling *cabling, const Port *expected)
{
    return &cabling->planned_fabric.ports[port_id(cabling->comparison.expected, expected)];
}

size_t cable_switch_end(const Cabling *cabling, const CableMatch *cable)
{
    int merit[2];
    for (size_t end = 0; end < 2; end++) {
        const Node *node = planned_port(cabling, cable->expected[end])->found.node;
        merit[end] = node ? (node->type == NODE_SWITCH) * 3
                          : (cable->expected[end]->number > ADAPTER_PORTS_MAX) + 1;
    }
    return merit[1] > merit[0];
}

bool fault_is_lost_adapter(const Cabling *cabling, const CablingFault *fault)
{
    const CableMatch *cable = fault->difference->cable;
    return fault->kind == FAULT_MISSING && !fault->absent &&
           (planned_port(cabling, cable->expected[0])->found.result == LOOKUP_LOST ||
            planned_port(cabling, cable->expected[1])->found.result == LOOKUP_LOST);
}

/* What the node at this end is absent with. The name is also its identity. NULL if it is there, or
 * is only one adapter of a host. */
static const char *unit_name(const Comparison *comparison, const Port *end)
{
    const Absence *absence = &comparison->missing[end->node];
    const Node *node = port_node(comparison->expected, end);
    const Host *host = node_host(comparison->expected, node);
    if (absence->state == NODE_PRESENT)
        return NULL;
    if (absence->chassis != NONE)
        return comparison->expected->chassis.items[absence->chassis].name;
    if (!host)
        return node->name;
    return absence->state == NODE_GONE && host->name &&
                   !fabric_find_host(comparison->actual, host->name)
               ? host->name
               : NULL;
}

static AbsentUnit *unit_at(const Finder *finder, const Port *end)
{
    const uint32_t index =
        map_get(&finder->unit_index, (uintptr_t)unit_name(finder->comparison, end));
    return index < finder->units.count ? &finder->units.items[index] : NULL;
}

static void add_to_unit(Finder *finder, const Difference *difference, size_t end)
{
    const Comparison *comparison = finder->comparison;
    const CableMatch *cable = difference->cable;
    const Absence *absence = &comparison->missing[cable->expected[end]->node];
    const Node *node = port_node(comparison->expected, cable->expected[end]);
    const char *name = unit_name(comparison, cable->expected[end]);
    const bool is_missing =
        absence->state == NODE_GONE || (absence->has_left_its_place && node->host == NONE);
    /* Of a node that may be there, a cable that is known to be wrong is a fault of its own. */
    if (!name || difference->kind == DIFF_CABLE_SLOWER ||
        (end && name == unit_name(comparison, cable->expected[0])) ||
        (!is_missing && difference->kind != DIFF_CABLE_UNVERIFIED))
        return;
    if (map_number(&finder->unit_index, (uintptr_t)name) == finder->units.count)
        ARRAY_PUSH(finder->units,
                   (AbsentUnit){{is_missing ? FAULT_MISSING : FAULT_UNVERIFIED, difference,
                                 difference->doubt, name, .absent = node},
                                .is_host = node->host != NONE});
    AbsentUnit *unit = unit_at(finder, cable->expected[end]);
    ARRAY_PUSH(unit->fault.cables, (DifferenceId)(difference - comparison->differences.items));
    if (cable->sockets[!end] && !unit->sockets++) {
        unit->fault.difference = difference;
        unit->fault.absent = node;
        unit->fault.doubt = difference->doubt;
    }
    if (cable->state == MATCH_MOVED) {
        const Node *found = port_node(comparison->actual, cable->actual[end]);
        const Node *known = unit->fault.stand_in;
        const bool is_same =
            known == found || (known && found->host != NONE && known->host == found->host);
        unit->fault.stand_in =
            (!unit->moved++ || is_same) && !mapped_node(&comparison->pairing.backward, found)
                ? found
                : NULL;
    }
}

/* A host whose switches are gone too follows from those. One with other nodes in its places needs a
 * job for each of those cables, unless they are all of one host that the plan does not name. */
static bool is_reported(const AbsentUnit *unit)
{
    return unit && (unit->is_host ? unit->sockets > 1 &&
                                        (!unit->moved || (unit->fault.stand_in && unit->moved > 1))
                                  : unit->fault.cables.count > 1);
}

static bool is_part_of_a_unit(const Finder *finder, const Difference *difference)
{
    for (size_t end = 0; end < 2; end++) {
        const AbsentUnit *unit = unit_at(finder, difference->cable->expected[end]);
        if (is_reported(unit) &&
            (unit->fault.kind == FAULT_MISSING || difference->kind == DIFF_CABLE_UNVERIFIED))
            return true;
    }
    return false;
}

static void add_unit(Finder *finder, AbsentUnit *unit)
{
    CablingFault *fault = &unit->fault;
    if (!is_reported(unit)) {
        ARRAY_FREE(fault->cables);
        return;
    }
    fault->kind = fault->stand_in ? FAULT_MISPLACED : fault->kind;
    ARRAY_PUSH(finder->cabling->faults, *fault);
}

/* Whether a node at one end may only have another name than in the plan. A cable between two such
 * is then neither missing nor unplanned. */
static bool may_be_misnamed(const Cabling *cabling, const Difference *difference)
{
    const Comparison *comparison = &cabling->comparison;
    if (difference->cable)
        return cabling->misfit.count &&
               (!difference->cable->sockets[0] || !difference->cable->sockets[1]) &&
               difference->kind != DIFF_CABLE_SLOWER;
    if (!difference->actual)
        return false;
    const Port *ends[] = {difference->actual, port_peer(comparison->actual, difference->actual)};
    size_t unpaired = 0, in_place = 0;
    for (size_t end = 0; end < COUNT_OF(ends); end++) {
        const bool is_unpaired =
            ends[end] && !mapped_port(&comparison->pairing.backward, ends[end]);
        unpaired += is_unpaired;
        in_place += is_unpaired && cabling->planned_fabric.ends.in_place_of[ends[end]->node];
    }
    return (cabling->misfit.count && unpaired) || (unpaired == 2 && in_place);
}

static void add_cable_fault(Finder *finder, const Difference *difference)
{
    static const CablingFaultKind kinds[DIFF_KIND_COUNT] = {
        [DIFF_CABLE_MISSING] = FAULT_MISSING, [DIFF_CABLE_UNVERIFIED] = FAULT_UNVERIFIED,
        [DIFF_CABLE_MOVED] = FAULT_MISPLACED, [DIFF_CABLE_SWAPPED] = FAULT_SWAPPED,
        [DIFF_CABLE_SLOWER] = FAULT_RATE,     [DIFF_CABLE_ADDED] = FAULT_UNPLANNED};
    Cabling *cabling = finder->cabling;
    const CablingFaultKind kind = kinds[difference->kind];
    if (difference->actual && link_is_internal(finder->comparison->actual, difference->actual))
        return;
    if (may_be_misnamed(cabling, difference)) {
        cabling->unverified += kind != FAULT_UNPLANNED;
        return;
    }
    if (kind == FAULT_UNPLANNED && cabling->plan->is_partial) {
        cabling->unlisted++;
        return;
    }
    /* A cable that is both misplaced and slow is counted once. */
    *(kind == FAULT_MISSING      ? &cabling->missing
      : kind == FAULT_UNVERIFIED ? &cabling->unverified
      : kind == FAULT_UNPLANNED  ? &cabling->unplanned
                                 : &cabling->wrong) +=
        kind != FAULT_RATE || (difference->cable && difference->cable->state == MATCH_IN_PLACE);
    if (!(kind == FAULT_SWAPPED && difference->caused_by != NONE) &&
        !(difference->cable && is_part_of_a_unit(finder, difference)))
        ARRAY_PUSH(cabling->faults, (CablingFault){kind, difference, .doubt = difference->doubt});
}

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

/* Two switches that have each other's names look like a swap of all their cables. By NodeId: the
 * other switch of such a pair, or NONE. The caller frees it. */
static NodeId *exchanged_names_find(const Comparison *comparison)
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

static void note_exchanged_names(Cabling *cabling)
{
    const Fabric *fabric = cabling->comparison.actual;
    AUTO_FREE NodeId *exchanged = exchanged_names_find(&cabling->comparison);
    ARRAY_EACH (CablingFault, fault, cabling->faults) {
        const CableMatch *cables[] = {fault->difference->cable, fault->difference->partner};
        for (size_t i = 0; i < 4 && cables[i / 2] && !fault->absent &&
                           (fault->kind == FAULT_SWAPPED || fault->kind == FAULT_MISPLACED);
             i++) {
            const Port *socket = cables[i / 2]->sockets[i % 2];
            if (fault->exchanged[0] || !socket || exchanged[socket->node] == NONE)
                continue;
            const Node *a = port_node(fabric, socket),
                       *b = fabric_node(fabric, exchanged[socket->node]);
            const bool is_second = text_natural_order(a->label, b->label) > 0;
            fault->exchanged[is_second] = a;
            fault->exchanged[!is_second] = b;
        }
    }
}

Cabling cabling_audit(const Fabric *fabric, const CablingPlan *plan)
{
    Cabling cabling = {.plan = plan};
    cabling.comparison = comparison_make(pair_by_plan(plan, fabric, &cabling.planned_fabric));
    cabling.misfit = name_misfit_find(&cabling.planned_fabric.ends);
    Finder finder = {&cabling, .comparison = &cabling.comparison};
    ARRAY_EACH (const Difference, difference, cabling.comparison.differences)
        for (size_t end = 0; difference->cable && !cabling.misfit.count && end < 2; end++)
            add_to_unit(&finder, difference, end);
    ARRAY_EACH (const Difference, difference, cabling.comparison.differences)
        if (difference->kind >= DIFF_CABLE_MISSING)
            add_cable_fault(&finder, difference);
    ARRAY_EACH (AbsentUnit, unit, finder.units)
        add_unit(&finder, unit);
    note_exchanged_names(&cabling);

    cabling.unverified += cabling.planned = cabling.planned_fabric.cables_over_limit;
    ARRAY_EACH (const CableMatch, cable, cabling.comparison.cables.all)
        cabling.planned +=
            cable->state != MATCH_IN_PLACE || !link_is_internal(fabric, cable->actual[0]);
    cabling.correct = cabling.planned - cabling.wrong - cabling.missing - cabling.unverified;
    ARRAY_FREE(finder.units);
    map_free(&finder.unit_index);
    return cabling;
}

void cabling_free(Cabling *cabling)
{
    ARRAY_EACH (CablingFault, fault, cabling->faults)
        ARRAY_FREE(fault->cables);
    ARRAY_FREE(cabling->faults);
    comparison_free(&cabling->comparison);
    planned_fabric_free(&cabling->planned_fabric);
}
