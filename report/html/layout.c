#include "report/html/layout.h"

#include "topo/model/names.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#define NAMED_SWITCHES_MAX 72
#define RING_SWITCHES_MAX 20
#define NAME_LENGTH_MAX 24
#define ABRIDGED_LENGTH_MAX 8
#define UNABRIDGED_ROW_MAX 2
#define LETTER_WIDTH 7
#define BOX_HEIGHT 26
#define ABRIDGED_BOX_HEIGHT 17
#define GAP 4
#define MARGIN 10
#define CAPTION_HEIGHT 42
#define ROW_CAPTION_HEIGHT 22
#define TIER_GAP 12
#define CABLE_ROOM 70 /* between tiers, where cables are drawn */
#define PODS_ACROSS_MAX 4

Label cut_at_start(const char *text, size_t width)
{
    if (text_width(text) <= width)
        return label("%s", text);
    while (*text && (text_width(text) >= width || (*text & 0xC0) == 0x80))
        text++;
    return label("\u2026%s", text);
}

static Label unshared_part(const TierRow *row, const char *name)
{
    return label("%.*s", (int)(strlen(name) - row->shared_start - row->shared_end),
                 name + row->shared_start);
}

/* Once the shared parts are gone, both ends of what is left tell names apart. */
Label row_box_label(const TierRow *row, const char *name)
{
    const Label part = unshared_part(row, name);
    const size_t width = (size_t)row->name_length;
    char head[ABRIDGED_LENGTH_MAX / 2 + 1] = "";
    if (row->shared_start && text_width(part.text) > width)
        TEXT_COPY(head, part.text);
    return label("%s%s", head,
                 cut_at_start(part.text + strlen(head), width - text_width(head)).text);
}

/* A name may be cut before `at` unless that splits a number or a character. */
static bool may_cut(const char *name, size_t at)
{
    return (name[at] & 0xC0) != 0x80 &&
           !(at && isdigit((unsigned char)name[at - 1]) && isdigit((unsigned char)name[at]));
}

static void find_shared_parts(const Fabric *fabric, const Group *group, TierRow *row)
{
    const char *first = fabric_node(fabric, group->switches.items[row->first])->label;
    const size_t first_length = strlen(first);
    size_t start = first_length, end = first_length, shortest = first_length;
    for (size_t i = row->first; i < row->end; i++) {
        const char *name = fabric_node(fabric, group->switches.items[i])->label;
        const size_t length = strlen(name);
        shortest = MIN(shortest, length);
        while (start && (strncmp(name, first, start) != 0 || !may_cut(name, start)))
            start--;
        while (end &&
               (end > length || strcmp(name + length - end, first + first_length - end) != 0 ||
                !may_cut(name, length - end)))
            end--;
    }
    row->shared_start = start < shortest ? start : 0;
    row->shared_end = row->shared_start + end < shortest ? end : 0;
}

static void measure_names(const Fabric *fabric, const Group *group, bool is_abridged, TierRow *row)
{
    const bool abridges = is_abridged && row->end - row->first > UNABRIDGED_ROW_MAX;
    if (abridges)
        find_shared_parts(fabric, group, row);
    for (size_t i = row->first; i < row->end; i++) {
        const Label name = unshared_part(row, fabric_node(fabric, group->switches.items[i])->label);
        row->name_length =
            MAX(row->name_length,
                MIN((int)text_width(name.text), abridges ? ABRIDGED_LENGTH_MAX : NAME_LENGTH_MAX));
    }
}

static void collect_groups(const Fabric *fabric, const Shape *shape, Layout *layout)
{
    AUTO_FREE Indices nodes = nodes_by_name(fabric);
    for (uint32_t pod = 0; pod <= shape->group_count; pod++)
        ARRAY_PUSH(layout->groups, (Group){.pod = pod});
    for (uint32_t tier = shape->is_fat_tree ? shape->tiers.top : 1; tier; tier--) {
        NODES_EACH (node, fabric, nodes) {
            const NodeId id = node_id(fabric, node);
            if (node->type == NODE_SWITCH && (!shape->is_fat_tree || shape->tiers.of[id] == tier))
                ARRAY_PUSH(
                    layout->groups.items[tier == shape->tiers.top ? 0 : shape->pod_of[id]].switches,
                    id);
        }
        ARRAY_EACH (Group, group, layout->groups) {
            TierRow row = {group->rows.count ? ARRAY_LAST(group->rows).end : 0,
                           .end = group->switches.count};
            if (row.first == row.end)
                continue;
            measure_names(fabric, group, layout->is_abridged, &row);
            ARRAY_PUSH(group->rows, row);
        }
    }
}

