#include "agents.h"

#include <string.h>

#include "topo/parts/counters.h"
#include "topo/parts/multicast.h"
#include "topo/parts/sms.h"

uint64_t read_field(const uint8_t *at, unsigned bytes)
{
    uint64_t value = 0;
    for (unsigned i = 0; i < bytes; i++)
        value = value << 8 | at[i];
    return value;
}

void write_field(uint8_t *at, uint64_t value, unsigned bytes)
{
    for (unsigned i = 0; i < bytes; i++)
        at[i] = (uint8_t)(value >> 8 * (bytes - 1 - i));
}

static void node_info(const Fabric *fabric, const Port *arrival, uint8_t *data)
{
    const Node *node = port_node(fabric, arrival);
    data[0] = data[1] = 1;
    data[2] = node->type;
    data[3] = node->port_count;
    write_field(data + 4, node->system_guid, 8);
    write_field(data + 12, node->guid, 8);
    write_field(data + 20, port_endpoint(fabric, arrival)->guid, 8);
    write_field(data + 30, node->device_id, 2);
    data[36] = arrival->number;
    write_field(data + 37, node->vendor_id, 3);
}

static uint8_t width_mask(unsigned by_lanes)
{
    static const uint8_t lanes[] = {1, 4, 8, 12, 2};
    unsigned mask = 0;
    for (unsigned bit = 0; bit < COUNT_OF(lanes); bit++)
        mask |= (by_lanes >> lanes[bit] & 1) << bit;
    return (uint8_t)mask;
}

/* As on hardware, the older speed fields of a fast link say QDR. */
static void link_fields(const Port *port, uint8_t *data)
{
    const unsigned speed = port->rate.speed, enabled = port->speeds_enabled;
    data[29] = width_mask(port->widths_enabled);
    data[30] = 0x1F;
    data[31] = port->rate.lanes ? width_mask(1U << port->rate.lanes) : 2;
    data[32] = (uint8_t)(7 << 4 | port->state);
    data[33] = (uint8_t)(port->phys_state << 4);
    data[35] = (uint8_t)((1U << (MIN(MAX(speed, SPEED_SDR), SPEED_QDR) - SPEED_SDR)) << 4 |
                         (enabled >> SPEED_SDR & 7));
    data[36] = (uint8_t)(port->mtu_code << 4);
    data[43] = (uint8_t)(port->vls_code << 4);
    data[56] = (uint8_t)((speed == SPEED_XDR ? 1U << 5 : 0) | 1U << 3 | (enabled >> SPEED_XDR & 1));
    data[62] =
        (uint8_t)((speed >= SPEED_FDR ? 1U << (MIN(speed, SPEED_NDR) - SPEED_FDR) : 0) << 4 | 0xF);
    data[63] = enabled >> SPEED_FDR & 0xF;
}

static void port_info(const Fabric *fabric, const Port *arrival, const Port *port, uint8_t *data)
{
    write_field(data, SECRET_KEY, 8);
    data[28] = arrival->number;
    link_fields(port, data);
    if (!port_is_endpoint(fabric, port))
        return; /* a switch's other ports have no capability masks */
    write_field(data + 8, 0xFE80000000000000, 8);
    write_field(data + 16, port->lid, 2);
    write_field(data + 18, port->sm_lid, 2);
    write_field(data + 20, 0xC000U | (port->is_sm ? 2 : 0), 4);
    data[34] = port->lmc;
    write_field(data + 60, 0x1C30, 2);
}

static uint16_t sm_info(const Fabric *fabric, const Port *endpoint, uint8_t *data)
{
    ARRAY_EACH (const Sm, sm, *fabric_sms(fabric)) {
        if (sm->port != port_id(fabric, endpoint))
            continue;
        write_field(data, endpoint->guid, 8);
        write_field(data + 8, SECRET_KEY, 8);
        write_field(data + 16, sm->activity, 4);
        data[20] = (uint8_t)(sm->priority << 4 | sm->state);
        return 0;
    }
    return STATUS_UNSUPPORTED;
}

static void multicast_block(const Fabric *fabric, NodeId node, uint32_t modifier, uint8_t *data)
{
    ARRAY_EACH (const MulticastEntry, entry, *fabric_multicast(fabric)) {
        const size_t index = entry->lid - (size_t)MULTICAST_LID_FIRST;
        if (entry->node == node && index / 32 == (modifier & 0x1FF) &&
            entry->port / 16U == modifier >> 28)
            write_field(data + index % 32 * 2,
                        read_field(data + index % 32 * 2, 2) | 1U << entry->port % 16, 2);
    }
}

static uint16_t answer_switch(const Fabric *fabric, const Node *node, uint16_t attribute,
                              uint32_t modifier, uint8_t *data)
{
    if (attribute == ATTR_SWITCH_INFO) {
        write_field(data, LID_SPACE, 2);
        write_field(data + 4, 128, 2);
        write_field(data + 6, node->lft.size - 1, 2);
    } else if (attribute == ATTR_LINEAR_TABLE) {
        /* Above the top, hardware holds whatever was there before. */
        for (uint32_t lid = modifier * LFT_BLOCK; lid < (modifier + 1) * LFT_BLOCK; lid++)
            data[lid % LFT_BLOCK] = lid < node->lft.size ? node->lft.ports[lid] : 1;
    } else if (attribute == ATTR_MULTICAST_TABLE) {
        multicast_block(fabric, node_id(fabric, node), modifier, data);
    } else {
        return STATUS_UNSUPPORTED;
    }
    return 0;
}

