#include "ui/views/views.h"

#include "analysis/list/list.h"
#include "topo/parts/registry.h"
#include "ui/views/pages.h"

/* The page for any list of analysis/list. */
#define LIST_PAGE(name)                                                                            \
    (&(const PageKind){.list = &(name), .hints = {{"Enter", "open"}, {"s", "sort"}}})

const View views_all[] = {
    {"Overview", &page_overview, "the verdict, the findings, and the worst and busiest links"},
    {"Fabric", &page_fabric, "the switches by tier, and their hosts"},
    {"Links", &page_links, "every cable, with its errors and traffic"},
    {"LIDs", &page_lids, "the address space by class, and who has each LID"},
    {"Routes", &page_routes, "a switch's forwarding table, and paths"},
    {"Local", &page_local, "this host's devices"},
    {"Changes", &page_changes, "what changed, or a recording's timeline"},
    {"Hosts", &page_hosts, "which hosts are fit for a job, the worst first"},
    {"Firmware", LIST_PAGE(list_firmware), "each node's version, with --with firmware"},
    {"Phy", LIST_PAGE(list_phy), "bit errors and modules, worst first, with --with phy"},
    {"P_Keys", &page_partitions, "each port's partitions, and their members"},
};

const size_t view_count = COUNT_OF(views_all);
static const char keys[] = "1234567890p";
_Static_assert(sizeof keys - 1 == COUNT_OF(views_all), "each view has a key");

size_t view_with_page(const PageKind *page)
{
    size_t view = view_count - 1;
    while (view && views_all[view].page != page)
        view--;
    return view;
}

char view_key(size_t view)
{
    return keys[view];
}

bool view_has_tab(size_t view, const UiState *ui)
{
    const List *list = views_all[view].page->list;
    const Parts held = ui->analysed ? ui->analysed->fabric->parts : 0;
    return !list || !(list->needs & ~held & ~parts_of_use(READ_USUALLY));
}
