#include "ui/views/pages.h"

#include "analysis/list/list.h"
#include "topo/model/labels.h"
#include "topo/parts/sms.h"
#include "ui/page/cells.h"

#define TWO_COLUMNS_FROM_WIDTH 76
#define BOTH_ENDS_FROM_WIDTH 60 /* of a panel */
#define SPARKLINE_WIDTH_NARROW 8
#define NEARLY_FULL 0.9

static void draw_title(Box *box, const char *title)
{
    Pen pen = box_line(box);
    pen_text(&pen, ACCENT | BOLD, title);
}

/* `chart` may be empty. */
static void draw_figure(Box *box, Style style, Label name, Label figure, Label chart)
{
    Pen pen = box_line(box);
    const int width = pen_room(&pen) - (int)(text_width(figure.text) + text_width(chart.text)) - 2;
    pen_name(&pen, style, name.text, width, width / 3);
    pen_print(&pen, style, " %s ", figure.text);
    pen_text(&pen, style & COLOUR_MASK ? style : ACCENT, chart.text);
}

static Label chart_of(const UiState *ui, const Port *port, SeriesKind kind, const Box *box)
{
    return link_sparkline(ui->analysed, port, kind,
                          box->width < BOTH_ENDS_FROM_WIDTH ? SPARKLINE_WIDTH_NARROW
                                                            : HISTORY_LENGTH);
}

static Label link_name(const Fabric *fabric, const Port *port, const Box *box, const char *joint)
{
    if (box->width < BOTH_ENDS_FROM_WIDTH)
        return port_label(fabric, port);
    return label("%s %s %s", port_label(fabric, port).text, joint,
                 port_label(fabric, port_peer(fabric, port)).text);
}

static void draw_worst(const UiState *ui, Box *box)
{
    const Fabric *fabric = ui->analysed->fabric;
    const Ranking *ranking = &ui->analysed->statistics.worst;
    if (!fabric_has_counters(fabric))
        return;
    draw_title(box, ranking->items[0].growth > 0 ? "LINKS WITH ERRORS, NEW ONES FIRST"
                                                 : "LINKS WITH MOST ERRORS");
    ARRAY_EACH (const RankedLink, link, *ranking) {
        const Port *port = fabric_port(fabric, link->port);
        draw_figure(box, finding_style(analysed_finding_at(ui->analysed, port)),
                    link_name(fabric, port, box, "to"),
                    grouped_digits((uint64_t)MIN(link->value, 1e18)),
                    chart_of(ui, port, SERIES_ERRORS, box));
    }
    if (!ranking->count)
        box_paragraph(box, FAINT,
                      fabric_has_holes(fabric, PART_ERRORS) ? "none in the counters that were read"
                                                            : "none has any");
}

static void draw_busiest(const UiState *ui, Box *box)
{
    const Fabric *fabric = ui->analysed->fabric;
    const Ranking *ranking = &ui->analysed->statistics.busiest;
    if (!ranking->count && !(ui->options->source.recount && fabric_has_counters(fabric)))
        return;
    draw_title(box, "BUSIEST LINKS");
    ARRAY_EACH (const RankedLink, link, *ranking) {
        const Port *port = fabric_port(fabric, link->port);
        if (link->value >= IDLE_BELOW)
            draw_figure(box, link->value > NEARLY_FULL ? WARNING : PLAIN,
                        link_name(fabric, port, box, glyph(GLYPH_ARROW)),
                        label("%.1f%%", link->value * 100), chart_of(ui, port, SERIES_LOAD, box));
    }
    if (!ranking->count || ranking->items[0].value < IDLE_BELOW)
        box_paragraph(box, FAINT,
                      ranking->count                 ? "all measured are below 0.1%"
                      : fabric->parts & PART_SAMPLES ? "no traffic could be measured"
                                                     : "press a to measure the traffic");
}

static void draw_sms(const UiState *ui, Box *box)
{
    const Fabric *fabric = ui->analysed->fabric;
    if (!(fabric->parts & PART_SMS))
        return;
    AUTO(table_free) Table table = list_table(&list_sms, fabric, NULL);
    draw_title(box, "SUBNET MANAGERS");
    if (!table.row_count)
        box_paragraph(box, BAD, "none is running");
    ARRAY_EACH (const uint32_t, id, table.ids) {
        const Sm *sm = &fabric_sms(fabric)->items[*id];
        draw_figure(box,
                    sm->state == SM_MASTER    ? GOOD
                    : sm->state == SM_STANDBY ? PLAIN
                                              : WARNING,
                    port_label(fabric, fabric_port(fabric, sm->port)), sm_label(sm), (Label){""});
    }
}

/* Each panel goes to the column with most room, and leaves half of that to those that follow. */
void draw_figures(const UiState *ui, Box box)
{
    static void (*const panels[])(const UiState *, Box *) = {draw_worst, draw_busiest, draw_sms};
    box_take_top(&box, 1);
    Box right = box_take_right(&box, box.width < TWO_COLUMNS_FROM_WIDTH ? 0 : box.width / 2);
    for (size_t index = 0; index < COUNT_OF(panels); index++) {
        Box *column = right.width && right.height > box.height ? &right : &box, panel = *column;
        panel.height = index < 2 ? MIN(panel.height, MAX(panel.height / 2, 3)) : panel.height;
        if (panel.height > 1)
            panels[index](ui, &panel);
        box_take_top(column, panel.y - column->y + (panel.y > column->y));
    }
}
