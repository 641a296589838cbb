#include "ui/page/page.h"

#include "topo/parts/registry.h"
#include "ui/page/cells.h"

#include <string.h>

#define LIST_HEIGHT_MIN 5
#define FOOTER_ROOM 5 /* on a page with figures, with its rule */
#define PREVIEW_FROM_WIDTH 170
#define PREVIEW_WIDTH 72

/* Only the node's label is cut: what comes before it and its port stay. */
static void draw_name(const AnalysedFabric *analysed, const Node *node, const char *text, int width,
                      Style style, Pen *pen)
{
    const char *start = strstr(text, node->label);
    const int before = start ? (int)(text_width(text) - text_width(start)) : 0,
              around = (int)text_width(text) - (int)text_width(node->label);
    pen_name(pen, style, text, width,
             before + abbreviations_head(&analysed->abbreviations, node, width - around));
}

/* The fault is at the end of the first clause, so further clauses go first, and then the middle. */
static void draw_sentence(const char *text, int width, Style style, Pen *pen)
{
    const char *end = strstr(text, "; ");
    const Label clause = label("%.*s", end ? (int)(end - text) : 0, text);
    if (!end || (int)text_width(text) <= width)
        pen_name(pen, style, text, width, width / 2);
    else if ((int)text_width(clause.text) < width)
        pen_field(pen, style, text, width, false);
    else
        pen_name(pen, style, clause.text, width, width / 2);
}

/* Without a row, the titles. */
static void draw_cells(const Page *page, Row *row, const int *widths, Style style, Pen *pen)
{
    Label buffer;
    for (size_t index = 0; index < page->columns.count; index++) {
        if (!widths[index])
            continue;
        const Column *column = &page->columns.items[index];
        const char *arrow = page->sort_column != index + 1
                                ? ""
                                : glyph(page->descending ? GLYPH_DESCENDING : GLYPH_ASCENDING);
        const Label title = row ? (Label){""} : label("%s%s", column->title, arrow);
        const Cell cell = row ? row_cell(row, column) : cell_text(title.text);
        const char *text = cell_shown(&cell, &buffer);
        if (cell.node)
            draw_name(page->ui->analysed, cell.node, text, widths[index], style, pen);
        else if (page->kind->has_sentences)
            draw_sentence(text, MIN(widths[index], pen_room(pen)), style, pen);
        else
            pen_field(pen, style, text, widths[index], page->measures.items[index].is_numeric);
        pen_repeat(pen, style, " ", COLUMN_GAP);
    }
}

static void draw_row(const Page *page, Row *row, const int *widths, Pen pen)
{
    const PageKind *kind = page->kind;
    const Label heading = kind->heading ? kind->heading(row) : (Label){""};
    if (*heading.text)
        pen_text(&pen, BOLD, heading.text);
    else
        draw_cells(page, row, widths, row_style(row), &pen);
}

static void scroll_to_cursor(Page *page, size_t visible)
{
    page->visible = visible = MAX(visible, 1);
    page->top = MIN(MIN(page->top, page->cursor),
                    page_row_count(page) - MIN(page_row_count(page), visible));
    if (page->cursor >= page->top + visible)
        page->top = page->cursor - visible + 1;
}

static Label why_empty(const Page *page)
{
    const Parts missing = page_missing_parts(page->kind, page->ui);
    EACH_PART (part)
        if (missing & (*part)->bit)
            return (*part)->use == READ_USUALLY
                       ? label("The source has no data on the %s.", (*part)->noun)
                       : label("The source has no data on the %s. A live scan reads them if it is "
                               "given "
                               "--with %s, and so does one that is saved.",
                               (*part)->noun, (*part)->key);
    if (*page->complaint.text)
        return label("%.600s.", page->complaint.text);
    return label("%s", *page->filter            ? "Nothing matches the filter; Esc clears it."
                       : page->kind->when_empty ? page->kind->when_empty
                                                : "There is nothing to list.");
}

static void draw_list(Page *page, Box box)
{
    if (!page_row_count(page)) {
        box_take_top(&box, box.height > 2);
        box_paragraph(&box, *page->complaint.text ? WARNING : FAINT, why_empty(page).text);
        return;
    }
    if (page->kind->paragraph) {
        draw_paragraphs(page, box);
        return;
    }
    Pen titles = page->kind->has_no_titles ? (Pen){0} : box_line(&box);
    scroll_to_cursor(page, (size_t)box.height);
    page_measure(page);
    AUTO_FREE int *widths = page_lay_out(page, box.width - 2);
    draw_cells(page, NULL, widths, ACCENT | BOLD, &titles);
    Row row;
    for (size_t index = page->top; box.height && page_row(page, index, &row); index++) {
        const Box line = {box.y, box.x, 1, box.width};
        draw_row(page, &row, widths, box_line(&box));
        if (index == page->cursor)
            paint_invert_line(line);
    }
}

static void draw_preview(const AnalysedFabric *analysed, const Port *port, Box box)
{
    for (int line = 0; line < box.height; line++)
        pen_text(&(Pen){box.y + line, box.x, box.x + 1}, FAINT, glyph(GLYPH_UPRIGHT));
    box.x++;
    box.width--;
    if (!port)
        return;
    const Port *peer = port_peer(analysed->fabric, port);
    draw_card(analysed, port_node(analysed->fabric, port), port, &box);
    if (peer)
        draw_card(analysed, port_node(analysed->fabric, peer), peer, &box);
    draw_finding(analysed_finding_at(analysed, port), &box);
}

void draw_page(Page *page, Box box)
{
    const PageKind *kind = page->kind;
    Row row;
    if (kind->has_preview && box.width >= PREVIEW_FROM_WIDTH && page_row_count(page))
        draw_preview(page->ui->analysed, page_selected_port(page),
                     box_take_right(&box, PREVIEW_WIDTH));

    /* On a small screen the banner and the footer give way to the list. */
    const int kept = MIN(box.height, (int)MIN(page->whole.row_count + 1, LIST_HEIGHT_MIN));
    box.height -= kept;
    if (kind->banner)
        kind->banner(page, &box);
    box.y += kept;
    if (kind->figures) {
        const int needed = page_row_count(page)
                               ? paragraphs_height(page, box.width, box.height + kept) + FOOTER_ROOM
                               : 2;
        kind->figures(page->ui, box_take_bottom(&box, box.height + kept - needed));
    }
    if (kind->footer && page_row(page, page->cursor, &row))
        kind->footer(&row, &box);
    box.y -= kept;
    box.height += kept;
    draw_list(page, box);
}
