/* The audit against a LID plan. */
#include "analysis/findings/area.h"

#include "analysis/table/columns.h"
#include "io/plan/plan_files.h"
#include "topo/model/labels.h"
#include "topo/model/names.h"

#define FULL_PERCENT 90

static const Rule rule_lid_out_of_range = {
    .name = "lid-out-of-range",
    .severity = SEVERITY_ERROR,
    .rank = 230,
    .meaning = "The port has a LID outside the ranges of its class in the plan.",
    .remedy = "Write a cache with 'fabscan --plan PLAN --export guid2lid', give it to every SM, "
              "and restart them with -x.",
};

static const Rule rule_lid_reserved = {
    .name = "lid-reserved",
    .severity = SEVERITY_ERROR,
    .rank = 240,
    .meaning = "The port owns a LID that the plan reserves.",
    .remedy = "Write a cache with 'fabscan --plan PLAN --export guid2lid', give it to every SM, "
              "and restart them with -x.",
};

static const Rule rule_lid_pin = {
    .name = "lid-pin",
    .severity = SEVERITY_ERROR,
    .rank = 250,
    .meaning = "The plan pins a LID to a port, and that port has another or is not on the fabric.",
    .remedy =
        "Correct the pin, or give the SMs a cache from 'fabscan --plan PLAN --export guid2lid'.",
};

static const Rule rule_lid_lmc = {
    .name = "lid-lmc",
    .severity = SEVERITY_ERROR,
    .rank = 260,
    .meaning = "An adapter port's LMC is not the one that the plan asks for.",
    .remedy = "Set the same lmc in the configuration of every SM, standbys included.",
};

static const Rule rule_lid_unmatched = {
    .name = "lid-unmatched",
    .severity = SEVERITY_ERROR,
    .rank = 270,
    .meaning = "No class of the plan matches this port. A host that has not set its node "
               "description shows the adapter's factory name.",
    .remedy = "Add it to a class, set its description (rdma-ndd), or put 'unmatched = warn' under "
              "[plan].",
};

static const Rule rule_lid_range_full = {
    .name = "lid-range-full",
    .severity = SEVERITY_WARNING,
    .rank = 420,
    .meaning = "At least 90% of a class's LIDs are taken or needed.",
    .remedy = "Give the class more LIDs before you add hosts.",
};

static const Rule rule_plan_unused_class = {
    .name = "plan-unused-class",
    .severity = SEVERITY_WARNING,
    .rank = 430,
    .meaning = "No port belongs to this class. Its hosts are down, a selector is misspelt, or an "
               "earlier class takes them.",
    .remedy = "Compare its selectors with the names in 'fabscan --list lids'.",
};

typedef struct {
    const Fabric *fabric;
    const Placement *placement;
    const LidPlan *plan;
    Findings *findings;
} LidPlanCheck;

/* The details of each finding. What does not apply is NULL. */
typedef struct {
    const LidPlan *plan;
    const LidClass *lid_class;
    const ClassUse *use;
    const LidRange *reserved;
    const Pin *pin;
} Violation;

static void describe_pin(Text *text, const Fabric *fabric, const Port *port, const Pin *pin)
{
    const Port *owner = fabric_lid_owner(fabric, pin->lid);
    if (port)
        text_add(text, "%s has LID %s, but", place_label(fabric, port).text,
                 lid_label(port->lid).text);
    else
        text_add(text, "no port matches '%s', which", pin->selector.items[0].text);
    text_add(text, " is pinned to %s", lid_label(pin->lid).text);
    if (owner && owner != port)
        text_add(text, ", which %s has", place_label(fabric, owner).text);
}

static DESCRIBE(describe_violation)
{
    const Violation *found = finding->details;
    const LidClass *lid_class = found->lid_class;
    if (found->pin)
        describe_pin(text, fabric, port, found->pin);
    else if (found->use)
        text_add(text, "[%s] has %s; %u are in use and its ports need %u", lid_class->name,
                 counted(found->use->size, "LID").text, found->use->used, found->use->needed);
    else if (!port)
        text_add(text, "no port belongs to [%s]", lid_class->name);
    else if (found->reserved)
        text_add(text, "%s has LID %s, but %s is reserved", place_label(fabric, port).text,
                 port_lids_label(port).text,
                 lid_range_label(found->reserved->first, found->reserved->last).text);
    else if (lid_class)
        text_add(text, "%s has LID %s, but [%s] is %s", place_label(fabric, port).text,
                 port_lids_label(port).text, lid_class->name,
                 lid_ranges_label(&lid_class->ranges).text);
    else
        text_add(text, "%s has LMC %u, but the plan says %u", place_label(fabric, port).text,
                 port->lmc, found->plan->lmc);
    text_add(text, " (%s:%u)", found->plan->file, finding->line);
}

