/* The path between two marked nodes, there and back, hop by hop. */
#include "ui/views/pages.h"

#include "topo/model/labels.h"
#include "topo/route/trace.h"
#include "ui/page/cells.h"

/* A row's value holds its leg, its hop and its kind of line. */
typedef enum { LINE_HEADING, LINE_NODE, LINE_CABLE, LINE_BREAK, LINE_BLANK } LineKind;

static uint32_t line_value(uint32_t leg, size_t hop, LineKind kind)
{
    return (uint32_t)hop << 4 | leg << 3 | kind;
}

static bool find_ends(const Page *page, uint32_t leg, const Port **from, const Port **to)
{
    *from = bookmark_port(page->ui->analysed->fabric, leg ? page->other : page->subject);
    *to = bookmark_port(page->ui->analysed->fabric, leg ? page->subject : page->other);
    return *from && *to;
}

static void add_line(Page *page, PortId port, uint32_t value)
{
    page_add(page, value + 1ULL, port, value);
}

static void collect(Page *page)
{
    const Fabric *fabric = page->ui->analysed->fabric;
    const Port *from, *to;
    for (uint32_t leg = 0; leg < 2 && find_ends(page, leg, &from, &to); leg++) {
        AUTO(trace_free) Trace trace = trace_route(fabric, port_id(fabric, from), to->lid);
        add_line(page, NONE, line_value(leg, 0, LINE_HEADING));
        for (size_t index = 0; index < trace.hops.count; index++) {
            const Hop *hop = &trace.hops.items[index];
            const Node *node = fabric_node(fabric, hop->node);
            const int number = hop->out_port >= 0 && hop->out_port <= node->port_count
                                   ? hop->out_port
                                   : MAX(hop->in_port, 0);
            const PortId port = node->first_port + (PortId)number;
            add_line(page, port, line_value(leg, index, LINE_NODE));
            if (index + 1 < trace.hops.count || trace.fate != FATE_ARRIVES)
                add_line(
                    page, port,
                    line_value(leg, index, index + 1 < trace.hops.count ? LINE_CABLE : LINE_BREAK));
        }
        if (!leg)
            add_line(page, NONE, line_value(leg, 0, LINE_BLANK));
    }
}

typedef struct {
    Label text;
    Style style;
} Line;

static Line cable_line(const Row *row, const Hop *hop)
{
    const Finding *finding = analysed_finding_at(analysed_of(row), row->port);
    return (Line){label("  %s   port %d %s port %d   %s%s%s", glyph(GLYPH_UPRIGHT), hop->out_port,
                        glyph(GLYPH_ARROW), hop[1].in_port,
                        rate_label(link_rate(row->fabric, row->port)).text, finding ? "   ! " : "",
                        finding ? finding->rule->name : ""),
                  finding ? finding_style(finding) : FAINT};
}

static Line line_of(const Row *row)
{
    const Fabric *fabric = row->fabric;
    const Port *from, *to;
    const uint32_t leg = value_of(row) >> 3 & 1;
    if (!find_ends(page_of(row), leg, &from, &to))
        return (Line){.style = PLAIN};
    AUTO(trace_free) Trace trace = trace_route(fabric, port_id(fabric, from), to->lid);
    const Hop *hop = &trace.hops.items[value_of(row) >> 4];
    const Node *node = fabric_node(fabric, hop->node);
    Line line = {.style = trace.fate == FATE_ARRIVES   ? GOOD | BOLD
                          : trace.fate == FATE_UNKNOWN ? WARNING | BOLD
                                                       : BAD | BOLD};
    switch ((LineKind)(value_of(row) & 7)) {
    case LINE_HEADING:
        line.text = label("%s: %s to %s %s", leg ? "Back" : "There", port_label(fabric, from).text,
                          port_label(fabric, to).text,
                          trace.fate == FATE_ARRIVES   ? trace_outcome(fabric, &trace).text
                          : trace.fate == FATE_UNKNOWN ? "is unknown"
                                                       : "does not arrive");
        break;
    case LINE_NODE:
        line = (Line){label("  %s %s", glyph(node->type == NODE_SWITCH ? GLYPH_SWITCH : GLYPH_HOST),
                            node->label),
                      PLAIN};
        break;
    case LINE_CABLE: line = cable_line(row, hop); break;
    case LINE_BREAK:
        line.text = label("  %s %s", trace.fate == FATE_UNKNOWN ? "?" : glyph(GLYPH_BREAK),
                          trace_outcome(fabric, &trace).text);
        break;
    case LINE_BLANK: line.text = label(" "); break;
    }
    return line;
}

static GETTER(get_line)
{
    return cell_label(row, line_of(row).text);
}

static Style style(const Row *row)
{
    return line_of(row).style;
}

static const Column columns[] = {{"line", "", .get = get_line}};

const PageKind page_path = {
    .collect = collect,
    TABLE_COLUMNS(columns),
    .style = style,
    .when_empty = "An end of this path is not on the fabric any more.",
    .hints = {{"Enter", "open"}},
    .has_preview = true,
    .has_no_titles = true,
    .has_fixed_order = true,
    .shows_internal = true,
};
