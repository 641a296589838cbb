/* A map of the address space, class by class, and the table of LIDs. */
#include "ui/views/pages.h"

#include "analysis/list/list.h"
#include "topo/model/chassis.h"
#include "topo/model/labels.h"

#define MAP_WIDTH_MAX 256
#define CLASSES_SHOWN 8
#define NAME_WIDTH 12
#define FIGURES_WIDTH 25

/* What a cell of the map holds; the higher wins. */
typedef enum { MAP_OUTSIDE, MAP_FREE, MAP_USED, MAP_STRAY } MapCell;

/* Without a plan the lanes are the adapters, the switches, and the nodes inside switches. */
typedef struct {
    const AnalysedFabric *analysed;
    const LidPlan *plan;
    uint32_t top, width, lanes;
    uint8_t cells[CLASSES_SHOWN + 1][MAP_WIDTH_MAX]; /* the last is for ports without a class */
    uint32_t ports[CLASSES_SHOWN + 1];
} LidMap;

static void paint_lids(LidMap *map, uint32_t lane, uint32_t first, uint32_t last, MapCell cell)
{
    /* Where there are more cells than LIDs, a LID covers several. */
    const uint32_t from = first * map->width / (map->top + 1),
                   to = MAX(((last + 1) * map->width - 1) / (map->top + 1), from);
    for (uint32_t column = from; column <= to; column++)
        map->cells[lane][column] = (uint8_t)MAX(map->cells[lane][column], cell);
}

static void fill_map(LidMap *map)
{
    const Fabric *fabric = map->analysed->fabric;
    const Placement *placement = &map->analysed->document.audit.placement;
    for (uint32_t lane = 0; map->plan && lane < map->lanes; lane++)
        ARRAY_EACH (const LidRange, range, map->plan->classes.items[lane].ranges)
            map->top = MAX(map->top, range->last);
    for (uint32_t lane = 0; map->plan && lane < map->lanes; lane++)
        ARRAY_EACH (const LidRange, range, map->plan->classes.items[lane].ranges)
            paint_lids(map, lane, range->first, range->last, MAP_FREE);
    ARRAY_EACH (const PortId, id, fabric->endpoints) {
        const Port *port = fabric_port(fabric, *id);
        const uint32_t own = map->plan                              ? placement->class_of[*id]
                             : port_node(fabric, port)->is_built_in ? 2U
                                                                    : !port->number,
                       lane = own < map->lanes ? own : CLASSES_SHOWN;
        if (!port_lid_count(port))
            break;
        map->ports[lane]++;
        paint_lids(map, lane, port->lid, port->lid + port_lid_count(port) - 1,
                   placement_is_stray(placement, fabric, port) ? MAP_STRAY : MAP_USED);
    }
}

static void draw_lane(const LidMap *map, uint32_t lane, const char *name, Box *box)
{
    static const Style styles[] = {PLAIN, FAINT, ACCENT, BAD | BOLD};
    const char *const signs[] = {" ", glyph(GLYPH_TRACK), glyph(GLYPH_BAR), "!"};
    Pen pen = box_line(box);
    pen_field(&pen, BOLD, name, NAME_WIDTH - 1, false);
    pen_text(&pen, FAINT, glyph(GLYPH_UPRIGHT));
    for (uint32_t column = 0; column < map->width; column++)
        pen_text(&pen, styles[map->cells[lane][column]], signs[map->cells[lane][column]]);
    pen_text(&pen, FAINT, glyph(GLYPH_UPRIGHT));
    const ClassUse *use =
        map->plan && lane < map->lanes ? &map->analysed->document.audit.placement.use[lane] : NULL;
    pen_print(&pen, PLAIN, " %s",
              use ? label("%u/%u used", use->used, use->size).text
                  : counted(map->ports[lane], "port").text);
    if (use && use->strays)
        pen_print(&pen, BAD | BOLD, " %s", counted(use->strays, "stray").text);
}

static void banner(const Page *page, Box *box)
{
    static const char *const kinds[] = {"adapters", "switches", "built in"};
    const LidPlan *plan = page->ui->analysed->document.audit.placement.plan;
    const int width = MIN(MAX(box->width - 3 - NAME_WIDTH - FIGURES_WIDTH, 14), MAP_WIDTH_MAX);
    LidMap map = {page->ui->analysed, plan, page->ui->analysed->summary.highest_lid | 0x3F,
                  (uint32_t)width,
                  .lanes = plan ? (uint32_t)MIN(plan->classes.count, CLASSES_SHOWN)
                                : 2U + (built_in_count(page->ui->analysed->fabric) > 0)};
    fill_map(&map);
    Pen axis = box_line(box);
    pen_repeat(&axis, PLAIN, " ", NAME_WIDTH);
    pen_field(&axis, FAINT, "0x0001", width / 2, false);
    pen_field(&axis, FAINT, lid_label(map.top).text, width - width / 2, true);
    for (uint32_t lane = 0; lane < map.lanes; lane++)
        draw_lane(&map, lane, plan ? plan->classes.items[lane].name : kinds[lane], box);
    if (map.ports[CLASSES_SHOWN])
        draw_lane(&map, CLASSES_SHOWN,
                  plan && plan->classes.count > CLASSES_SHOWN ? "the rest" : "no class", box);
    Pen legend = box_line(box);
    pen_repeat(&legend, PLAIN, " ", NAME_WIDTH);
    pen_print(&legend, FAINT, "%s in use  %s", glyph(GLYPH_BAR),
              plan ? label("%s free in its range  ! stray", glyph(GLYPH_TRACK)).text
                   : "(--plan PLAN adds classes)");
    box_take_top(box, 1);
}

static void collect(Page *page)
{
    const Fabric *fabric = page->ui->analysed->fabric;
    PORTS_EACH (port, fabric, fabric->endpoints)
        page_add_port(page, port);
}

static const Column columns[] = {
    {"lid", "LID", .get = get_lid},
    {"name", "NAME", .get = get_place},
    {"on", "ON", get_place, .argument = FAR},
    {"class", "CLASS", .get = get_lid_class},
    {"port_guid", "PORT GUID", .get = get_port_guid},
    FINDING_COLUMN,
};

const PageKind page_lids = {
    .list = &list_lids,
    .collect = collect,
    TABLE_COLUMNS(columns),
    .spare = {"port_guid"},
    .banner = banner,
    .when_empty = "The source has no ports.",
    .hints = {{"Enter", "open"}, {"s", "sort"}},
    .has_preview = true,
};
