#include "mad/read/parts.h"

#include "mad/discover/agent.h"
#include "mad/read/blocks.h"
#include "topo/parts/partitions.h"
#include "topo/select/subject.h"
#include "topo/select/trace_end.h"

#define PKEY_BLOCK 32
#define PORT_SHIFT 16 /* in the modifier. An adapter answers for the port that it is asked by */

typedef struct {
    const Fabric *fabric;
    const Map *ends;      /* the PortIds of the end ports that matter; NULL for all */
    uint16_t *blocks_due; /* by PortId */
} Reading;

static bool is_wanted_end(const Reading *reading, const Port *port)
{
    return port && port_is_endpoint(reading->fabric, port) &&
           (!reading->ends || map_get(reading->ends, port_id(reading->fabric, port)) != NONE);
}

/* The slots of the port's table, or 0 if there is none to read. */
static uint16_t capacity_of(const Reading *reading, const Agent *agent, uint8_t number)
{
    const Port *port = agent_port(agent, number);
    if (number == agent_endpoint(agent))
        return is_wanted_end(reading, port) ? agent->info.partition_capacity : 0;
    return agent_is_switch(agent) && is_wanted_end(reading, port_peer(reading->fabric, port))
               ? agent->switch_info.partition_capacity
               : 0;
}

static uint32_t blocks_of(uint16_t capacity)
{
    return capacity > LIMIT_PKEY_SLOTS ? 0 : (capacity + (PKEY_BLOCK - 1U)) / PKEY_BLOCK;
}

/* The steps go through every port for the first block, then for the second... */
static uint32_t count_steps(Agent *agent, void *context)
{
    Reading *reading = context;
    uint32_t most = 0;
    for (unsigned number = 0; number <= agent->info.port_count; number++) {
        const uint16_t capacity = capacity_of(reading, agent, (uint8_t)number);
        const PortId id = agent_node(agent)->first_port + number;
        if (capacity > LIMIT_PKEY_SLOTS)
            agent_fault(agent, &part_partitions.hole, CAUSE_LIMIT, (uint8_t)number);
        if (!blocks_of(capacity))
            continue;
        const bool is_external = number != agent_endpoint(agent);
        *port_edit_pkeys(agent->explorer->fabric, id) = (PkeyTable){
            .capacity = capacity,
            .can_enforce_inbound = is_external && agent->switch_info.can_enforce_inbound,
            .can_enforce_outbound = is_external && agent->switch_info.can_enforce_outbound};
        reading->blocks_due[id] = (uint16_t)blocks_of(capacity);
        most = MAX(most, blocks_of(capacity));
    }
    return most * (agent->info.port_count + 1U);
}

static uint32_t modifier_at(const Agent *agent, uint32_t step, void *context)
{
    const uint32_t ports = agent->info.port_count + 1U, number = step % ports, block = step / ports;
    if (block >= blocks_of(capacity_of(context, agent, (uint8_t)number)))
        return BLOCK_SKIPPED;
    return agent_is_switch(agent) ? number << PORT_SHIFT | block : block;
}

static uint8_t port_of(const Agent *agent, uint32_t modifier)
{
    return agent_is_switch(agent) ? (uint8_t)(modifier >> PORT_SHIFT) : agent_endpoint(agent);
}

static void store_block(Agent *agent, uint32_t modifier, const uint8_t *data, void *context)
{
    Reading *reading = context;
    Fabric *fabric = agent->explorer->fabric;
    const PortId id = agent_node(agent)->first_port + port_of(agent, modifier);
    PkeyTable *table = port_edit_pkeys(fabric, id);
    const size_t first = (size_t)(uint16_t)modifier * PKEY_BLOCK;
    for (size_t at = 0; at < PKEY_BLOCK && first + at < table->capacity; at++) {
        if (!port_add_pkey(fabric, id, (uint16_t)(first + at),
                           (uint16_t)wire_get(data + 2 * at, 2))) {
            agent_fault(agent, &part_partitions.hole, CAUSE_LIMIT, port_of(agent, modifier));
            return;
        }
    }
    table->is_read = !--reading->blocks_due[id];
}

static bool read_tables(Explorer *explorer, const Map *ends)
{
    static const BlockTable table = {.part = &part_partitions,
                                     .attribute = ATTR_PKEY_TABLE,
                                     .on_adapters = true,
                                     .is_optional = true,
                                     .count = count_steps,
                                     .modifier = modifier_at,
                                     .store = store_block,
                                     .port = port_of};
    Reading reading = {explorer->fabric, ends, NEW(uint16_t, explorer->fabric->ports.count)};
    const bool finished = blocks_read(explorer, &table, &reading);
    free(reading.blocks_due);
    return finished;
}

bool read_partitions(Explorer *explorer)
{
    return read_tables(explorer, NULL);
}

bool has_named_partitions(const ScanRequest *request)
{
    return (request->trace_from || request->shown) && !(request->parts & PART_PARTITIONS);
}

/* A switch port stands for the end port on its cable. */
static void want_port(Explorer *explorer, PortId id, Map *ends)
{
    const Fabric *fabric = explorer->fabric;
    const Port *port = fabric_port(fabric, id);
    const Port *end = port_is_endpoint(fabric, port) ? port : port_peer(fabric, port);
    if (!end || !port_is_endpoint(fabric, end) || map_tally(ends, port_id(fabric, end)) > 1)
        return;
    const Node *leaf = port_neighbour_switch(fabric, end);
    if (leaf && !leaf->has_switch_info)
        ask_switch_info(agent_at(explorer, port_peer(fabric, end)));
}

/* A name that cannot be found is the caller's to report. */
bool read_named_partitions(Explorer *explorer)
{
    const ScanRequest *request = explorer->request;
    AUTO(end_pairs_free) EndPairs pairs = {0};
    Subject subject = {0};
    AUTO(map_free) Map ends = {0};
    Error unused;
    if (request->trace_from)
        trace_find_pairs(explorer->fabric, request->trace_from, request->trace_to, &pairs, &unused);
    if (request->shown)
        subject_find(explorer->fabric, request->shown, &subject, &unused);
    ARRAY_EACH (const EndPair, pair, pairs) {
        want_port(explorer, pair->from.port, &ends);
        want_port(explorer, pair->to.port, &ends);
    }
    for (size_t i = 0;
         (subject.is_one || subject.is_address || subject.is_list) && i < subject.ports.count; i++)
        want_port(explorer, subject.ports.items[i], &ends);
    const bool finished = engine_run(explorer->engine) && read_tables(explorer, &ends);
    ARRAY_FREE(subject.ports);
    return finished;
}
