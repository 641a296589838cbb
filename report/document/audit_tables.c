#include "report/document/audit_tables.h"

#include "analysis/table/columns.h"
#include "topo/model/labels.h"
#include "topo/model/local.h"

static bool open_finding(Row *row)
{
    const Finding *finding = row->item;
    row->fabric = finding->former ? finding->former_fabric : row->fabric;
    row->port = finding->former ? finding->former : finding_port(row->fabric, finding);
    return true;
}

static GETTER(get_rule)
{
    return cell_text(((const Finding *)row->item)->rule->name);
}

static GETTER(get_severity)
{
    return cell_text(severity_name(((const Finding *)row->item)->severity));
}

static GETTER(get_subject_guid)
{
    const Finding *finding = row->item;
    return finding->device ? cell_guid(finding->device->guid) : get_guid(row, NEAR);
}

static GETTER(get_subject_name)
{
    const Finding *finding = row->item;
    if (finding->planned_name)
        return cell_text(finding->planned_name);
    return finding->device ? cell_text(finding->device->name) : get_name(row, NEAR);
}

static GETTER(get_subject_port)
{
    const Finding *finding = row->item;
    const int port = !finding->former          ? finding->port
                     : finding->former->number ? finding->former->number
                                               : -1;
    return cell_number_if(port >= 0, (uint64_t)port);
}

static GETTER(get_subject_lid)
{
    return cell_lid(((const Finding *)row->item)->lid);
}

static GETTER(get_host_pairs)
{
    const Finding *finding = row->item;
    return cell_number_if(finding->has_host_pairs, finding->host_pairs);
}

static GETTER(get_line)
{
    const Finding *finding = row->item;
    return cell_number_if(finding->line, finding->line);
}

static const Column finding_columns[] = {
    {"rule", "RULE", .get = get_rule},
    {"severity", "LEVEL", .get = get_severity},
    {"guid", NULL, .get = get_subject_guid},
    {"port", NULL, .get = get_subject_port},
    {"name", NULL, .get = get_subject_name},
    {"lid", NULL, .get = get_subject_lid},
    {"message", "FINDING", FIELD(Finding, message)},
    {"remedy", NULL, FIELD(Finding, remedy)},
    {"peer_name", NULL, get_name, FAR},
    {"peer_port", NULL, get_port, FAR},
    {"host_pairs", NULL, .get = get_host_pairs},
    {"line", NULL, .get = get_line},
    {"waived", NULL, FIELD(Finding, waived)},
    {"follow", NULL, FIELD(Finding, follow)},
};

Table findings_table(const char *key, const Fabric *fabric, const Findings *findings, size_t first,
                     size_t end)
{
    return (Table){key,
                   TABLE_COLUMNS(finding_columns),
                   .row_count = end - first,
                   .fabric = fabric,
                   .items = first < end ? findings->items + first : NULL,
                   .item_size = sizeof(Finding),
                   .open_row = open_finding};
}

static const LidClass *class_of(const Row *row)
{
    return &row->table->placement->plan->classes.items[row->index];
}

static GETTER(get_class)
{
    return cell_text(class_of(row)->name);
}

static GETTER(get_ranges)
{
    return cell_label(row, lid_ranges_label(&class_of(row)->ranges));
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

Table classes_table(const Placement *placement)
{
    return (Table){"classes",
                   TABLE_COLUMNS(class_columns),
                   .row_count = placement->plan->classes.count,
                   .placement = placement,
                   .items = placement->use,
                   .item_size = sizeof(ClassUse)};
}

static bool open_hole(Row *row)
{
    const Hole *hole = row->item;
    if (hole->node != NONE)
        row->port = node_port(row->fabric, fabric_node(row->fabric, hole->node), hole->port);
    return hole_affects(hole, *(const Parts *)row->table->data);
}

static GETTER(get_what)
{
    return cell_text(((const Hole *)row->item)->kind->key);
}

static GETTER(get_cause)
{
    return cell_text(hole_cause_name(((const Hole *)row->item)->cause));
}

static GETTER(get_wording)
{
    return cell_label(row, hole_label(row->fabric, row->item));
}

static const Column hole_columns[] = {
    {"what", NULL, .get = get_what}, {"cause", NULL, .get = get_cause},
    {"name", NULL, get_name, NEAR},  {"port", NULL, get_port, NEAR},
    {"guid", NULL, get_guid, NEAR},  {"message", "NOT READ", .get = get_wording},
};

Table holes_table(const Fabric *fabric, const Parts *needs)
{
    return (Table){"unread",         TABLE_COLUMNS(hole_columns),
                   .fabric = fabric, TABLE_ITEMS(fabric->holes),
                   .data = needs,    .open_row = open_hole};
}

static bool open_rule(Row *row)
{
    row->item = *(const Rule *const *)row->item;
    return true;
}

static GETTER(get_area)
{
    return cell_text(area_kind(rule_area(row->item))->name);
}

static GETTER(get_rule_severity)
{
    return cell_text(severity_name(((const Rule *)row->item)->severity));
}

static const Column rule_columns[] = {
    {"rule", "RULE", FIELD(Rule, name)},
    {"area", "AREA", .get = get_area},
    {"severity", "SEVERITY", .get = get_rule_severity},
    {"meaning", NULL, FIELD(Rule, meaning)},
    {"remedy", NULL, FIELD(Rule, remedy)},
};

Table rules_table(const Rules *rules)
{
    return (Table){"explain", TABLE_COLUMNS(rule_columns), TABLE_ITEMS(*rules),
                   .open_row = open_rule};
}
