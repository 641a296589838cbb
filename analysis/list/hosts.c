/* The list of hosts. Its rows come from an audit. */
#include "analysis/list/list.h"

#include "analysis/findings/host_status.h"
#include "topo/model/labels.h"

static bool open_host(Row *row)
{
    const HostStatus *status = row->item;
    row->fabric = status->port.fabric;
    row->port = status->port.port;
    row->host = status->host;
    return true;
}

static GETTER(get_host_name)
{
    const PortRef first = ((const HostStatus *)row->item)->port;
    return cell_text(row->host->name ? row->host->name
                     : first.port    ? port_node(first.fabric, first.port)->label
                                     : NULL);
}

static GETTER(get_reason)
{
    const HostStatus *status = row->item;
    if (status->reason)
        return cell_label(row,
                          label("%s: %s", status->reason->rule->name, status->reason->message));
    if (status->hole)
        return cell_label(row, label("not read: %s", hole_label(row->fabric, status->hole).text));
    return status->state == HOST_UNKNOWN ? cell_text("the rate of its link is not known")
                                         : (Cell){CELL_NULL, .shown = ""};
}

static GETTER(get_min_gbps)
{
    const double gbps = ((const HostStatus *)row->item)->min_gbps;
    return gbps > 0 ? cell_shown_as(row, cell_real_if(true, gbps), label("%.0f", gbps))
                    : cell_text(NULL);
}

static const Column columns[] = {
    {"name", "HOST", get_host_name, .names_nodes = true},
    {"adapters", "ADAPTERS", FIELD(HostStatus, adapters)},
    {"min_gbps", "MIN Gb/s", .get = get_min_gbps},
    {"status", "STATUS", FIELD(HostStatus, state), .name_of = host_state_name},
    {"reason", "REASON", .get = get_reason},
};

static void fill(Table *table, const Fabric *fabric)
{
    (void)fabric;
    table->open_row = open_host;
}

const List list_hosts = {.name = "hosts",
                         .needs = PART_TOPOLOGY,
                         TABLE_COLUMNS(columns),
                         .fill = fill,
                         .is_of_an_audit = true};
