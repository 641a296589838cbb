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

static void doubt(Search *search, LaneDoubt why)
{
    if (!search->result.doubt.kind)
        search->result.doubt = why;
}

/* The buffer that a packet of this level takes behind the turn, or NONE after a doubt. */
static uint32_t buffer_behind(Search *search, Turn turn, unsigned level)
{
    const Fabric *fabric = search->fabric;
    const Port *out = fabric_port(fabric, turn.out);
    const LaneMap *map = lane_map(fabric, turn.out, turn.in);
    const unsigned lanes = vl_count(out->vls_code), lane = map ? lane_of(map, level) : 0;
    if (!map && lanes != 1) { /* a port with one lane need not have a map */
        doubt(search, (LaneDoubt){LANE_DOUBT_MAP_UNREAD, .port = turn.out});
        return NONE;
    }
    if (lane >= (lanes ? lanes : MANAGEMENT_LANE)) {
        doubt(search, (LaneDoubt){LANE_DOUBT_UNUSABLE_LANE, .port = turn.out,
                                  .level = (uint8_t)level, .lane = (uint8_t)lane});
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
        doubt(search,
              (LaneDoubt){LANE_DOUBT_LEVEL_UNREAD, .from = crossing->from, .to = crossing->to});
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
    Search search = {.fabric = fabric};
    if (fabric_lanes(fabric)->stop != LANES_FINISHED)
        doubt(&search, (LaneDoubt){.kind = LANE_DOUBT_SCAN_STOPPED});
    if (fabric_may_hide_nodes(fabric) || fabric_has_holes(fabric, PART_ROUTES))
        doubt(&search, (LaneDoubt){.kind = LANE_DOUBT_ROUTES_UNREAD});
    if (fabric_lanes(fabric)->paths.count || !search.result.doubt.kind)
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
