/* One node: what it is, a switch's front panel, and its ports. */
#include "ui/views/pages.h"

#include "analysis/list/list.h"
#include "analysis/table/counter_columns.h"
#include "topo/model/labels.h"
#include "topo/parts/counters.h"
#include "ui/page/cells.h"

#define FOOTER_HEIGHT 2

static const Node *subject_of(const Page *page)
{
    const Fabric *fabric = page->ui->analysed->fabric;
    const Port *port = bookmark_port(fabric, page->subject);
    return port ? port_node(fabric, port) : NULL;
}

static void collect(Page *page)
{
    const Fabric *fabric = page->ui->analysed->fabric;
    const Node *node = subject_of(page);
    if (!node)
        return;
    NODE_PORTS_EACH (port, fabric, node)
        if (port_is_present(fabric, port))
            page_add_port(page, port);
}

static Style style(const Row *row)
{
    const Finding *finding = analysed_finding_at(analysed_of(row), row->port);
    return finding ? finding_style(finding) : row->port->link == LINK_NONE ? FAINT : PLAIN;
}

static void banner(const Page *page, Box *box)
{
    if (subject_of(page))
        draw_card(page->ui->analysed, subject_of(page), page_selected_port(page), box);
}

void draw_port_footer(const Row *row, Box *box)
{
    const AnalysedFabric *analysed = analysed_of(row);
    const Port *port = row->port;
    const Counters *counters = port_counters(analysed->fabric, port);
    const PortId id = port_id(analysed->fabric, port);
    const uint32_t own = analysed->port_finding[id],
                   whole_node = analysed->port_finding[id - port->number];
    AUTO(text_free) Text readings = {0};
    for (Counter counter = 0; counters && counter < THRESHOLD_COUNTER_COUNT; counter++)
        if (counters->value[counter])
            text_add(&readings, "%s  ", counter_reading(counters, counter).text);
    Box text = box_take_footer(box, box->height > 20 ? 3 * FOOTER_HEIGHT : FOOTER_HEIGHT);
    draw_finding(analysed_finding(analysed, own != NONE ? own : whole_node), &text);
    if (link_series(&analysed->history, id, SERIES_LOAD))
        text_add(&readings, "load %s  new errors %s  ",
                 link_sparkline(analysed, port, SERIES_LOAD, HISTORY_LENGTH).text,
                 link_sparkline(analysed, port, SERIES_ERRORS, HISTORY_LENGTH).text);
    if (mtu_bytes(port->mtu_code))
        text_add(&readings, "MTU %u  ", mtu_bytes(port->mtu_code));
    if (vl_count(port->vls_code))
        text_add(&readings, "%s  ", counted(vl_count(port->vls_code), "VL").text);
    if (rate_is_known(port->rate))
        text_add(&readings, "%g Gb/s", rate_data_gbps(link_rate(analysed->fabric, port)));
    box_paragraph(&text, PLAIN, text_of(&readings));
    box_paragraph(&text, PLAIN, described(analysed->fabric, port).text);
}

static Step enter(const Row *row)
{
    if (row->port->peer != NONE)
        return (Step){STEP_OPEN_NODE, .port = row_end(row, FAR)};
    return (Step){STEP_SAY, .text = row->port->link == LINK_NONE
                                        ? "Nothing is connected to this port."
                                        : "What is behind this port is not known."};
}

static const Column columns[] = {
    {"port", "PORT", .get = get_port},
    {"state", "STATE", .get = get_port_status},
    {"rate", "RATE", .get = get_rate},
    {"peer", "PEER", .get = get_peer},
    {"peer_lid", "PEER LID", get_lid, .argument = FAR},
    {"errors", "ERRORS", .get = get_port_errors},
    TRAFFIC_COLUMNS,
    FINDING_COLUMN,
};

const PageKind page_node = {
    .list = &list_ports,
    .collect = collect,
    TABLE_COLUMNS(columns),
    .spare = {"wait_per_second", "rcv_gbps", "xmit_gbps", "peer_lid"},
    .style = style,
    .banner = banner,
    .footer = draw_port_footer,
    .enter = enter,
    .when_empty = "This node is not on the fabric any more, or has no known ports.",
    .hints = {{"Enter", "follow cable"}},
};
