#include "report/html/sections.h"

#include "analysis/list/list.h"
#include "report/html/markup.h"
#include "topo/model/chassis.h"
#include "topo/model/names.h"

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
           !port_node(fabric, port)->is_built_in;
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
