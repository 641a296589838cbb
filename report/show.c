#include "report/reports.h"

#include "analysis/audit/node_details.h"
#include "analysis/list/list.h"
#include "analysis/table/counter_columns.h"
#include "report/document/document.h"
#include "report/output/json_values.h"
#include "topo/model/labels.h"
#include "topo/model/names.h"

#include <string.h>

#define FINDINGS_SHOWN 10

static void write_identity(Output *output, const NodeDetails *shown, const Placement *placement)
{
    const Fabric *fabric = shown->fabric;
    const Node *node = fabric_node(fabric, shown->nodes.items[0]);
    AUTO_FREE char *raw = text_printable(node->description);
    if (node->type == NODE_SWITCH && shown->ports.count == 1)
        output_print(output, "Port %u of ", fabric_port(fabric, shown->ports.items[0])->number);
    output_print(output, "%s: %s%s\n", node->label, node_kind_noun(node),
                 node->port_count_known
                     ? label(" with %s", counted(node->port_count, "port").text).text
                     : "");
    if (strcmp(node->label, node->whole_label) != 0)
        output_print(output, "  Whole name %s\n", node->name);
    if (node->alias && node->has_description)
        output_print(output, "  Calls itself %s\n", raw);
    output_print(output, "  GUID %s%s%s\n", node->guid ? guid_label(node->guid).text : "unknown",
                 node->system_guid && node->system_guid != node->guid
                     ? label(", system %s", guid_label(node->system_guid).text).text
                     : "",
                 node->device_id ? label(", device 0x%04x", node->device_id).text : "");
    ARRAY_EACH (const PortId, id, shown->endpoints) {
        const Port *port = fabric_port(fabric, *id);
        const LidClass *lid_class = placement_class(placement, *id);
        output_print(
            output, "  %sLID %s%s%s%s\n",
            port->number && node->port_count > 1 ? label("Port %u: ", port->number).text : "",
            port_lids_label(port).text, port_lid_count(port) ? label(" (%u)", port->lid).text : "",
            lid_class ? label(", class %s", lid_class->name).text : "",
            port->guid && port->guid != node->guid
                ? label(", port GUID %s", guid_label(port->guid).text).text
                : "");
    }
}

/* The rows of a list that stand for these ids. */
static void write_list(Output *output, const List *list, const NodeDetails *shown,
                       const Placement *placement, const Indices *ids)
{
    AUTO(table_free) Table all = list_table(list, shown->fabric, placement);
    Table chosen = all;
    chosen.ids = *ids;
    chosen.row_count = ids->count;
    output_table(output, &chosen);
}

static const Column endpoint_columns[] = {
    {NULL, "NAME", .get = get_place},
    {NULL, "LID", .get = get_lid},
    {NULL, "CLASS", .get = get_lid_class},
    {NULL, "PORT GUID", .get = get_port_guid},
};

static const Column port_columns[] = {
    {NULL, "PORT", .get = get_port},           {NULL, "STATE", .get = get_port_status},
    {NULL, "RATE", .get = get_rate},           {NULL, "MTU", .get = get_port_mtu},
    {NULL, "PEER", .get = get_peer},           {NULL, "PEER LID", get_lid, .argument = FAR},
    {NULL, "ERRORS", .get = get_cable_errors}, {NULL, "Gb/s OUT", .get = get_xmit_gbps},
    {NULL, "Gb/s IN", .get = get_rcv_gbps},
};

static void write_ports(Output *output, const NodeDetails *shown)
{
    const Fabric *fabric = shown->fabric;
    Column columns[COUNT_OF(port_columns)];
    memcpy(columns, port_columns, sizeof columns);
    columns[0].get = shown->nodes.count > 1 ? get_place : get_port;
    AUTO(table_free) Table table = {TABLE_COLUMNS(columns), .fabric = fabric, .is_terse = true};
    ARRAY_EACH (const PortId, id, shown->ports) {

        if (output->verbose || shown->ports.count == 1 ||
            !port_is_negligible(fabric, fabric_port(fabric, *id)))
            ARRAY_PUSH(table.ids, *id);
    }
    table.row_count = table.ids.count;
    if (table.row_count)
        output_table(output, &table);
}

static bool are_alike(const Fabric *fabric, const Detail *a, const Detail *b)
{
    const Port *first = fabric_port(fabric, a->port), *second = fabric_port(fabric, b->port);
    return first->node == second->node && !first->number == !second->number &&
           !strcmp(a->text, b->text);
}

/* ":1-16,21" for the ports that share the first one's text, which are then marked as listed. */
static Label ports_alike(const NodeDetails *shown, size_t first, bool *reported)
{
    const Detail *details = shown->lines.items;
    bool has[PORT_NUMBER_MAX + 2] = {false};
    Join list = {.separator = ","};
    for (size_t index = first; index < shown->lines.count; index++)
        if (are_alike(shown->fabric, &details[first], &details[index]))
            reported[index] = has[fabric_port(shown->fabric, details[index].port)->number] = true;
    for (unsigned from = 1, to; from <= PORT_NUMBER_MAX; from = to + 1) {
        for (to = from; has[from] && has[to + 1];)
            to++;
        if (has[from])
            join_add(&list, "%s%u%s", list.count ? "" : ":", from,
                     to > from ? label("-%u", to).text : "");
    }
    return join_label(&list);
}

