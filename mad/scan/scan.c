#include "mad/scan/scan.h"

#include "mad/discover/agent.h"
#include "mad/discover/explore.h"
#include "mad/local/local.h"
#include "mad/read/parts.h"
#include "mad/read/recount.h"
#include "mad/scan/follow.h"
#include "topo/model/builder.h"
#include "topo/model/hosts.h"
#include "topo/model/labels.h"
#include "topo/parts/local.h"
#include "topo/parts/samples.h"
#include "topo/parts/seal.h"

#define INTERRUPTED "the scan was interrupted"

/* Adds the cables to keep away from: for each node that did not answer, the one into the first
 * switch on its route that was lost or dropped queries. Returns whether another pass might do
 * better. */
static bool is_worth_another_pass(const Explorer *explorer, Map *avoided)
{
    ARRAY_EACH (Agent *const, agent, explorer->agents) {
        const Agent *suspect = NULL;
        for (const Agent *hop = *agent; ((*agent)->unanswered || (*agent)->lost) && hop->parent;
             hop = hop->parent)
            if (agent_is_switch(hop) && (hop->lost || hop->lossy))
                suspect = hop;
        if (suspect && explorer->faults.count)
            map_put(
                avoided,
                cable_key(suspect->parent->info.guid, suspect->path.ports[suspect->path.hops - 1]),
                0);
    }
    return !explorer->at_limit && (explorer->saw_change || avoided->count);
}

static void record_faults(const Explorer *explorer)
{
    Fabric *fabric = explorer->fabric;
    ARRAY_EACH (const Fault, fault, explorer->faults) {
        const Agent *agent = fault->place.agent;
        const bool is_behind_a_loss =
            fault->cause == CAUSE_SILENT && agent->parent && agent_is_cut_off(agent->parent);
        fabric_add_hole(fabric, fault->kind, is_behind_a_loss ? CAUSE_CHANGED : fault->cause,
                        agent->id, fault->place.port);
        if (fault->reason)
            ARRAY_LAST(fabric->holes).note = text_format(
                "%s%s: %s", fault->kind->subject,
                place_label(fabric, agent_port(agent, fault->place.port)).text, fault->reason);
        if (fault->kind == &hole_node)
            fabric_forget(fabric, agent->id);
    }
    if (explorer->saw_change && !fabric_has_holes(fabric, PART_TOPOLOGY))
        fabric_add_noted_hole(fabric, &hole_node, CAUSE_CHANGED, NONE, 0,
                              "cables moved during the scan");
}

static void explorer_free(Explorer *explorer)
{
    ARRAY_EACH (Agent *, agent, explorer->agents) {
        lft_free(&(*agent)->node.lft);
        free((*agent)->ports);
        free(*agent);
    }
    ARRAY_EACH (Claim *, claim, explorer->claims)
        free(*claim);
    ARRAY_FREE(explorer->agents);
    ARRAY_FREE(explorer->claims);
    ARRAY_FREE(explorer->faults);
    ARRAY_FREE(explorer->put_off);
    map_free(&explorer->agents_by_guid);
    free(explorer->agent_of_port);
    fabric_free(explorer->fabric);
}

/* In order. Each but the last may leave the work to the next. */
typedef enum { PASS_PARTIAL, PASS_FIRST, PASS_LAST } Pass;
typedef enum { PASS_DONE, PASS_AGAIN, PASS_FAILED } PassResult;

static bool explore_first_hop(Explorer *explorer, Error *error)
{
    explorer->is_partial = true;
    if (!explore_origin(explorer, error))
        return false;
    Agent *local = explorer->agents.items[0];
    if (agent_endpoint(local))
        explore_cable(local, agent_endpoint(local));
    return engine_run(explorer->engine);
}

static PassResult find_topology(Explorer *explorer, Pass pass, Error *error)
{
    if (pass == PASS_PARTIAL)
        return follow_routes(explorer) ? PASS_DONE : PASS_AGAIN;
    if (!(explorer->request->first_hop_only ? explore_first_hop : explore)(explorer, error))
        return PASS_FAILED;
    assemble_fabric(explorer);
    fabric_apply_names(explorer->fabric, explorer->request->names);
    return PASS_DONE;
}

/* `to_avoid` receives the cables that the next pass should use last. */
static PassResult run_pass(Explorer *explorer, Pass pass, Map *to_avoid, Error *error)
{
    engine_start_afresh(explorer->engine);
    progress_begin(explorer->progress, NULL, 0);
    error_set(error, INTERRUPTED);
    const PassResult found = find_topology(explorer, pass, error);
    if (found != PASS_DONE)
        return found;
    if (pass != PASS_LAST && is_worth_another_pass(explorer, to_avoid))
        return PASS_AGAIN;
    fabric_group_nodes(explorer->fabric); /* the readers look up hosts */
    if (!readers_run(explorer) || !identities_confirm(explorer))
        return PASS_FAILED;
    if (pass != PASS_LAST && is_worth_another_pass(explorer, to_avoid))
        return PASS_AGAIN;
    record_faults(explorer);
    return PASS_DONE;
}

