/* A performance agent does not say who it is, and an SM may have given its LID to another port
 * since the scan. So wherever a reading has changed or is implausible, the LID is asked for its
 * NodeInfo. */
#include "mad/read/recount.h"

#include "mad/read/own_drops.h"
#include "mad/read/pma.h"
#include "topo/model/builder.h"

#include <string.h>

#define WAIT_STEP_US 100000

typedef enum { OWNER_TRUSTED, OWNER_IN_DOUBT, OWNER_CONFIRMED, OWNER_SILENT, OWNER_CHANGED } Owner;

typedef struct {
    Engine *engine;
    const Fabric *earlier;
    Fabric *fabric;
    Progress *progress;
    Counters *counters; /* these three by PortId */
    Sample *samples;
    Owner *owners; /* these three of each endpoint's LID */
    bool *is_silent;
    uint32_t *lost_tries;
    SilentRun silent_run;
    bool saw_new_owner;
} Recount;

bool recount_wait(Engine *engine, const Fabric *earlier, uint32_t span_ms, Progress *progress)
{
    const Sample *samples = fabric_samples(earlier);
    uint64_t last = 0;
    for (PortId id = 0; samples && id < earlier->ports.count; id++)
        for (SampleGroup group = 0; group < SAMPLE_GROUPS; group++)
            last = MAX(last, samples[id].read[group].at_us);
    const uint64_t until = last ? last + span_ms * 1000ULL : 0;
    progress_begin(progress, part_samples.noun, span_ms);
    for (uint64_t now; (now = engine_now(engine)) < until;) {
        progress->done = (unsigned)((now - last) / 1000);
        if (!engine_idle(engine, MIN(until, now + WAIT_STEP_US)))
            return false;
    }
    return true;
}

static PortId endpoint_of(const Recount *recount, PortId id)
{
    return port_id(recount->fabric,
                   port_endpoint(recount->fabric, fabric_port(recount->fabric, id)));
}

static bool has_not_given_up(const Query *query)
{
    const Recount *recount = query->context;
    return !recount->is_silent[endpoint_of(recount, query->detail)] &&
           !silent_run_is_hopeless(&recount->silent_run);
}

static void note_reply(const Query *query, const Reply *reply)
{
    Recount *recount = query->context;
    const PortId endpoint = endpoint_of(recount, query->detail);
    recount->progress->done++;
    recount->is_silent[endpoint] |= reply->outcome == OUTCOME_SILENT;
    recount->lost_tries[endpoint] += reply->lost_tries;
    silent_run_note(&recount->silent_run, reply);
}

static void ask(Recount *recount, const Port *port, MadClass mad_class, uint16_t attribute,
                QueryDone *done)
{
    const Fabric *fabric = recount->fabric;
    Query query = {
        .request = {.mad_class = mad_class,
                    .lid = port_endpoint(fabric, port)->lid,
                    .attribute = attribute},
        .kind = QUERY_DOUBTFUL,
        .node = port_node(fabric, port)->guid,
        .wanted = has_not_given_up,
        .done = done,
        .context = recount,
        .detail = port_id(fabric, port),
    };
    if (mad_class == MAD_PMA)
        query.request.payload[PMA_PORT_SELECT] = port->number;
    recount->progress->total++;
    engine_submit(recount->engine, &query);
}

static void on_counters(const Query *query, const Reply *reply)
{
    Recount *recount = query->context;
    const Port *port = fabric_port(recount->fabric, query->detail);
    Sample *sample = &recount->samples[query->detail];
    const PmaCapabilities capabilities = pma_recall(sample);
    note_reply(query, reply);
    if (!pma_absorb(query, reply, capabilities, &recount->counters[query->detail], sample))
        fabric_add_hole(recount->fabric, &part_errors.hole, pma_cause(reply), port->node,
                        port->number);
    else if (query->request.attribute == PMA_COUNTERS && capabilities.extended)
        ask(recount, port, MAD_PMA, PMA_COUNTERS_EXTENDED, on_counters);
}

static bool read_watched_ports(Recount *recount, bool of_switches)
{
    ARRAY_EACH (const Port, port, recount->fabric->ports) {
        const PortId id = port_id(recount->fabric, port);
        const Sample *was = &fabric_samples(recount->earlier)[id];
        if (!was->is_watched || port_on_switch(recount->fabric, port) != of_switches)
            continue;
        pma_watch(&recount->samples[id], pma_recall(was));
        ask(recount, port, MAD_PMA, pma_error_attribute(pma_recall(was)), on_counters);
    }
    return engine_run(recount->engine);
}

static Owner *owner_of(const Recount *recount, const Port *port)
{
    return &recount->owners[endpoint_of(recount, port_id(recount->fabric, port))];
}

/* Returns whether the reading is what one expects of the same port, in good health. */
static bool compare(Recount *recount, const Port *port)
{
    const PortId id = port_id(recount->fabric, port);
    const Counters *before = port_counters(recount->earlier, fabric_port(recount->earlier, id));
    Sample *sample = &recount->samples[id];
    if (before)
        counters_settle_own_drops(before, &recount->counters[id]);
    return before &&
           sample_compare(sample, &recount->counters[id], &fabric_samples(recount->earlier)[id],
                          before, link_rate(recount->fabric, port)) &&
           !counters_error_total(&sample->growth) && !sample->growth.saturated;
}

