/*   Multicast mlids [0xc000-0xc3ff] of switch Lid 2 guid 0x0002c90200000010 (leaf1):
 *        Ports: 0 1 2 3 4          or, with -n:   MLid       Port Mask
 *   0xc000        x x   x                        0xc000      0016
 *   1 valid mlids dumped
 *
 *   Switch 0x0002c90200000010
 *   LID    : Out Port(s)
 *   0xC000 : 0x001  0x002  0x004
 */
#include "io/dump/multicast_tables.h"

#include "base/limits.h"
#include "base/parse.h"
#include "topo/model/builder.h"
#include "topo/model/labels.h"
#include "topo/parts/multicast.h"
#include "topo/route/trace.h"

#include <string.h>

#define FIRST_MARK_COLUMN 12
#define MASK_DIGITS 4
#define PORT_BYTES 5 /* "0x012" */
#define HEX_DIGITS "0123456789abcdefABCDEF"

static Reading add_complaint(MulticastSet *set, uint32_t line, const char *cause)
{
    if (set->complaints.count < LIMIT_BAD_LINES)
        strings_add(&set->complaints, "%s:%u: %s", set->open.file, line, cause);
    return LINE_TAKEN;
}

/* Of the table in hand. The first fault is enough to tell. */
static Reading mark_damaged(MulticastSet *set, uint32_t line, const char *cause)
{
    const bool is_known = ARRAY_LAST(set->tables).is_partial;
    ARRAY_LAST(set->tables).is_partial = true;
    return is_known ? LINE_TAKEN : add_complaint(set, line, cause);
}

/* Only OpenSM's tables end without a footer. */
static void break_off(MulticastSet *set)
{
    if (set->open.place != IN_NO_GROUPS && set->open.place != IN_OPENSM_GROUPS)
        mark_damaged(set, set->open.last_line, "this multicast table is cut off");
    set->open.place = IN_NO_GROUPS;
}

static Reading open_table(MulticastSet *set, const NodeReference *owner, const Line *line)
{
    ARRAY_PUSH(set->tables,
               (MulticastTable){*owner, .where = text_format("%s:%u", line->file, line->number)});
    set->open = (struct OpenGroups){IN_MARKED_GROUPS, line->file, .last_line = line->number,
                                    .recognised = true};
    return set->tables.count > LIMIT_NODES ? LINE_FATAL : LINE_TAKEN;
}

static Reading read_heading(MulticastSet *set, const char *at, const Line *line)
{
    break_off(set);
    NodeReference owner = {.type = NODE_SWITCH};
    uint64_t first;
    const bool has_range = take_hex(&at, UINT16_MAX, &first);
    at = has_range ? strstr(at, " guid 0x") : NULL;
    if (!at || !take(&at, "guid") || !take_hex(&at, UINT64_MAX, &owner.guid) || !owner.guid ||
        !is_blank(*at))
        return add_complaint(set, line->number, "cannot read this multicast table's heading");
    if (take(&at, "(") && strrchr(at, ')'))
        mention_set_name(&owner, at, strrchr(at, ')'));
    const Reading reading = open_table(set, &owner, line);
    if (first > MULTICAST_LID_FIRST)
        mark_damaged(set, line->number, "this multicast table leaves out the first groups");
    return reading;
}

static Reading read_opensm_heading(MulticastSet *set, uint64_t guid, const Line *line)
{
    const bool is_first = !set->open.recognised || !set->dump.exists;
    set->dump.rises = is_first || (set->dump.rises && guid > set->dump.last_guid);
    set->dump.rises_swapped =
        is_first || (set->dump.rises_swapped &&
                     __builtin_bswap64(guid) > __builtin_bswap64(set->dump.last_guid));
    set->dump.exists = true;
    set->dump.last_guid = guid;
    set->dump.last_exit = 0;
    const Reading reading = open_table(set, &(NodeReference){NODE_SWITCH, .guid = guid}, line);
    set->open.place = IN_OPENSM_GROUPS;
    return reading;
}

static bool add_exit(MulticastSet *set, uint64_t port)
{
    if (port > PORT_NUMBER_MAX)
        return false;
    set->exit_count++;
    ARRAY_PUSH(ARRAY_LAST(set->tables).exits,
               (GroupExit){(uint16_t)set->open.last_lid, (uint8_t)port});
    return true;
}

/* Only its column gives a mark's port, so a line whose blanks were changed cannot be read. */
static bool read_marks(MulticastSet *set, const char *text, const char *at)
{
    while (*(at += strspn(at, " "))) {
        const ptrdiff_t column = at - text - FIRST_MARK_COLUMN;
        if (*at++ != 'x' || column < 0 || column % 2 || !add_exit(set, (uint64_t)column / 2))
            return false;
    }
    return true;
}

