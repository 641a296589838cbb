/* The lists of nodes, ports, links and LIDs. */
#include "analysis/list/list.h"

#include "topo/model/labels.h"
#include "topo/model/names.h"

static bool open_node(Row *row)
{
    row->port = node_port(row->fabric, row->item, 0);
    return true;
}

static GETTER(get_short_name)
{
    const Node *node = row->item;
    return cell_text(node_has_name(node) ? node->short_name : NULL);
}

static GETTER(get_port_count)
{
    const Node *node = row->item;
    return cell_number_if(node->port_count_known, node->port_count);
}

static GETTER(get_cabled_ports)
{
    size_t cabled = 0;
    NODE_PORTS_EACH (port, row->fabric, (const Node *)row->item)
        cabled += port->peer != NONE;
    return cell_number(cabled);
}

static GETTER(get_aggregation)
{
    return cell_bool(node_is_aggregation(row->item));
}

static const Column node_columns[] = {
    {"name", "NAME", .get = get_name},
    {"guid", "GUID", .get = get_guid},
    {"type", "TYPE", FIELD(Node, type), .name_of = node_type_name},
    {"ports", "PORTS", .get = get_port_count},
    {"cabled_ports", "CABLED", .get = get_cabled_ports},
    {"aggregation", NULL, .get = get_aggregation},
    {"vendor_id", NULL, FIELD(Node, vendor_id), .zero_is_unknown = true},
    {"device_id", "DEVICE", .get = get_device_id},
    {"system_guid", NULL, GUID_FIELD(Node, system_guid)},
    {"short_name", NULL, .get = get_short_name},
};

static void add_nodes(Table *table, const Fabric *fabric)
{
    TABLE_SET_ITEMS(table, fabric->nodes);
    table->ids = nodes_by_name(fabric);
    table->open_row = open_node;
}

const List list_nodes = {.name = "nodes",
                         .needs = PART_TOPOLOGY,
                         TABLE_COLUMNS(node_columns),
                         .fill = add_nodes,
                         .order = "name"};

static GETTER(get_phys_state)
{
    return cell_text(phys_state_name(row->port->phys_state));
}

static GETTER(get_vls)
{
    return cell_number_if(vl_count(row->port->vls_code), vl_count(row->port->vls_code));
}

static GETTER(get_sm_lid)
{
    return cell_lid(port_endpoint(row->fabric, row->port)->sm_lid);
}

static GETTER(get_panel_label)
{
    const char *text = row_end(row, argument)->panel_label;
    return cell_text(*text ? text : NULL);
}

static const Column port_columns[] = {
    PORT_COLUMNS,
    {"state", "STATE", .get = get_port_status},
    {"phys_state", "PHYSICAL", .get = get_phys_state},
    {"width", "WIDTH", .get = get_width},
    {"speed", "SPEED", .get = get_speed},
    {"mtu", "MTU", .get = get_port_mtu},
    {"vls", NULL, .get = get_vls},
    {"lid", "LID", .get = get_lid},
    {"sm_lid", NULL, .get = get_sm_lid},
    {"port_guid", NULL, .get = get_port_guid},
    PEER_COLUMNS,
    {"peer_guid", NULL, get_guid, .argument = FAR},
    {"port_label", NULL, .get = get_panel_label},
};

const List list_ports = {.name = "ports",
                         .needs = PART_TOPOLOGY,
                         TABLE_COLUMNS(port_columns),
                         .has_row = port_is_present,
                         .order = "name"};

static GETTER(get_data_gbps)
{
    const Rate rate = link_rate(row->fabric, row->port);
    return cell_real_if(rate_is_known(rate), rate_data_gbps(rate));
}

static GETTER(get_signal_gbps)
{
    const Rate rate = link_rate(row->fabric, row->port);
    return cell_real_if(rate_is_known(rate), rate_signal_gbps(rate));
}

static GETTER(get_link_state)
{
    const unsigned near = row->port->state, far = row_end(row, FAR)->state;
    return cell_text(port_state_name(near && far ? MIN(near, far) : MAX(near, far)));
}

static const Column link_columns[] = {
    {"a_name", "FROM", .get = get_name},
    {"a_port", "PORT", .get = get_port},
    {"a_guid", NULL, .get = get_guid},
    {"b_name", "TO", get_name, .argument = FAR},
    {"b_port", "PORT", get_port, .argument = FAR},
    {"b_guid", NULL, get_guid, .argument = FAR},
    {"width", "WIDTH", .get = get_width},
    {"speed", "SPEED", .get = get_speed},
    {"data_gbps", "Gb/s", .get = get_data_gbps},
    {"signal_gbps", NULL, .get = get_signal_gbps},
    {"state", "STATE", .get = get_link_state},
    {"a_port_label", NULL, .get = get_panel_label},
    {"b_port_label", NULL, get_panel_label, .argument = FAR},
};

const List list_links = {.name = "links",
                         .needs = PART_TOPOLOGY,
                         TABLE_COLUMNS(link_columns),
                         .has_row = port_is_first_end,
                         .rows_are_cables = true,
                         .order = "a_name"};

static GETTER(get_decimal_lid)
{
    return cell_number(row->port->lid);
}

static GETTER(get_lmc)
{
    return cell_number_if(row->port->has_lmc, row->port->lmc);
}

static const Column lid_columns[] = {
    {"lid", "LID", .get = get_lid},
    {NULL, "DECIMAL", .get = get_decimal_lid},
    {"lmc", "LMC", .get = get_lmc},
    PORT_COLUMNS,
    {"port_guid", "PORT GUID", .get = get_port_guid},
    {"class", "CLASS", .get = get_lid_class},
    PEER_COLUMNS,
};

static void add_lids(Table *table, const Fabric *fabric)
{
    PORTS_EACH (port, fabric, fabric->endpoints)
        if (port_lid_count(port))
            ARRAY_PUSH(table->ids, port_id(fabric, port));
    table->row_count = table->ids.count;
}

const List list_lids = {
    .name = "lids", .needs = PART_TOPOLOGY, TABLE_COLUMNS(lid_columns), .fill = add_lids};
