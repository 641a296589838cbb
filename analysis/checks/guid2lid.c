/* OpenSM's guid2lid cache against the plan and the fabric: what would the next SM do with it? */
#include "analysis/findings/area.h"

#include "io/plan/plan_files.h"
#include "topo/model/labels.h"

static const Rule rule_guid2lid_malformed = {
    .name = "guid2lid-malformed",
    .severity = SEVERITY_ERROR,
    .rank = 280,
    .meaning = "OpenSM will not read this guid2lid file as it was meant, and will not say so. Each "
               "record must be followed by an empty line, with Unix line ends.",
    .remedy = "Write the file again with 'fabscan --plan PLAN --export guid2lid'.",
};

static const Rule rule_guid2lid_node_guid = {
    .name = "guid2lid-node-guid",
    .severity = SEVERITY_ERROR,
    .rank = 290,
    .meaning = "A record names a node GUID. OpenSM looks up port GUIDs, so the port gets an "
               "arbitrary LID.",
    .remedy =
        "Use the port GUID, or write the file again with 'fabscan --plan PLAN --export guid2lid'.",
};

static const Rule rule_guid2lid_missing = {
    .name = "guid2lid-missing",
    .severity = SEVERITY_ERROR,
    .rank = 300,
    .meaning = "The guid2lid file has no record for this port. When it next needs a LID it takes "
               "the lowest free one, whatever the plan says.",
    .remedy = "Add it, switches included, or write the file again with 'fabscan --plan PLAN "
              "--export guid2lid'.",
};

static const Rule rule_guid2lid_duplicate = {
    .name = "guid2lid-duplicate",
    .severity = SEVERITY_ERROR,
    .rank = 310,
    .meaning = "Two records share a GUID or a LID. OpenSM drops one of them.",
    .remedy = "Remove one, or write the file again with 'fabscan --plan PLAN --export guid2lid'.",
};

static const Rule rule_guid2lid_lmc = {
    .name = "guid2lid-lmc",
    .severity = SEVERITY_ERROR,
    .rank = 320,
    .meaning = "A record does not hold the aligned range of 2^LMC LIDs that its port needs, so "
               "OpenSM renumbers the port.",
    .remedy = "Write the file again with 'fabscan --plan PLAN --export guid2lid'.",
};

static const Rule rule_guid2lid_off_plan = {
    .name = "guid2lid-off-plan",
    .severity = SEVERITY_ERROR,
    .rank = 330,
    .meaning = "A record gives its port a LID that the plan forbids.",
    .remedy = "Write the file again with 'fabscan --plan PLAN --export guid2lid'.",
};

static const Rule rule_guid2lid_stale = {
    .name = "guid2lid-stale",
    .severity = SEVERITY_WARNING,
    .rank = 440,
    .meaning = "A record differs from the LID that the port has now. An SM that starts from this "
               "file renumbers the port and breaks its connections.",
    .remedy = "Copy the master's guid2lid file to every standby, unless you mean to renumber.",
};

typedef struct {
    const Fabric *fabric;
    const Placement *placement;
    const Guid2lid *guid2lid;
    Findings *findings;
    Map lines_by_guid;
    uint32_t *line_of_lid;
    bool *covered; /* by NodeId: a record gives its node GUID */
} Guid2lidCheck;

/* The details of each finding. What does not apply is zero. */
typedef struct {
    const char *file;
    const Guid2lidEntry *record;
    const Guid2lidFlaw *flaw;
    uint32_t earlier_line, repeated_lid;
    uint32_t needed; /* LIDs */
    /* Why the plan forbids the record. */
    bool is_reserved;
    const LidClass *lid_class;
    const Pin *others_pin, *own_pin;
} RecordFault;

