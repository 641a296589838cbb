#include "io/dump/tables.h"

#include "topo/model/builder.h"
#include "topo/model/labels.h"
#include "topo/parts/topology.h"

#define LMC_MAX 7
#define STRAYS_FOR_A_PATTERN 3

/* A parsed endpoint, and the table entry that would deliver to it. */
typedef struct {
    Port *port;
    const Lft *home; /* NULL if that switch has no table */
    uint8_t home_port;
} Target;

typedef ARRAY(Target) Targets;

static const Lft *table_of(const TableSet *set, const Node *node)
{
    const uint32_t index =
        node->type == NODE_SWITCH ? map_get(&set->tables_by_guid, node->guid) : NONE;
    return index == NONE ? NULL : &set->tables.items[index].lft;
}

static bool leads_to(const TableSet *set, const Target *target, uint32_t lid)
{
    if (set->lid_guids[lid])
        return set->lid_guids[lid] == target->port->guid;
    return target->home && lft_get(target->home, lid) == target->home_port;
}

static bool has_room(const bool *is_base, uint32_t base, unsigned lmc)
{
    if (base % (1U << lmc))
        return false;
    for (uint32_t lid = base + 1; lid < base + (1U << lmc); lid++)
        if (is_base[lid])
            return false;
    return true;
}

static unsigned lmc_shown(const TableSet *set, const Target *target, const bool *is_base)
{
    const uint32_t base = target->port->lid;
    unsigned shown = 0;
    for (unsigned lmc = 1; lmc <= LMC_MAX && has_room(is_base, base, lmc); lmc++)
        for (uint32_t lid = base + (1U << lmc) / 2; lid < base + (1U << lmc); lid++)
            shown = leads_to(set, target, lid) ? lmc : shown;
    return shown;
}

/* An SM gives all ports of a kind one LMC. Going by the majority also finds the extra LIDs of a
 * port that has lost its routes. */
static void lend_lmc(const TableSet *set, const Targets *targets, const bool *is_base)
{
    size_t votes[LMC_MAX + 1] = {0}, voters = 0, at_least = 0;
    ARRAY_EACH (const Target, target, *targets) {
        if (leads_to(set, target, target->port->lid)) {
            voters++;
            votes[lmc_shown(set, target, is_base)]++;
        }
    }
    unsigned lmc = LMC_MAX;
    while (lmc && (!(at_least += votes[lmc]) || at_least * 2 < voters))
        lmc--;
    ARRAY_EACH (const Target, target, *targets) {
        if (lmc && has_room(is_base, target->port->lid, lmc)) {
            target->port->has_lmc = true;
            target->port->lmc = (uint8_t)lmc;
        }
    }
}

void tables_lend_lmc(const TableSet *set, DumpParser *topology)
{
    AUTO_FREE bool *is_base = NEW(bool, LID_SPACE);
    AUTO_FREE Targets switches = {0}, adapters = {0};
    ARRAY_EACH (const Draft, draft, topology->builder.drafts) {
        for (Port *port = draft->ports; port <= draft->ports + draft->node.port_count; port++) {
            if (!lid_is_unicast(port->lid))
                continue;
            is_base[port->lid] = true;
            NodeId far;
            const Port *peer = parser_peer(topology, port, &far);
            if (!port->has_lmc && !port->number)
                ARRAY_PUSH(switches, (Target){port, table_of(set, &draft->node), 0});
            else if (!port->has_lmc && peer)
                ARRAY_PUSH(adapters,
                           (Target){port, table_of(set, builder_node(&topology->builder, far)),
                                    peer->number});
        }
    }
    lend_lmc(set, &switches, is_base);
    lend_lmc(set, &adapters, is_base);
}

static void add_hole(Fabric *fabric, NodeId node, Label note)
{
    fabric_add_noted_hole(fabric, &part_routes.hole, CAUSE_NOT_IN_FILE, node, 0, note.text);
}

/* Each of the next functions says how the tables' numbering differs from the topology's, or
 * nothing. */
