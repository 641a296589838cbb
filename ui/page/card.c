#include "ui/page/cells.h"

#include "analysis/audit/node_details.h"
#include "analysis/table/counter_columns.h"
#include "topo/model/labels.h"
#include "topo/parts/registry.h"

#include <string.h>

#define DESCRIPTION_LINES 2

Label described(const Fabric *fabric, const Port *port)
{
    AUTO(strings_free) Strings lines = parts_describe(fabric, port);
    Join all = {.separator = "; "};
    ARRAY_EACH (char *const, line, lines)
        join_add(&all, "%s", *line);
    return join_label(&all);
}

/* The port that leads to the switch's own aggregation node is not on its front. */
static int socket_count(const Fabric *fabric, const Node *node)
{
    const Port *last = node_port(fabric, node, node->port_count);
    return node->port_count - port_is_internal(fabric, last);
}

static void draw_socket(const AnalysedFabric *analysed, const Port *port, bool selected, int digits,
                        Pen *pen)
{
    const Finding *finding =
        analysed_finding(analysed, analysed->port_finding[port_id(analysed->fabric, port)]);
    const char *sign = finding                     ? "!"
                       : port->link == LINK_CABLED ? glyph(GLYPH_UP)
                       : port->link == LINK_NONE   ? glyph(GLYPH_DOWN)
                                                   : "?";
    const Style style = finding                     ? finding_style(finding) | BOLD
                        : port->link == LINK_CABLED ? GOOD
                        : port->link == LINK_NONE   ? FAINT
                                                    : WARNING;
    pen_print(pen, selected ? INVERSE : style, "%*u%s", digits, port->number, sign);
}

static void draw_edge(Box *box, Glyph left, int inner, Glyph right)
{
    Pen pen = box_line(box);
    pen_text(&pen, FAINT, glyph(left));
    pen_repeat(&pen, FAINT, glyph(GLYPH_ACROSS), inner);
    pen_text(&pen, FAINT, glyph(right));
}

/* As on the switch itself, odd ports are above even ones. */
static void draw_panel(const AnalysedFabric *analysed, const Node *node, const Port *selected,
                       Box *box)
{
    const int sockets = socket_count(analysed->fabric, node);
    const int digits = sockets > 99 ? 3 : 2, pairs = (sockets + 1) / 2, room = box->width - 5;
    const int cell = digits + 1 + (pairs * (digits + 2) <= room || pairs * (digits + 1) > room);
    const int banks = (pairs + MAX(room / cell, 1) - 1) / MAX(room / cell, 1);
    const int across = (pairs + MAX(banks, 1) - 1) / MAX(banks, 1);
    draw_edge(box, GLYPH_TOP_LEFT, across * cell + 1, GLYPH_TOP_RIGHT);
    for (int line = 0; line < banks * 2 && box->height; line++) {
        Pen pen = box_line(box);
        pen_text(&pen, FAINT, glyph(GLYPH_UPRIGHT));
        for (int column = 0; column < across; column++) {
            const int number = (line / 2 * across + column) * 2 + line % 2 + 1;
            const Port *port =
                number <= sockets ? node_port(analysed->fabric, node, (unsigned)number) : NULL;
            pen_repeat(&pen, PLAIN, " ", port ? cell - digits - 1 : cell);
            if (port)
                draw_socket(analysed, port, port == selected, digits, &pen);
        }
        pen_print(&pen, FAINT, " %s", glyph(GLYPH_UPRIGHT));
    }
    draw_edge(box, GLYPH_BOTTOM_LEFT, across * cell + 1, GLYPH_BOTTOM_RIGHT);
    Pen legend = box_line(box);
    pen_print(&legend, FAINT, "%s up  %s down  ! finding  ? unknown", glyph(GLYPH_UP),
              glyph(GLYPH_DOWN));
}

void draw_card(const AnalysedFabric *analysed, const Node *node, const Port *selected, Box *box)
{
    const bool is_switch = node->type == NODE_SWITCH;
    const Port *endpoint = is_switch ? node_port(analysed->fabric, node, 0) : selected;
    const LidClass *lid_class = endpoint ? placement_class(&analysed->document.audit.placement,
                                                           port_id(analysed->fabric, endpoint))
                                         : NULL;
    Pen title = box_line(box), facts = box_line(box);
    pen_text(&title, BOLD, node->label);
    pen_print(
        &title, FAINT, "  %s",
        is_switch
            ? label("%s switch",
                    tier_label(analysed->shape.tiers.of[node_id(analysed->fabric, node)]).text)
                  .text
            : node_kind_noun(node));
    if (strcmp(node->label, node->whole_label) != 0)
        pen_print(&title, FAINT, "  %s", node->name);
    pen_print(&facts, PLAIN, "GUID %s", node->guid ? guid_label(node->guid).text : "unknown");
    if (endpoint)
        pen_print(&facts, PLAIN, "  LID %s", port_lids_label(endpoint).text);
    if (lid_class)
        pen_print(&facts, PLAIN, " [%s]", lid_class->name);
    if (node->device_id)
        pen_print(&facts, FAINT, "  device 0x%04x", node->device_id);
    Box more = *box;
    more.height = MIN(more.height, DESCRIPTION_LINES);
    box_paragraph(&more, PLAIN,
                  described(analysed->fabric, node_port(analysed->fabric, node, 0)).text);
    box_take_top(box, more.y - box->y);
    if (is_switch)
        draw_panel(analysed, node, selected, box);
    box_take_top(box, !is_switch || box->height > 12);
}
