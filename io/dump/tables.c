/*   Unicast lids [0x0-0x5] of switch Lid 2 guid 0x0002c90200000010 (leaf1):
 *   0x0001 001 : (Channel Adapter portguid 0x0002c90300000011: 'cn1 HCA-1')
 *   5 valid lids dumped
 *
 *   dump_ucast_routes: Switch 0x0002c90200000010
 *   0x0001 : 001  : 01   : yes
 *
 * The first form leaves out LIDs without a route, so a missing line means "no route" only in a
 * table that is whole. The second lists every LID. */
#include "io/dump/tables.h"

#include "base/limits.h"
#include "base/parse.h"
#include "topo/model/labels.h"

#include <stdio.h>
#include <string.h>

#define UNLISTED (-2)
#define COMMENT_START 63 /* enough to hold the GUID */

typedef enum {
    IN_NOTHING,
    IN_DIAGS_TABLE,
    IN_OPENSM_TABLE,
    IN_FDBS_TABLE,
    IN_OTHER_TABLE
} TableKind;

struct OpenTable {
    TableKind place;
    NodeReference owner;
    uint32_t heading_line, last_line;
    uint32_t first, top; /* the range in the heading */
    uint32_t size;       /* above the highest LID listed */
    uint32_t listed, previous_size;
    bool damaged, is_out_of_order;

    int16_t ports[LID_SPACE];
    /* By LID, from the last table. Every table repeats them; comparing is faster than parsing. */
    char comments[LID_SPACE][COMMENT_START + 1];
};

typedef struct OpenTable OpenTable;

static Lft make_lft(const OpenTable *open, bool whole)
{
    const bool lists_all = open->place == IN_FDBS_TABLE;
    Lft lft = {0};
    lft_grow(&lft, MAX(open->size, open->top + 1));
    for (uint32_t lid = 0; lid < lft.size; lid++) {
        const int port = lid < open->size ? open->ports[lid] : UNLISTED;
        /* ibroute and dump_fts never read the top LID if it starts a block. */
        const bool missed =
            open->place == IN_DIAGS_TABLE && lid == open->top && lid % LFT_BLOCK == 0;
        const bool left_out = !lists_all && !open->damaged && !missed && lid >= open->first &&
                              (whole || lid < open->size);
        lft_set(&lft, lid,
                port != UNLISTED       ? port
                : left_out || lid == 0 ? LFT_NO_ROUTE
                                       : LFT_UNREAD);
    }

    lft_settle(&lft);
    return lft;
}

/* The same switch in two files, as when OpenSM's two dumps lie side by side. */
static void merge(TableSet *set, DumpedTable *table, const Lft *again, bool reaches_top)
{
    uint32_t disagreements = 0;
    if (again->size >= table->lft.size)
        table->reaches_top = reaches_top || (again->size == table->lft.size && table->reaches_top);
    table->first = MIN(table->first, set->open->first);
    lft_grow(&table->lft, again->size);
    for (uint32_t lid = 1; lid < table->lft.size; lid++) {
        const int old = lft_get(&table->lft, lid), port = lft_get(again, lid);
        if (port == LFT_UNREAD || port == old)
            continue;
        disagreements += old != LFT_UNREAD;
        lft_set(&table->lft, lid, old == LFT_UNREAD ? port : LFT_UNREAD);
    }

    if (disagreements)
        add_parse_error(&set->report, set->open->heading_line,
                        "this table differs in %s from the same switch's at %s",
                        counted(disagreements, "LID").text, table->where);
}

static void place_lost_blocks(TableSet *set, uint64_t guid)
{
    for (; set->lost_blocks_placed < set->lost_blocks.count; set->lost_blocks_placed++) {
        LostBlock *lost = &set->lost_blocks.items[set->lost_blocks_placed];
        lost->guid = lost->guid ? lost->guid : guid;
    }
}

void tables_lose_block(TableSet *set, LostBlock lost)
{
    ARRAY_PUSH(set->lost_blocks, lost);
}

/* For a table without a footer. opensm.fdbs has no range either, but its tables are of one size. */
static bool reaches_its_top(const OpenTable *open)
{
    return open->size >= (open->place == IN_FDBS_TABLE ? MAX(open->previous_size, 1)
                                                       : open->top + (open->top % LFT_BLOCK != 0));
}

