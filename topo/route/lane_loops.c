#include "topo/route/lane_loops.h"

#include "topo/model/labels.h"
#include "topo/parts/lanes.h"
#include "topo/route/crossings.h"
#include "topo/route/digraph.h"

#define MANAGEMENT_LANE 15 /* a switch drops data that is mapped to it */

/* One buffer waits for another. The edges from one buffer form a list. */
typedef struct {
    uint32_t to, next;
} Edge;

typedef struct {
    const Fabric *fabric;
    LaneLoops result;
    uint32_t crossings;
    ARRAY(Buffer) buffers;
    Indices first_edge; /* by buffer */
    ARRAY(Edge) edges;
    Map buffers_by_place, edges_by_ends;
} Search;

static void doubt(Search *search, Label why)
{
    if (!*search->result.doubt.text)
        search->result.doubt = why;
}

static Label path_label(const Fabric *fabric, uint16_t from, uint16_t to)
{
    const Port *source = fabric_lid_owner(fabric, from), *target = fabric_lid_owner(fabric, to);
    return label("from %s to %s", (source ? port_label(fabric, source) : lid_label(from)).text,
                 (target ? port_label(fabric, target) : lid_label(to)).text);
}

static Label stop_label(const Fabric *fabric)
{
    const Lanes *lanes = fabric_lanes(fabric);
    const Label path = path_label(fabric, lanes->stopped_at.from, lanes->stopped_at.to);
    switch ((LanesStop)lanes->stop) {
    case LANES_TOO_MANY:
        return label("the cycles involve more than the limit of %s or %s",
                     counted(LIMIT_LANE_PATHS, "path").text,
                     counted(LIMIT_LANE_MAPS, "SL-to-VL map").text);
    case LANES_NO_SA: return label("no master SM answers, so no SA can give the service levels");
    case LANES_SA_UNREACHABLE: return label("LID routing does not reach the SA");
    case LANES_SA_SILENT: return label("the SA did not answer for the path %s", path.text);
    case LANES_SA_REFUSED: return label("the SA gave no path %s", path.text);
    case LANES_FINISHED:
    case LANES_STOP_COUNT: break;
    }
    return (Label){""};
}

/* The buffer that a packet of this level takes behind the turn, or NONE after a doubt. */
static uint32_t buffer_behind(Search *search, Turn turn, unsigned level)
{
    const Fabric *fabric = search->fabric;
    const Port *out = fabric_port(fabric, turn.out);
    const LaneMap *map = lane_map(fabric, turn.out, turn.in);
    const unsigned lanes = vl_count(out->vls_code), lane = map ? lane_of(map, level) : 0;
    if (!map && lanes != 1) { /* a port with one lane need not have a map */
        doubt(search, label("an SL-to-VL map of %s was not read", port_label(fabric, out).text));
        return NONE;
    }
    if (lane >= (lanes ? lanes : MANAGEMENT_LANE)) {
        doubt(search, label("%s maps SL %u to VL %u, which carries no data there",
                            port_label(fabric, out).text, level, lane));
        return NONE;
    }
    const uint64_t place = (uint64_t)turn.out << 8 | lane;
    const uint32_t index = map_number(&search->buffers_by_place, place);
    if (index == search->buffers.count) {
        ARRAY_PUSH(search->buffers, (Buffer){turn.out, (uint8_t)lane});
        ARRAY_PUSH(search->first_edge, NONE);
        search->result.lanes |= (uint16_t)(1U << lane);
    }
    return index;
}

static bool add_crossing(void *context, const Crossing *crossing)
{
    Search *search = context;
    const int level = path_level(search->fabric, crossing->from, crossing->to);
    if (++search->crossings > LIMIT_LANE_PATHS || level == LEVEL_UNKNOWN) {
        doubt(search, label("the service level %s was not read",
                            path_label(search->fabric, crossing->from, crossing->to).text));
        return search->crossings <= LIMIT_LANE_PATHS;
    }
    search->result.paths++;
    for (size_t i = 0; i < crossing->wait_count; i++) {
        const uint32_t held = buffer_behind(search, crossing->waits[i].held, (unsigned)level),
                       awaited = buffer_behind(search, crossing->waits[i].awaited, (unsigned)level);
        if (held == NONE || awaited == NONE ||
            map_tally(&search->edges_by_ends, (uint64_t)held << 32 | awaited) > 1)
            continue;
        ARRAY_PUSH(search->edges, (Edge){awaited, search->first_edge.items[held]});
        search->first_edge.items[held] = (uint32_t)search->edges.count - 1;
    }
    return true;
}

/* The cursor is one more than the edge last taken. */
static uint32_t next_buffer(const void *context, uint32_t buffer, uint32_t *cursor)
{
    const Search *search = context;
    const uint32_t edge =
        *cursor ? search->edges.items[*cursor - 1].next : search->first_edge.items[buffer];
    if (edge == NONE)
        return NONE;
    *cursor = edge + 1;
    return search->edges.items[edge].to;
}

LaneLoops lane_loops_search(const Fabric *fabric)
{
    Search search = {.fabric = fabric, .result.doubt = stop_label(fabric)};
    if (fabric_may_hide_nodes(fabric) || fabric_has_holes(fabric, PART_ROUTES))
        doubt(&search, label("some routes were not read"));
    if (fabric_lanes(fabric)->paths.count || !*search.result.doubt.text)
        crossings_walk(fabric, add_crossing, &search);
    AUTO_FREE Indices cycle =
        digraph_find_cycle(&(Digraph){(uint32_t)search.buffers.count, next_buffer, &search});
    ARRAY_EACH (const uint32_t, buffer, cycle)
        ARRAY_PUSH(search.result.cycle, search.buffers.items[*buffer]);
    ARRAY_FREE(search.buffers);
    ARRAY_FREE(search.first_edge);
    ARRAY_FREE(search.edges);
    map_free(&search.buffers_by_place);
    map_free(&search.edges_by_ends);
    return search.result;
}
