#include "report/html/sections.h"

#include "report/html/layout.h"
#include "report/html/markup.h"
#include "topo/change/counterpart.h"
#include "topo/model/names.h"

#include <string.h>

#define MISSING_SHOWN 12

/* Worst last. A sign says what the colour says. */
typedef enum { MARK_NONE, MARK_UNREAD, MARK_WARNING, MARK_ERROR } Mark;

static const struct {
    const char *style, *sign, *words;
} marks[] = {
    [MARK_NONE] = {"unmarked", "", ""},
    [MARK_UNREAD] = {"unread", "?", ", not read in full"},
    [MARK_WARNING] = {"warning", "!", ", with a warning"},
    [MARK_ERROR] = {"error", "\u00D7", ", with an error"},
};

typedef struct {
    FILE *out;
    const Fabric *fabric;
    const Fabric
        *drawn;         /* whose switches have places: the baseline, if there is one that has all */
    const Shape *shape; /* of that */
    Layout layout;
    uint8_t *of_node, *of_port; /* Marks */
    bool *is_unread;            /* by NodeId: in part, whatever worse mark it has */
} Picture;

/* The same switch in the other fabric, or NULL. */
static const Node *switch_in(const Fabric *other, const Fabric *fabric, const Node *node)
{
    const Node *same = other == fabric ? node : node_counterpart(fabric, node, other);
    return same && same->type == NODE_SWITCH ? same : NULL;
}

static bool has_every_switch(const Fabric *baseline, const Fabric *fabric)
{
    NODES_EACH (node, fabric, fabric->switches) {
        const Node *was = switch_in(baseline, fabric, node);
        if (!was || switch_in(fabric, baseline, was) != node) /* as for twins with one GUID */
            return false;
    }
    return true;
}

static NodeId drawn_as(const Picture *picture, NodeId id)
{
    return node_id(picture->drawn,
                   switch_in(picture->drawn, picture->fabric, fabric_node(picture->fabric, id)));
}

/* What is wrong with a host shows on its switch, and what is wrong with a cable at both ends. */
static void mark_port(Picture *picture, const Port *port, Mark mark, bool both_ends)
{
    const Port *peer = port_peer(picture->fabric, port);
    const Port *ends[] = {
        port, peer && (both_ends || !port_on_switch(picture->fabric, port)) ? peer : port};
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        uint8_t *node = &picture->of_node[ends[i]->node],
                *own = &picture->of_port[port_id(picture->fabric, ends[i])];
        *node = MAX(*node, (uint8_t)mark);
        *own = MAX(*own, (uint8_t)mark);
        picture->is_unread[ends[i]->node] |= mark == MARK_UNREAD;
    }
}

/* The hole of a dump that is cut off names no node, but the switches that it cuts show it. */
static bool has_unread_port(const Fabric *fabric, const Node *node)
{
    NODE_PORTS_EACH (port, fabric, node)
        if (far_end_is_unread(fabric, port))
            return true;
    return !node->port_count_known && has_unlocated_hole(fabric);
}

static void find_marks(Picture *picture, const Findings *findings)
{
    const Fabric *fabric = picture->fabric;
    ARRAY_EACH (const Hole, hole, fabric->holes)
        if (hole->node != NONE)
            mark_port(picture, node_port(fabric, fabric_node(fabric, hole->node), hole->port),
                      MARK_UNREAD, false);
    NODES_EACH (node, fabric, fabric->switches)
        if (has_unread_port(fabric, node))
            mark_port(picture, node_port(fabric, node, 0), MARK_UNREAD, false);
    ARRAY_EACH (const Finding, finding, *findings)
        if (finding->node != NONE && !finding->waived && finding->severity != SEVERITY_INFO)
            mark_port(picture, finding_port(finding),
                      finding->severity == SEVERITY_ERROR ? MARK_ERROR : MARK_WARNING,
                      finding->rule->is_about_a_cable);
}