static void close_table(TableSet *set, bool whole)
{
    OpenTable *open = set->open;
    if (open->place != IN_NOTHING && open->place != IN_OTHER_TABLE) {
        Lft lft = make_lft(open, whole);
        const uint32_t index = map_get(&set->tables_by_guid, open->owner.guid);
        const bool reaches_top = whole && !open->damaged;
        set->bytes += lft.size + sizeof(DumpedTable);
        place_lost_blocks(set, open->owner.guid);
        if (index == NONE) {
            map_put(&set->tables_by_guid, open->owner.guid, (uint32_t)set->tables.count);
            ARRAY_PUSH(set->tables,
                       (DumpedTable){open->owner, lft,
                                     text_format("%s:%u", set->report.file, open->heading_line),
                                     open->first, reaches_top});
        } else {
            merge(set, &set->tables.items[index], &lft, reaches_top);
            lft_free(&lft);
        }
        open->previous_size = open->size;
    }
    open->place = IN_NOTHING;
}

static Reading damage(TableSet *set, uint32_t line, const char *cause)
{
    set->open->damaged = true;
    return add_parse_error(&set->report, line, "%s", cause);
}

static Reading open_table(TableSet *set, TableKind place, const NodeReference *owner,
                          uint32_t first, uint32_t top, uint32_t line)
{
    OpenTable *open = set->open;
    open->place = place;
    open->owner = *owner;
    open->heading_line = open->last_line = line;
    open->first = first;
    open->top = top;
    open->size = open->listed = 0;
    open->damaged = open->is_out_of_order = false;
    set->report.recognised = true;
    return set->bytes > LIMIT_TABLE_BYTES || set->tables.count >= LIMIT_NODES ? LINE_FATAL
                                                                              : LINE_TAKEN;
}

static void take_switch_name(const char *at, NodeReference *owner)
{
    const char *close = strrchr(at, ')');
    if (!take(&at, "(") || !close)
        return;
    const bool quoted = *at == '\'' && close - at >= 2 && close[-1] == '\'';
    mention_set_name(owner, at + quoted, close - quoted);
}

static Reading read_heading(TableSet *set, const char *at, uint32_t line)
{
    close_table(set, reaches_its_top(set->open));
    NodeReference owner = {.type = NODE_SWITCH};
    const TableKind place = starts_with(skip_blanks(at), "0x") ? IN_DIAGS_TABLE : IN_OPENSM_TABLE;
    uint64_t first, top;
    bool readable = take_number(&at, LID_MAX, &first) && take(&at, "-") &&
                    take_number(&at, LID_MAX, &top) && take(&at, "] of switch");
    if (take(&at, "Lid"))
        take_mention_lid(&at, &owner);
    at = readable ? strstr(at, "guid") : NULL;
    if (!at || !take(&at, "guid 0x") || !take_hex(&at, UINT64_MAX, &owner.guid) || !owner.guid ||
        !is_blank(*at)) {
        set->open->place = IN_OTHER_TABLE;
        return add_parse_error(&set->report, line, "cannot read this table's heading");
    }
    take_switch_name(at, &owner);
    return open_table(set, place, &owner, (uint32_t)first, (uint32_t)top, line);
}

static Reading read_fdbs_heading(TableSet *set, const char *at, uint32_t line)
{
    close_table(set, reaches_its_top(set->open));
    NodeReference owner = {.type = NODE_SWITCH};
    if (take(&at, "dump_ucast_routes: Switch 0x") && take_hex(&at, UINT64_MAX, &owner.guid) &&
        owner.guid)
        return open_table(set, IN_FDBS_TABLE, &owner, 0, 0, line);
    set->open->place = IN_OTHER_TABLE;
    return add_parse_error(&set->report, line, "cannot read this table's heading");
}

static bool parse_port(const char **cursor, const OpenTable *open, bool terminated, uint64_t *port)
{
    if (open->place == IN_FDBS_TABLE && !take(cursor, ":"))
        return false;
    *port = LFT_NO_ROUTE;
    if (take(cursor, "UNREACHABLE"))
        return true;
    const char *start = skip_blanks(*cursor);
    if (!take_decimal(cursor, UINT8_MAX, port))
        return false;
    /* Ports have three digits, which shows a file that was cut in the middle of one. */
    return **cursor ? is_blank(**cursor) : terminated || *cursor - start == 3;
}

static void read_comment(TableSet *set, const char *at, uint32_t lid, const Line *line)
{
    uint64_t guid, *known = &set->lid_guids[lid];
    char *last = set->open->comments[lid];
    if (!strncmp(at, last, COMMENT_START))
        return;
    snprintf(last, COMMENT_START + 1, "%.*s", COMMENT_START, at);
    at = strstr(at, "portguid 0x");
    if (!at)
        return;
    at += strlen("portguid");
    /* A GUID that nothing follows may be cut. */
    if (!take_hex(&at, UINT64_MAX, &guid) || !guid || (*at != ':' && *at != ')'))
        return;
    if (*known && *known != guid && !set->two_numberings)
        set->two_numberings = text_format(
            "%s:%u: this table gives LID %s to %s, and an earlier one to %s", line->file,
            line->number, lid_label(lid).text, guid_label(guid).text, guid_label(*known).text);
    *known = guid;
}

