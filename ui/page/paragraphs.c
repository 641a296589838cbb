/* Rows that are wrapped and not cut, so that a narrow screen loses no fact. */
#include "ui/page/page.h"

#include "ui/page/cells.h"

#include <string.h>

#define INDENT 2

/* Draws the row, and returns the lines that it needs. `group` is the title that was drawn last. */
static int draw_paragraph(const Page *page, size_t index, Label *group, Box *box)
{
    Row row;
    page_row(page, index, &row);
    const Style style = row_style(&row);
    const Label title = page->kind->group(&row);
    const bool starts_group = strcmp(title.text, group->text) != 0;
    if (starts_group) {
        Pen pen = box_line(box);
        pen_text(&pen, style | BOLD, title.text);
        *group = title;
    }
    Box taken = *box;
    const int lines =
        box_hanging_paragraph(box, style & FAINT, page->kind->paragraph(&row).text, INDENT);
    taken.height -= box->height;
    while (index == page->cursor && taken.height)
        paint_invert_line(box_take_top(&taken, 1));
    return starts_group + lines;
}

static int height_of(const Page *page, size_t first, size_t end, int width, int most)
{
    Label group = {""};
    int height = 0;
    for (size_t index = first; index < end && height <= most; index++)
        height += draw_paragraph(page, index, &group, &(Box){.width = width});
    return height;
}

int paragraphs_height(const Page *page, int width, int most)
{
    return MIN(height_of(page, 0, page_row_count(page), width, most), most);
}

static bool fit(const Page *page, size_t first, size_t end, Box box)
{
    return height_of(page, first, end, box.width, box.height) <= box.height;
}

static void scroll_to_cursor(Page *page, Box box)
{
    const size_t farthest = page->cursor - MIN(page->cursor, (size_t)box.height);
    page->top = MAX(MIN(page->top, page->cursor), farthest);
    while (page->top < page->cursor && !fit(page, page->top, page->cursor + 1, box))
        page->top++;
    while (page->top && fit(page, page->top - 1, page_row_count(page), box))
        page->top--;
}

void draw_paragraphs(Page *page, Box box)
{
    Label group = {""};
    scroll_to_cursor(page, box);
    size_t index = page->top;
    for (; box.height && index < page_row_count(page); index++)
        draw_paragraph(page, index, &group, &box);
    /* The last may be cut, so the next page starts with it. */
    page->visible = MAX(index - page->top, 2) - 1;
}
