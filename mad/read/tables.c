#include "mad/read/parts.h"

#include "base/limits.h"
#include "mad/discover/agent.h"
#include "mad/read/blocks.h"
#include "topo/parts/topology.h"
#include "topo/route/trace.h"
#include "topo/select/trace_end.h"

typedef struct {
    bool wanted[LID_SPACE / LFT_BLOCK]; /* by block */
    size_t bytes;                       /* of the tables so far */
} Walk;

/* Gives the switch an unread table of the right size. False if that size cannot be believed. */
static bool prepare_table(Agent *agent)
{
    Node *node = agent_node(agent);
    const SwitchInfo *info = &agent->switch_info;
    if (!node->has_switch_info || node->lft.size)
        return node->has_switch_info;
    if (info->linear_top > LID_MAX || info->linear_top >= info->linear_capacity) {
        agent_fault(agent, &part_routes.hole, CAUSE_NONSENSE, 0);
        return false;
    }
    lft_grow(&node->lft, info->linear_top + 1U);
    node->lft.ends_at_size = true;
    return true;
}

static uint32_t count_blocks(Agent *agent, void *context)
{
    Walk *walk = context;
    if (walk->bytes + LID_SPACE > LIMIT_TABLE_BYTES) {
        agent_fault(agent, &part_routes.hole, CAUSE_LIMIT, 0);
        return 0;
    }
    if (!prepare_table(agent))
        return 0;
    walk->bytes += agent_node(agent)->lft.size;
    return agent->switch_info.linear_top / LFT_BLOCK + 1U;
}

static uint32_t block_modifier(const Agent *agent, uint32_t block, void *context)
{
    (void)agent;
    return ((const Walk *)context)->wanted[block] ? block : BLOCK_SKIPPED;
}

static void store_block(Agent *agent, uint32_t block, const uint8_t *data, void *context)
{
    (void)context;
    lft_set_block(&agent_node(agent)->lft, block, data);
}

static bool read_tables(Explorer *explorer, bool owned_blocks_only)
{
    static const BlockTable table = {.part = &part_routes,
                                     .attribute = ATTR_LINEAR_TABLE,
                                     .count = count_blocks,
                                     .modifier = block_modifier,
                                     .store = store_block};
    Walk walk = {0};
    for (uint32_t lid = 1; lid <= LID_MAX; lid++)
        walk.wanted[lid / LFT_BLOCK] |=
            !owned_blocks_only || explorer->fabric->lid_owner[lid] != NONE;
    return read_switch_info(explorer) && blocks_read(explorer, &table, &walk);
}

bool read_routes(Explorer *explorer)
{
    return read_tables(explorer, explorer->request->owned_blocks_only);
}

bool read_owned_routes(Explorer *explorer)
{
    return read_tables(explorer, true);
}

static void on_single_block(const Query *query, const Reply *reply)
{
    if (agent_expect(query->context, reply, &part_routes.hole, 0))
        store_block(query->context, query->request.modifier, reply->data, NULL);
}

bool read_entry(Agent *agent, uint32_t lid)
{
    const Explorer *explorer = agent->explorer;
    const Node *node = agent_node(agent);
    if (!node->has_switch_info)
        ask_switch_info(agent);
    if (!engine_run(explorer->engine) || !prepare_table(agent))
        return false;
    if (lft_get(&node->lft, lid) == LFT_UNREAD)
        agent_ask(agent, ATTR_LINEAR_TABLE, lid / LFT_BLOCK, on_single_block);
    return engine_run(explorer->engine) && lft_get(&node->lft, lid) != LFT_UNREAD;
}

static bool read_route(Explorer *explorer, PortId from, uint32_t lid)
{
    for (bool going = true; going;) {
        AUTO(trace_free) Trace trace = trace_route(explorer->fabric, from, lid);
        const Node *last = fabric_node(explorer->fabric, ARRAY_LAST(trace.hops).node);
        going = trace.fate == FATE_UNKNOWN && last->type == NODE_SWITCH &&
                lft_get(&last->lft, lid) == LFT_UNREAD &&
                read_entry(agent_at(explorer, node_port(explorer->fabric, last, 0)), lid);
    }
    return engine_run(explorer->engine);
}

bool has_traced_routes(const ScanRequest *request)
{
    return request->trace_from;
}

/* An end that cannot be found is the caller's to report. */
bool read_traced_routes(Explorer *explorer)
{
    const ScanRequest *request = explorer->request;
    AUTO(end_pairs_free) EndPairs pairs = {0};
    Error unused;
    bool goes_on = true;
    trace_find_pairs(explorer->fabric, request->trace_from, request->trace_to, &pairs, &unused);
    ARRAY_EACH (const EndPair, ends, pairs)
        goes_on = goes_on && read_route(explorer, ends->from.port, ends->to.lid) &&
                  read_route(explorer, ends->to.port, ends->from.lid);
    return goes_on;
}
