/* The lists of unicast and multicast table entries. */
#include "analysis/list/list.h"

#include "topo/model/names.h"
#include "topo/parts/multicast.h"

/* There is a row for each switch in `ids` and each LID up to the highest top; most are hidden. */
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

static void add_routes(Table *table, const Fabric *fabric)
{
    AUTO_FREE Indices nodes = nodes_by_name(fabric);
    size_t lids = 0;
    NODES_EACH (node, fabric, nodes) {
        lids = MAX(lids, node->lft.size);
        if (node->lft.size)
            ARRAY_PUSH(table->ids, node_id(fabric, node));
    }
    table->row_count = table->ids.count * lids;
    table->open_row = open_route;
}

const List list_routes = {
    .name = "routes", .needs = PART_ROUTES, TABLE_COLUMNS(route_columns), .fill = add_routes};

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

static void add_entries(Table *table, const Fabric *fabric)
{
    TABLE_SET_ITEMS(table, *fabric_multicast(fabric));
    table->open_row = open_entry;
}

const List list_mroutes = {.name = "mroutes",
                           .needs = PART_MULTICAST,
                           TABLE_COLUMNS(entry_columns),
                           .fill = add_entries,
                           .order = "name"};
