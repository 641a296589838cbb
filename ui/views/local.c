/* This host's devices, as --local describes them. */
#include "ui/views/pages.h"

#include <string.h>

static void collect(Page *page)
{
    for (uint32_t index = 0; index < page->ui->analysed->local_lines.count; index++)
        page_add(page, index + 1, NONE, index);
}

static const char *line_of(const Row *row)
{
    return analysed_of(row)->local_lines.items[value_of(row)];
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
