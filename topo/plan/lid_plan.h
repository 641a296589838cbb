/* A LID plan: which ports belong in which LID ranges. */
#pragma once

#include "topo/select/selector_index.h"

/* LidPlan.zones holds a class's index or ZONE_FREE, with ZONE_RESERVED or-ed in. */
#define ZONE_FREE 0x7FFF
#define ZONE_RESERVED 0x8000
/* What lid_plan_class_of gives in place of an index. */
#define CLASS_NONE NONE
#define CLASS_UNKNOWN (NONE - 1)

typedef struct {
    uint16_t first, last;
    uint32_t line;
} LidRange;

typedef ARRAY(LidRange) LidRanges;

typedef struct {
    char *name; /* printable */
    uint32_t line;
    LidRanges ranges;
    Selectors match, exclude;
    bool match_needs_name, exclude_needs_name;
} LidClass;

typedef struct {
    Selectors selector; /* exactly one */
    uint16_t lid;
    uint32_t line;
} Pin;

typedef enum { UNMATCHED_ERROR, UNMATCHED_WARN, UNMATCHED_IGNORE } Unmatched;

typedef struct {
    char *file; /* printable */
    ARRAY(LidClass) classes;
    ARRAY(Pin) pins;
    LidRanges reserved;
    Unmatched unmatched;
    uint8_t lmc;
    uint32_t lmc_line, unmatched_line; /* 0 if the plan does not say */
    uint16_t zones[LID_SPACE];
    Map pins_by_lid;
    SelectorIndex class_selectors; /* class by class: its `match`, then its `exclude` */
    SelectorIndex pin_selectors;   /* numbered as the pins are */
} LidPlan;

/* Called once, when all classes and pins are there. */
void lid_plan_index(LidPlan *plan);
void lid_plan_free(LidPlan *plan);
/* Short names are tried only for a port that no class takes without them, so that a plan which
 * was written before there were any keeps its meaning. */
uint32_t lid_plan_class_of(const LidPlan *plan, const Fabric *fabric, const Port *port);
/* The class whose range holds the LID, or CLASS_NONE. */
uint32_t lid_plan_class_at(const LidPlan *plan, uint32_t lid);
bool lid_plan_reserves(const LidPlan *plan, uint32_t lid);
/* The first reserved range that these LIDs touch, or NULL. */
const LidRange *lid_plan_reserved_range(const LidPlan *plan, uint32_t first, uint32_t count);
/* The pin that names this LID, or NULL. */
const Pin *lid_plan_pin_at(const LidPlan *plan, uint32_t lid);
/* Whether all these LIDs lie in the class's ranges. */
bool lid_plan_class_holds(const LidPlan *plan, uint32_t class_index, uint32_t first,
                          uint32_t count);
/* The first of the ranges that these LIDs touch, or NULL. */
const LidRange *lid_ranges_touch(const LidRanges *ranges, uint32_t first, uint32_t count);
Label lid_ranges_label(const LidRanges *ranges);

typedef struct {
    uint32_t size;   /* LIDs in its ranges that are not reserved */
    uint32_t used;   /* of those, owned by any port */
    uint32_t ports;  /* that belong to the class */
    uint32_t needed; /* LIDs that those ports take */
    uint32_t strays; /* of those ports, how many have LIDs elsewhere */
} ClassUse;

/* A plan laid over a fabric. It borrows both. */
typedef struct {
    const LidPlan *plan;
    uint32_t *class_of;   /* by PortId; set for endpoints */
    ClassUse *use;        /* by class */
    NameForms *pin_forms; /* by pin: short names count only if it matches no port without them */
} Placement;

Placement placement_make(const LidPlan *plan, const Fabric *fabric);
void placement_free(Placement *placement);
/* NULL if the port has no class, or `placement` has no plan. */
const LidClass *placement_class(const Placement *placement, PortId port);
bool placement_is_stray(const Placement *placement, const Fabric *fabric, const Port *port);

/* Sets `pins` to the indices of those that match the port, in order. */
void placement_find_pins(const Placement *placement, const Fabric *fabric, const Port *port,
                         Indices *pins);
Match placement_pin_matches(const Placement *placement, const Pin *pin, const Fabric *fabric,
                            const Port *port);
