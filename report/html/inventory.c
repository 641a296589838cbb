#include "report/html/sections.h"

#include "analysis/list/list.h"
#include "report/document/document.h"
#include "report/html/markup.h"
#include "topo/model/chassis.h"
#include "topo/model/names.h"

/* The findings of one rule and severity that have one remedy. */
typedef struct {
    Severity severity;
    const char *rule, *remedy;
    uint32_t count;
} Remedy;

static void write_remedies(FILE *out, const Findings *findings, size_t count)
{
    static const Column columns[] = {
        {NULL, "RULE", FIELD(Remedy, rule)},
        {NULL, "LEVEL", FIELD(Remedy, severity), .name_of = severity_name},
        {NULL, "FINDINGS", FIELD(Remedy, count)},
        {NULL, "WHAT TO DO", FIELD(Remedy, remedy)}};
    AUTO_FREE ARRAY(Remedy) remedies = {0};
    AUTO(map_free) Map indices = {0};
    for (const Finding *finding = findings->items; finding < findings->items + count; finding++) {
        const uint64_t key =
            hash_mix((uintptr_t)finding->rule + finding->severity) + (uintptr_t)finding->remedy;
        const uint32_t index = map_number(&indices, key);
        if (index >= remedies.count)
            ARRAY_PUSH(remedies,
                       (Remedy){finding->severity, finding->rule->name, .remedy = finding->remedy});
        remedies.items[index].count++;
    }
    html_table(out, &(Table){"remedies", TABLE_COLUMNS(columns), TABLE_ITEMS(remedies)}, "Remedies",
               UNFOLDED_RESULTS);
}

static void write_causes(FILE *out, const Document *document)
{
    for (size_t index = 0; index < document->unwaived; index++) {
        if (!document->effects[index])
            continue;
        AUTO(text_free) Text line = {0};
        text_add(&line, "One cause: %s (%s).", document->audit.findings.items[index].message,
                 document->effects[index]);
        html_element(out, "p", text_of(&line));
    }
}

void html_findings(FILE *out, const Document *document)
{
    const Audit *audit = &document->audit;
    const Findings *findings = &audit->findings;
    const size_t unwaived = document->unwaived;
    const Table open = findings_table("findings", findings, 0, unwaived),
                waived = findings_table("waived", findings, unwaived, findings->count);
    if (unwaived) {
        write_remedies(out, findings, unwaived);
        write_causes(out, document);
        html_table(out, &open, "Findings, worst first", UNFOLDED_RESULTS);
    } else {
        html_element(out, "p", audit->complete ? "None." : "None in what could be read.");
    }
    if (waived.row_count)
        html_table(out, &waived, "Waived", UNFOLDED_INVENTORY);
}

static GETTER(get_tier)
{
    const Shape *shape = row->table->data;
    if (!shape->is_fat_tree)
        return cell_text(NULL);
    const uint32_t tier = shape->tiers.of[row->port->node];
    return cell_shown_as(row, cell_number(tier), tier_label(tier));
}

static GETTER(get_pod)
{
    const Shape *shape = row->table->data;
    const uint32_t pod = shape->pod_of[row->port->node];
    return cell_number_if(pod && pod <= shape->pod_count, pod);
}

static GETTER(get_cables)
{
    return cell_number(
        node_count_ports(row->fabric, port_node(row->fabric, row->port), port_has_cable));
}

static GETTER(get_adapters)
{
    return cell_number(switch_host_count(row->fabric, port_node(row->fabric, row->port)));
}

static void write_switches(FILE *out, const Fabric *fabric, const Shape *shape)
{
    static const Column columns[] = {
        {NULL, "SWITCH", .get = get_name},   {NULL, "TIER", .get = get_tier},
        {NULL, "POD", .get = get_pod},       {NULL, "LID", .get = get_lid},
        {NULL, "CABLES", .get = get_cables}, {NULL, "ADAPTERS", .get = get_adapters},
        {NULL, "GUID", .get = get_guid}};
    AUTO(table_free) Table table = {"switches", TABLE_COLUMNS(columns), .fabric = fabric,
                                    .data = shape};
    AUTO_FREE Indices nodes = nodes_by_name(fabric);
    NODES_EACH (node, fabric, nodes)
        if (node->type == NODE_SWITCH)
            ARRAY_PUSH(table.ids, node->first_port);
    table.row_count = table.ids.count;
    html_table(out, &table, "Switches", UNFOLDED_INVENTORY);
}

static bool is_host_port(const Fabric *fabric, const Port *port)
{
    return !port_on_switch(fabric, port) && port_is_present(fabric, port) &&
           !node_is_built_in(fabric, port_node(fabric, port));
}

void html_inventory(FILE *out, const Fabric *fabric, const Shape *shape, const Placement *placement)
{
    static const Column columns[] = {{NULL, "ADAPTER", .get = get_place},
                                     {NULL, "ON", get_place, .argument = FAR},
                                     {NULL, "RATE", .get = get_rate},
                                     {NULL, "LID", .get = get_lid},
                                     {NULL, "PORT GUID", .get = get_port_guid}};
    static const struct {
        const List *list;
        const char *caption;
    } extras[] = {{&list_sms, "Subnet managers"},
                  {&list_firmware, "Firmware"},
                  {&list_phy, "Cables and bit errors"}};
    write_switches(out, fabric, shape);
    AUTO(table_free) Table ports =
        table_of_ports((Table){"adapters", TABLE_COLUMNS(columns), .fabric = fabric}, is_host_port);
    html_table(out, &ports, "Adapter ports", UNFOLDED_INVENTORY);
    for (size_t i = 0; i < COUNT_OF(extras); i++) {
        if (extras[i].list->needs & ~fabric->parts)
            continue;
        AUTO(table_free) Table table = list_table(extras[i].list, fabric, placement);
        html_table(out, &table, extras[i].caption, UNFOLDED_INVENTORY);
    }
}
