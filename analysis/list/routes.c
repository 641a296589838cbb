/* The lists of unicast and multicast table entries. */
#include "analysis/list/list.h"

#include "topo/model/names.h"
#include "topo/parts/multicast.h"

/* There is a row for every switch in `ids` and every LID up to the highest top; most are left out.
 */
static size_t lids_per_switch(const Row *row)
{
    return row->table->row_count / row->table->ids.count;
}

static uint32_t lid_of(const Row *row)
{
    return (uint32_t)(row->index % lids_per_switch(row));
}

static int exit_of(const Row *row)
{
    return lft_get(&port_node(row->fabric, row->port)->lft, lid_of(row));
}

static bool open_route(Row *row)
{
    const Node *node =
        fabric_node(row->fabric, row->table->ids.items[row->index / lids_per_switch(row)]);
    row->port = node_port(row->fabric, node, 0);
    const int exit = exit_of(row);
    return lid_of(row) && exit != LFT_UNREAD && exit != LFT_NO_ROUTE;
}

static GETTER(get_routed_lid)
{
    return cell_lid(lid_of(row));
}

static GETTER(get_exit)
{
    return cell_number((uint64_t)exit_of(row));
}

static GETTER(get_destination)
{
    const Port *owner = fabric_lid_owner(row->fabric, lid_of(row));
    return cell_name(owner ? port_node(row->fabric, owner) : NULL);
}

static const Column route_columns[] = {
    {"name", "SWITCH", .get = get_name},           {"guid", NULL, .get = get_guid},
    {"lid", "LID", .get = get_routed_lid},         {"port", "PORT", .get = get_exit},
    {NULL, "DESTINATION", .get = get_destination},
};

static Table routes_table(const Fabric *fabric, const Placement *placement)
{
    Table table = {"routes", TABLE_COLUMNS(route_columns), .fabric = fabric, .placement = placement,
                   .open_row = open_route};
    AUTO_FREE Indices nodes = nodes_by_name(fabric);
    size_t lids = 0;
    ARRAY_EACH (const NodeId, id, nodes) {
        lids = MAX(lids, fabric_node(fabric, *id)->lft.size);
        if (fabric_node(fabric, *id)->lft.size)
            ARRAY_PUSH(table.ids, *id);
    }
    table.row_count = table.ids.count * lids;
    return table;
}

const List list_routes = {.name = "routes", .needs = PART_ROUTES, .make = routes_table};

static bool open_entry(Row *row)
{
    const MulticastEntry *entry = row->item;
    const Node *node = fabric_node(row->fabric, entry->node);
    row->port = node_port(row->fabric, node, entry->port <= node->port_count ? entry->port : 0);
    return true;
}

static const Column entry_columns[] = {
    {"name", "SWITCH", .get = get_name},
    {"guid", NULL, .get = get_guid},
    {"lid", "MLID", LID_FIELD(MulticastEntry, lid)},
    {"port", "PORT", FIELD(MulticastEntry, port)},
    {NULL, "TOWARDS", get_name, .argument = FAR},
};

static Table multicast_table(const Fabric *fabric, const Placement *placement)
{
    return (Table){"mroutes",
                   TABLE_COLUMNS(entry_columns),
                   .fabric = fabric,
                   .placement = placement,
                   TABLE_ITEMS(*fabric_multicast(fabric)),
                   .open_row = open_entry};
}

const List list_mroutes = {
    .name = "mroutes", .needs = PART_MULTICAST, .make = multicast_table, .order = "name"};
