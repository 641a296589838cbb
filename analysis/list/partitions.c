/* The list of partitions: a row for each member. */
#include "analysis/list/list.h"

#include "topo/parts/partitions.h"

static bool open_member(Row *row)
{
    row->port = fabric_port(row->fabric, ((const Member *)row->item)->port);
    return true;
}

static GETTER(get_pkey)
{
    const Member *member = row->item;
    return cell_shown_as(row, cell_number(member->pkey), pkey_label(member->pkey));
}

static const Column columns[] = {
    {"pkey", "P_KEY", .get = get_pkey},
    {"guid", NULL, .get = get_guid},
    {"name", "NODE", .get = get_name},
    {"port", "PORT", .get = get_port},
    {"membership", "MEMBERSHIP", FIELD(Member, membership), .name_of = membership_name},
    {"slot", "SLOT", FIELD(Member, slot)},
    {"port_guid", "PORT GUID", .get = get_port_guid},
};

static void add_members(Table *table, const Fabric *fabric)
{
    const Members members = fabric_members(fabric);
    TABLE_SET_ITEMS(table, members);
    table->open_row = open_member;
}

const List list_partitions = {
    .name = "partitions", .needs = PART_PARTITIONS, TABLE_COLUMNS(columns), .fill = add_members};