/* Boxes with whole names all have one size. It returns their length. */
static int equalize_boxes(Layout *layout)
{
    int longest = 0;
    ARRAY_EACH (const Group, group, layout->groups)
        ARRAY_EACH (const TierRow, row, group->rows)
            longest = MAX(longest, row->name_length);
    ARRAY_EACH (const Group, group, layout->groups)
        ARRAY_EACH (TierRow, row, group->rows)
            row->name_length = longest;
    return longest;
}

/* It leaves room for a mark. */
static Rectangle box_size(const Layout *layout, const TierRow *row)
{
    return layout->is_abridged
               ? (Rectangle){.width = (row->name_length + 1) * LETTER_WIDTH + GAP,
                             ABRIDGED_BOX_HEIGHT}
               : (Rectangle){.width = (row->name_length + 2) * LETTER_WIDTH + MARGIN, BOX_HEIGHT};
}

static int fitting_across(const Layout *layout, const TierRow *row, int width)
{
    return MAX((width - 2 * MARGIN + GAP) / (box_size(layout, row).width + GAP), 1);
}

static int room_above(const Layout *layout, const Group *group, const TierRow *row)
{
    const bool is_first = row == group->rows.items;
    if (layout->is_abridged)
        return ROW_CAPTION_HEIGHT * (is_first && group->pod ? 2 : 1);
    return is_first ? CAPTION_HEIGHT : layout->has_room_for_cables ? CABLE_ROOM : TIER_GAP;
}

/* Each tier fills lines of its own. Boxes with whole names are spread over the line. */
static void fill_group(Layout *layout, Group *group)
{
    const int room = group->area.width - 2 * MARGIN + GAP;
    int y = group->area.y;
    ARRAY_EACH (TierRow, row, group->rows) {
        const Rectangle size = box_size(layout, row);
        const int across = fitting_across(layout, row, group->area.width),
                  count = (int)(row->end - row->first),
                  step = layout->is_abridged ? size.width + GAP : room / MAX(MIN(count, across), 1);
        row->y = y += room_above(layout, group, row);
        for (int n = 0; n < count; n++)
            layout->place[group->switches.items[row->first + (size_t)n]] = (Rectangle){
                group->area.x + MARGIN + n % across * step + (step - GAP - size.width) / 2,
                y + n / across * (size.height + GAP), size.width, size.height};
        y += (count + across - 1) / across * (size.height + GAP);
    }
    group->area.height = y - GAP + MARGIN - group->area.y;
}

/* Rings, tori and the like read best round an ellipse, where no cable passes through a box. */
static void fill_ring(Layout *layout, Group *group)
{
    const Rectangle size = box_size(layout, group->rows.items);
    const size_t count = group->switches.count;
    const int half_width = (PICTURE_WIDTH - size.width) / 2 - MARGIN,
              half_height = count > 2 ? (int)count * BOX_HEIGHT * 3 / 4 : 0;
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

static bool has_single_lines(const Layout *layout, int pod_width)
{
    ARRAY_EACH (const Group, group, layout->groups)
        ARRAY_EACH (const TierRow, row, group->rows)
            if (row->end - row->first >
                (size_t)fitting_across(layout, row, group->pod ? pod_width : PICTURE_WIDTH))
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
            fill_group(layout, group);
            layout->height = MAX(layout->height, y + group->area.height);
        }
    }
}

Layout layout_make(const Fabric *fabric, const Shape *shape)
{
    Layout layout = {.place = NEW(Rectangle, fabric->nodes.count),
                     .is_abridged = fabric->switches.count > NAMED_SWITCHES_MAX};
    collect_groups(fabric, shape, &layout);
    const bool has_wide_pods = layout.is_abridged || equalize_boxes(&layout) > NAME_LENGTH_MAX / 2;
    const uint32_t most_across = has_wide_pods ? PODS_ACROSS_MAX / 2 : PODS_ACROSS_MAX;
    const uint32_t lines = MAX((shape->group_count + most_across - 1) / most_across, 1),
                   across = MAX((shape->group_count + lines - 1) / lines, 1);
    const int step = (PICTURE_WIDTH + MARGIN) / (int)across;
    Group *band = layout.groups.items;
    const bool is_ring =
        !shape->is_fat_tree && band->rows.count && fabric->switches.count <= RING_SWITCHES_MAX;
    layout.has_room_for_cables =
        is_ring || (shape->is_fat_tree && !layout.is_abridged && lines == 1 &&
                    has_single_lines(&layout, step - MARGIN));
    band->area.width = PICTURE_WIDTH;
    if (is_ring)
        fill_ring(&layout, band);
    else
        fill_group(&layout, band);
    layout.height = band->area.height;
    place_pods(shape, &layout, across, step);
    return layout;
}

void layout_free(Layout *layout)
{
    ARRAY_EACH (Group, group, layout->groups) {
        ARRAY_FREE(group->switches);
        ARRAY_FREE(group->rows);
    }
    ARRAY_FREE(layout->groups);
    free(layout->place);
    layout->place = NULL;
}
