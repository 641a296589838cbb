#include "ui/views/switch_map.h"

#include "ui/page/cells.h"

#define TITLE_WIDTH 8

static void draw_switch(const AnalysedFabric *analysed, const SwitchCell *cell, Pen *pen)
{
    const Finding *finding = analysed_finding(analysed, analysed->node_finding[cell->node]);
    if (finding)
        pen_text(pen, finding_style(finding) | BOLD, "!");
    else
        pen_text(pen, cell->level < 0 ? WARNING : ACCENT,
                 cell->level < 0 ? "?" : glyph_of_level(cell->level));
}

/* Returns the number of lines, and draws them if the box has any. */
static int set_cells(const AnalysedFabric *analysed, Box box)
{
    const Shape *shape = &analysed->shape;
    const int width = MAX(box.width - 2 - TITLE_WIDTH, 1);
    const SwitchCell *last = NULL;
    int lines = 0, used = 0;
    Pen pen = {0};
    ARRAY_EACH (const SwitchCell, cell, analysed->statistics.switches) {
        const bool starts_tier = !last || last->tier != cell->tier;
        const int gap = !starts_tier && last->pod != cell->pod;
        if (starts_tier || used + gap >= width) {
            pen = box_line(&box);
            pen_field(&pen, PLAIN,
                      starts_tier && shape->is_fat_tree ? tier_label(cell->tier).text : "",
                      TITLE_WIDTH, false);
            lines++;
            used = 0;
        } else {
            pen_repeat(&pen, PLAIN, " ", gap);
            used += gap;
        }
        if (pen_room(&pen))
            draw_switch(analysed, cell, &pen);
        used++;
        last = cell;
    }
    return lines;
}

void draw_switch_map(const AnalysedFabric *analysed, Box *box)
{
    const int lines = set_cells(analysed, (Box){.width = box->width});
    if (!lines || lines + 2 > box->height)
        return;
    Pen title = box_line(box);
    pen_text(&title, ACCENT | BOLD, "EVERY SWITCH");
    pen_print(&title, FAINT, "  %s%s%s %s  ! finding", glyph_of_level(0), glyph_of_level(0.5),
              glyph_of_level(1),
              analysed->statistics.busiest.count ? "the load of its busiest port"
                                                 : "its share of ports up");
    set_cells(analysed, box_take_top(box, lines + 1));
}