static Label comments_disagree(const Fabric *fabric, const TableSet *set, const char *file)
{
    for (uint32_t lid = 1; lid <= LID_MAX; lid++) {
        const Port *meant =
            set->lid_guids[lid] ? fabric_find_port(fabric, set->lid_guids[lid]) : NULL;
        if (!meant || !meant->has_lid || port_owns_lid(meant, lid))
            continue;
        const Port *owner = fabric_lid_owner(fabric, lid);
        const Label given = label("the tables give LID %s to %s", lid_label(lid).text,
                                  port_label(fabric, meant).text);
        if (owner)
            return label("%s, but %s gives it to %s", given.text, file,
                         port_label(fabric, owner).text);
        /* A port may have more LIDs than it shows, as for virtual ports, but it has its own too. */
        if (port_lid_count(meant) && set->lid_guids[meant->lid] != meant->guid)
            return label("%s, but in %s it has %s", given.text, file, lid_label(meant->lid).text);
    }
    return (Label){""};
}

static Label headings_disagree(const Fabric *fabric, const TableSet *set, const char *file)
{
    ARRAY_EACH (const DumpedTable, table, set->tables) {
        const Node *node = fabric_find_node(fabric, table->owner.guid);
        const Port *own = node ? node_port(fabric, node, 0) : NULL;
        if (own && port_lid_count(own) && lid_is_unicast(table->owner.lid) &&
            !port_owns_lid(own, table->owner.lid))
            return label("%s gives %s LID %s, but in %s it has %s", table->where, node->label,
                         lid_label(table->owner.lid).text, file, lid_label(own->lid).text);
    }
    return (Label){""};
}

/* By exit port: the lowest LID that the table sends there, or 0. */
static void find_lowest_lids(const Lft *lft, uint16_t lowest[LFT_NO_ROUTE + 1])
{
    for (uint32_t lid = lft->size; lid-- > 1;)
        if (lft_get(lft, lid) != LFT_UNREAD)
            lowest[lft_get(lft, lid)] = (uint16_t)lid;
}

/* Tables without comments show their numbering only in what each switch delivers to its own ports.
 * A few misplaced LIDs are swapped cables. A majority, or a LID without an owner, is not. */
static Label deliveries_disagree(const Fabric *fabric, const TableSet *set, const char *file)
{
    size_t compared = 0, strays = 0;
    bool certain = false;
    Label example = {""};
    NODES_EACH (node, fabric, fabric->switches) {
        const Lft *lft = table_of(set, node);
        uint16_t lowest[LFT_NO_ROUTE + 1] = {0};
        bool searched = false;
        for (unsigned number = 0; lft && number <= node->port_count; number++) {
            const Port *port = node_port(fabric, node, number),
                       *end = number ? port_peer(fabric, port) : port;
            if (!end || !port_lid_count(end))
                continue;
            const int entry = lft_get(lft, end->lid);
            compared++;
            if (entry == (int)number || (end->guid && set->lid_guids[end->lid] == end->guid))
                continue;
            if (!searched)
                find_lowest_lids(lft, lowest);
            searched = true;
            const uint32_t other = lowest[number];
            if (!other || port_owns_lid(end, other) || set->lid_guids[other])
                continue;
            strays++;
            if (!certain)
                example = label("the tables deliver LID %s to %s, but in %s it has %s",
                                lid_label(other).text, port_label(fabric, end).text, file,
                                lid_label(end->lid).text);
            certain |=
                !fabric_lid_owner(fabric, other) && (entry == LFT_NO_ROUTE || entry == LFT_UNREAD);
        }
    }
    return certain || (strays >= STRAYS_FOR_A_PATTERN && strays * 2 > compared) ? example
                                                                                : (Label){""};
}

/* Tables that were dumped under another numbering would show as thousands of false faults. */
static bool numbering_agrees(Fabric *fabric, const TableSet *set, const char *file)
{
    Label why = label("%s", set->two_numberings ? set->two_numberings : "");
    if (!*why.text)
        why = comments_disagree(fabric, set, file);
    if (!*why.text)
        why = headings_disagree(fabric, set, file);
    if (!*why.text)
        why = deliveries_disagree(fabric, set, file);
    if (*why.text)
        add_hole(fabric, NONE,
                 label("%s: they are of different times, and were not used", why.text));
    return !*why.text;
}

static void forget_lids(Lft *lft, uint32_t first, uint32_t count)
{
    for (uint32_t lid = MAX(first, 1); lid < MIN(first + count, lft->size); lid++)
        lft_set(lft, lid, LFT_UNREAD);
}

/* Ports that the comments name and the topology lacks. Routes to them say nothing about whichever
 * port has their LIDs now. */