static void draw_frame(const Picture *picture, const Group *group)
{
    const Rectangle area = group->area;
    if (group->switches.count)
        fprintf(picture->out, "<rect class=group x=%d y=%d width=%d height=%d rx=6 />\n", area.x,
                area.y, area.width, area.height);
}

static void draw_line(const Picture *picture, NodeId from, NodeId to, const char *style)
{
    const Rectangle a = picture->layout.place[from], b = picture->layout.place[to];
    const int down = !picture->shape->is_fat_tree ? 0 : ORDER(b.y, a.y) * a.height / 2;
    fprintf(picture->out, "<line class=%s x1=%d y1=%d x2=%d y2=%d />\n", style, a.x + a.width / 2,
            a.y + a.height / 2 + down, b.x + b.width / 2, b.y + b.height / 2 - down);
}

/* A port of the baseline that is now known to have no link. */
static bool is_down(const Picture *picture, const Port *was)
{
    const Port *port = port_counterpart(picture->drawn, was, picture->fabric);
    return port && port->link == LINK_NONE;
}

static bool is_gone(const Picture *picture, const Port *was)
{
    return !switch_in(picture->fabric, picture->drawn, port_node(picture->drawn, was));
}

static void draw_missing_cables(const Picture *picture)
{
    const Fabric *baseline = picture->drawn;
    AUTO(map_free) Map drawn = {0};
    PORTS_EACH (was, baseline, baseline->links) {
        const Port *peer = port_peer(baseline, was);
        if (port_neighbour_switch(baseline, was) &&
            (is_down(picture, was) || is_down(picture, peer) ||
             (is_gone(picture, was) && is_gone(picture, peer))) &&
            map_tally(&drawn, (uint64_t)was->node << 32 | peer->node) == 1)
            draw_line(picture, was->node, peer->node, "missing");
    }
}

/* One line for each pair of switches, marked by its worst cable. Without room, only faults. */
static void draw_cables(const Picture *picture)
{
    const Fabric *fabric = picture->fabric;
    AUTO(map_free) Map drawn = {0};
    for (int mark = MARK_ERROR;
         mark >= (picture->layout.has_room_for_cables ? MARK_NONE : MARK_ERROR); mark--) {
        ARRAY_EACH (const PortId, id, fabric->links) {
            const Port *port = fabric_port(fabric, *id), *peer = port_peer(fabric, port);
            if (!port_neighbour_switch(fabric, port) ||
                MIN(picture->of_port[*id], picture->of_port[port->peer]) != mark ||
                map_tally(&drawn, (uint64_t)port->node << 32 | peer->node) > 1)
                continue;
            draw_line(picture, drawn_as(picture, port->node), drawn_as(picture, peer->node),
                      marks[mark].style);
        }
    }
}

static void draw_switch(const Picture *picture, const TierRow *row, NodeId id)
{
    FILE *out = picture->out;
    const Rectangle box = picture->layout.place[id];
    const Node *was = fabric_node(picture->drawn, id),
               *node = switch_in(picture->fabric, picture->drawn, was);
    const Mark mark = node ? picture->of_node[node_id(picture->fabric, node)] : MARK_ERROR;
    const char *name = (node ? node : was)->label;
    const bool is_also_unread =
        node && mark > MARK_UNREAD && picture->is_unread[node_id(picture->fabric, node)];
    if (node)
        fprintf(out, "<g class=\"switch %s%s\" role=button tabindex=-1 data-node=%u>",
                marks[mark].style, is_also_unread ? " unread" : "", node_id(picture->fabric, node));
    else
        fputs("<g class=missing>", out);
    html_element(out, "title",
                 label("%s%s%s", name, node ? marks[mark].words : ", in the baseline and not seen",
                       is_also_unread ? marks[MARK_UNREAD].words : "")
                     .text);
    fprintf(out, "<rect x=%d y=%d width=%d height=%d rx=3 /><text x=%d y=%d>%s", box.x, box.y,
            box.width, box.height, box.x + box.width / 2, box.y + box.height / 2 + 4,
            marks[mark].sign);
    fputs(mark && !picture->layout.is_abridged ? " " : "", out);
    const bool is_renamed = strcmp(name, was->label) != 0;
    html_text(out,
              (is_renamed ? cut_at_start(name, (size_t)row->name_length) : row_box_label(row, name))
                  .text);
    fputs("</text></g>\n", out);
}

