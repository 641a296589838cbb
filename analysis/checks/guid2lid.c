/* OpenSM's guid2lid cache against the plan and the fabric: what would the next SM do with it? */
#include "analysis/findings/area.h"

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

static void cite(const Guid2lidCheck *check, const Rule *rule, const Port *port, uint32_t line,
                 Label message)
{
    finding_add(check->findings, rule, port, "%s:%u: %s", check->guid2lid->file, line, message.text)
        ->line = line;
}

static bool is_repeated(Guid2lidCheck *check, const Guid2lidEntry *record, const Port *port)
{
    const uint32_t earlier = map_get(&check->lines_by_guid, record->guid);
    if (earlier != NONE) {
        cite(check, &rule_guid2lid_duplicate, port, record->line,
             label("GUID %s is also on line %u", guid_label(record->guid).text, earlier));
        return true;
    }
    map_put(&check->lines_by_guid, record->guid, record->line);
    for (uint32_t lid = record->first; lid <= record->last; lid++) {
        if (check->line_of_lid[lid]) {
            cite(check, &rule_guid2lid_duplicate, port, record->line,
                 label("LID %s is also on line %u", lid_label(lid).text, check->line_of_lid[lid]));
            return true;
        }
        check->line_of_lid[lid] = record->line;
    }
    return false;
}

/* Why the plan forbids the record; empty if it does not. */
static Label objection(const Guid2lidCheck *check, const Guid2lidEntry *record, const Port *port,
                       uint32_t count)
{
    const LidPlan *plan = check->placement->plan;
    if (lid_plan_reserved_range(plan, record->first, count))
        return label("which is reserved");
    if (!port)
        return (Label){""};
    const PortId id = port_id(check->fabric, port);
    const LidClass *lid_class = placement_class(check->placement, id);
    if (lid_class &&
        !lid_plan_class_holds(plan, check->placement->class_of[id], record->first, count))
        return label("but [%s] is %s", lid_class->name, lid_ranges_label(&lid_class->ranges).text);
    const Pin *given = lid_plan_pin_at(plan, record->first),
              *held = lid_plan_pin_at(plan, port->lid);
    if (given && placement_pin_matches(check->placement, given, check->fabric, port) == MATCH_NO)
        return label("which is pinned to '%s'", given->selector.items[0].text);
    if (held && held != given &&
        placement_pin_matches(check->placement, held, check->fabric, port) == MATCH_YES)
        return label("but it is pinned to %s", lid_label(held->lid).text);
    return (Label){""};
}

static void check_lids_of(const Guid2lidCheck *check, const Guid2lidEntry *record, const Port *port)
{
    const LidPlan *plan = check->placement->plan;
    const uint32_t count = (uint32_t)(record->last - record->first + 1);
    const uint32_t needed =
        !port ? 1
              : 1U << (plan->lmc_line && !port_on_switch(check->fabric, port) ? plan->lmc
                                                                              : port->lmc);
    const Label gets = label(
        "%s gets %s", port ? place_label(check->fabric, port).text : guid_label(record->guid).text,
        lid_range_label(record->first, record->last).text);
    const Label against = objection(check, record, port, port ? needed : count);
    if (count < needed || record->first % needed)
        cite(check, &rule_guid2lid_lmc, port, record->line,
             label("%s, but needs %u LIDs from a multiple of %u", gets.text, needed, needed));
    else if (*against.text)
        cite(check, &rule_guid2lid_off_plan, port, record->line,
             label("%s, %s", gets.text, against.text));
    else if (port && port_lid_count(port) && port->lid != record->first)
        cite(check, &rule_guid2lid_stale, port, record->line,
             label("%s, but has %s now", gets.text, port_lids_label(port).text));
}

static const Port *first_endpoint(const Fabric *fabric, const Node *node)
{
    NODE_PORTS_EACH (port, fabric, node)
        if (port_is_endpoint(fabric, port))
            return port;
    return node_port(fabric, node, 0);
}

static void check_record(Guid2lidCheck *check, const Guid2lidEntry *record)
{
    const Fabric *fabric = check->fabric;
    const Port *port = fabric_find_port(fabric, record->guid);
    const Node *node = port ? NULL : fabric_find_node(fabric, record->guid);
    if (is_repeated(check, record, port))
        return;
    const Port *meant = node ? first_endpoint(fabric, node) : NULL;
    if (!meant || !meant->guid) {
        check_lids_of(check, record, port);
        return;
    }
    check->covered[meant->node] = true;
    cite(check, &rule_guid2lid_node_guid, meant, record->line,
         label("%s is the node GUID of %s, whose port GUID is %s", guid_label(record->guid).text,
               place_label(fabric, meant).text, guid_label(meant->guid).text));
}

static void check_guid2lid(const Fabric *fabric, const Placement *placement,
                           const Guid2lid *guid2lid, Findings *findings)
{
    Guid2lidCheck check = {fabric,
                           placement,
                           guid2lid,
                           findings,
                           {0},
                           NEW(uint32_t, LID_SPACE),
                           NEW(bool, fabric->nodes.count)};
    ARRAY_EACH (const Guid2lidFlaw, flaw, guid2lid->flaws)
        cite(&check, &rule_guid2lid_malformed, NULL, flaw->line,
             flaw->count > 1
                 ? label("%s (and %s)", flaw->what, counted(flaw->count - 1, "more line").text)
                 : label("%s", flaw->what));
    ARRAY_EACH (const Guid2lidEntry, record, guid2lid->entries)
        check_record(&check, record);
    ARRAY_EACH (const PortId, id, fabric->endpoints) {
        const Port *port = fabric_port(fabric, *id);
        if (port->guid && !check.covered[port->node] &&
            map_get(&check.lines_by_guid, port->guid) == NONE)
            finding_add(findings, &rule_guid2lid_missing, port,
                        "%s has no record for %s, port GUID %s", guid2lid->file,
                        place_label(fabric, port).text, guid_label(port->guid).text);
    }
    map_free(&check.lines_by_guid);
    free(check.line_of_lid);
    free(check.covered);
}

static void run(const Fabric *fabric, const AuditRequest *request, Audit *audit)
{
    check_guid2lid(fabric, &audit->placement, request->guid2lid, &audit->findings);
}

const AreaKind area_guid2lid = {
    .name = "guid2lid",
    .use = AREA_WITH_INPUT,
    .needs = PART_TOPOLOGY,
    .is_unlisted = true,
    .run = run,
    .rules = RULES(&rule_guid2lid_malformed, &rule_guid2lid_node_guid, &rule_guid2lid_missing,
                   &rule_guid2lid_duplicate, &rule_guid2lid_lmc, &rule_guid2lid_off_plan,
                   &rule_guid2lid_stale),
};