static void on_owner(const Query *query, const Reply *reply)
{
    Recount *recount = query->context;
    const Port *endpoint = fabric_port(recount->fabric, query->detail);
    NodeInfo info;
    note_reply(query, reply);
    Owner *owner = owner_of(recount, endpoint);
    if (!reply->data || !decode_node_info(reply->data, &info))
        *owner = OWNER_SILENT;
    else
        *owner = info.port_guid == endpoint->guid ? OWNER_CONFIRMED : OWNER_CHANGED;
    recount->saw_new_owner |= *owner == OWNER_CHANGED;
}

/* Asks the LIDs in that state which gave counters. */
static bool confirm_owners(Recount *recount, Owner state)
{
    ARRAY_EACH (const Port, port, recount->fabric->ports) {
        if (!port_counters(recount->fabric, port) || *owner_of(recount, port) != state)
            continue;
        *owner_of(recount, port) = OWNER_SILENT; /* so far */
        ask(recount, port_endpoint(recount->fabric, port), MAD_SMP_BY_LID, ATTR_NODE_INFO,
            on_owner);
    }
    return engine_run(recount->engine);
}

/* A LID that has moved or was silent is not asked again, and its holes stay. That of a moved one
 * names the endpoint. */
static void drop_lost_lids(Recount *recount)
{
    Fabric *fabric = recount->fabric;
    AUTO_FREE bool *has_hole = NEW(bool, fabric->ports.count);
    ARRAY_EACH (const Hole, hole, fabric->holes)
        if (hole->kind == &part_errors.hole && hole->node != NONE)
            has_hole[fabric_node(fabric, hole->node)->first_port + hole->port] = true;
    ARRAY_EACH (const Port, port, fabric->ports) {
        const PortId id = port_id(fabric, port);
        const bool is_silent = recount->is_silent[endpoint_of(recount, id)];
        const Owner owner = is_silent ? OWNER_SILENT : *owner_of(recount, port);
        if (owner == OWNER_CHANGED && port_is_endpoint(fabric, port))
            fabric_add_hole(fabric, &part_errors.hole, CAUSE_CHANGED, port->node, port->number);
        else if (owner == OWNER_SILENT && port_counters(fabric, port) && !has_hole[id])
            fabric_add_hole(fabric, &part_errors.hole, CAUSE_SILENT, port->node, port->number);
        if (owner != OWNER_CHANGED && owner != OWNER_SILENT)
            continue;
        const Sample was = recount->samples[id];
        recount->counters[id].known = recount->counters[id].saturated = 0;
        memset(recount->counters[id].value, 0, sizeof recount->counters[id].value);
        recount->samples[id] = (Sample){0};
        if (owner == OWNER_SILENT && !is_silent && was.is_watched)
            pma_watch(&recount->samples[id], pma_recall(&was));
    }
}

/* All but those in counters that are asked for again. */
static void keep_holes(const Fabric *earlier, Fabric *fabric)
{
    ARRAY_EACH (const Hole, hole, earlier->holes) {
        if (hole->kind == &part_errors.hole && hole->node != NONE &&
            fabric_samples(earlier)[fabric_node(earlier, hole->node)->first_port + hole->port]
                .is_watched)
            continue;
        fabric_add_hole(fabric, hole->kind, hole->cause, hole->node, hole->port);
        ARRAY_LAST(fabric->holes).note = hole->note ? mem_copy_text(hole->note) : NULL;
    }
}

static void keep_own_drops(const Fabric *earlier, Counters *counters)
{
    const Counters *before = part_data(earlier, PART_ERRORS);
    for (PortId id = 0; before && id < earlier->ports.count; id++)
        for (DropKind kind = 0; kind < DROP_KINDS; kind++)
            counters[id].own[kind].total = before[id].own[kind].total;
}

bool recount_ports(Engine *engine, const Fabric *earlier, Fabric *fabric, Progress *progress)
{
    Recount state = {engine,
                     earlier,
                     fabric,
                     progress,
                     fabric_edit_counters(fabric),
                     fabric_edit_samples(fabric),
                     .owners = NEW(Owner, fabric->ports.count),
                     .is_silent = NEW(bool, fabric->ports.count),
                     .lost_tries = NEW(uint32_t, fabric->ports.count)};
    engine_start_afresh(engine);
    progress_begin(progress, part_errors.noun, 0);
    keep_holes(earlier, fabric);
    keep_own_drops(earlier, state.counters);
    /* Switches first, so that a rack that has gone dark does not cost their counters. */
    bool finished = read_watched_ports(&state, true) && read_watched_ports(&state, false);
    own_drops_charge(fabric, state.lost_tries);
    ARRAY_EACH (const Port, port, fabric->ports)
        if (port_counters(fabric, port) && !compare(&state, port))
            *owner_of(&state, port) = OWNER_IN_DOUBT;
    state.silent_run = (SilentRun){0};
    /* LIDs seldom move alone. */
    finished = finished && confirm_owners(&state, OWNER_IN_DOUBT) &&
               (!state.saw_new_owner || confirm_owners(&state, OWNER_TRUSTED));
    own_drops_charge(fabric, state.lost_tries);
    drop_lost_lids(&state);
    free(state.owners);
    free(state.is_silent);
    free(state.lost_tries);
    return finished;
}
