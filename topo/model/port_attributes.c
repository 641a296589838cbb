#include "topo/model/port_attributes.h"

/* Bits count from the most significant of PortInfo's first byte. The M_Key, in bits 0 to 63, must
 * never be among them. */
static const struct {
    uint16_t first_bit, bits;
} fields[PORT_ATTRIBUTE_COUNT] = {
    [PORT_CAPABILITIES] = {160, 32},    [PORT_CAPABILITIES2] = {480, 16},
    [PORT_ENFORCES_INBOUND] = {348, 1}, [PORT_ENFORCES_OUTBOUND] = {349, 1},
    [PORT_PKEY_VIOLATIONS] = {368, 16}, [PORT_PREFIX_HIGH] = {64, 32},
    [PORT_PREFIX_LOW] = {96, 32},
};

PortAttributes port_attributes_decode(const uint8_t port_info[64])
{
    PortAttributes attributes = {.known = (1U << PORT_ATTRIBUTE_COUNT) - 1};
    for (PortAttribute which = 0; which < PORT_ATTRIBUTE_COUNT; which++) {
        const unsigned first = fields[which].first_bit, end = first + fields[which].bits;
        uint64_t bytes = 0;
        for (unsigned at = first / 8; at < (end + 7) / 8; at++)
            bytes = bytes << 8 | port_info[at];
        attributes.value[which] =
            (uint32_t)(bytes >> (8 - end % 8) % 8 & ((1ULL << fields[which].bits) - 1));
    }
    return attributes;
}
