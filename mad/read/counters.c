#include "mad/read/parts.h"

#include "mad/discover/agent.h"
#include "mad/read/membership.h"
#include "mad/read/own_drops.h"
#include "mad/read/pma.h"
#include "mad/read/reach.h"
#include "topo/model/names.h"
#include "topo/parts/registry.h"
#include "topo/select/selector_index.h"
#include "topo/select/subject.h"

#define SILENCES_BEFORE_TABLES 2 /* then reading the routes is cheaper than more timeouts */

typedef struct Reading Reading;

/* One performance agent: a switch's, or an adapter port's. */
typedef struct {
    Reading *reading;
    Agent *agent;
    const Port *endpoint;
    PmaCapabilities capabilities;
    bool settled;
} CounterTarget;

struct Reading {
    Explorer *explorer;
    Fabric *fabric;
    Counters *counters; /* these two by PortId */
    Sample *samples;
    bool *is_wanted;      /* by PortId */
    uint32_t *lost_tries; /* likewise, to each endpoint */
    ARRAY(CounterTarget) targets;
    bool wants_traffic, has_tables;
    unsigned silences;
    SilentRun silent_run;
};

static PortId id_of(const CounterTarget *target, uint8_t number)
{
    return agent_node(target->agent)->first_port + number;
}

static void ask(CounterTarget *target, uint16_t attribute, uint8_t port, QueryDone *done,
                bool (*wanted)(const Query *))
{
    Query query = lid_query(target->agent, MAD_PMA, attribute, 0, done);
    query.request.payload[PMA_PORT_SELECT] = port;
    query.wanted = wanted;
    query.context = target;
    target->reading->explorer->progress->total++;
    engine_submit(target->reading->explorer->engine, &query);
}

static bool has_not_given_up(const Query *query)
{
    return !silent_run_is_hopeless(&((const CounterTarget *)query->context)->reading->silent_run);
}

static void note_reply(const CounterTarget *target, const Reply *reply)
{
    Reading *reading = target->reading;
    reading->lost_tries[port_id(reading->fabric, target->endpoint)] += reply->lost_tries;
    reading->explorer->progress->done++;
    silent_run_note(&reading->silent_run, reply);
}

static void on_port(const Query *query, const Reply *reply)
{
    CounterTarget *target = query->context;
    Reading *reading = target->reading;
    const uint8_t number = query->request.payload[PMA_PORT_SELECT];
    const PortId id = id_of(target, number);
    note_reply(target, reply);
    if (!pma_absorb(query, reply, target->capabilities, &reading->counters[id],
                    &reading->samples[id])) {
        agent_fault(target->agent, &part_errors.hole, pma_cause(reply), number);
        return;
    }
    /* Waiting is judged against traffic, so a port that waited needs that too. */
    if (query->request.attribute == PMA_COUNTERS && target->capabilities.extended &&
        (reading->wants_traffic || reading->counters[id].value[COUNTER_XMIT_WAIT]))
        ask(target, PMA_COUNTERS_EXTENDED, number, on_port, has_not_given_up);
}

static bool is_port_wanted(const Reading *reading, const Agent *agent, uint8_t number)
{
    return (agent_is_switch(agent) || number == agent_endpoint(agent)) &&
           reading->is_wanted[agent_node(agent)->first_port + number];
}

static void ask_each_port(CounterTarget *target)
{
    for (unsigned number = 1; number <= target->agent->info.port_count; number++) {
        if (!is_port_wanted(target->reading, target->agent, (uint8_t)number))
            continue;
        pma_watch(&target->reading->samples[id_of(target, (uint8_t)number)], target->capabilities);
        ask(target, pma_error_attribute(target->capabilities), (uint8_t)number, on_port,
            has_not_given_up);
    }
}

/* If the sum over a switch's ports is zero, so is each port's, and one query has done for all. */
static void on_sum(const Query *query, const Reply *reply)
{
    CounterTarget *target = query->context;
    Counters sum = {0};
    Sample sample = {0};
    note_reply(target, reply);
    if (!pma_absorb(query, reply, target->capabilities, &sum, &sample) ||
        counters_error_total(&sum) || sum.value[COUNTER_XMIT_WAIT]) {
        ask_each_port(target);
        return;
    }
    pma_watch(&sample, target->capabilities);
    for (unsigned number = 1; number <= target->agent->info.port_count; number++) {
        const PortId id = id_of(target, (uint8_t)number);
        target->reading->counters[id].known = sum.known & ((1U << THRESHOLD_COUNTER_COUNT) - 1);
        target->reading->samples[id] = sample;
    }
}

static bool should_read_tables(const Reading *reading)
{
    return !reading->has_tables && reading->silences >= SILENCES_BEFORE_TABLES;
}

static bool may_ask_capabilities(const Query *query)
{
    const CounterTarget *target = query->context;
    return !should_read_tables(target->reading) && !membership_bars(target->agent) &&
           has_not_given_up(query);
}

