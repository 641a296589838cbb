#include "topo/parts/lanes.h"

#include "topo/change/changes.h"

enum { TAG_STOP = 18, TAG_PATH, TAG_MAP, TAG_AFTER };

const Lanes *fabric_lanes(const Fabric *fabric)
{
    static const Lanes none;
    return part_data(fabric, PART_LANES) ? part_data(fabric, PART_LANES) : &none;
}

Lanes *fabric_edit_lanes(Fabric *fabric)
{
    return part_edit(fabric, &part_lanes);
}

static int order_paths(const void *left, const void *right)
{
    const PathLevel *a = left, *b = right;
    return a->from != b->from ? ORDER(a->from, b->from) : ORDER(a->to, b->to);
}

static int order_maps(const void *left, const void *right)
{
    const LaneMap *a = left, *b = right;
    return a->out != b->out ? ORDER(a->out, b->out) : ORDER(a->in, b->in);
}

int path_level(const Fabric *fabric, uint16_t from, uint16_t to)
{
    const PathLevel *found =
        ARRAY_SEARCH(fabric_lanes(fabric)->paths, order_paths, &(PathLevel){from, to, 0});
    return found ? found->level : LEVEL_UNKNOWN;
}

const LaneMap *lane_map(const Fabric *fabric, PortId out, uint8_t in)
{
    return ARRAY_SEARCH(fabric_lanes(fabric)->maps, order_maps, &(LaneMap){out, in, 0});
}

static void free_lanes(void *data)
{
    ARRAY_FREE(((Lanes *)data)->paths);
    ARRAY_FREE(((Lanes *)data)->maps);
}

static const char *seal_lanes(Fabric *fabric)
{
    Lanes *lanes = fabric_edit_lanes(fabric);
    ARRAY_SORT(lanes->paths, order_paths);
    ARRAY_SORT(lanes->maps, order_maps);
    return NULL;
}

static void forget_maps(Fabric *fabric, NodeId node)
{
    Lanes *lanes = fabric_edit_lanes(fabric);
    ARRAY_KEEP_IF(map, lanes->maps, fabric_port(fabric, map->out)->node != node);
}

static void code_path(Codec *codec, PathLevel *path)
{
    codec_u16(codec, &path->from);
    codec_u16(codec, &path->to);
    codec_u8(codec, &path->level);
}

static void code_stop(Codec *codec, Lanes *lanes)
{
    codec_u8(codec, &lanes->stop);
    code_path(codec, &lanes->stopped_at);
}

/* After the place of its exit port. */
static void code_map(Codec *codec, LaneMap *map)
{
    codec_u8(codec, &map->in);
    codec_u64(codec, &map->lanes);
}

static void write_lanes(const Fabric *fabric, ChunkWriter *writer)
{
    Lanes lanes = *fabric_lanes(fabric);
    if (lanes.stop != LANES_FINISHED) {
        code_stop(chunk_codec(writer), &lanes);
        chunk_write(writer, TAG_STOP);
    }
    WRITE_EACH(writer, TAG_PATH, PathLevel, lanes.paths, code_path);
    ARRAY_EACH (const LaneMap, original, lanes.maps) {
        LaneMap map = *original;
        write_place(chunk_codec(writer), fabric, map.out);
        code_map(chunk_codec(writer), &map);
        chunk_write(writer, TAG_MAP);
    }
}

static const char *read_lanes(Fabric *fabric, Codec *codec)
{
    Lanes *lanes = fabric_edit_lanes(fabric);
    if (codec->tag == TAG_STOP) {
        code_stop(codec, lanes);
        /* A later release may know other reasons. What is missing shows all the same. */
        lanes->stop = lanes->stop < LANES_STOP_COUNT ? lanes->stop : LANES_FINISHED;
    } else if (codec->tag == TAG_PATH) {
        PathLevel path = {0};
        code_path(codec, &path);
        if (path.level >= SERVICE_LEVELS)
            return "a service level is above 15";
        ARRAY_PUSH(lanes->paths, path);
    } else {
        LaneMap map = {.out = read_place(codec, fabric)};
        if (map.out == NONE)
            return DAMAGE_NO_SUCH_PORT;
        code_map(codec, &map);
        ARRAY_PUSH(lanes->maps, map);
    }
    return lanes->paths.count > LIMIT_LANE_PATHS || lanes->maps.count > LIMIT_LANE_MAPS
               ? "it has more service levels or lane maps than the limit"
               : NULL;
}

/* Only the maps that both sides had a reason to read. Levels are not compared: dfsssp draws one at
 * random for each query. */
static void diff_lanes(Diff *diff)
{
    const Fabric *after = diff->after;
    AUTO_FREE uint32_t *changed = NEW(uint32_t, after->nodes.count);
    ARRAY_EACH (const LaneMap, map, fabric_lanes(after)->maps) {
        const Port *out = fabric_port(after, map->out);
        const Port *same = port_counterpart(after, out, diff->before);
        const LaneMap *was =
            same ? lane_map(diff->before, port_id(diff->before, same), map->in) : NULL;
        changed[out->node] += was && was->lanes != map->lanes;
    }
    ARRAY_EACH (const Node, node, after->nodes)
        add_table_change(diff, CHANGE_LANES, node,
                         (TableChanges){.changed = changed[node_id(after, node)]});
}

static void describe_levels(const Fabric *fabric, const Port *port, Strings *lines)
{
    uint32_t paths[SERVICE_LEVELS] = {0};
    ARRAY_EACH (const PathLevel, path, fabric_lanes(fabric)->paths)
        paths[path->level] += port_owns_lid(port, path->from);
    Text list = {0};
    for (unsigned level = 0; level < SERVICE_LEVELS; level++)
        if (paths[level])
            text_add(&list, "%s%u on SL %u",
                     list.length ? ", " : "Paths across cycles: ", paths[level], level);
    if (list.length)
        ARRAY_PUSH(*lines, text_release(&list));
}

static void describe_maps(const Fabric *fabric, const Port *port, Strings *lines)
{
    const LaneMap *first = NULL;
    bool others_differ = false;
    for (unsigned in = 0; in <= port_node(fabric, port)->port_count; in++) {
        const LaneMap *map = lane_map(fabric, port_id(fabric, port), (uint8_t)in);
        first = first ? first : map;
        others_differ |= map && map->lanes != first->lanes;
    }
    if (!first)
        return;
    Text line = {0};
    text_add(&line, "VLs for SL 0 to 15:");
    for (unsigned level = 0; level < SERVICE_LEVELS; level++)
        text_add(&line, " %u", lane_of(first, level));
    if (others_differ)
        text_add(&line, " from port %u; others differ", first->in);
    ARRAY_PUSH(*lines, text_release(&line));
}

static void describe_lanes(const Fabric *fabric, const Port *port, Strings *lines)
{
    if (port_on_switch(fabric, port))
        describe_maps(fabric, port, lines);
    else
        describe_levels(fabric, port, lines);
}

const PartKind part_lanes = {
    .bit = PART_LANES,
    .key = "lanes",
    .noun = "virtual lanes",
    .use = READ_WITH_ALL,
    .needs = PART_ROUTES | PART_SMS,
    .hole = {"lanes", "an SL-to-VL map of ", PART_LANES, .number = 17},
    .size = sizeof(Lanes),
    .free = free_lanes,
    .seal = seal_lanes,
    .forget = forget_maps,
    .tag = TAG_STOP,
    .tag_count = TAG_AFTER - TAG_STOP,
    .write = write_lanes,
    .read = read_lanes,
    .diff = diff_lanes,
    .describe = describe_lanes,
};
