#include "topo/parts/topology.h"

#include "base/limits.h"
#include "topo/change/changes.h"

/* The part's own store only counts what a snapshot has brought so far. */
typedef struct {
    uint64_t bytes;
} TablesRead;

static const char *seal_tables(Fabric *fabric)
{
    ARRAY_EACH (Node, node, fabric->nodes)
        lft_settle(&node->lft);
    return NULL;
}

static void forget_table(Fabric *fabric, NodeId node)
{
    lft_free(&fabric->nodes.items[node].lft);
}

/* When reading, this allocates the table. */
static void code_table(Codec *codec, Lft *lft)
{
    uint16_t size = (uint16_t)lft->size;
    bool has_unread = lft->unread;
    codec_u16(codec, &size);
    codec_bool(codec, &lft->ends_at_size);
    codec_bool(codec, &has_unread);
    const size_t bitmap_bytes = has_unread ? (size + 7U) / 8 : 0;
    if (!codec->writing) {
        lft->size = size;
        lft->ports = mem_resize(NULL, size, 1);
        lft->unread = has_unread ? mem_resize(NULL, bitmap_bytes, 1) : NULL;
    }
    codec_bytes(codec, lft->ports, size);
    codec_bytes(codec, lft->unread, bitmap_bytes);
}

static void write_tables(const Fabric *fabric, ChunkWriter *writer)
{
    ARRAY_EACH (const Node, node, fabric->nodes) {
        Lft lft = node->lft;
        if (!lft.size)
            continue;
        write_place(chunk_codec(writer), fabric, node->first_port);
        code_table(chunk_codec(writer), &lft);
        chunk_write(writer, part_routes.tag);
    }
}

static const char *read_table(Fabric *fabric, Codec *codec)
{
    const PortId port = read_place(codec, fabric);
    if (port == NONE)
        return DAMAGE_NO_SUCH_PORT;
    Lft *lft = &fabric->nodes.items[fabric_port(fabric, port)->node].lft;
    TablesRead *so_far = part_edit(fabric, &part_routes);
    lft_free(lft);
    code_table(codec, lft);
    so_far->bytes += lft->size;
    return so_far->bytes > LIMIT_TABLE_BYTES ? "its forwarding tables are larger than the limit"
                                             : NULL;
}

/* One destination under its old and its new LID. */
typedef struct {
    uint16_t before, after;
} LidPair;

typedef ARRAY(LidPair) LidPairs;

static LidPairs pair_destinations(const Diff *diff)
{
    LidPairs pairs = {0};
    PORTS_EACH (port, diff->after, diff->after->endpoints) {
        const Port *was = port_counterpart(diff->after, port, diff->before);
        for (uint32_t offset = 0; was && offset < MIN(port_lid_count(was), port_lid_count(port)) &&
                                  pairs.count < LID_SPACE;
             offset++)
            ARRAY_PUSH(pairs,
                       (LidPair){(uint16_t)(was->lid + offset), (uint16_t)(port->lid + offset)});
    }
    /* Tables without a topology have only LIDs to go by. */
    for (uint16_t lid = 1; lid <= LID_MAX && !(diff->compared & PART_TOPOLOGY); lid++) {
        pairs.count = lid - 1U;
        ARRAY_PUSH(pairs, (LidPair){lid, lid});
    }
    return pairs;
}

static void diff_table(Diff *diff, const Node *was, const Node *node, const LidPairs *pairs)
{
    TableChanges entries = {0};
    ARRAY_EACH (const LidPair, pair, *pairs) {
        const int before = lft_get(&was->lft, pair->before),
                  after = lft_get(&node->lft, pair->after);
        if (before == LFT_UNREAD || after == LFT_UNREAD)
            diff->complete = false;
        else if (before != after)
            ++*(after == LFT_NO_ROUTE    ? &entries.removed
                : before == LFT_NO_ROUTE ? &entries.added
                                         : &entries.changed);
    }
    add_table_change(diff, CHANGE_ROUTES, node, entries);
}

static void diff_routes(Diff *diff)
{
    AUTO_FREE LidPairs pairs = pair_destinations(diff);
    NODES_EACH (node, diff->after, diff->after->switches) {
        const Node *was = node_counterpart(diff->after, node, diff->before);
        if (was)
            diff_table(diff, was, node, &pairs);
    }
}

const PartKind part_routes = {
    .bit = PART_ROUTES,
    .key = "routes",
    .noun = "forwarding tables",
    .needs = PART_SWITCH_INFO,
    .hole = {"routes", "the forwarding table of ", PART_ROUTES | PART_LANES, .number = 6},
    .size = sizeof(TablesRead),
    .seal = seal_tables,
    .forget = forget_table,
    .tag = 3,
    .tag_count = 1,
    .write = write_tables,
    .read = read_table,
    .diff = diff_routes,
};