const char *html_absent_switch(const Finding *finding)
{
    if (finding->waived || !finding->is_lost_switch)
        return NULL;
    return finding->name ? finding->name
                         : port_node(finding->absent.fabric, finding->absent.port)->label;
}

static void list_absent_switches(FILE *out, const Findings *findings)
{
    AUTO(map_free) Map named = {0};
    ARRAY_EACH (const Finding, finding, *findings) {
        const char *absent = html_absent_switch(finding);
        const Label name = name_shortened(absent ? absent : "");
        if (!*name.text || map_tally(&named, name_key(name.text)) > 1 ||
            named.count > MISSING_SHOWN)
            continue;
        fputs(named.count == 1 ? "<p class=absent>Expected, and not seen: " : "", out);
        html_element(out, "span", label("\u00D7 %s", name.text).text);
    }
    if (named.count > MISSING_SHOWN)
        fprintf(out, "and %zu more", named.count - MISSING_SHOWN);
    fputs(named.count ? "</p>\n" : "", out);
}

static void write_legend(const Picture *picture)
{
    fputs("<p class=legend><span class=error>\u00D7</span> an error <span class=warning>!</span> a "
          "warning <span class=unread>?</span> not read in full. A host's findings show on its "
          "switch.",
          picture->out);
    if (picture->layout.is_abridged)
        fputs(" A box has the part of its name that differs within its row.", picture->out);
    if (picture->drawn != picture->fabric)
        fputs(" The places and counts are the baseline's; dashed red boxes and lines are not seen "
              "now.",
              picture->out);
    fputs("</p>\n", picture->out);
}

void html_picture(FILE *out, const Fabric *fabric, const Shape *shape, const Audit *audit)
{
    const Findings *findings = &audit->findings;
    const Fabric *baseline = audit->request.inputs[AREA_BASELINE];
    const Fabric *drawn = baseline && has_every_switch(baseline, fabric) ? baseline : fabric;
    AUTO(shape_free) Shape old_shape = drawn == fabric ? (Shape){0} : shape_make(drawn);
    shape = drawn == fabric ? shape : &old_shape;
    Picture picture = {out,
                       fabric,
                       drawn,
                       shape,
                       layout_make(drawn, shape),
                       NEW(uint8_t, fabric->nodes.count),
                       NEW(uint8_t, fabric->ports.count),
                       NEW(bool, fabric->nodes.count)};
    find_marks(&picture, findings);
    list_absent_switches(out, findings);
    fprintf(out,
            "<svg id=picture viewBox=\"-1 -1 %d %d\" role=group aria-label=\"The switches, by tier "
            "and pod\">\n",
            PICTURE_WIDTH + 2, picture.layout.height + 2);
    ARRAY_EACH (const Group, group, picture.layout.groups)
        draw_frame(&picture, group);
    draw_cables(&picture);
    if (drawn != fabric)
        draw_missing_cables(&picture);
    fputs("<g id=chosen-cables></g>\n", out);
    html_captions(out, drawn, shape, &picture.layout);
    ARRAY_EACH (const Group, group, picture.layout.groups)
        ARRAY_EACH (const TierRow, row, group->rows)
            for (size_t i = row->first; i < row->end; i++)
                draw_switch(&picture, row, group->switches.items[i]);
    fputs("</svg>\n", out);
    write_legend(&picture);
    layout_free(&picture.layout);
    free(picture.of_node);
    free(picture.of_port);
    free(picture.is_unread);
}