static Reading read_entry(TableSet *set, const Line *line)
{
    OpenTable *open = set->open;
    const char *at = line->text;
    uint64_t lid, port;
    if (open->place == IN_OTHER_TABLE)
        return LINE_TAKEN;
    if (open->place == IN_NOTHING)
        return strspn(at + 2, "0123456789abcdefABCDEF") == 4
                   ? add_parse_error(&set->report, line->number, "a table entry without a heading")
                   : LINE_FOREIGN;
    open->last_line = line->number;
    if (!take_hex(&at, LID_MAX, &lid) || !parse_port(&at, open, line->terminated, &port))
        return damage(set, line->number, "cannot read this table entry");
    if (lid < open->size) {
        open->ports[lid] = LFT_UNREAD;
        open->is_out_of_order = true;
        return damage(set, line->number,
                      label("LID %s is repeated or out of order: the file is damaged",
                            lid_label((uint32_t)lid).text)
                          .text);
    }
    while (open->size < lid)
        open->ports[open->size++] = UNLISTED;
    /* What follows a step back may be another switch's table, whose heading was lost. */
    open->ports[open->size++] = (int16_t)(open->is_out_of_order ? LFT_UNREAD : (int)port);
    open->listed++;
    if (open->place != IN_FDBS_TABLE && !open->is_out_of_order)
        read_comment(set, at, (uint32_t)lid, line);
    return LINE_TAKEN;
}

static Reading read_footer(TableSet *set, const Line *line)
{
    const char *at = line->text;
    uint64_t count;
    Reading reading = LINE_TAKEN;
    if (set->open->place == IN_DIAGS_TABLE && !set->open->damaged &&
        take_decimal(&at, UINT32_MAX, &count) && count != set->open->listed)
        reading = damage(set, line->number,
                         label("the table should have %s entries, but has %u",
                               grouped_digits(count).text, set->open->listed)
                             .text);
    close_table(set, true);
    return reading;
}

static Reading read_other(TableSet *set, const Line *line)
{
    const char *at = line->text, *fdbs = strstr(at, "dump_ucast_routes:");
    const bool in_table = set->open->place != IN_NOTHING && set->open->place != IN_OTHER_TABLE;
    if (*at == '#')
        return LINE_FOREIGN;
    if (take(&at, "Unicast lids ["))
        return read_heading(set, at, line->number);
    if (fdbs)
        return read_fdbs_heading(set, fdbs, line->number);
    if (ends_with(at, "lids dumped"))
        return read_footer(set, line);
    if (take(&at, "Multicast mlids") || take(&at, "LID : Out Port") || take(&at, "Switch: guid")) {
        close_table(set, reaches_its_top(set->open));
        set->open->place = IN_OTHER_TABLE;
        return LINE_TAKEN;
    }
    if (strstr(at, "portguid 0x") || strstr(at, "Unicast lids ["))
        return damage(set, line->number, "this looks like part of a table, but cannot be read");
    if (in_table && strstr(at, "iberror") && set->open->size <= set->open->top) {
        close_table(set, false);
        return add_parse_error(&set->report, line->number,
                               "the tool failed before the end of this table");
    }
    return LINE_FOREIGN;
}

Reading tables_read_line(TableSet *set, const Line *line)
{
    if (!set->open) {
        set->open = NEW(OpenTable, 1);
        set->lid_guids = NEW(uint64_t, LID_SPACE);
    }
    const bool is_entry = line->text[0] == '0' && (line->text[1] == 'x' || line->text[1] == 'X');
    return is_entry ? read_entry(set, line) : read_other(set, line);
}

void tables_end_file(TableSet *set)
{
    OpenTable *open = set->open;
    if (!open)
        return;
    const bool in_table = open->place != IN_NOTHING && open->place != IN_OTHER_TABLE;
    const bool whole = reaches_its_top(open);
    if (in_table && !whole)
        add_parse_error(&set->report, open->last_line, "the file ends in the middle of a table");
    close_table(set, whole);
    set->lost_blocks_placed = set->lost_blocks.count;
    open->previous_size = 0;
}

void tables_free(TableSet *set)
{
    ARRAY_EACH (DumpedTable, table, set->tables) {
        lft_free(&table->lft);
        free(table->where);
    }
    ARRAY_FREE(set->tables);
    strings_free(&set->report.lines);
    map_free(&set->tables_by_guid);
    ARRAY_FREE(set->lost_blocks);
    free(set->two_numberings);
    free(set->lid_guids);
    free(set->open);
}