static void check_named_ports(Fabric *fabric, TableSet *set, const char *file)
{
    uint32_t first = 0, count = 0;
    for (uint32_t lid = 1; lid <= LID_MAX; lid++) {
        const uint64_t guid = set->lid_guids[lid];
        const Port *owner = fabric_lid_owner(fabric, lid);
        if (!guid || fabric_find_port(fabric, guid) || (owner && !owner->guid))
            continue;
        first = first ? first : lid;
        count += guid != set->lid_guids[lid - 1];
        for (size_t i = 0; owner && i < set->tables.count; i++)
            forget_lids(&set->tables.items[i].lft, lid, 1);
    }
    if (first)
        add_hole(fabric, NONE,
                 label("the tables name %s that %s lacks, such as %s with LID %s: the topology is "
                       "partial, or of another time",
                       counted(count, "port").text, file, guid_label(set->lid_guids[first]).text,
                       lid_label(first).text));
}

static void forget_lost_blocks(Fabric *fabric, TableSet *set)
{
    ARRAY_EACH (const LostBlock, lost, set->lost_blocks) {
        const uint32_t index = map_get(&set->tables_by_guid, lost->guid);
        const Node *node = fabric_find_node(fabric, lost->guid);
        if (index == NONE || !node)
            continue;
        DumpedTable *table = &set->tables.items[index];
        forget_lids(&table->lft, lost->block * LFT_BLOCK, LFT_BLOCK);
        add_hole(fabric, node_id(fabric, node),
                 label("%s: the tool says that it could not read all of the table of %s",
                       table->where, node->label));
    }
}

static uint32_t first_unread_lid(const Fabric *fabric, const Lft *lft)
{
    for (uint32_t lid = 1; lid <= LID_MAX && !lft_is_whole(lft); lid++)
        if (fabric->lid_owner[lid] != NONE && lft_get(lft, lid) == LFT_UNREAD)
            return lid;
    return 0;
}

/* A heading's upper bound is the table's top or the end of a range that was asked for, and nothing
 * tells which. So it is taken for the top only if no port has a higher LID. */
static void attach(Fabric *fabric, DumpedTable *table, NodeId id, uint32_t highest_lid,
                   bool has_hole)
{
    Lft *lft = &fabric->nodes.items[id].lft;
    *lft = table->lft;
    table->lft = (Lft){0};
    lft->ends_at_size = table->reaches_top && !table->first && highest_lid < lft->size;
    lft_settle(lft);
    const uint32_t unread = first_unread_lid(fabric, lft);
    if (table->reaches_top && (unread ? unread < table->first || unread >= lft->size
                                      : table->first > 1 && !(fabric->parts & PART_TOPOLOGY)))
        add_hole(fabric, id,
                 label("%s: the table of %s was dumped only for LIDs %s%s", table->where,
                       fabric_node(fabric, id)->label,
                       lid_range_label(MAX(table->first, 1), lft->size - 1).text,
                       unread ? label(", and %s has %s",
                                      port_label(fabric, fabric_lid_owner(fabric, unread)).text,
                                      lid_label(unread).text)
                                    .text
                              : ""));
    else if (unread && !has_hole)
        fabric_add_hole(fabric, &part_routes.hole, CAUSE_NOT_IN_FILE, id, 0);
}

void tables_attach(TableSet *set, Fabric *fabric, const char *topology_file)
{
    if (topology_file && !numbering_agrees(fabric, set, topology_file))
        return;
    if (topology_file)
        check_named_ports(fabric, set, topology_file);
    else if (set->two_numberings)
        add_hole(fabric, NONE, label("%s: they are of different times", set->two_numberings));
    forget_lost_blocks(fabric, set);
    AUTO_FREE bool *has_hole = nodes_with_holes(fabric, PART_ROUTES);
    uint32_t highest_lid = LID_MAX;
    while (highest_lid && fabric->lid_owner[highest_lid] == NONE)
        highest_lid--;
    ARRAY_EACH (DumpedTable, table, set->tables) {
        const Node *node = fabric_find_node(fabric, table->owner.guid);
        if (node && node->type == NODE_SWITCH)
            attach(fabric, table, node_id(fabric, node), highest_lid,
                   has_hole[node_id(fabric, node)]);
        else
            add_hole(fabric, NONE,
                     label("%s: switch %s is not in the topology", table->where,
                           guid_label(table->owner.guid).text));
    }
    ARRAY_EACH (const NodeId, id, fabric->switches)
        if (!fabric_node(fabric, *id)->lft.size)
            fabric_add_hole(fabric, &part_routes.hole, CAUSE_NOT_IN_FILE, *id, 0);
}
