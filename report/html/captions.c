/* The words on a group of the picture: what it holds, and the names of each row. */
#include "report/html/layout.h"

#include "report/html/markup.h"

#include <string.h>

#define CAPTION_LETTER_WIDTH 7
#define RANGE_LETTER_WIDTH 6

typedef struct {
    FILE *out;
    const Fabric *fabric;
    const Shape *shape;
    const Layout *layout;
} Captions;

static Label row_count_label(const Captions *captions, const Group *group, const TierRow *row)
{
    const uint32_t tier = captions->shape->tiers.of[group->switches.items[row->first]];
    return captions->shape->is_fat_tree ? tier_count_label(tier, row->end - row->first)
                                        : counted(row->end - row->first, "switch");
}

/* The cables that leave the group, which an abridged picture does not draw. */
static size_t count_uplinks(const Captions *captions, const Group *group)
{
    const Fabric *fabric = captions->fabric;
    size_t count = 0;
    NODES_EACH (node, fabric, group->switches)
        NODE_PORTS_EACH (port, fabric, node) {
            const Node *peer = port_neighbour_switch(fabric, port);
            count += peer &&
                     captions->shape->tiers.of[node_id(fabric, peer)] == captions->shape->tiers.top;
        }
    return count;
}

static Label contents_label(const Captions *captions, const Group *group)
{
    Join list = {0};
    size_t adapters = 0;
    NODES_EACH (node, captions->fabric, group->switches)
        adapters += switch_host_count(captions->fabric, node);
    ARRAY_EACH (const TierRow, row, group->rows)
        if (!captions->layout->is_abridged)
            join_add(&list, "%s", row_count_label(captions, group, row).text);
    if (adapters)
        join_add(&list, "%s", counted(adapters, "adapter").text);
    if (captions->layout->is_abridged)
        join_add(&list, "%s to the top tier",
                 counted(count_uplinks(captions, group), "cable").text);
    return join_label(&list);
}

static void draw_text(const Captions *captions, const char *style, int x, int y, Label text)
{
    fprintf(captions->out, "<text class=%s x=%d y=%d>", style, x, y);
    html_text(captions->out, text.text);
    fputs("</text>\n", captions->out);
}

static void draw_caption(const Captions *captions, const Group *group)
{
    if (!group->switches.count || (captions->layout->is_abridged && !group->pod))
        return;
    const Label pod = group->pod > captions->shape->pod_count        ? label("Service: ")
                      : group->pod && captions->shape->pod_count > 1 ? label("Pod %u: ", group->pod)
                                                                     : (Label){""};
    Label caption = label("%s%s", pod.text, contents_label(captions, group).text);
    const size_t room = (size_t)group->area.width / CAPTION_LETTER_WIDTH - 1;
    while (strlen(caption.text) > room && strrchr(caption.text, ','))
        *strrchr(caption.text, ',') = '\0';
    draw_text(captions, "caption", group->area.x + 10, group->area.y + 17, caption);
}

/* It gives the whole names, of which the boxes have only the part that differs. */
static void draw_row_caption(const Captions *captions, const Group *group, const TierRow *row)
{
    const Label count = row_count_label(captions, group, row);
    const size_t room =
        ((size_t)group->area.width / RANGE_LETTER_WIDTH - strlen(count.text) - strlen(":  to ")) /
        2;
    const char *first = fabric_node(captions->fabric, group->switches.items[row->first])->label,
               *last = fabric_node(captions->fabric, group->switches.items[row->end - 1])->label;
    draw_text(captions, "range", group->area.x + 10, row->y - 6,
              row->end - row->first > 1
                  ? label("%s: %s to %s", count.text, cut_at_start(first, room).text,
                          cut_at_start(last, room).text)
                  : count);
}

void html_captions(FILE *out, const Fabric *fabric, const Shape *shape, const Layout *layout)
{
    const Captions captions = {out, fabric, shape, layout};
    ARRAY_EACH (const Group, group, layout->groups) {
        draw_caption(&captions, group);
        for (size_t row = 0; layout->is_abridged && row < group->rows.count; row++)
            draw_row_caption(&captions, group, &group->rows.items[row]);
    }
}
