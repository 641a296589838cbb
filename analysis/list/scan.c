/* The list of one row that says where and when the fabric was read. */
#include "analysis/list/list.h"

static bool open_scan(Row *row)
{
    const Fabric *fabric = row->fabric;
    row->port = fabric->origin == NONE ? NULL : fabric_port(fabric, fabric->origin);
    return true;
}

static GETTER(get_device_port)
{
    return cell_number_if(*row->fabric->scan.device, row->fabric->scan.device_port);
}

static const Column columns[] = {
    {"host", "HOST", FIELD(ScanInfo, host)},
    {"device", "DEVICE", FIELD(ScanInfo, device)},
    {"device_port", "PORT", .get = get_device_port},
    {"started", "STARTED", TIME_FIELD(ScanInfo, started)},
    {"finished", "FINISHED", TIME_FIELD(ScanInfo, finished)},
    {"queries", "QUERIES", FIELD(ScanInfo, queries), .zero_is_unknown = true},
    {"name", "NODE", .get = get_name},
    {"port", NULL, .get = get_port},
    {"guid", NULL, .get = get_guid},
    {"generated", "GENERATED", FIELD(ScanInfo, generated)},
};

static void add_scan(Table *table, const Fabric *fabric)
{
    table->items = &fabric->scan;
    table->row_count = 1;
    table->open_row = open_scan;
}

const List list_scan = {.name = "scan", TABLE_COLUMNS(columns), .fill = add_scan};
