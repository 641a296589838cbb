#include "topo/plan/lid_assignment.h"

#include "topo/model/labels.h"
#include "topo/model/names.h"

#define BLOCK_SIZES 8 /* one for each LMC */

typedef enum { LID_FREE, LID_TAKEN, LID_PINNED_TO_ABSENT } LidUse;

typedef struct {
    const Fabric *fabric;
    const Placement *placement;
    const LidPlan *plan;
    LidAssignment *result;
    uint8_t *use;        /* by LID: a LidUse */
    uint32_t *next_free; /* by zone and size of block: nothing below it is free */
} Work;

/* What a port needs: an aligned block in a class's ranges, in those of no class, or anywhere. */
typedef struct {
    uint32_t size, zone;
} Need;

#define ZONE_ANYWHERE CLASS_UNKNOWN

uint32_t lid_assignment_block(const LidAssignment *assignment, const Fabric *fabric,
                              const Port *port)
{
    return 1U << (port_on_switch(fabric, port) ? port->lmc : assignment->adapter_lmc);
}

uint32_t absent_port_block(const AbsentPort *absent)
{
    return (unsigned)(absent->record->last - absent->record->first + 1);
}

static Need need_of(const Work *work, const Port *port)
{
    return (Need){lid_assignment_block(work->result, work->fabric, port),
                  work->placement->class_of[port_id(work->fabric, port)]};
}

/* A port without a class may keep any LID, but is given one that the plan does not speak for. */
static Need relaxed(Need need)
{
    return (Need){need.size, need.zone == CLASS_NONE ? ZONE_ANYWHERE : need.zone};
}

static bool fits(const Work *work, Need need, uint32_t first)
{
    if (!first || first % need.size || first + need.size > LID_SPACE)
        return false;
    for (uint32_t lid = first; lid < first + need.size; lid++)
        if (work->use[lid] != LID_FREE || lid_plan_reserves(work->plan, lid))
            return false;
    return need.zone == ZONE_ANYWHERE ||
           lid_plan_class_holds(work->plan, need.zone, first, need.size);
}

static uint16_t take_block(Work *work, uint32_t first, uint32_t size)
{
    for (uint32_t lid = first; lid < first + size; lid++)
        work->use[lid] = LID_TAKEN;
    return (uint16_t)first;
}

/* The lowest block that fits, or 0. */
static uint16_t take_lowest(Work *work, Need need)
{
    const size_t classes = work->plan->classes.count;
    const size_t zone = need.zone < classes ? need.zone : classes + (need.zone == ZONE_ANYWHERE);
    uint32_t *from = &work->next_free[zone * BLOCK_SIZES + (size_t)__builtin_ctz(need.size)];
    while (*from <= LID_MAX && !fits(work, need, *from))
        *from += need.size;
    return *from <= LID_MAX ? take_block(work, *from, need.size) : 0;
}

static bool try_lid(Work *work, const Port *port, uint32_t first)
{
    const Need need = relaxed(need_of(work, port));
    uint16_t *lid = &work->result->lids[port_id(work->fabric, port)];
    if (*lid || !fits(work, need, first))
        return false;
    *lid = take_block(work, first, need.size);
    return true;
}

/* By pin: the port that already has its LID, or else the first by name that no other pin takes. */
static PortId *choose_pinned_ports(const Work *work)
{
    const Fabric *fabric = work->fabric;
    PortId *chosen = NEW(PortId, work->plan->pins.count);
    AUTO_FREE bool *is_chosen = NEW(bool, fabric->ports.count);
    AUTO_FREE Indices pins = {0};
    for (size_t index = 0; index < work->plan->pins.count; index++)
        chosen[index] = NONE;
    for (int any_lid = 0; any_lid < 2; any_lid++) {
        ARRAY_EACH (const PortId, id, work->result->order) {
            const Port *port = fabric_port(fabric, *id);
            if (!is_chosen[*id])
                placement_find_pins(work->placement, fabric, port, &pins);
            for (size_t i = 0; i < pins.count && !is_chosen[*id]; i++) {
                const uint32_t pin = pins.items[i];
                is_chosen[*id] = chosen[pin] == NONE &&
                                 (any_lid || work->plan->pins.items[pin].lid == port->lid);
                chosen[pin] = is_chosen[*id] ? *id : chosen[pin];
            }
        }
    }
    return chosen;
}

