#include "mad/read/blocks.h"

#include "mad/discover/agent.h"

/* The walk through one agent's table. */
typedef struct {
    Agent *agent;
    const BlockTable *table;
    void *context;
    uint32_t next, count;
} Cursor;

static void ask_next(Cursor *cursor);

static bool is_wanted(const Query *query)
{
    return !agent_is_cut_off(((const Cursor *)query->context)->agent);
}

static void on_block(const Query *query, const Reply *reply)
{
    Cursor *cursor = query->context;
    Agent *agent = cursor->agent;
    const BlockTable *table = cursor->table;
    const uint32_t modifier = query->request.modifier;
    if (agent_heard(agent, reply))
        table->store(agent, modifier, reply->data, cursor->context);
    else if (table->is_optional && reply_is_unsupported(reply))
        cursor->next = cursor->count;
    else
        agent_fault(agent, &table->part->hole, cause_of(reply),
                    table->port ? table->port(agent, modifier) : agent_endpoint(agent));
    agent->explorer->progress->done++;
    ask_next(cursor);
}

static uint32_t modifier_at(const Cursor *cursor, uint32_t step)
{
    return cursor->table->modifier(cursor->agent, step, cursor->context);
}

static void ask_next(Cursor *cursor)
{
    uint32_t modifier = BLOCK_SKIPPED;
    while (modifier == BLOCK_SKIPPED && cursor->next < cursor->count)
        modifier = modifier_at(cursor, cursor->next++);
    if (modifier == BLOCK_SKIPPED)
        return;
    Query query = agent_query(cursor->agent, cursor->table->attribute, modifier, on_block);
    query.context = cursor;
    query.wanted = is_wanted;
    engine_submit(cursor->agent->explorer->engine, &query);
}

bool blocks_read(Explorer *explorer, const BlockTable *table, void *context)
{
    const Fabric *fabric = explorer->fabric;
    AUTO_FREE ARRAY(Cursor) cursors = {0};
    NODES_EACH (node, fabric, fabric->switches) {
        Agent *agent = agent_at(explorer, node_port(fabric, node, 0));
        ARRAY_PUSH(cursors, (Cursor){agent, table, context, 0, table->count(agent, context)});
    }
    ARRAY_EACH (Agent *const, agent, explorer->agents)
        if (table->on_adapters && !agent_is_switch(*agent))
            ARRAY_PUSH(cursors, (Cursor){*agent, table, context, 0, table->count(*agent, context)});

    size_t blocks = 0;
    ARRAY_EACH (Cursor, cursor, cursors) {
        for (uint32_t step = 0; step < cursor->count; step++)
            blocks += modifier_at(cursor, step) != BLOCK_SKIPPED;
        for (int queued = 0; queued < PER_NODE_MAX; queued++)
            ask_next(cursor);
    }
    progress_begin(explorer->progress, table->part->noun, blocks);
    return engine_run(explorer->engine);
}
