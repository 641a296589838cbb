#include "topo/parts/multicast.h"

#include "base/limits.h"
#include "topo/change/changes.h"
#include "topo/model/labels.h"

#define GROUPS_SHOWN 8

const MulticastEntries *fabric_multicast(const Fabric *fabric)
{
    static const MulticastEntries none;
    return part_data(fabric, PART_MULTICAST) ? part_data(fabric, PART_MULTICAST) : &none;
}

MulticastEntries *fabric_edit_multicast(Fabric *fabric)
{
    return part_edit(fabric, &part_multicast);
}

static void free_entries(void *data)
{
    ARRAY_FREE(*(MulticastEntries *)data);
}

static uint64_t multicast_key(const MulticastEntry *entry)
{
    return (uint64_t)entry->node << 24 | (uint64_t)entry->lid << 8 | entry->port;
}

static int compare_multicast(const void *left, const void *right)
{
    return ORDER(multicast_key(left), multicast_key(right));
}

static const char *seal_entries(Fabric *fabric)
{
    MulticastEntries *entries = fabric_edit_multicast(fabric);
    ARRAY_SORT(*entries, compare_multicast);
    size_t kept = 0;
    ARRAY_EACH (const MulticastEntry, entry, *entries)
        if (!kept || multicast_key(entry) != multicast_key(&entries->items[kept - 1]))
            entries->items[kept++] = *entry;
    entries->count = kept;
    return entries->count && ARRAY_LAST(*entries).node >= fabric->nodes.count ? "a multicast entry"
                                                                              : NULL;
}

static void forget_entries(Fabric *fabric, NodeId node)
{
    MulticastEntries *entries = fabric_edit_multicast(fabric);
    ARRAY_KEEP_IF(entry, *entries, entry->node != node);
}

static void code_multicast(Codec *codec, MulticastEntry *entry)
{
    codec_u32(codec, &entry->node);
    codec_u16(codec, &entry->lid);
    codec_u8(codec, &entry->port);
}

static void write_entries(const Fabric *fabric, ChunkWriter *writer)
{
    WRITE_EACH(writer, part_multicast.tag, MulticastEntry, *fabric_multicast(fabric),
               code_multicast)
}

static const char *read_entry(Fabric *fabric, Codec *codec)
{
    MulticastEntries *entries = fabric_edit_multicast(fabric);
    MulticastEntry entry = {0};
    code_multicast(codec, &entry);
    ARRAY_PUSH(*entries, entry);
    return entries->count > LIMIT_MULTICAST_ENTRIES
               ? "its multicast tables are larger than the limit"
               : NULL;
}

/* The entries of one switch, or of one group in it. */
typedef struct {
    const MulticastEntry *items;
    size_t count;
} EntryRange;

static EntryRange entries_of(const Fabric *fabric, NodeId node)
{
    const MulticastEntries *all = fabric_multicast(fabric);
    size_t low = 0;
    for (size_t high = all->count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (all->items[middle].node < node)
            low = middle + 1;
        else
            high = middle;
    }
    size_t end = low;
    while (end < all->count && all->items[end].node == node)
        end++;
    return end > low ? (EntryRange){all->items + low, end - low} : (EntryRange){0};
}

static uint32_t next_lid(const EntryRange *table)
{
    return table->count ? table->items->lid : NONE;
}

/* Takes the group's entries off the start of the table. */
static EntryRange take_group(EntryRange *table, uint32_t lid)
{
    EntryRange group = {table->items, 0};
    for (; next_lid(table) == lid; table->items++, table->count--)
        group.count++;
    return group;
}

static void diff_table(Diff *diff, const Node *node, EntryRange before, EntryRange after)
{
    TableChanges entries = {.first_lid = NONE};
    while (before.count || after.count) {
        const uint32_t lid = MIN(next_lid(&before), next_lid(&after));
        const EntryRange was = take_group(&before, lid), now = take_group(&after, lid);
        bool differs = was.count != now.count;
        for (size_t i = 0; !differs && i < now.count; i++)
            differs = was.items[i].port != now.items[i].port;
        if (differs) {
            ++*(!now.count ? &entries.removed : !was.count ? &entries.added : &entries.changed);
            entries.first_lid = MIN(entries.first_lid, lid);
        }
    }
    add_table_change(diff, CHANGE_MULTICAST, node, entries);
}

static void diff_entries(Diff *diff)
{
    AUTO_FREE bool *unread_before = nodes_with_holes(diff->before, PART_MULTICAST),
                   *unread_after = nodes_with_holes(diff->after, PART_MULTICAST);
    ARRAY_EACH (const NodeId, id, diff->after->switches) {
        const Node *node = fabric_node(diff->after, *id);
        const Node *was = node_counterpart(diff->after, node, diff->before);
        if (was && !unread_after[*id] && !unread_before[node_id(diff->before, was)])
            diff_table(diff, node, entries_of(diff->before, node_id(diff->before, was)),
                       entries_of(diff->after, *id));
    }
}

/* For a switch, the groups in its table; for any other port, those that are sent out of it or, on a
 * host, to it. */
static void describe_groups(const Fabric *fabric, const Port *port, Strings *lines)
{
    const bool on_switch = port_on_switch(fabric, port);
    const Port *exit = on_switch ? port : port_peer(fabric, port);
    const EntryRange table = exit ? entries_of(fabric, exit->node) : (EntryRange){0};
    Join list = {.limit = GROUPS_SHOWN};
    uint32_t last = NONE;
    ARRAY_EACH (const MulticastEntry, entry, table) {
        if (entry->lid == last || (exit->number && entry->port != exit->number))
            continue;
        last = entry->lid;
        join_add(&list, "%s", lid_label(last).text);
    }
    if (list.count)
        strings_add(lines, "Multicast groups: %s", join_label(&list).text);
}

const PartKind part_multicast = {
    .bit = PART_MULTICAST,
    .key = "multicast",
    .noun = "multicast tables",
    .use = READ_WITH_ALL,
    .needs = PART_SWITCH_INFO,
    .hole = {"mroutes", "the multicast table of ", PART_MULTICAST, .number = 7},
    .size = sizeof(MulticastEntries),
    .free = free_entries,
    .seal = seal_entries,
    .forget = forget_entries,
    .tag = 6,
    .tag_count = 1,
    .write = write_entries,
    .read = read_entry,
    .diff = diff_entries,
    .describe = describe_groups,
};