static bool assign_pins(Work *work, Error *error)
{
    const LidPlan *plan = work->plan;
    AUTO_FREE PortId *chosen = choose_pinned_ports(work);
    for (size_t index = 0; index < plan->pins.count; index++)
        if (chosen[index] == NONE)
            work->use[plan->pins.items[index].lid] = LID_PINNED_TO_ABSENT;
    bool fitted = true;
    for (size_t index = 0; fitted && index < plan->pins.count; index++) {
        const Pin *pin = &plan->pins.items[index];
        const Port *port = chosen[index] == NONE ? NULL : fabric_port(work->fabric, chosen[index]);
        fitted = !port || try_lid(work, port, pin->lid) ||
                 FAIL(error,
                      "%s:%u: %s cannot have LID %s: its %s must be aligned, lie in its class, "
                      "and be neither reserved nor pinned to another",
                      plan->file, pin->line, port_label(work->fabric, port).text,
                      lid_label(pin->lid).text, counted(need_of(work, port).size, "LID").text);
    }
    return fitted;
}

static void keep_right_lids(Work *work, bool with_class)
{
    PORTS_EACH (port, work->fabric, work->fabric->endpoints)
        if ((need_of(work, port).zone != CLASS_NONE) == with_class)
            try_lid(work, port, port->lid);
}

/* A record under a node's GUID is a mistake, unless that may also be the GUID of a port that is
 * down. */
static bool is_node_guid(const Fabric *fabric, uint64_t guid)
{
    const Node *node = fabric_find_node(fabric, guid);
    if (!node)
        return false;
    NODE_PORTS_EACH (port, fabric, node)
        if (!port_is_present(fabric, port))
            return false;
    return true;
}

/* Nothing tells an absent port's class but the range that its LID lies in. */
static Need need_of_absent(const Work *work, const AbsentPort *absent)
{
    uint32_t size = 1;
    while (size < absent_port_block(absent))
        size *= 2;
    return (Need){size, lid_plan_class_at(work->plan, absent->record->first)};
}

static void keep_absent(Work *work, AbsentPort *absent)
{
    const Guid2lidEntry *record = absent->record;
    for (uint32_t lid = record->first; lid <= record->last; lid++) {
        const Port *owner = fabric_lid_owner(work->fabric, lid);
        /* A pin that matches no port is presumably this one's. */
        const bool is_open = work->use[lid] == LID_FREE ||
                             (work->use[lid] == LID_PINNED_TO_ABSENT && lid == record->first);
        if (!is_open || lid_plan_reserves(work->plan, lid) ||
            (owner && need_of(work, owner).zone == CLASS_NONE))
            return;
    }
    absent->lid = take_block(work, record->first, absent_port_block(absent));
}

/* As in OpenSM, a GUID has one record. */
static void follow_old_file(Work *work, const Guid2lid *old)
{
    AUTO(map_free) Map seen = {0};
    ARRAY_EACH (const Guid2lidEntry, record, old->entries)
        if (!fabric_find_port(work->fabric, record->guid) &&
            !is_node_guid(work->fabric, record->guid) && map_tally(&seen, record->guid) == 1)
            ARRAY_PUSH(work->result->absent, (AbsentPort){record, 0});
    ARRAY_EACH (AbsentPort, absent, work->result->absent)
        keep_absent(work, absent);
    ARRAY_EACH (const Guid2lidEntry, record, old->entries) {
        const Port *port = fabric_find_port(work->fabric, record->guid);
        if (port && need_of(work, port).zone != CLASS_NONE)
            try_lid(work, port, record->first);
    }
}