static void stamp(Fabric *fabric, const Engine *engine, ScanInfo scan)
{
    TEXT_COPY(scan.host, transport_host(engine_transport(engine)).text);
    TEXT_COPY_PRINTABLE(scan.device, engine_transport(engine)->device);
    scan.device_port = engine_transport(engine)->port;
    scan.finished = transport_time(engine_transport(engine));
    scan.queries = engine_sent(engine) - scan.queries;
    fabric->scan = scan;
}

static void explain_stop(const Engine *engine, Error *error)
{
    if (engine_has_failed(engine))
        error_set(error,
                  "%s stopped working during the scan.\nLook at dmesg: its driver may have been "
                  "reset or unloaded.",
                  engine_transport(engine)->device);
}

static Pass first_pass(const ScanRequest *request)
{
    return request->first_hop_only   ? PASS_LAST
           : follow_applies(request) ? PASS_PARTIAL
                                     : PASS_FIRST;
}

static const Fabric *scan_once(Engine *engine, const ScanRequest *request, Progress *progress,
                               Error *error)
{
    const ScanInfo start = {.started = transport_time(engine_transport(engine)),
                            .queries = engine_sent(engine)};

    Map avoided = {0};
    Fabric *fabric = NULL;
    PassResult result = PASS_AGAIN;
    for (Pass pass = first_pass(request); result == PASS_AGAIN; pass++) {
        Map to_avoid = {0};
        AUTO(explorer_free) Explorer explorer = {.engine = engine,
                                                 .request = request,
                                                 .progress = progress,
                                                 .is_second_pass = pass == PASS_LAST,
                                                 .avoided = &avoided};
        result = run_pass(&explorer, pass, &to_avoid, error);
        map_free(&avoided);
        avoided = to_avoid;
        if (result == PASS_DONE) {
            fabric = explorer.fabric;
            explorer.fabric = NULL;
            fabric->parts |= PART_TOPOLOGY;
            stamp(fabric, engine, start);
        }
    }
    if (!fabric)
        explain_stop(engine, error);
    map_free(&avoided);
    if (fabric && (request->parts & PART_LOCAL) && !engine_transport(engine)->is_replay) {
        local_read(fabric_edit_local(fabric), NULL);
        fabric->parts |= PART_LOCAL;
    }
    return fabric ? fabric_seal(fabric, error) : NULL;
}

const Fabric *scan_counters(Engine *engine, const Fabric *earlier, uint32_t span_ms,
                            Progress *progress, Error *error)
{
    if (!fabric_samples(earlier))
        return FAIL_WITH(NULL, error, "the fabric's counters were not read by this scan");
    Progress own_progress = {0};
    progress = progress ? progress : &own_progress;
    const uint64_t sent = engine_sent(engine);
    Fabric *fabric = fabric_derive(earlier, PART_ERRORS | PART_SAMPLES);
    if (!recount_wait(engine, earlier, span_ms, progress) ||
        !recount_ports(engine, earlier, fabric, progress)) {
        error_set(error, INTERRUPTED);
        explain_stop(engine, error);
        fabric_free(fabric);
        return NULL;
    }
    fabric->parts |= PART_TRAFFIC | PART_SAMPLES;
    fabric->scan.finished = transport_time(engine_transport(engine));
    fabric->scan.queries += engine_sent(engine) - sent;
    return fabric_seal(fabric, error);
}

const Fabric *scan_fabric(Engine *engine, const ScanRequest *request, Error *error)
{
    Progress own_progress = {0};
    Progress *progress = request->progress ? request->progress : &own_progress;
    const Fabric *first = scan_once(engine, request, progress, error);
    if (!first || !(request->parts & PART_SAMPLES))
        return first;
    const Fabric *second =
        scan_counters(engine, first, request->sample_ms ? request->sample_ms : SAMPLE_DEFAULT_MS,
                      progress, error);
    fabric_free(first);
    return second;
}

const Fabric *scan_nothing(Parts parts, const char *device)
{
    Fabric *fabric = builder_finish(&(Builder){0}, NULL);
    Error impossible;
    fabric->parts = parts & PART_LOCAL;
    if (fabric->parts)
        local_read(fabric_edit_local(fabric), device);
    return fabric_seal(fabric, &impossible);
}
