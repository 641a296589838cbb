/* The switches tier by tier, unfolding to their hosts. */
#include "ui/views/pages.h"

#include "analysis/table/counter_columns.h"

/* A row is a tier's heading (no port; the value is the tier), a switch (port 0), a host's port or,
 * under a filter, a switch's port without a cable. The page's marks are the unfolded switches. */

static bool is_unfolded(const Page *page, const Node *node)
{
    return map_get(&page->marks, node->guid) == 1;
}

static void collect_switch(Page *page, const Node *node)
{
    const Fabric *fabric = page->ui->analysed->fabric;
    page_add_port(page, node_port(fabric, node, 0));
    if (!is_unfolded(page, node) && !*page->filter)
        return;
    NODE_PORTS_EACH (port, fabric, node)
        if (port->peer != NONE && !port_neighbour_switch(fabric, port))
            page_add_port(page, port_peer(fabric, port));
        else if (port->peer == NONE && *page->filter)
            page_add_port(page, port);
}

static void collect(Page *page)
{
    const AnalysedFabric *analysed = page->ui->analysed;
    const Fabric *fabric = analysed->fabric;
    for (uint32_t tier = analysed->shape.tiers.top; tier; tier--) {
        page_add(page, tier, NONE, tier);
        ARRAY_EACH (const NodeId, id, analysed->by_name)
            if (analysed->shape.tiers.of[*id] == tier)
                collect_switch(page, fabric_node(fabric, *id));
    }
    PORTS_EACH (port, fabric, fabric->endpoints)
        if (port->number && !port_neighbour_switch(fabric, port))
            page_add_port(page, port);
    if (!page->selected_key && fabric->switches.count)
        page->cursor = 1;
}

static Label heading(const Row *row)
{
    const AnalysedFabric *analysed = analysed_of(row);
    size_t count = 0;
    if (row->port)
        return (Label){""};
    ARRAY_EACH (const NodeId, id, analysed->fabric->switches)
        count += analysed->shape.tiers.of[*id] == value_of(row);
    return label("%s: %s", tier_label(value_of(row)).text, counted(count, "switch").text);
}

static bool is_switch(const Row *row)
{
    return row->port && !row->port->number;
}

static bool is_host(const Row *row)
{
    return row->port && !port_on_switch(row->fabric, row->port);
}

static Label indented(const Cell *cell, const char *prefix)
{
    return cell->number ? label("%s %s:%u", prefix, cell->node->label, (unsigned)cell->number)
                        : label("%s %s", prefix, cell->node->label);
}

static Label show_branch(const Cell *cell)
{
    return indented(cell, label("  %s", glyph(GLYPH_BRANCH)).text);
}

static GETTER(get_node)
{
    Cell cell = cell_place(row->fabric, row->port);
    if (is_switch(row)) {
        const Glyph fold = is_unfolded(page_of(row), cell.node) ? GLYPH_UNFOLDED : GLYPH_FOLDED;
        return cell_shown_as(
            row, cell,
            indented(&cell, switch_host_count(row->fabric, cell.node) ? glyph(fold) : " "));
    }
    cell.show = row->port ? show_branch : NULL;
    return cell;
}

static GETTER(get_own_lid)
{
    return is_switch(row) || is_host(row) ? get_lid(row, NEAR) : (Cell){CELL_NULL, .shown = ""};
}

static Label show_socket(const Cell *cell)
{
    return label("on port %u", (unsigned)cell->number);
}

static GETTER(get_ports)
{
    const Port *port = row->port;
    unsigned up = 0, all = 0;
    if (!port)
        return cell_text(NULL);
    if (is_host(row) && port->peer != NONE)
        return (Cell){CELL_TEXT, .text = "", .number = row_end(row, FAR)->number,
                      .show = show_socket};
    if (port->number)
        return get_port_status(row, NEAR);
    NODE_PORTS_EACH (own, row->fabric, port_node(row->fabric, port)) {
        const bool is_socket = !port_is_internal(row->fabric, own);
        all += is_socket;
        up += is_socket && (own->link == LINK_CABLED || own->link == LINK_SILENT);
    }
    return cell_label(row, label("%u/%u up", up, all));
}

static GETTER(get_carried)
{
    const unsigned hosts =
        is_switch(row) ? switch_host_count(row->fabric, port_node(row->fabric, row->port)) : 0;
    return is_host(row) ? get_rate(row, NEAR)
           : hosts      ? cell_label(row, counted(hosts, "host"))
                        : cell_text("");
}

static void sideways(Page *page, int direction)
{
    const Fabric *fabric = page->ui->analysed->fabric;
    const Port *port = page_selected_port(page);
    const Node *node = !port                          ? NULL
                       : port_on_switch(fabric, port) ? port_node(fabric, port)
                                                      : port_neighbour_switch(fabric, port);
    if (!node)
        return;
    const bool unfolds = direction ? direction > 0 : !is_unfolded(page, node);
    map_put(&page->marks, node->guid, unfolds);
    if (!unfolds)
        page->selected_key = port_key(fabric, node_port(fabric, node, 0));
    page_expire(page);
}

static const Column columns[] = {
    {"name", "NODE", .get = get_node},    {"lid", "LID", .get = get_own_lid},
    {"ports", "PORTS", .get = get_ports}, {"carries", "CARRIES", .get = get_carried},
    {"guid", "GUID", .get = get_guid},    FINDING_COLUMN,
};

const PageKind page_fabric = {
    .collect = collect,
    TABLE_COLUMNS(columns),
    .spare = {"guid", "lid"},
    .heading = heading,
    .sideways = sideways,
    .when_empty = "The source has no nodes.",
    .hints = {{"Space", "unfold"}, {"Enter", "open"}},
    .has_preview = true,
    .has_fixed_order = true,
};
