/* One switch's forwarding table, and how many destinations each of its ports carries. */
#include "ui/views/pages.h"

#include "analysis/checks/routes.h"

#define LOAD_CELL_WIDTH 15
#define LOAD_BAR_WIDTH 5

/* A row's port is the destination, and its value holds the LID and the exit. */
static uint32_t lid_of(const Row *row)
{
    return value_of(row) >> 16;
}

static int exit_of(const Row *row)
{
    return (int16_t)(value_of(row) & 0xFFFF);
}

/* The next switch by name in that direction, going round. */
static const Node *switch_after(const AnalysedFabric *analysed, size_t rank, int direction)
{
    const size_t count = analysed->by_name.count;
    for (size_t step = 1; step <= count; step++) {
        const Node *node = fabric_node(
            analysed->fabric,
            analysed->by_name.items[(rank + (direction < 0 ? count - step : step)) % count]);
        if (node->type == NODE_SWITCH)
            return node;
    }
    return NULL;
}

static const Node *switch_of(const Page *page)
{
    const AnalysedFabric *analysed = page->ui->analysed;
    const Port *chosen = page->subject.guid ? bookmark_port(analysed->fabric, page->subject) : NULL;
    return chosen ? port_node(analysed->fabric, chosen)
                  : switch_after(analysed, analysed->by_name.count - 1, 1);
}

static void collect(Page *page)
{
    const Fabric *fabric = page->ui->analysed->fabric;
    const Node *node = switch_of(page);
    if (!node || !(fabric->parts & PART_ROUTES))
        return;
    page->subject = bookmark_of(fabric, node_port(fabric, node, 0));
    for (uint32_t lid = 1; lid <= LID_MAX; lid++) {
        const Port *owner = fabric_lid_owner(fabric, lid);
        const int out = lft_get(&node->lft, lid);
        if (owner || (out != LFT_NO_ROUTE && out != LFT_UNREAD))
            page_add(page, owner ? hash_mix(port_key(fabric, owner)) + lid - owner->lid : lid,
                     fabric->lid_owner[lid], lid << 16 | (uint16_t)out);
    }
}

static GETTER(get_routed_lid)
{
    return cell_lid(lid_of(row));
}

static GETTER(get_exit)
{
    const int out = exit_of(row);
    return cell_number_if(out != LFT_NO_ROUTE && out != LFT_UNREAD, (uint64_t)out);
}

/* Collecting has made the subject a port of this fabric. */
static const Node *switch_in(const Row *row)
{
    return fabric_node(row->fabric, page_of(row)->subject.node);
}

static GETTER(get_towards)
{
    const Node *node = switch_in(row);
    const int out = exit_of(row);
    const bool leaves = out > 0 && out <= node->port_count;
    return cell_place(row->fabric,
                      leaves ? port_peer(row->fabric, node_port(row->fabric, node, (unsigned)out))
                             : NULL);
}

static Label show_hops(const Cell *cell)
{
    return cell->number ? counted(cell->number, "hop") : label("this switch");
}

static GETTER(get_outcome)
{
    if (!row->port)
        return cell_text("no port has this LID");
    AUTO(trace_free) Trace trace =
        trace_route(row->fabric, switch_in(row)->first_port, lid_of(row));
    return trace.fate == FATE_ARRIVES
               ? (Cell){CELL_TEXT, .text = "arrives", .number = trace.hops.count - 1,
                        .show = show_hops}
               : cell_label(row, label("! %s", trace_outcome(row->fabric, &trace).text));
}

static Style style(const Row *row)
{
    if (!row->port)
        return FAINT;
    AUTO(trace_free) Trace trace =
        trace_route(row->fabric, switch_in(row)->first_port, lid_of(row));
    return trace_is_broken(&trace) ? BAD : trace.fate == FATE_UNKNOWN ? WARNING : PLAIN;
}

static void draw_loads(const AnalysedFabric *analysed, const Node *node, Box *box)
{
    const uint32_t *load = audit_routes(&analysed->document.audit)->load + node->first_port;
    uint32_t most = 1;
    for (unsigned number = 1; number <= node->port_count; number++)
        most = MAX(most, load[number]);
    Pen pen = {0};
    NODE_PORTS_EACH (port, analysed->fabric, node) {
        const bool is_dead = route_egress(analysed->fabric, node, port->number).kind == EGRESS_DEAD;
        if (is_dead && !load[port->number])
            continue;
        if (pen_room(&pen) < LOAD_CELL_WIDTH)
            pen = box_line(box);
        pen_print(&pen, is_dead ? BAD | BOLD : BOLD, "%3u%s", port->number, is_dead ? "!" : " ");
        pen_bar(&pen, is_dead ? BAD : ACCENT, (double)load[port->number] / most, LOAD_BAR_WIDTH);
        pen_field(&pen, PLAIN, label(" %u", load[port->number]).text,
                  LOAD_CELL_WIDTH - LOAD_BAR_WIDTH - 4, false);
    }
}

static void banner(const Page *page, Box *box)
{
    const Node *node = switch_of(page);
    if (!node || !audit_routes(&page->ui->analysed->document.audit))
        return;
    Pen title = box_line(box);
    pen_text(&title, BOLD, node->label);
    pen_text(&title, FAINT, "  static routes; each port, and the adapter LIDs it carries:");
    draw_loads(page->ui->analysed, node, box);
    box_take_top(box, 1);
}

static void sideways(Page *page, int direction)
{
    const AnalysedFabric *analysed = page->ui->analysed;
    const Node *node = switch_of(page);
    if (!node)
        return;
    const size_t rank = analysed->ranks[node_id(analysed->fabric, node)];
    page->subject = bookmark_of(
        analysed->fabric, node_port(analysed->fabric, switch_after(analysed, rank, direction), 0));
    page_expire(page);
}

static Step enter(const Row *row)
{
    return (Step){row->port ? STEP_OPEN_PAGE : STEP_NONE, row->port, .page = &page_path};
}

static const Column columns[] = {
    {"lid", "LID", .get = get_routed_lid},      {"destination", "DESTINATION", .get = get_place},
    {"port", "PORT", .get = get_exit},          {"towards", "TOWARDS", .get = get_towards},
    {"outcome", "OUTCOME", .get = get_outcome},
};

const PageKind page_routes = {
    .collect = collect,
    TABLE_COLUMNS(columns),
    .style = style,
    .banner = banner,
    .enter = enter,
    .sideways = sideways,
    .when_empty = "The source has no forwarding tables.",
    .hints = {{"h/l", "other switch"}, {"Enter", "path"}},
    .shows_internal = true,
};
