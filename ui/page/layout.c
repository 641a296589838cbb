/* To measure every cell would take several frames on a large fabric, so this measures a sample,
 * and columns grow if a wider cell is scrolled to. */
#include "ui/page/page.h"

#include <string.h>

#define ROWS_SAMPLED 128
#define FINDINGS_SAMPLED 16
#define WIDTH_LEAST 8      /* to which texts are cut if all else fails */
#define WIDTH_GOOD 36      /* texts are cut to this before a spare column is dropped */
#define LAST_WIDTH_KEPT 28 /* of the last column, which says what is wrong */

static void measure_row(Page *page, Row *row)
{
    Label buffer;
    if (page->kind->heading && *page->kind->heading(row).text)
        return;
    for (size_t index = 0; index < page->columns.count; index++) {
        const Column *column = &page->columns.items[index];
        const Cell cell = column->title ? row_cell(row, column) : cell_text(NULL);
        const int width = (int)text_width(cell_shown(&cell, &buffer));
        Measure *measure = &page->measures.items[index];
        if (!width || (cell.kind == CELL_NULL && !cell.shown))
            continue;
        /* The title may get the sign of a sort. */
        const int title = (int)text_width(column->title) + (page->sort_column == index + 1);
        measure->width = MAX(measure->width, MAX(width, title));
        measure->is_on_screen = true;
        measure->is_numeric |= cell_is_numeric(&cell);
    }
}

static void measure_sample(Page *page)
{
    const size_t count = page_row_count(page), stride = count / ROWS_SAMPLED + 1;
    const AnalysedFabric *analysed = page->ui->analysed;
    size_t findings = analysed && analysed->document.audit.findings.count ? 0 : FINDINGS_SAMPLED;
    Row row;
    for (size_t index = 0; index < page->columns.count; index++)
        ARRAY_PUSH(page->measures, (Measure){0});
    for (size_t index = 0; index < count; index++) {
        const bool is_sampled = index % stride == 0 || index + 1 == count;
        if (!is_sampled && findings >= FINDINGS_SAMPLED)
            continue;
        page_row(page, index, &row);
        const bool has_finding = analysed && analysed_finding_at(analysed, row.port);
        findings += has_finding;
        if (is_sampled || has_finding)
            measure_row(page, &row);
    }
}

void page_measure(Page *page)
{
    Row row;
    if (!page->measures.count)
        measure_sample(page);
    ARRAY_EACH (Measure, measure, page->measures)
        measure->is_on_screen = false;
    for (size_t line = 0; line < page->visible && page_row(page, page->top + line, &row); line++)
        measure_row(page, &row);
}

static size_t last_titled(const Page *page)
{
    size_t last = page->columns.count - 1;
    while (last && !page->columns.items[last].title)
        last--;
    return last;
}

static int cut_width(const Page *page, const int *widths, size_t index, int most)
{
    if (index == last_titled(page))
        return MIN(widths[index], LAST_WIDTH_KEPT);
    return page->measures.items[index].is_numeric ? widths[index] : MIN(widths[index], most);
}

static int total_width(const Page *page, const int *widths, int most)
{
    int total = -COLUMN_GAP;
    for (size_t index = 0; index < page->columns.count; index++)
        total += widths[index] ? cut_width(page, widths, index, most) + COLUMN_GAP : 0;
    return total;
}

/* A list that names no spare columns loses them from the right. */
static bool is_spare(const Page *page, size_t index, size_t turn)
{
    const PageKind *kind = page->kind;
    const char *key = page->columns.items[index].key;
    if (page->sort_column == index + 1)
        return false;
    if (!kind->columns && !kind->spare[0])
        return index > 2 && index + turn + 1 == last_titled(page);
    return turn < COUNT_OF(kind->spare) && kind->spare[turn] && key &&
           !strcmp(kind->spare[turn], key);
}

int *page_lay_out(const Page *page, int room)
{
    const size_t count = page->columns.count;
    int *widths = NEW(int, count), most = room;
    for (size_t index = 0; index < count; index++)
        widths[index] = page->measures.items[index].width;
    for (size_t turn = 0; turn < count && total_width(page, widths, WIDTH_GOOD) > room; turn++)
        for (size_t index = 0; index < count; index++)
            widths[index] = is_spare(page, index, turn) ? 0 : widths[index];
    /* Names are not cut for the sake of a finding that is elsewhere in the list. */
    if (total_width(page, widths, WIDTH_GOOD) > room &&
        !page->measures.items[last_titled(page)].is_on_screen)
        widths[last_titled(page)] = 0;
    while (most > WIDTH_LEAST && total_width(page, widths, most) > room)
        most--;
    for (size_t index = 0; index < count; index++)
        if (index != last_titled(page))
            widths[index] = cut_width(page, widths, index, most);
    return widths;
}