static void on_capabilities(const Query *query, const Reply *reply)
{
    CounterTarget *target = query->context;
    Reading *reading = target->reading;
    note_reply(target, reply);
    membership_note(target->agent, reply);
    reading->silences += reply->outcome == OUTCOME_SILENT && !membership_bars(target->agent);
    if (reply->outcome == OUTCOME_SKIPPED || reply->outcome == OUTCOME_SILENT)
        return;
    target->settled = true;
    /* PortCounters is mandatory, so an agent that refuses this may still give those. */
    if (reply->outcome == OUTCOME_ANSWERED)
        target->capabilities = decode_pma_capabilities(reply->data);
    if (agent_is_switch(target->agent) && target->capabilities.all_ports && !reading->wants_traffic)
        ask(target, pma_error_attribute(target->capabilities), ALL_PORTS, on_sum, has_not_given_up);
    else
        ask_each_port(target);
}

static bool ask_capabilities(Reading *reading, bool switches)
{
    ARRAY_EACH (CounterTarget, target, reading->targets) {
        if (target->settled || agent_is_switch(target->agent) != switches)
            continue;
        target->settled = lid_is_unreachable(reading->fabric, target->endpoint);
        if (target->settled)
            agent_fault(target->agent, &part_errors.hole, CAUSE_UNREACHABLE,
                        target->endpoint->number);
        else
            ask(target, PMA_CLASS_PORT_INFO, 0, on_capabilities, may_ask_capabilities);
    }
    return engine_run(reading->explorer->engine);
}

/* Switches come first: they see every cable, and silent adapters must not cost their counters. */
static bool ask_all_capabilities(Reading *reading)
{
    progress_begin(reading->explorer->progress, part_errors.noun, 0);
    reading->silent_run = (SilentRun){0};
    return ask_capabilities(reading, true) && ask_capabilities(reading, false);
}

static bool has_wanted_port(const Reading *reading, const Agent *agent)
{
    for (unsigned number = 1; number <= agent->info.port_count; number++)
        if (is_port_wanted(reading, agent, (uint8_t)number))
            return true;
    return false;
}

static void want_cable(const Fabric *fabric, const Port *port, bool *is_wanted)
{
    is_wanted[port_id(fabric, port)] = true;
    if (port->peer != NONE)
        is_wanted[port->peer] = true;
}

/* A name that cannot be found is the caller's to report. */
static void want_shown(const Fabric *fabric, const char *shown, bool *is_wanted)
{
    Subject subject = {0};
    Error unused;
    subject_find(fabric, shown, &subject, &unused);
    PORTS_EACH (port, fabric, subject.ports) {
        want_cable(fabric, port, is_wanted);
        NODE_PORTS_EACH (own, fabric, port_node(fabric, port))
            if (!port->number)
                want_cable(fabric, own, is_wanted);
    }
    ARRAY_FREE(subject.ports);
}

static bool *choose_ports(const Fabric *fabric, const ScanRequest *request)
{
    bool *is_wanted = NEW(bool, fabric->ports.count);
    if (request->counts_only_shown) {
        want_shown(fabric, request->shown, is_wanted);
        return is_wanted;
    }
    AUTO_FREE bool *selected = request->counted ? nodes_selected(fabric, request->counted) : NULL;
    ARRAY_EACH (const Port, port, fabric->ports)
        if (fabric->is_partial
                ? port->peer != NONE
                : !selected || selected[port->node] || !node_has_name(port_node(fabric, port)))
            want_cable(fabric, port, is_wanted);
    return is_wanted;
}

static void choose_targets(Reading *reading, const Explorer *explorer)
{
    PORTS_EACH (port, explorer->fabric, explorer->fabric->endpoints) {
        Agent *agent = explorer->agent_of_port[port_id(explorer->fabric, port)];
        if (has_wanted_port(reading, agent))
            ARRAY_PUSH(reading->targets, (CounterTarget){reading, agent, .endpoint = port});
    }
}

bool read_counters(Explorer *explorer)
{
    Fabric *fabric = explorer->fabric;
    const Parts parts = parts_with_needs(explorer->request->parts);
    Reading reading = {explorer,
                       fabric,
                       fabric_edit_counters(fabric),
                       fabric_edit_samples(fabric),
                       choose_ports(fabric, explorer->request),
                       NEW(uint32_t, fabric->ports.count),
                       .wants_traffic = parts & PART_TRAFFIC,
                       .has_tables = parts & PART_ROUTES};
    choose_targets(&reading, explorer);

    bool finished = membership_read(explorer) && ask_all_capabilities(&reading);
    if (finished && should_read_tables(&reading)) {
        reading.has_tables = true;
        finished = read_owned_routes(explorer) && ask_all_capabilities(&reading);
    }
    ARRAY_EACH (const CounterTarget, target, reading.targets) {
        if (!target->settled && membership_bars(target->agent))
            membership_fault(target->agent, &part_errors.hole);
        else if (!target->settled)
            agent_fault(target->agent, &part_errors.hole, CAUSE_SILENT, target->endpoint->number);
    }
    own_drops_recall(explorer->request->own_drops, fabric);
    own_drops_charge(fabric, reading.lost_tries);
    ARRAY_FREE(reading.targets);
    free(reading.lost_tries);
    free(reading.is_wanted);
    return finished;
}