/* Sixteen ports to a word, and the lowest word first. */
static bool read_mask(MulticastSet *set, const char *at)
{
    at = skip_blanks(at);
    const size_t digits = strspn(at, HEX_DIGITS);
    if (at[digits] || !digits || digits % MASK_DIGITS)
        return false;
    for (size_t word = 0; word < digits / MASK_DIGITS; word++) {
        const unsigned long mask = strtoul(label("%.4s", at + word * MASK_DIGITS).text, NULL, 16);
        for (unsigned bit = 0; bit < 16; bit++)
            if ((mask >> bit & 1) && !add_exit(set, word * 16 + bit))
                return false;
    }
    return true;
}

static uint32_t exit_order(uint32_t lid, uint64_t port)
{
    return lid << 8 | (uint8_t)port;
}

/* Ports have three digits, which shows a file that was cut in the middle of one. */
static bool read_port_list(MulticastSet *set, const char *at, bool terminated)
{
    uint64_t port = 0;
    if (!take(&at, ":"))
        return false;
    for (const char *start; starts_with(start = skip_blanks(at), "0x");)
        if (!take_hex(&at, PORT_NUMBER_MAX, &port) || !add_exit(set, port) ||
            (!terminated && at - start < PORT_BYTES))
            return false;
    set->dump.last_exit = exit_order(set->open.last_lid, terminated ? UINT8_MAX : port);
    return !*at;
}

static Reading read_entry(MulticastSet *set, const Line *line)
{
    MulticastTable *table = &ARRAY_LAST(set->tables);
    const size_t before = table->exits.count;
    const char *at = line->text;
    uint64_t lid;
    set->open.last_line = line->number;
    if (!take_hex(&at, UINT16_MAX, &lid) || lid < MULTICAST_LID_FIRST || lid <= set->open.last_lid)
        return mark_damaged(set, line->number,
                            "this is no MLID, or it is repeated or out of order");
    set->open.last_lid = (uint32_t)lid;
    set->open.listed++;
    bool is_read;
    if (set->open.place == IN_OPENSM_GROUPS)
        is_read = read_port_list(set, at, line->terminated);
    else if (set->open.place == IN_MASKED_GROUPS)
        is_read = read_mask(set, at);
    else
        is_read = read_marks(set, line->text, at);
    if (!is_read) {
        table->exits.count = before;
        mark_damaged(set, line->number, "cannot read this multicast entry");
    }
    return set->exit_count > LIMIT_MULTICAST_ENTRIES ? LINE_FATAL : LINE_TAKEN;
}

static Reading read_footer(MulticastSet *set, const Line *line)
{
    const char *at = line->text;
    uint64_t count;
    if (!take_decimal(&at, UINT32_MAX, &count) || count != set->open.listed)
        mark_damaged(set, line->number, "this count is not that of the multicast table's entries");
    set->open.place = IN_NO_GROUPS;
    return LINE_TAKEN;
}

Reading multicast_read_line(MulticastSet *set, const Line *line)
{
    const char *at = line->text;
    const bool in_table = set->open.place != IN_NO_GROUPS;
    if (at[0] == '0' && (at[1] == 'x' || at[1] == 'X'))
        return in_table ? read_entry(set, line) : LINE_FOREIGN;
    if (!*at)
        return LINE_FOREIGN;
    const uint64_t named_switch = set->open.named_switch;
    set->open.named_switch = 0;
    set->open.file = line->file;
    if (take(&at, "Multicast mlids ["))
        return read_heading(set, at, line);
    if (named_switch && take(&at, "LID : Out Port"))
        return read_opensm_heading(set, named_switch, line);
    if (in_table && ends_with(at, "mlids dumped"))
        return read_footer(set, line);
    if (take(&at, "Switch 0x")) {
        break_off(set);
        take_hex(&at, UINT64_MAX, &set->open.named_switch);
    } else if (set->open.place == IN_MARKED_GROUPS && take(&at, "MLid Port Mask")) {
        set->open.place = IN_MASKED_GROUPS;
    } else if (in_table && (strstr(at, "Unicast lids [") || strstr(at, "dump_ucast_routes:"))) {
        break_off(set);
    }
    return LINE_FOREIGN;
}

/* dump_fts goes on, and prints the block before in place of the lost one. */
void multicast_take_message(MulticastSet *set, const char *message)
{
    const char *at = starts_with(message, "SubnGet(MFT)") ? strstr(message, "Node GUID") : NULL;
    uint64_t guid;
    if (at && take(&at, "Node GUID") && take_hex(&at, UINT64_MAX, &guid))
        map_put(&set->lost, guid, 0);
}

bool multicast_end_file(MulticastSet *set)
{
    const bool recognised = set->open.recognised;
    break_off(set);
    set->open = (struct OpenGroups){0};
    return recognised;
}

