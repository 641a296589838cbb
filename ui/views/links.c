/* Every cable. */
#include "ui/views/pages.h"

#include "report/list/lists.h"

#include "analysis/table/counter_columns.h"

/* Each is listed once, under its leaf or whichever switch is nearer to the hosts. */
static bool stands_for_cable(const Scene *scene, const Port *port)
{
    const Node *far = port_neighbour_switch(scene->fabric, port);
    const uint32_t own = scene->shape.tiers.of[port->node],
                   other = far ? scene->shape.tiers.of[node_id(scene->fabric, far)] : 0;
    return own && other && own != other ? own < other : port_is_first_end(scene->fabric, port);
}

static void collect(Page *page)
{
    const Scene *scene = page->sight->scene;
    ARRAY_EACH (const NodeId, id, scene->by_name)
        NODE_PORTS_EACH (port, scene->fabric, fabric_node(scene->fabric, *id))
            if (stands_for_cable(scene, port))
                page_add_port(page, port);
}

static const Column columns[] = {
    {"from", "FROM", get_place, NEAR},
    {"to", "TO", get_place, FAR},
    {"rate", "RATE", .get = get_rate},
    {"errors", "ERRORS", .get = get_cable_errors},
    {"xmit_gbps", "Gb/s OUT", .get = get_xmit_gbps},
    {"rcv_gbps", "Gb/s IN", .get = get_rcv_gbps},
    {"utilization", "LOAD", .get = get_utilization},
    {"wait_per_second", "WAIT/s", .get = get_wait_per_second},
    FINDING_COLUMN,
};

const PageKind page_links = {
    .list = &list_links,
    .collect = collect,
    TABLE_COLUMNS(columns),
    .spare = {"wait_per_second", "rcv_gbps", "xmit_gbps"},
    .when_empty = "The source has no cables.",
    .hints = {{"Enter", "open"}, {"s", "sort"}},
    .has_preview = true,
};
