/* Every end port with its partitions; or, a step sideways, the members of one partition. */
#include "ui/views/pages.h"

#include "topo/parts/partitions.h"

#define CHOICE 0 /* the mark that holds the chosen P_Key */

/* 0 for all ports, or one more than the index of the chosen partition. */
static size_t position_of(const Page *page)
{
    const Partitions *partitions = fabric_partitions(page->ui->analysed->fabric);
    const uint32_t pkey = map_get(&page->marks, CHOICE);
    size_t position = partitions->count;
    while (position && partitions->items[position - 1].pkey != pkey)
        position--;
    return position;
}

/* A row's value is the chosen P_Key, or 0. */
static void collect(Page *page)
{
    const AnalysedFabric *analysed = page->ui->analysed;
    const Fabric *fabric = analysed->fabric;
    const size_t position = position_of(page);
    const uint16_t pkey = position ? fabric_partitions(fabric)->items[position - 1].pkey : 0;
    for (size_t rank = 0; (fabric->parts & PART_PARTITIONS) && rank < analysed->by_name.count;
         rank++) {
        const Node *node = fabric_node(fabric, analysed->by_name.items[rank]);
        for (unsigned number = 0; number <= node->port_count; number++) {
            const Port *port = node_port(fabric, node, number);
            const PkeyTable *table = port_pkeys(fabric, port);
            if (port_is_endpoint(fabric, port) &&
                (!pkey || (table && pkeys_membership(table, pkey))))
                page_add(page, port_key(fabric, port), port_id(fabric, port), pkey);
        }
    }
}

static GETTER(get_membership)
{
    const PkeyTable *table = port_pkeys(row->fabric, row->port);
    return value_of(row)
               ? cell_text(membership_name(pkeys_membership(table, (uint16_t)value_of(row))))
               : (Cell){CELL_NULL, .shown = ""};
}

static GETTER(get_enforcement)
{
    const Port *peer = port_peer(row->fabric, row->port);
    return peer && port_enforces(peer) ? cell_text("yes") : (Cell){CELL_NULL, .shown = ""};
}

static GETTER(get_table)
{
    const PkeyTable *table = port_pkeys(row->fabric, row->port);
    return table ? cell_label(row, pkeys_label(table)) : (Cell){CELL_NULL, .shown = "not read"};
}

/* The choices from just before the chosen one on, as many as fit; then what is chosen. */
static void banner(const Page *page, Box *box)
{
    const Partitions *partitions = fabric_partitions(page->ui->analysed->fabric);
    const size_t chosen = position_of(page);
    if (!partitions->count)
        return;
    Pen choices = box_line(box);
    for (size_t at = chosen - MIN(chosen, 3); at <= partitions->count && pen_room(&choices); at++)
        pen_print(&choices, at == chosen ? ACCENT | BOLD : FAINT, at == chosen ? "[%s] " : " %s  ",
                  at ? pkey_label(partitions->items[at - 1].pkey).text : "all ports");
    Pen summary = box_line(box);
    const Partition *partition = chosen ? &partitions->items[chosen - 1] : NULL;
    if (partition)
        pen_print(&summary, partition->full_members ? PLAIN : WARNING, "%s: %u full, %zu limited",
                  counted(partition->members.count, "member").text, partition->full_members,
                  partition->members.count - partition->full_members);
    else
        pen_text(&summary, PLAIN, counted(partitions->count, "partition").text);
    box_take_top(box, 1);
}

static void sideways(Page *page, int direction)
{
    const Partitions *partitions = fabric_partitions(page->ui->analysed->fabric);
    const size_t step = direction < 0 ? partitions->count : 1,
                 position = (position_of(page) + step) % (partitions->count + 1);
    map_put(&page->marks, CHOICE, position ? partitions->items[position - 1].pkey : 0);
    page_expire(page);
}

static const Column columns[] = {
    {"place", "PORT", .get = get_place},
    {"membership", "MEMBERSHIP", .get = get_membership},
    {"enforced", "ENFORCED", .get = get_enforcement},
    FINDING_COLUMN,
    {"partitions", "PARTITIONS", .get = get_table},
};

const PageKind page_partitions = {
    /* Only to say what the page needs: the rows of --list partitions are members, not ports. */
    .list = &(const List){.name = "partitions", .needs = PART_PARTITIONS},
    .collect = collect,
    TABLE_COLUMNS(columns),
    .spare = {"enforced"},
    .banner = banner,
    .sideways = sideways,
    .hints = {{"h/l", "other partition"}, {"Enter", "open"}},
};