static bool refuse_full(const Work *work, const Port *port, Error *error)
{
    const Need need = need_of(work, port);
    if (need.zone == CLASS_NONE)
        return FAIL(error, "%s matches no class, and no LID is free for it",
                    port_label(work->fabric, port).text);
    const LidClass *lid_class = &work->plan->classes.items[need.zone];
    uint32_t ports = 0, needed = 0, absent_ports = 0;
    ARRAY_EACH (const PortId, id, work->fabric->endpoints) {
        const Need other = need_of(work, fabric_port(work->fabric, *id));
        ports += other.zone == need.zone;
        needed += other.zone == need.zone ? other.size : 0;
    }
    ARRAY_EACH (const AbsentPort, absent, work->result->absent)
        absent_ports += absent->lid && need_of_absent(work, absent).zone == need.zone;
    return FAIL(error, "%s:%u: [%s] is too small: its %s need %s, and %s has no %s left for %s%s",
                work->plan->file, lid_class->ranges.items[0].line, lid_class->name,
                counted(ports, "port").text, counted(needed, "LID").text,
                lid_ranges_label(&lid_class->ranges).text, need.size > 1 ? "aligned block" : "LID",
                port_label(work->fabric, port).text,
                absent_ports ? label(". It also holds the LIDs of %s; take those that are gone for "
                                     "good out of the old file",
                                     counted(absent_ports, "absent port").text)
                                   .text
                             : "");
}

/* Blocks go first, because single LIDs fill any gap. */
static bool assign_the_rest(Work *work, bool with_class, Error *error)
{
    for (int singles = 0; singles < 2; singles++) {
        ARRAY_EACH (const PortId, id, work->result->order) {
            const Port *port = fabric_port(work->fabric, *id);
            const Need need = need_of(work, port);
            uint16_t *lid = &work->result->lids[*id];
            if (*lid || (need.zone != CLASS_NONE) != with_class || (need.size == 1) != singles)
                continue;
            if (!(*lid = take_lowest(work, need)) && !(*lid = take_lowest(work, relaxed(need))))
                return refuse_full(work, port, error);
        }
    }
    return true;
}

static bool assign_all(Work *work, const Guid2lid *old, Error *error)
{
    if (!assign_pins(work, error))
        return false;
    keep_right_lids(work, true);
    if (old)
        follow_old_file(work, old);
    if (!assign_the_rest(work, true, error))
        return false;
    keep_right_lids(work, false);
    if (!assign_the_rest(work, false, error))
        return false;
    ARRAY_EACH (AbsentPort, absent, work->result->absent)
        if (!absent->lid)
            absent->lid = take_lowest(work, need_of_absent(work, absent));
    return true;
}

static Indices endpoints_by_name(const Fabric *fabric)
{
    Indices nodes = nodes_by_name(fabric), order = {0};
    NODES_EACH (node, fabric, nodes)
        for (unsigned number = 0; number <= node->port_count; number++)
            if (port_is_endpoint(fabric, node_port(fabric, node, number)))
                ARRAY_PUSH(order, node->first_port + number);
    ARRAY_FREE(nodes);
    return order;
}

bool lid_assignment_make(LidAssignment *result, const Fabric *fabric, const Placement *placement,
                         const Guid2lid *old, Error *error)
{
    const LidPlan *plan = placement->plan;
    *result = (LidAssignment){.lids = NEW(uint16_t, fabric->ports.count),
                              .order = endpoints_by_name(fabric),
                              .adapter_lmc = plan->lmc};
    ARRAY_EACH (const Port, port, fabric->ports)
        if (!plan->lmc_line)
            result->adapter_lmc = MAX(result->adapter_lmc, port->lmc);
    Work work = {fabric,
                 placement,
                 plan,
                 result,
                 NEW(uint8_t, LID_SPACE),
                 NEW(uint32_t, (plan->classes.count + 2) * BLOCK_SIZES)};
    const bool fitted = assign_all(&work, old, error);
    free(work.use);
    free(work.next_free);
    return fitted;
}

void lid_assignment_free(LidAssignment *assignment)
{
    free(assignment->lids);
    ARRAY_FREE(assignment->order);
    ARRAY_FREE(assignment->absent);
}
