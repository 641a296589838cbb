/* Fields of PortInfo that are kept as plain numbers. To keep another, name it here and say in
 * port_attributes.c where it lies: scans then read it, and snapshots store it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Snapshots store these numbers: add at the end only. */
typedef enum {
    PORT_CAPABILITIES, /* on a switch, those of port 0 hold for all ports */
    PORT_CAPABILITIES2,
    PORT_ENFORCES_INBOUND, /* partitions */
    PORT_ENFORCES_OUTBOUND,
    PORT_PKEY_VIOLATIONS,
    PORT_PREFIX_HIGH, /* the halves of GidPrefix; see port_subnet_prefix */
    PORT_PREFIX_LOW,
    PORT_ATTRIBUTE_COUNT,
} PortAttribute;

typedef struct {
    uint32_t known; /* a bit for each PortAttribute */
    uint32_t value[PORT_ATTRIBUTE_COUNT];
} PortAttributes;

static inline bool port_attribute_is_known(const PortAttributes *attributes, PortAttribute which)
{
    return attributes->known >> which & 1;
}

PortAttributes port_attributes_decode(const uint8_t port_info[64]);
