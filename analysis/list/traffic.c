/* The list of what each linked port carried between two samples of its counters. */
#include "analysis/list/list.h"

#include "analysis/table/counter_columns.h"

static const Column columns[] = {
    PORT_COLUMNS,
    PEER_COLUMNS,
    TRAFFIC_COLUMNS,
    {"new_errors", "NEW ERRORS", .get = get_new_errors},
    {"rate", NULL, .get = get_rate},
    {"wait_share", "WAITING", .get = get_wait_share},
};

static bool has_link(const Fabric *fabric, const Port *port)
{
    (void)fabric;
    return port->link == LINK_CABLED || port->link == LINK_SILENT;
}

const List list_traffic = {.name = "traffic",
                           .needs = PART_SAMPLES | PART_ERRORS | PART_TRAFFIC,
                           TABLE_COLUMNS(columns),
                           .has_row = has_link,
                           .order = "name"};