static DESCRIBE(describe_unmatched)
{
    text_add(text, "%s", place_label(fabric, port).text);
    if (port_lid_count(port))
        text_add(text, " has LID %s and", port_lids_label(port).text);
    text_add(text, " matches no class of %s", ((const Violation *)finding->details)->plan->file);
}

static Finding *cite(const LidPlanCheck *check, const Rule *rule, const Port *port, uint32_t line,
                     Violation found)
{
    Finding *finding =
        finding_add(check->findings, rule, port,
                    rule == &rule_lid_unmatched ? describe_unmatched : describe_violation);
    found.plan = check->plan;
    finding->line = line;
    return WITH_DETAILS(finding, found);
}

static void check_range(const LidPlanCheck *check, const Port *port)
{

    const LidClass *lid_class = placement_class(check->placement, port_id(check->fabric, port));
    const LidRange *reserved =
        lid_plan_reserved_range(check->plan, port->lid, port_lid_count(port));
    if (reserved)
        cite(check, &rule_lid_reserved, port, reserved->line, (Violation){.reserved = reserved});
    else if (placement_is_stray(check->placement, check->fabric, port))
        cite(check, &rule_lid_out_of_range, port, lid_class->ranges.items[0].line,
             (Violation){.lid_class = lid_class});
}

static void check_port(const LidPlanCheck *check, const Port *port)
{
    const LidPlan *plan = check->plan;
    const Fabric *fabric = check->fabric;
    if (check->placement->class_of[port_id(fabric, port)] == CLASS_NONE &&
        plan->unmatched != UNMATCHED_IGNORE)
        cite(check, &rule_lid_unmatched, port, 0, (Violation){0})->severity =
            plan->unmatched == UNMATCHED_WARN ? SEVERITY_WARNING : SEVERITY_ERROR;
    if (!port_lid_count(port))
        return;
    check_range(check, port);
    if (plan->lmc_line && port->has_lmc && port->lmc != plan->lmc && !port_on_switch(fabric, port))
        cite(check, &rule_lid_lmc, port, plan->lmc_line, (Violation){0});
}

/* A pin that matches several ports, as on a host with two, is met by any one of them. */
typedef struct {
    bool is_met;
    const Port *wrong; /* the first that matches, with another LID */
} PinState;

static void check_pin(const LidPlanCheck *check, const Pin *pin, const Port *wrong,
                      bool may_be_unseen)
{
    const Fabric *fabric = check->fabric;
    const Port *owner = fabric_lid_owner(fabric, pin->lid);
    if (owner && owner->lid == pin->lid &&
        placement_pin_matches(check->placement, pin, fabric, owner) != MATCH_NO)
        return;
    if (wrong || !may_be_unseen)
        cite(check, &rule_lid_pin, wrong, pin->line, (Violation){.pin = pin});
}

static void check_pins(const LidPlanCheck *check)
{
    const Fabric *fabric = check->fabric;
    const Pin *pins = check->plan->pins.items;
    AUTO_FREE PinState *states = NEW(PinState, check->plan->pins.count);
    AUTO_FREE Indices matching = {0};
    bool lacks_a_name = false;
    PORTS_EACH (port, fabric, fabric->endpoints) {
        lacks_a_name |= !node_has_name(port_node(fabric, port));
        placement_find_pins(check->placement, fabric, port, &matching);
        ARRAY_EACH (const uint32_t, index, matching) {
            states[*index].is_met |= port->lid == pins[*index].lid || !port->has_lid;
            states[*index].wrong = states[*index].wrong ? states[*index].wrong : port;
        }
    }
    const bool hides_nodes = fabric_may_hide_nodes(fabric);
    for (size_t index = 0; index < check->plan->pins.count; index++)
        if (!states[index].is_met)
            check_pin(check, &pins[index], states[index].wrong,
                      hides_nodes ||
                          (lacks_a_name && selector_needs_name(pins[index].selector.items)));
}

