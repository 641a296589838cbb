/* The hosts with their status, as in --list hosts, and the ports of one host. */
#include "ui/views/pages.h"

#include "analysis/table/counter_columns.h"
#include "topo/model/labels.h"
#include "ui/page/cells.h"

#define FOOTER_HEIGHT 3

static const HostStatus *status_of(const Row *row)
{
    return row->item;
}

/* A missing host has its port in the baseline, and the pages know only this fabric. */
static bool open_host(Row *row)
{
    row->host = status_of(row)->host;
    row->port = status_of(row)->adapters ? status_of(row)->port.port : NULL;
    return true;
}

static void fill(const Page *page, Table *table)
{
    const HostStatuses *hosts = &page->ui->analysed->hosts;
    TABLE_SET_ITEMS(table, *hosts);
    table->open_row = open_host;
    table->ids = hosts_worst_first(hosts, HOST_OK);
}

static Style state_style(HostState state)
{
    return state >= HOST_ERROR ? BAD : state == HOST_OK ? PLAIN : WARNING;
}

static Style style(const Row *row)
{
    return state_style(status_of(row)->state);
}

static void banner(const Page *page, Box *box)
{
    Pen pen = box_line(box);
    for (HostState state = HOST_MISSING + 1; state--;) {
        const size_t count = hosts_in_state(&page->ui->analysed->hosts, state);
        if (count)
            pen_print(&pen, state_style(state) | BOLD, "%s: %s   ", host_state_name(state),
                      grouped_digits(count).text);
    }
    box_take_top(box, 1);
}

static void footer(const Row *row, Box *box)
{
    const HostStatus *status = status_of(row);
    Box text = box_take_footer(box, FOOTER_HEIGHT);
    if (status->reason)
        draw_finding(status->reason, &text);
    else if (status->hole)
        box_paragraph(&text, WARNING,
                      label("Not read: %s", hole_label(row->fabric, status->hole).text).text);
    else if (row->port)
        box_paragraph(&text, PLAIN, place_label(row->fabric, row->port).text);
}

static Step enter(const Row *row)
{
    return row->port ? (Step){STEP_OPEN_PAGE, .port = row->port, .page = &page_host}
                     : (Step){STEP_SAY, .text = "This host is not on the fabric."};
}

const PageKind page_hosts = {
    .list = &list_hosts,
    .fill = fill,
    .spare = {"min_gbps", "adapters"},
    .style = style,
    .banner = banner,
    .footer = footer,
    .enter = enter,
    .when_empty = "The source has no hosts.",
    .hints = {{"Enter", "its ports"}, {"s", "sort"}},
};

static void collect_ports(Page *page)
{
    const Fabric *fabric = page->ui->analysed->fabric;
    const Port *any = bookmark_port(fabric, page->other);
    const Host *host = any ? node_host(fabric, port_node(fabric, any)) : NULL;
    for (uint32_t index = 0; host && index < host->count; index++)
        NODE_PORTS_EACH (port, fabric, host_adapter(fabric, host, index))
            if (port_is_present(fabric, port))
                page_add_port(page, port);
}

static const Column port_columns[] = {
    {"place", "PORT", .get = get_place},
    {"state", "STATE", .get = get_port_status},
    {"rate", "RATE", .get = get_rate},
    {"peer", "PEER", .get = get_peer},
    {"errors", "ERRORS", .get = get_cable_errors},
    TRAFFIC_COLUMNS,
    FINDING_COLUMN,
};

const PageKind page_host = {
    .list = &list_ports,
    .collect = collect_ports,
    TABLE_COLUMNS(port_columns),
    .spare = {"wait_per_second", "rcv_gbps", "xmit_gbps", "state"},
    .footer = draw_port_footer,
    .when_empty = "This host is not on the fabric any more.",
    .hints = {{"Enter", "open"}},
    .has_preview = true,
};
