#include "topo/plan/lid_plan.h"

#include "topo/model/labels.h"
#include "topo/model/names.h"

#define RANGES_SHOWN 4

/* Returns whether any of them needs a name. */
static bool index_all(SelectorIndex *index, const Selectors *selectors)
{
    bool needs_name = false;
    ARRAY_EACH (const Selector, selector, *selectors) {
        selector_index_add(index, selector);
        needs_name |= selector_needs_name(selector);
    }
    return needs_name;
}

void lid_plan_index(LidPlan *plan)
{
    ARRAY_EACH (LidClass, lid_class, plan->classes) {
        lid_class->match_needs_name = index_all(&plan->class_selectors, &lid_class->match);
        lid_class->exclude_needs_name = index_all(&plan->class_selectors, &lid_class->exclude);
    }
    ARRAY_EACH (const Pin, pin, plan->pins)
        index_all(&plan->pin_selectors, &pin->selector);
}

void lid_plan_free(LidPlan *plan)
{
    if (!plan)
        return;
    ARRAY_EACH (LidClass, lid_class, plan->classes) {
        free(lid_class->name);
        ARRAY_FREE(lid_class->ranges);
        selectors_free(&lid_class->match);
        selectors_free(&lid_class->exclude);
    }
    ARRAY_EACH (Pin, pin, plan->pins)
        selectors_free(&pin->selector);
    ARRAY_FREE(plan->classes);
    ARRAY_FREE(plan->pins);
    ARRAY_FREE(plan->reserved);
    map_free(&plan->pins_by_lid);
    selector_index_free(&plan->class_selectors);
    selector_index_free(&plan->pin_selectors);
    free(plan->file);
    free(plan);
}

/* Goes through the selectors that match a port, list by list. */
typedef struct {
    Indices numbers;
    size_t next, list_end;
    bool is_nameless;
} Hits;

static Match next_list(Hits *hits, const Selectors *list, bool needs_name)
{
    const size_t first = hits->next;
    hits->list_end += list->count;
    while (hits->next < hits->numbers.count && hits->numbers.items[hits->next] < hits->list_end)
        hits->next++;
    return hits->next > first                ? MATCH_YES
           : needs_name && hits->is_nameless ? MATCH_UNKNOWN
                                             : MATCH_NO;
}

static uint32_t first_class(const LidPlan *plan, const Fabric *fabric, const Port *port,
                            NameForms forms)
{
    Hits hits = {.is_nameless = !node_has_name(port_node(fabric, port))};
    selector_index_find(&plan->class_selectors, fabric, port, forms, &hits.numbers);
    uint32_t found = CLASS_NONE;
    for (uint32_t index = 0; index < plan->classes.count && found == CLASS_NONE; index++) {
        const LidClass *lid_class = &plan->classes.items[index];
        const Match matched = next_list(&hits, &lid_class->match, lid_class->match_needs_name);
        const Match excluded = next_list(&hits, &lid_class->exclude, lid_class->exclude_needs_name);
        if (matched != MATCH_NO && excluded != MATCH_YES)
            found = matched == MATCH_YES && excluded == MATCH_NO ? index : CLASS_UNKNOWN;
    }
    ARRAY_FREE(hits.numbers);
    return found;
}

uint32_t lid_plan_class_of(const LidPlan *plan, const Fabric *fabric, const Port *port)
{
    const uint32_t index = first_class(plan, fabric, port, NAMES_WHOLE);
    return index == CLASS_NONE ? first_class(plan, fabric, port, NAMES_SHORT_TOO) : index;
}

uint32_t lid_plan_class_at(const LidPlan *plan, uint32_t lid)
{
    const uint32_t zone = lid <= LID_MAX ? plan->zones[lid] & ~(uint32_t)ZONE_RESERVED : ZONE_FREE;
    return zone == ZONE_FREE ? CLASS_NONE : zone;
}

bool lid_plan_reserves(const LidPlan *plan, uint32_t lid)
{
    return lid <= LID_MAX && (plan->zones[lid] & ZONE_RESERVED);
}

const LidRange *lid_plan_reserved_range(const LidPlan *plan, uint32_t first, uint32_t count)
{
    for (uint32_t lid = first; lid < first + count; lid++)
        if (lid_plan_reserves(plan, lid))
            return lid_ranges_touch(&plan->reserved, first, count);
    return NULL;
}

