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

static GETTER(get_queries)
{
    return cell_number_if(row->fabric->scan.queries, row->fabric->scan.queries);
}

static const Column columns[] = {
    {"host", "HOST", FIELD(ScanInfo, host)},
    {"device", "DEVICE", FIELD(ScanInfo, device)},
    {"device_port", "PORT", .get = get_device_port},
    {"started", "STARTED", TIME_FIELD(ScanInfo, started)},
    {"finished", "FINISHED", TIME_FIELD(ScanInfo, finished)},
    {"queries", "QUERIES", .get = get_queries},
    {"name", "NODE", get_name, NEAR},
    {"port", NULL, get_port, NEAR},
    {"guid", NULL, get_guid, NEAR},
};

static Table scan_table(const Fabric *fabric, const Placement *placement)
{
    return (Table){"scan",         TABLE_COLUMNS(columns), .fabric = fabric, .placement = placement,
                   .row_count = 1, .open_row = open_scan};
}

const List list_scan = {.name = "scan", .needs = 0, .make = scan_table};
