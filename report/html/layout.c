#include "report/html/layout.h"

#include "topo/model/names.h"

#include <math.h>

#define NAMED_SWITCHES_MAX 72
#define RING_SWITCHES_MAX 20
#define NAME_LENGTH_MAX 24
#define LETTER_WIDTH 7
#define NAMED_HEIGHT 26
#define SMALL_SIZE 16
#define GAP 4
#define MARGIN 10
#define CAPTION_HEIGHT 42
#define TIER_GAP 12
#define CABLE_ROOM 70 /* between tiers, where cables are drawn */
#define PODS_ACROSS_MAX 4

static Rectangle box_size(const Layout *layout)
{
    /* Two letters more leave room for a mark. */
    return layout->name_length
               ? (Rectangle){.width = (layout->name_length + 2) * LETTER_WIDTH + MARGIN,
                             NAMED_HEIGHT}
               : (Rectangle){.width = SMALL_SIZE, SMALL_SIZE};
}

static int fitting_across(const Layout *layout, int width)
{
    return MAX((width - 2 * MARGIN + GAP) / (box_size(layout).width + GAP), 1);
}

static void collect_groups(const Fabric *fabric, const Shape *shape, Layout *layout)
{
    AUTO_FREE Indices nodes = nodes_by_name(fabric);
    for (uint32_t pod = 0; pod <= shape->group_count; pod++)
        ARRAY_PUSH(layout->groups, (Group){.pod = pod});
    for (uint32_t tier = shape->is_fat_tree ? shape->tiers.top : 1; tier; tier--) {
        ARRAY_EACH (const NodeId, id, nodes) {
            const Node *node = fabric_node(fabric, *id);
            if (node->type != NODE_SWITCH || (shape->is_fat_tree && shape->tiers.of[*id] != tier))
                continue;
            ARRAY_PUSH(
                layout->groups.items[tier == shape->tiers.top ? 0 : shape->pod_of[*id]].switches,
                *id);
            if (fabric->switches.count <= NAMED_SWITCHES_MAX)
                layout->name_length =
                    MAX(layout->name_length, MIN((int)text_width(node->label), NAME_LENGTH_MAX));
        }
    }
}

static size_t end_of_tier(const Shape *shape, const Group *group, size_t first)
{
    const NodeId *ids = group->switches.items;
    size_t end = first;
    while (end < group->switches.count &&
           (!shape->is_fat_tree || shape->tiers.of[ids[end]] == shape->tiers.of[ids[first]]))
        end++;
    return end;
}

/* Each tier fills lines of its own. One that fits a single line is spread over it. */
static void fill_group(const Shape *shape, Layout *layout, Group *group)
{
    const Rectangle size = box_size(layout);
    const int across = fitting_across(layout, group->area.width),
              room = group->area.width - 2 * MARGIN + GAP;
    int y = group->area.y + CAPTION_HEIGHT;
    for (size_t first = 0, end; first < group->switches.count; first = end) {
        end = end_of_tier(shape, group, first);
        const int count = (int)(end - first),
                  step = layout->name_length ? room / MAX(MIN(count, across), 1) : size.width + GAP;
        y += !first ? 0 : layout->has_room_for_cables ? CABLE_ROOM : TIER_GAP;
        for (int n = 0; n < count; n++)
            layout->place[group->switches.items[first + (size_t)n]] = (Rectangle){
                group->area.x + MARGIN + n % across * step + (step - GAP - size.width) / 2,
                y + n / across * (size.height + GAP), size.width, size.height};
        y += (count + across - 1) / across * (size.height + GAP);
    }
    group->area.height = y - GAP + MARGIN - group->area.y;
}

/* Rings, tori and the like read best round an ellipse, where no cable passes through a box. */
static void fill_ring(Layout *layout, Group *group)
{
    const Rectangle size = box_size(layout);
    const size_t count = group->switches.count;
    const int half_width = (PICTURE_WIDTH - size.width) / 2 - MARGIN,
              half_height = count > 2 ? (int)count * NAMED_HEIGHT * 3 / 4 : 0;
    for (size_t n = 0; n < count; n++) {
        const double angle = 2 * M_PI * (double)n / (double)count,
                     reach = count > 2 ? 1 : (double)(count - 1) / 2;
        layout->place[group->switches.items[n]] =
            (Rectangle){MARGIN + half_width - (int)(half_width * reach * cos(angle)),
                        CAPTION_HEIGHT + half_height - (int)(half_height * sin(angle)), size.width,
                        size.height};
    }
    group->area.height = CAPTION_HEIGHT + 2 * half_height + size.height + MARGIN;
}

static bool has_single_lines(const Shape *shape, const Layout *layout, int pod_width)
{
    ARRAY_EACH (const Group, group, layout->groups)
        for (size_t first = 0; first < group->switches.count;
             first = end_of_tier(shape, group, first))
            if (end_of_tier(shape, group, first) - first >
                (size_t)fitting_across(layout, group->pod ? pod_width : PICTURE_WIDTH))
                return false;
    return true;
}

static void place_pods(const Shape *shape, Layout *layout, uint32_t across, int step)
{
    for (uint32_t first = 1; first <= shape->group_count; first += across) {
        const int y = layout->height +
                      (layout->has_room_for_cables ? CABLE_ROOM - CAPTION_HEIGHT / 2 : MARGIN);
        for (uint32_t pod = first; pod < first + across && pod <= shape->group_count; pod++) {
            Group *group = &layout->groups.items[pod];
            group->area = (Rectangle){(int)(pod - first) * step, y, .width = step - MARGIN};
            fill_group(shape, layout, group);
            layout->height = MAX(layout->height, y + group->area.height);
        }
    }
}

Layout layout_make(const Fabric *fabric, const Shape *shape)
{
    Layout layout = {.place = NEW(Rectangle, fabric->nodes.count)};
    collect_groups(fabric, shape, &layout);
    const uint32_t most_across =
        layout.name_length > NAME_LENGTH_MAX / 2 ? PODS_ACROSS_MAX / 2 : PODS_ACROSS_MAX;
    const uint32_t lines = MAX((shape->group_count + most_across - 1) / most_across, 1),
                   across = MAX((shape->group_count + lines - 1) / lines, 1);
    const int step = (PICTURE_WIDTH + MARGIN) / (int)across;
    const bool is_ring = !shape->is_fat_tree && fabric->switches.count <= RING_SWITCHES_MAX;
    Group *band = layout.groups.items;
    layout.has_room_for_cables =
        is_ring || (shape->is_fat_tree && layout.name_length && lines == 1 &&
                    has_single_lines(shape, &layout, step - MARGIN));
    band->area.width = PICTURE_WIDTH;
    if (is_ring)
        fill_ring(&layout, band);
    else
        fill_group(shape, &layout, band);
    layout.height = band->area.height;
    place_pods(shape, &layout, across, step);
    return layout;
}

void layout_free(Layout *layout)
{
    ARRAY_EACH (Group, group, layout->groups)
        ARRAY_FREE(group->switches);
    ARRAY_FREE(layout->groups);
    free(layout->place);
    layout->place = NULL;
}
