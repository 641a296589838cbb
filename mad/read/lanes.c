/* The SA serves every job that starts, so it gets one query at a time, and no more after one that
 * fails: a single unknown path is enough to leave the question open. */
#include "mad/read/parts.h"

#include "mad/discover/agent.h"
#include "mad/read/blocks.h"
#include "mad/read/reach.h"
#include "topo/parts/lanes.h"
#include "topo/parts/sms.h"
#include "topo/route/crossings.h"
#include "topo/route/verify.h"

#define SA_TIMEOUT_MS 1000 /* a program answers, which may be busy with a sweep */
#define SA_TRIES 2

/* In a PathRecord: bytes, and the bits of the component mask. */
enum { AT_DLID = 40, AT_SLID = 42, AT_PATH_COUNT = 49, AT_LEVEL = 53 };
enum { BY_DLID = 1 << 4, BY_SLID = 1 << 5, BY_PATH_COUNT = 1 << 12 };

typedef struct {
    Fabric *fabric;
    Agent *sa;
    ARRAY(PathLevel) paths; /* to ask for */
    Indices *turns;         /* by NodeId: the modifiers of the maps to read */
    Map turns_seen;
} Reading;

static void want_map(Reading *reading, Turn turn)
{
    const Port *out = fabric_port(reading->fabric, turn.out);
    if (map_tally(&reading->turns_seen, (uint64_t)turn.out << 8 | turn.in) == 1)
        ARRAY_PUSH(reading->turns[out->node], (uint32_t)turn.in << 8 | out->number);
}

static bool want_crossing(void *context, const Crossing *crossing)
{
    Reading *reading = context;
    ARRAY_PUSH(reading->paths, (PathLevel){crossing->from, crossing->to, 0});
    for (size_t i = 0; i < crossing->wait_count; i++) {
        want_map(reading, crossing->waits[i].held);
        want_map(reading, crossing->waits[i].awaited);
    }
    return reading->paths.count <= LIMIT_LANE_PATHS && reading->turns_seen.count <= LIMIT_LANE_MAPS;
}

static void ask_next_path(Reading *reading);

static void on_path(const Query *query, const Reply *reply)
{
    Reading *reading = query->context;
    Lanes *lanes = fabric_edit_lanes(reading->fabric);
    PathLevel path = reading->paths.items[lanes->paths.count];
    if (reply->outcome != OUTCOME_ANSWERED || wire_get(reply->data + AT_SLID, 2) != path.from ||
        wire_get(reply->data + AT_DLID, 2) != path.to) {
        lanes->stop = reply->outcome == OUTCOME_SILENT ? LANES_SA_SILENT : LANES_SA_REFUSED;
        lanes->stopped_at = path;
        return;
    }
    path.level = reply->data[AT_LEVEL] % SERVICE_LEVELS;
    ARRAY_PUSH(lanes->paths, path);
    reading->sa->explorer->progress->done++;
    ask_next_path(reading);
}

static void ask_next_path(Reading *reading)
{
    const size_t known = fabric_lanes(reading->fabric)->paths.count;
    if (known == reading->paths.count)
        return;
    Query query = lid_query(reading->sa, MAD_SA, ATTR_PATH_RECORD, 0, on_path);
    query.context = reading;
    query.tries = SA_TRIES;
    query.timeout_ms = SA_TIMEOUT_MS;
    query.request.component_mask = BY_DLID | BY_SLID | BY_PATH_COUNT;
    wire_put(query.request.payload + AT_DLID, reading->paths.items[known].to, 2);
    wire_put(query.request.payload + AT_SLID, reading->paths.items[known].from, 2);
    query.request.payload[AT_PATH_COUNT] = 1;
    engine_submit(reading->sa->explorer->engine, &query);
}

static uint32_t count_maps(Agent *agent, void *context)
{
    return (uint32_t)((const Reading *)context)->turns[agent->id].count;
}

static uint32_t map_modifier(const Agent *agent, uint32_t step, void *context)
{
    return ((const Reading *)context)->turns[agent->id].items[step];
}

static uint8_t exit_port(const Agent *agent, uint32_t modifier)
{
    (void)agent;
    return (uint8_t)modifier;
}

static void store_map(Agent *agent, uint32_t modifier, const uint8_t *data, void *context)
{
    (void)context;
    Lanes *lanes = fabric_edit_lanes(agent->explorer->fabric);
    ARRAY_PUSH(lanes->maps, (LaneMap){agent_node(agent)->first_port + exit_port(agent, modifier),
                                      (uint8_t)(modifier >> 8), wire_get(data, 8)});
}

/* Finds what to ask for and whom, or why not to. */
static LanesStop prepare(Explorer *explorer, Reading *reading)
{
    const Fabric *fabric = explorer->fabric;
    const Sm *master = fabric_master(fabric);
    if (!master)
        return LANES_NO_SA;
    if (lid_is_unreachable(fabric, fabric_port(fabric, master->port)))
        return LANES_SA_UNREACHABLE;
    reading->sa = agent_at(explorer, fabric_port(fabric, master->port));
    return crossings_walk(fabric, want_crossing, reading) ? LANES_FINISHED : LANES_TOO_MANY;
}

static bool ask_all(Explorer *explorer, Reading *reading)
{
    static const BlockTable maps = {.part = &part_lanes,
                                    .attribute = ATTR_LANE_MAP,
                                    .is_optional = true,
                                    .count = count_maps,
                                    .modifier = map_modifier,
                                    .store = store_map,
                                    .port = exit_port};
    progress_begin(explorer->progress, "service levels", reading->paths.count);
    ask_next_path(reading);
    return engine_run(explorer->engine) &&
           (!fabric_lanes(explorer->fabric)->paths.count || blocks_read(explorer, &maps, reading));
}

/* A cycle on any lanes is also a cycle on one lane, so without one there is nothing to read. */
static bool has_cycle(const Fabric *fabric)
{
    AUTO(route_report_free) RouteReport report = routes_verify(fabric);
    return report.credit_loop.count;
}

bool read_lanes(Explorer *explorer)
{
    Fabric *fabric = explorer->fabric;
    if (!engine_run(explorer->engine)) /* the SMs may still be answering */
        return false;
    if (!has_cycle(fabric))
        return true;
    Reading reading = {.fabric = fabric, .turns = NEW(Indices, fabric->nodes.count)};
    const LanesStop stop = prepare(explorer, &reading);
    fabric_edit_lanes(fabric)->stop = (uint8_t)stop;
    const bool finished = stop != LANES_FINISHED || ask_all(explorer, &reading);
    for (NodeId id = 0; id < fabric->nodes.count; id++)
        ARRAY_FREE(reading.turns[id]);
    free(reading.turns);
    map_free(&reading.turns_seen);
    ARRAY_FREE(reading.paths);
    return finished;
}
