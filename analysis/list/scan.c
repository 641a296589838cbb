/* The list of one row that says where and when the fabric was read. */
#include "analysis/list/list.h"

static bool open_scan(Row *row)
{
    const Fabric *fabric = row->fabric;
    row->item = &fabric->scan;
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
};

static Table scan_table(const Fabric *fabric, const Placement *placement)
{
    return (Table){"scan",         TABLE_COLUMNS(columns), .fabric = fabric, .placement = placement,
                   .row_count = 1, .open_row = open_scan};
}

const List list_scan = {.name = "scan", .needs = 0, .make = scan_table};
