/* Every cable. */
#include "ui/views/pages.h"

#include "analysis/list/list.h"

#include "analysis/table/counter_columns.h"
#include "ui/page/cells.h"

static void collect(Page *page)
{
    const AnalysedFabric *analysed = page->ui->analysed;
    NODES_EACH (node, analysed->fabric, analysed->by_name)
        NODE_PORTS_EACH (port, analysed->fabric, node)
            if (port_is_lower_end(analysed->fabric, &analysed->shape.tiers, port))
                page_add_port(page, port);
}

static const Column columns[] = {
    {"from", "FROM", .get = get_place},
    {"to", "TO", get_place, .argument = FAR},
    {"rate", "RATE", .get = get_rate},
    {"errors", "ERRORS", .get = get_cable_errors},
    TRAFFIC_COLUMNS,
    HISTORY_COLUMNS,
    FINDING_COLUMN,
};

const PageKind page_links = {
    .list = &list_links,
    .collect = collect,
    TABLE_COLUMNS(columns),
    .spare = {"wait_per_second", "rcv_gbps", "xmit_gbps", "recent_load", "recent_errors"},
    .when_empty = "The source has no cables.",
    .hints = {{"Enter", "open"}, {"s", "sort"}},
    .has_preview = true,
};