static void add_hole(Fabric *fabric, NodeId node, const char *note)
{
    fabric_add_noted_hole(fabric, &part_multicast.hole, CAUSE_NOT_IN_FILE, node, 0, note);
}

static bool same_exits(const MulticastTable *a, const MulticastTable *b)
{
    bool same = a->exits.count == b->exits.count;
    for (size_t i = 0; same && i < a->exits.count; i++)
        same = a->exits.items[i].lid == b->exits.items[i].lid &&
               a->exits.items[i].port == b->exits.items[i].port;
    return same;
}

/* By NodeId: the table to believe, if any. Two whole ones that differ are of different days. */
static const MulticastTable **choose_tables(const MulticastSet *set, Fabric *fabric, bool *doubted)
{
    const MulticastTable **chosen = NEW(const MulticastTable *, fabric->nodes.count);
    ARRAY_EACH (const MulticastTable, table, set->tables) {
        const Node *node = fabric_find_node(fabric, table->owner.guid);
        if (!node || node->type != NODE_SWITCH) {
            add_hole(fabric, NONE,
                     label("%s: switch %s is not in the topology", table->where,
                           guid_label(table->owner.guid).text)
                         .text);
            continue;
        }
        const NodeId id = node_id(fabric, node);
        if (!chosen[id] || chosen[id]->is_partial) {
            chosen[id] = table;
        } else if (!table->is_partial && !same_exits(table, chosen[id])) {
            doubted[id] = true;
            add_hole(fabric, id,
                     label("%s: this multicast table differs from the same switch's at %s",
                           table->where, chosen[id]->where)
                         .text);
        }
        if (map_get(&set->lost, node->guid) != NONE) {
            doubted[id] = true;
            add_hole(fabric, id,
                     label("the tool failed to read the multicast table of %s", node->label).text);
        }
    }
    return chosen;
}

/* Whether a file that was cut short could have lost this exit. OpenSM writes its
 * switches in the order of their GUIDs, as the machine that it runs on reads their bytes. */
static bool may_follow_dump(const MulticastSet *set, uint64_t guid, uint32_t exit)
{
    const uint64_t last = set->dump.last_guid;
    if (guid == last)
        return exit > set->dump.last_exit;
    return (set->dump.rises && guid > last) ||
           (set->dump.rises_swapped && __builtin_bswap64(guid) > __builtin_bswap64(last));
}

/* The cut shows where a tree leads into an entry that is not there. */
static void find_cut(const MulticastSet *set, Fabric *fabric, const MulticastTable *const *chosen,
                     bool *is_short)
{
    ARRAY_EACH (const MulticastEntry, entry, *fabric_multicast(fabric)) {
        const Node *node = fabric_node(fabric, entry->node);
        const Egress egress = route_egress(fabric, node, entry->port);
        if (egress.kind != EGRESS_SWITCH)
            continue;
        const Port *back = fabric_port(fabric, egress.arrival);
        const uint64_t guid = port_node(fabric, back)->guid;
        if ((!chosen[back->node] || guid == set->dump.last_guid) &&
            may_follow_dump(set, guid, exit_order(entry->lid, back->number)))
            is_short[back->node] = true;
    }
}

void multicast_attach(const MulticastSet *set, Fabric *fabric)
{
    if (!set->tables.count)
        return;
    fabric->parts |= PART_MULTICAST;
    ARRAY_EACH (char *const, complaint, set->complaints)
        add_hole(fabric, NONE, *complaint);
    AUTO_FREE bool *doubted = NEW(bool, fabric->nodes.count),
                   *is_short = NEW(bool, fabric->nodes.count);
    const MulticastTable **chosen = choose_tables(set, fabric, doubted);
    ARRAY_EACH (const NodeId, id, fabric->switches) {
        const MulticastTable *table = doubted[*id] ? NULL : chosen[*id];
        is_short[*id] = chosen[*id] ? chosen[*id]->is_partial : !set->dump.exists;
        for (size_t i = 0; table && i < table->exits.count; i++)
            ARRAY_PUSH(
                *fabric_edit_multicast(fabric),
                (MulticastEntry){*id, table->exits.items[i].lid, table->exits.items[i].port});
    }
    if (set->dump.exists)
        find_cut(set, fabric, chosen, is_short);
    ARRAY_EACH (const NodeId, id, fabric->switches)
        if (is_short[*id] && !doubted[*id])
            fabric_add_hole(fabric, &part_multicast.hole, CAUSE_NOT_IN_FILE, *id, 0);
    free((void *)chosen);
}

void multicast_free(MulticastSet *set)
{
    ARRAY_EACH (MulticastTable, table, set->tables) {
        ARRAY_FREE(table->exits);
        free(table->where);
    }
    ARRAY_FREE(set->tables);
    strings_free(&set->complaints);
    map_free(&set->lost);
}