static DESCRIBE(describe_lids)
{
    const RecordFault *fault = finding->details;
    text_add(text, "%s gets %s, ",
             port ? place_label(fabric, port).text : guid_label(fault->record->guid).text,
             lid_range_label(fault->record->first, fault->record->last).text);
    if (fault->needed)
        text_add(text, "but needs %u LIDs from a multiple of %u", fault->needed, fault->needed);
    else if (fault->is_reserved)
        text_add(text, "which is reserved");
    else if (fault->lid_class)
        text_add(text, "but [%s] is %s", fault->lid_class->name,
                 lid_ranges_label(&fault->lid_class->ranges).text);
    else if (fault->others_pin)
        text_add(text, "which is pinned to '%s'", fault->others_pin->selector.items[0].text);
    else if (fault->own_pin)
        text_add(text, "but it is pinned to %s", lid_label(fault->own_pin->lid).text);
    else if (port)
        text_add(text, "but has %s now", port_lids_label(port).text);
}

static DESCRIBE(describe_fault)
{
    const RecordFault *fault = finding->details;
    if (finding->rule == &rule_guid2lid_missing) {
        text_add(text, "%s has no record for %s, port GUID %s", fault->file,
                 place_label(fabric, port).text, guid_label(port->guid).text);
        return;
    }
    text_add(text, "%s:%u: ", fault->file, finding->line);
    if (fault->flaw && fault->flaw->count > 1)
        text_add(text, "%s (and %s)", fault->flaw->what,
                 counted(fault->flaw->count - 1, "more line").text);
    else if (fault->flaw)
        text_add(text, "%s", fault->flaw->what);
    else if (fault->repeated_lid)
        text_add(text, "LID %s is also on line %u", lid_label(fault->repeated_lid).text,
                 fault->earlier_line);
    else if (fault->earlier_line)
        text_add(text, "GUID %s is also on line %u", guid_label(fault->record->guid).text,
                 fault->earlier_line);
    else if (finding->rule == &rule_guid2lid_node_guid)
        text_add(text, "%s is the node GUID of %s, whose port GUID is %s",
                 guid_label(fault->record->guid).text, place_label(fabric, port).text,
                 guid_label(port->guid).text);
    else
        describe_lids(text, fabric, port, finding);
}

static void cite(const Guid2lidCheck *check, const Rule *rule, const Port *port, RecordFault fault)
{
    fault.file = check->guid2lid->file;
    WITH_DETAILS(finding_add(check->findings, rule, port, describe_fault), fault)->line =
        fault.record ? fault.record->line
        : fault.flaw ? fault.flaw->line
                     : 0;
}

static bool is_repeated(Guid2lidCheck *check, const Guid2lidEntry *record, const Port *port)
{
    const uint32_t earlier = map_get(&check->lines_by_guid, record->guid);
    if (earlier != NONE) {
        cite(check, &rule_guid2lid_duplicate, port,
             (RecordFault){.record = record, .earlier_line = earlier});
        return true;
    }
    map_put(&check->lines_by_guid, record->guid, record->line);
    for (uint32_t lid = record->first; lid <= record->last; lid++) {
        if (check->line_of_lid[lid]) {
            cite(check, &rule_guid2lid_duplicate, port,
                 (RecordFault){.record = record,
                               .earlier_line = check->line_of_lid[lid],
                               .repeated_lid = lid});
            return true;
        }
        check->line_of_lid[lid] = record->line;
    }
    return false;
}

static bool plan_forbids(const Guid2lidCheck *check, const Port *port, uint32_t count,
                         RecordFault *fault)
{
    const Placement *placement = check->placement;
    const LidPlan *plan = placement->plan;
    const uint16_t first = fault->record->first;
    fault->is_reserved = lid_plan_reserved_range(plan, first, count);
    if (fault->is_reserved || !port)
        return fault->is_reserved;
    const PortId id = port_id(check->fabric, port);
    const Pin *given = lid_plan_pin_at(plan, first), *held = lid_plan_pin_at(plan, port->lid);
    if (placement_class(placement, id) &&
        !lid_plan_class_holds(plan, placement->class_of[id], first, count))
        fault->lid_class = placement_class(placement, id);
    else if (given && placement_pin_matches(placement, given, check->fabric, port) == MATCH_NO)
        fault->others_pin = given;
    else if (held && held != given &&
             placement_pin_matches(placement, held, check->fabric, port) == MATCH_YES)
        fault->own_pin = held;
    return fault->lid_class || fault->others_pin || fault->own_pin;
}