static void check_class(const LidPlanCheck *check, const LidClass *lid_class, const ClassUse *use)
{
    if (!use->ports && !fabric_has_holes(check->fabric, PART_TOPOLOGY))
        cite(check, &rule_plan_unused_class, NULL, lid_class->line,
             (Violation){.lid_class = lid_class});
    else if (use->ports &&
             (uint64_t)MAX(use->used, use->needed) * 100 >= (uint64_t)use->size * FULL_PERCENT)
        cite(check, &rule_lid_range_full, NULL, lid_class->ranges.items[0].line,
             (Violation){.lid_class = lid_class, .use = use});
}

/* The plan names an LMC, and the source cannot tell whether the adapters have it. */
static bool lmc_is_unverifiable(const Fabric *fabric, const LidPlan *plan)
{
    bool unknown = false, odd_lid = false;
    PORTS_EACH (port, fabric, fabric->endpoints) {
        if (port_lid_count(port) && !port_on_switch(fabric, port)) {
            unknown |= !port->has_lmc;
            odd_lid |= port->lid & 1;
        }
    }
    /* An SM gives all adapters one LMC, so a single odd LID shows that it is 0. */
    return plan->lmc_line && unknown && !(odd_lid && plan->lmc == 0);
}

static void run(const Fabric *fabric, Audit *audit)
{
    const Placement *placement = &audit->placement;
    const LidPlanCheck check = {fabric, placement, placement->plan, &audit->findings};
    PORTS_EACH (port, fabric, fabric->endpoints)
        check_port(&check, port);
    check_pins(&check);
    for (size_t index = 0; index < check.plan->classes.count; index++)
        check_class(&check, &check.plan->classes.items[index], &placement->use[index]);
    audit->lmc_unknown = lmc_is_unverifiable(fabric, check.plan);
    if (audit->lmc_unknown)
        strings_add(&audit->lacking, "the source does not hold the LMC, which the plan asks for.");
}

static const LidClass *class_of(const Row *row)
{
    return &row->table->placement->plan->classes.items[row->index];
}

static GETTER(get_class)
{
    return cell_text(class_of(row)->name);
}

static uint64_t first_lid_in(const char *ranges)
{
    return strtoull(ranges, NULL, 0);
}

static GETTER(get_ranges)
{
    Cell cell = cell_label(row, lid_ranges_label(&class_of(row)->ranges));
    cell.scale = first_lid_in;
    return cell;
}

static GETTER(get_free)
{
    const ClassUse *use = row->item;
    return cell_number(use->size - use->used);
}

static const Column class_columns[] = {
    {"class", "CLASS", .get = get_class},          {"lids", "RANGE", .get = get_ranges},
    {"ports", "PORTS", FIELD(ClassUse, ports)},    {"size", "SIZE", FIELD(ClassUse, size)},
    {"used", "USED", FIELD(ClassUse, used)},       {"free", "FREE", .get = get_free},
    {"strays", "STRAYS", FIELD(ClassUse, strays)},
};

static AreaFact summarize(const Audit *audit)
{
    const Placement *placement = &audit->placement;
    const Table classes = {"classes",
                           TABLE_COLUMNS(class_columns),
                           .row_count = placement->plan->classes.count,
                           .placement = placement,
                           .items = placement->use,
                           .item_size = sizeof(ClassUse)};
    return (AreaFact){"LID plan", .caption = "Classes of the plan", .table = classes,
                      .precedes_findings = true};
}

static READ_INPUT(read_plan)
{
    return lid_plan_read(paths->items[0], error);
}

static void free_plan(void *plan)
{
    lid_plan_free(plan);
}

const AreaKind area_plan = {
    .name = "plan",
    .use = AREA_WITH_INPUT,
    .needs = PART_TOPOLOGY,
    .shows_all = true,
    .input = {"check-lid-plan", "PLAN", "audit LIDs against a plan", "LID plan",
              .starts_audit = true, .brings = AREA_BIT(LIDS), .read = read_plan, .free = free_plan},
    .run = run,
    .summarize = summarize,
    .rules = RULES(&rule_lid_out_of_range, &rule_lid_reserved, &rule_lid_pin, &rule_lid_lmc,
                   &rule_lid_unmatched, &rule_lid_range_full, &rule_plan_unused_class),
};
