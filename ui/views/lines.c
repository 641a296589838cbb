/* Pages of text: this host's devices as --local prints them, and the audit as --check does. */
#include "ui/views/pages.h"

#include <string.h>

#define FOOTER_HEIGHT 3

static const Strings *lines_of(const Page *page)
{
    const AnalysedFabric *analysed = page->ui->analysed;
    return page->kind == &page_local ? &analysed->local_lines : &analysed->report_lines;
}

static void collect(Page *page)
{
    for (uint32_t index = 0; index < lines_of(page)->count; index++)
        page_add(page, index + 1, NONE, index);
}

static const char *line_of(const Row *row)
{
    return lines_of(page_of(row))->items[value_of(row)];
}

static GETTER(get_line)
{
    return cell_text(line_of(row));
}

static Style style(const Row *row)
{
    const char *line = line_of(row);
    if (strstr(line, "  Problem"))
        return WARNING;
    return *line != ' ' ? ACCENT | BOLD : !strncmp(line, "  Port", 6) ? BOLD : PLAIN;
}

static Step enter(const Row *row)
{
    const Fabric *fabric = row->fabric;
    if (fabric->origin == NONE)
        return (Step){.kind = STEP_NONE};
    return (Step){STEP_OPEN_NODE, .port = fabric_port(fabric, fabric->origin)};
}

static void footer(const Row *row, Box *box)
{
    Box text = box_take_footer(box, FOOTER_HEIGHT);
    box_paragraph(&text, PLAIN, line_of(row));
}

static const Column columns[] = {{"line", "", .get = get_line}};

const PageKind page_local = {
    .collect = collect,
    TABLE_COLUMNS(columns),
    .style = style,
    .enter = enter,
    .when_empty = "The source says nothing about local devices.",
    .hints = {{"Enter", "show on fabric"}},
    .has_no_titles = true,
    .has_fixed_order = true,
};

const PageKind page_report = {
    .collect = collect,
    TABLE_COLUMNS(columns),
    .footer = footer,
    .has_no_titles = true,
    .has_fixed_order = true,
};
