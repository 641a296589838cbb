#include "report/document/document.h"

#include "analysis/table/columns.h"
#include "topo/model/labels.h"

static bool open_finding(Row *row)
{
    const Finding *finding = row->item;
    row->fabric = finding->absent.port ? finding->absent.fabric : row->fabric;
    row->port = finding->absent.port ? finding->absent.port : finding_port(finding);
    return true;
}

static GETTER(get_rule)
{
    return cell_text(((const Finding *)row->item)->rule->name);
}

static GETTER(get_subject_guid)
{
    const Finding *finding = row->item;
    return finding->guid ? cell_guid(finding->guid) : get_guid(row, NEAR);
}

static GETTER(get_subject_name)
{
    const Finding *finding = row->item;
    return finding->name ? cell_text(finding->name) : get_name(row, NEAR);
}

static GETTER(get_subject_port)
{
    const Finding *finding = row->item;
    const Port *absent = finding->absent.port;
    const int port = !absent ? finding->port : absent->number ? absent->number : -1;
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

static GETTER(get_hosts)
{
    return cell_hosts(&((const Finding *)row->item)->hosts);
}

static GETTER(get_caused_by)
{
    const Finding *finding = row->item;
    return cell_number_if(finding->caused_by != NONE, finding->caused_by);
}

static GETTER(get_waiver_reason)
{
    const Waiver *waiver = ((const Finding *)row->item)->waiver;
    return cell_text(waiver ? waiver->reason : NULL);
}

static GETTER(get_waived_until)
{
    const Waiver *waiver = ((const Finding *)row->item)->waiver;
    return cell_text(waiver && *waiver->until ? waiver->until : NULL);
}

static GETTER(get_crossing)
{
    const Finding *finding = row->item;
    return finding->scope ? cell_hosts(&finding->crossing) : cell_text(NULL);
}

static const char *scope_name(unsigned scope)
{
    static const char *const names[] = {
        [SCOPE_OWN] = "own", [SCOPE_ROUTES] = "routes", [SCOPE_FABRIC] = "fabric"};
    return scope < COUNT_OF(names) ? names[scope] : NULL;
}

static const Column finding_columns[] = {
    {"rule", "RULE", .get = get_rule},
    {"severity", "LEVEL", FIELD(Finding, severity), .name_of = severity_name},
    {"guid", NULL, .get = get_subject_guid},
    {"port", NULL, .get = get_subject_port},
    {"name", NULL, .get = get_subject_name},
    {"lid", NULL, .get = get_subject_lid},
    {"message", "FINDING", FIELD(Finding, message)},
    {"remedy", NULL, FIELD(Finding, remedy)},
    {"peer_name", NULL, get_name, .argument = FAR},
    {"peer_port", NULL, get_port, .argument = FAR},
    {"host_pairs", NULL, .get = get_host_pairs},
    {"line", NULL, FIELD(Finding, line), .zero_is_unknown = true},
    {"waived", NULL, FIELD(Finding, waived)},
    {"follow", NULL, FIELD(Finding, follow)},
    {"hosts", NULL, .get = get_hosts},
    {"caused_by", NULL, .get = get_caused_by},
    {"waiver_reason", NULL, .get = get_waiver_reason},
    {"waived_until", NULL, .get = get_waived_until},
    {"scope", NULL, FIELD(Finding, scope), .name_of = scope_name},
    {"crossed_by", NULL, .get = get_crossing},
};

Table findings_table(const char *key, const Findings *findings, size_t first, size_t end)
{
    return (Table){key,
                   TABLE_COLUMNS(finding_columns),
                   .row_count = end - first,
                   .fabric = findings->fabric,
                   .items = first < end ? findings->items + first : NULL,
                   .item_size = sizeof(Finding),
                   .open_row = open_finding};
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

static GETTER(get_wording)
{
    return cell_label(row, hole_label(row->fabric, row->item));
}

static const Column hole_columns[] = {
    {"what", NULL, .get = get_what},
    {"cause", NULL, FIELD(Hole, cause), .name_of = hole_cause_name},
    {"name", NULL, .get = get_name},
    {"port", NULL, .get = get_port},
    {"guid", NULL, .get = get_guid},
    {"message", "NOT READ", .get = get_wording},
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

static const Column rule_columns[] = {
    {"rule", "RULE", FIELD(Rule, name)},
    {"area", "AREA", .get = get_area},
    {"severity", "SEVERITY", FIELD(Rule, severity), .name_of = severity_name},
    {"meaning", NULL, FIELD(Rule, meaning)},
    {"remedy", NULL, FIELD(Rule, remedy)},
};

Table rules_table(const Rules *rules)
{
    return (Table){"explain", TABLE_COLUMNS(rule_columns), TABLE_ITEMS(*rules),
                   .open_row = open_rule};
}