const Pin *lid_plan_pin_at(const LidPlan *plan, uint32_t lid)
{
    const uint32_t index = map_get(&plan->pins_by_lid, lid);
    return index == NONE ? NULL : &plan->pins.items[index];
}

bool lid_plan_class_holds(const LidPlan *plan, uint32_t class_index, uint32_t first, uint32_t count)
{
    for (uint32_t lid = first; lid < first + count; lid++)
        if (lid_plan_class_at(plan, lid) != class_index)
            return false;
    return true;
}

const LidRange *lid_ranges_touch(const LidRanges *ranges, uint32_t first, uint32_t count)
{
    ARRAY_EACH (const LidRange, range, *ranges)
        if (count && range->first < first + count && range->last >= first)
            return range;
    return NULL;
}

Label lid_ranges_label(const LidRanges *ranges)
{
    Join list = {.limit = RANGES_SHOWN};
    ARRAY_EACH (const LidRange, range, *ranges)
        join_add(&list, "%s", lid_range_label(range->first, range->last).text);
    return join_label(&list);
}

static NameForms *choose_pin_forms(const LidPlan *plan, const Fabric *fabric)
{
    NameForms *forms = NEW(NameForms, plan->pins.count);
    AUTO_FREE Indices pins = {0};
    for (size_t index = 0; index < plan->pins.count; index++)
        forms[index] = NAMES_SHORT_TOO;
    PORTS_EACH (port, fabric, fabric->endpoints) {
        selector_index_find(&plan->pin_selectors, fabric, port, NAMES_WHOLE, &pins);
        ARRAY_EACH (const uint32_t, index, pins)
            forms[*index] = NAMES_WHOLE;
    }
    return forms;
}

Placement placement_make(const LidPlan *plan, const Fabric *fabric)
{
    if (!plan)
        return (Placement){0};
    const Placement placement = {plan, NEW(uint32_t, fabric->ports.count),
                                 NEW(ClassUse, plan->classes.count),
                                 choose_pin_forms(plan, fabric)};
    ARRAY_EACH (const PortId, id, fabric->endpoints) {
        const Port *port = fabric_port(fabric, *id);
        const uint32_t index = placement.class_of[*id] = lid_plan_class_of(plan, fabric, port);
        if (index >= plan->classes.count)
            continue;
        placement.use[index].ports++;
        placement.use[index].needed += 1U << port->lmc;
        placement.use[index].strays += placement_is_stray(&placement, fabric, port);
    }
    for (uint32_t lid = 1; lid <= LID_MAX; lid++) {
        const uint32_t index = lid_plan_class_at(plan, lid);
        if (index != CLASS_NONE && !lid_plan_reserves(plan, lid)) {
            placement.use[index].size++;
            placement.use[index].used += fabric->lid_owner[lid] != NONE;
        }
    }
    return placement;
}

void placement_free(Placement *placement)
{
    free(placement->class_of);
    free(placement->use);
    free(placement->pin_forms);
    *placement = (Placement){0};
}

const LidClass *placement_class(const Placement *placement, PortId port)
{
    const LidPlan *plan = placement->plan;
    return plan && placement->class_of[port] < plan->classes.count
               ? &plan->classes.items[placement->class_of[port]]
               : NULL;
}

bool placement_is_stray(const Placement *placement, const Fabric *fabric, const Port *port)
{
    const PortId id = port_id(fabric, port);
    return placement_class(placement, id) &&
           !lid_plan_class_holds(placement->plan, placement->class_of[id], port->lid,
                                 port_lid_count(port));
}

Match placement_pin_matches(const Placement *placement, const Pin *pin, const Fabric *fabric,
                            const Port *port)
{
    return selector_match(&pin->selector.items[0], fabric, port,
                          placement->pin_forms[pin - placement->plan->pins.items]);
}

void placement_find_pins(const Placement *placement, const Fabric *fabric, const Port *port,
                         Indices *pins)
{
    const LidPlan *plan = placement->plan;
    selector_index_find(&plan->pin_selectors, fabric, port, NAMES_SHORT_TOO, pins);
    ARRAY_KEEP_IF(index, *pins,
                  placement_pin_matches(placement, &plan->pins.items[*index], fabric, port) ==
                      MATCH_YES);
}