static void check_lids_of(const Guid2lidCheck *check, const Guid2lidEntry *record, const Port *port)
{
    const LidPlan *plan = check->placement->plan;
    const uint32_t count = (uint32_t)(record->last - record->first + 1);
    const uint32_t needed =
        !port ? 1
              : 1U << (plan->lmc_line && !port_on_switch(check->fabric, port) ? plan->lmc
                                                                              : port->lmc);
    RecordFault fault = {.record = record};
    if (count < needed || record->first % needed)
        cite(check, &rule_guid2lid_lmc, port, (RecordFault){.record = record, .needed = needed});
    else if (plan_forbids(check, port, port ? needed : count, &fault))
        cite(check, &rule_guid2lid_off_plan, port, fault);
    else if (port && port_lid_count(port) && port->lid != record->first)
        cite(check, &rule_guid2lid_stale, port, fault);
}

static void check_record(Guid2lidCheck *check, const Guid2lidEntry *record)
{
    const Fabric *fabric = check->fabric;
    const Port *port = fabric_find_port(fabric, record->guid);
    const Node *node = port ? NULL : fabric_find_node(fabric, record->guid);
    if (is_repeated(check, record, port))
        return;
    const Port *meant = node ? node_first_endpoint(fabric, node) : NULL;
    if (!meant || !meant->guid) {
        check_lids_of(check, record, port);
        return;
    }
    check->covered[meant->node] = true;
    cite(check, &rule_guid2lid_node_guid, meant, (RecordFault){.record = record});
}

static void run(const Fabric *fabric, Audit *audit)
{
    const Guid2lid *guid2lid = audit->request.inputs[AREA_GUID2LID];
    Guid2lidCheck check = {fabric,
                           &audit->placement,
                           guid2lid,
                           &audit->findings,
                           .line_of_lid = NEW(uint32_t, LID_SPACE),
                           .covered = NEW(bool, fabric->nodes.count)};
    ARRAY_EACH (const Guid2lidFlaw, flaw, guid2lid->flaws)
        cite(&check, &rule_guid2lid_malformed, NULL, (RecordFault){.flaw = flaw});
    ARRAY_EACH (const Guid2lidEntry, record, guid2lid->entries)
        check_record(&check, record);
    PORTS_EACH (port, fabric, fabric->endpoints)
        if (port->guid && !check.covered[port->node] &&
            map_get(&check.lines_by_guid, port->guid) == NONE)
            cite(&check, &rule_guid2lid_missing, port, (RecordFault){0});
    map_free(&check.lines_by_guid);
    free(check.line_of_lid);
    free(check.covered);
}

static void free_cache(void *cache)
{
    guid2lid_free(cache);
    free(cache);
}

static READ_INPUT(read_cache)
{
    Guid2lid *cache = NEW(Guid2lid, 1);
    if (guid2lid_read(paths->items[0], cache, error))
        return cache;
    free_cache(cache);
    return NULL;
}

const AreaKind area_guid2lid = {
    .name = "guid2lid",
    .use = AREA_WITH_INPUT,
    .needs = PART_TOPOLOGY,
    .is_unlisted = true,
    .input = {"guid2lid", "FILE", "OpenSM's cache, to audit or to build an export on", "guid2lid",
              .only_with = AREA_BIT(PLAN), .read = read_cache, .free = free_cache},
    .run = run,
    .rules = RULES(&rule_guid2lid_malformed, &rule_guid2lid_node_guid, &rule_guid2lid_missing,
                   &rule_guid2lid_duplicate, &rule_guid2lid_lmc, &rule_guid2lid_off_plan,
                   &rule_guid2lid_stale),
};
