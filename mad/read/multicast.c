#include "mad/read/parts.h"

#include "base/limits.h"
#include "mad/discover/agent.h"
#include "mad/read/blocks.h"
#include "topo/parts/multicast.h"

#define MULTICAST_BLOCK 32
#define MULTICAST_GROUP_PORTS 16
#define MULTICAST_LIDS (0xFFFF - MULTICAST_LID_FIRST)

static uint32_t port_groups(const Agent *agent)
{
    return agent->info.port_count / MULTICAST_GROUP_PORTS + 1U;
}

/* A top of 0 means that the switch does not keep one. */
static uint32_t multicast_lids(const SwitchInfo *info)
{
    const uint32_t capacity = MIN(info->multicast_capacity, MULTICAST_LIDS);
    if (!info->multicast_top)
        return capacity;
    return info->multicast_top < MULTICAST_LID_FIRST
               ? 0
               : MIN(capacity, info->multicast_top + 1U - MULTICAST_LID_FIRST);
}

static uint32_t count_blocks(Agent *agent, void *context)
{
    (void)context;
    return (multicast_lids(&agent->switch_info) + MULTICAST_BLOCK - 1) / MULTICAST_BLOCK *
           port_groups(agent);
}

static uint32_t block_modifier(const Agent *agent, uint32_t step, void *context)
{
    (void)context;
    return step / port_groups(agent) | step % port_groups(agent) << 28;
}

static void store_block(Agent *agent, uint32_t modifier, const uint8_t *data, void *context)
{
    (void)context;
    Fabric *fabric = agent->explorer->fabric;
    const uint32_t first_lid = (modifier & 0x1FF) * MULTICAST_BLOCK,
                   first_port = (modifier >> 28) * MULTICAST_GROUP_PORTS;
    if (fabric_multicast(fabric)->count + (size_t)MULTICAST_BLOCK * MULTICAST_GROUP_PORTS >
        LIMIT_MULTICAST_ENTRIES) {
        agent_fault(agent, &part_multicast.hole, CAUSE_LIMIT, 0);
        return;
    }
    for (size_t entry = 0;
         entry < MULTICAST_BLOCK && first_lid + entry < multicast_lids(&agent->switch_info);
         entry++) {
        const unsigned mask = (unsigned)data[2 * entry] << 8 | data[2 * entry + 1];
        for (unsigned bit = 0;
             bit < MULTICAST_GROUP_PORTS && first_port + bit <= agent->info.port_count; bit++)
            if (mask >> bit & 1)
                ARRAY_PUSH(*fabric_edit_multicast(fabric),
                           (MulticastEntry){agent->id,
                                            (uint16_t)(MULTICAST_LID_FIRST + first_lid + entry),
                                            (uint8_t)(first_port + bit)});
    }
}

bool read_multicast(Explorer *explorer)
{
    static const BlockTable table = {.part = &part_multicast,
                                     .attribute = ATTR_MULTICAST_TABLE,
                                     .count = count_blocks,
                                     .modifier = block_modifier,
                                     .store = store_block};
    return blocks_read(explorer, &table, NULL);
}