static uint16_t answer_smp(const Fabric *fabric, const Port *arrival, uint16_t attribute,
                           uint32_t modifier, uint8_t *data)
{
    const Node *node = port_node(fabric, arrival);
    if (attribute == ATTR_PORT_INFO)
        modifier &= ~(1U << 31); /* SMSupportsExtendedSpeeds */
    if ((attribute == ATTR_PORT_INFO || attribute == ATTR_VENDOR_PORT_INFO) &&
        modifier > node->port_count)
        return STATUS_BAD_VALUE;
    switch (attribute) {
    case ATTR_NODE_INFO: node_info(fabric, arrival, data); return 0;
    case ATTR_NODE_DESCRIPTION:
        memcpy(data, node->description, DESCRIPTION_BYTES);
        memset(data + DESCRIPTION_BYTES, 'X', 8); /* what follows is not part of it */
        return 0;
    case ATTR_GUID_INFO: write_field(data, port_endpoint(fabric, arrival)->guid, 8); return 0;
    case ATTR_PORT_INFO:
        port_info(fabric, arrival, node_port(fabric, node, modifier), data);
        return 0;
    case ATTR_VENDOR_PORT_INFO:
        data[7] = 1;
        data[11] = node_port(fabric, node, modifier)->speeds_enabled >> SPEED_FDR10 & 1;
        data[15] = node_port(fabric, node, modifier)->rate.speed == SPEED_FDR10;
        return 0;
    case ATTR_SM_INFO: return sm_info(fabric, port_endpoint(fabric, arrival), data);
    default:
        return node->type == NODE_SWITCH ? answer_switch(fabric, node, attribute, modifier, data)
                                         : STATUS_UNSUPPORTED;
    }
}

static uint64_t counter_value(const Fabric *fabric, const Node *node, unsigned select,
                              Counter counter)
{
    uint64_t sum = 0;
    NODE_PORTS_EACH (port, fabric, node)
        if (select == ALL_PORTS || select == port->number)
            sum += port_counters(fabric, port) ? port_counters(fabric, port)->value[counter] : 0;
    return counter == COUNTER_XMIT_BYTES || counter == COUNTER_RCV_BYTES ? sum / 4 : sum;
}

static void write_counters(const Fabric *fabric, const Node *node, bool extended, uint8_t *data)
{
    /* Offset and bits in PortCounters, and offset in PortCountersExtended. */
    static const uint8_t layout[COUNTER_COUNT][3] = {
        {4, 16, 72},   {6, 8, 80},   {7, 8, 88},   {8, 16, 96},  {10, 16, 104}, {12, 16, 112},
        {14, 16, 120}, {16, 8, 128}, {17, 8, 136}, {19, 4, 144}, {19, 4, 152},  {22, 16, 160},
        {40, 32, 168}, {24, 32, 8},  {28, 32, 16}, {32, 32, 24}, {36, 32, 32},
    };
    for (Counter counter = 0; counter < COUNTER_COUNT; counter++) {
        const uint64_t value = counter_value(fabric, node, data[1], counter);
        const uint64_t narrow = MIN(value, (1ULL << layout[counter][1]) - 1);
        if (extended)
            write_field(data + layout[counter][2], value, 8);
        else if (layout[counter][1] == 4)
            data[19] |= (uint8_t)(counter == COUNTER_LINK_INTEGRITY ? narrow << 4 : narrow);
        else
            write_field(data + layout[counter][0], narrow, layout[counter][1] / 8U);
    }
}

static uint16_t answer_pma(const Fabric *fabric, const Node *node, AgentFeatures features,
                           uint16_t attribute, uint8_t *data)
{
    if (attribute == PMA_CLASS_PORT_INFO) {
        write_field(data + 2, 0x1100U | (features.lacks_extended_counters ? 0 : 0x200), 2);
        write_field(data + 4, features.has_extended_errors ? 2U << 5 : 0, 4);
    } else if (attribute == PMA_COUNTERS ||
               (attribute == PMA_COUNTERS_EXTENDED && !features.lacks_extended_counters)) {
        write_counters(fabric, node, attribute == PMA_COUNTERS_EXTENDED, data);
    } else {
        return STATUS_UNSUPPORTED;
    }
    return 0;
}

void set_status(uint8_t mad[MAD_BYTES], uint16_t status)
{
    write_field(mad + 4, (mad[1] == CLASS_DIRECTED ? 0x8000U : 0) | status, 2);
}

void agent_answer(const Fabric *fabric, const Port *arrival, AgentFeatures features,
                  uint8_t mad[MAD_BYTES])
{
    const uint16_t attribute = (uint16_t)read_field(mad + 16, 2);
    uint8_t *data = mad + MAD_DATA_OFFSET;
    mad[3] = METHOD_GET_RESPONSE;
    if (mad[1] == CLASS_PERFORMANCE)
        set_status(mad, answer_pma(fabric, port_node(fabric, arrival), features, attribute, data));
    else if (mad[1] == CLASS_DIRECTED || mad[1] == CLASS_SUBNET)
        set_status(mad,
                   answer_smp(fabric, arrival, attribute, (uint32_t)read_field(mad + 20, 4), data));
    else
        set_status(mad, STATUS_UNSUPPORTED);
}
