/* What the loss of a switch, a host or a cable would do, as --impact says it. */
#include "ui/views/pages.h"

static void collect(Page *page)
{
    for (uint32_t index = 0; index < page->ui->impact.count; index++)
        page_add(page, index + 1, NONE, index);
}

static Label paragraph(const Row *row)
{
    return label("%s", page_of(row)->ui->impact.items[value_of(row)]);
}

static Label group(const Row *row)
{
    (void)row;
    return label("Impact: a prediction, which changes nothing on the fabric");
}

static GETTER(get_line)
{
    return cell_label(row, paragraph(row));
}

static const Column columns[] = {{"line", "", .get = get_line}};

const PageKind page_impact = {
    .collect = collect,
    TABLE_COLUMNS(columns),
    .paragraph = paragraph,
    .group = group,
    .when_empty = "Computing the impact...",
    .has_fixed_order = true,
    .is_overlay = true,
};