static void write_details(Output *output, const NodeDetails *shown)
{
    const Fabric *fabric = shown->fabric;
    AUTO_FREE bool *reported = NEW(bool, shown->lines.count);
    Label last = {""};
    if (shown->lines.count)
        output_section(output);
    for (size_t index = 0; index < shown->lines.count; index++) {
        if (reported[index])
            continue;
        const Detail *detail = &shown->lines.items[index];
        const Node *node = port_node(fabric, fabric_port(fabric, detail->port));
        const Label ports = ports_alike(shown, index, reported);
        const Label place = label("%s%s", node->label, node->port_count > 1 ? ports.text : "");
        if (strcmp(place.text, last.text) != 0)
            output_print(output, "%s\n", (last = place).text);
        output_print(output, "  %s\n", detail->text);
    }
}

static void write_findings(Output *output, const NodeDetails *shown, const Audit *audit)
{
    const Findings *findings = &shown->findings;
    const size_t listed = output_limit(output, findings->count, FINDINGS_SHOWN);
    output_section(output);
    for (const Finding *finding = findings->items; finding && finding < findings->items + listed;
         finding++) {
        output_print(output, "%s: %s: %s\n",
                     finding->waived ? "waived" : severity_name(finding->severity),
                     finding->rule->name, finding->message);
        const bool is_last =
            finding + 1 == findings->items + listed || finding[1].remedy != finding->remedy;
        if (is_last && !finding->waived && finding->severity != SEVERITY_INFO)
            output_print(output, "  -> %s\n", finding->remedy);
    }
    output_omitted(output, "", findings->count - listed);
    ARRAY_EACH (char *const, sentence, shown->undecided)
        output_print(output, "Could not tell: %s\n", *sentence);
    output_print(output, "%s %s.\n", findings->count ? "Checked:" : "No findings here. Checked:",
                 audit->checked ? areas_label(audit->checked).text : "nothing");
}

static void write_text(Output *output, const NodeDetails *shown, const Subject *subject,
                       const Audit *audit, const Placement *placement)
{
    const Fabric *fabric = shown->fabric;
    output_section(output);
    if (shown->nodes.count == 1) {
        write_identity(output, shown, placement);
    } else {
        const Table table = {TABLE_COLUMNS(endpoint_columns),
                             .row_count = shown->endpoints.count,
                             .fabric = fabric,
                             .placement = placement,
                             .ids = shown->endpoints,
                             .is_terse = true};
        if (subject->is_one)
            output_print(output, "%s: host with %s\n",
                         node_first_word(fabric_node(fabric, shown->nodes.items[0])),
                         counted(shown->nodes.count, "adapter").text);
        else if (subject->is_list)
            output_print(output, "%s\n", counted(shown->nodes.count, "node").text);
        else
            output_print(output, "%zu nodes have this %s\n", shown->nodes.count,
                         subject->lid ? "LID" : "GUID");
        output_inset_table(output, &table, "  ");
    }
    write_ports(output, shown);
    write_details(output, shown);
    write_findings(output, shown, audit);
}

static bool open_detail(Row *row)
{
    row->port = fabric_port(row->fabric, ((const Detail *)row->item)->port);
    return true;
}

static const Column detail_columns[] = {
    {"name", NULL, .get = get_name},
    {"port", NULL, .get = get_port},
    {"guid", NULL, .get = get_guid},
    {"text", NULL, FIELD(Detail, text)},
};

static void write_tables(Output *output, const NodeDetails *shown, const Audit *audit,
                         const Placement *placement)
{
    const Fabric *fabric = shown->fabric;
    const Table findings = findings_table("findings", &shown->findings, 0, shown->findings.count);
    const Table details = {"details", TABLE_COLUMNS(detail_columns), .fabric = fabric,
                           TABLE_ITEMS(shown->lines), .open_row = open_detail};
    output_open_object(output, "show");
    write_list(output, &list_ports, shown, placement, &shown->ports);
    output_table(output, &findings);
    if (output_form(output) == FORM_TREE) {
        write_list(output, &list_nodes, shown, placement, &shown->nodes);
        write_list(output, &list_lids, shown, placement, &shown->endpoints);
        if (fabric->parts & PART_ERRORS)
            write_list(output, &list_counters, shown, placement, &shown->ports);
        if (fabric->parts & PART_SAMPLES)
            write_list(output, &list_traffic, shown, placement, &shown->ports);
        output_table(output, &details);
    }
    output_member(output, "checked", areas_json(audit->checked));
    output_member(output, "undecided", sentences_json(&shown->undecided));
    output_close_object(output);
}

bool report_subject(Output *output, const Fabric *fabric, const Subject *subject,
                    const Audit *audit, const Placement *placement)
{
    AUTO(node_details_free) NodeDetails shown = node_details_make(fabric, subject, audit);
    const bool is_decided = !shown.undecided.count;
    if (output_form(output) == FORM_PROSE)
        write_text(output, &shown, subject, audit, placement);
    else
        write_tables(output, &shown, audit, placement);
    return is_decided;
}
