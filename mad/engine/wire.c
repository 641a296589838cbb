#include "mad/engine/wire.h"

#include <string.h>

/* libibmad's accessors go bit by bit, which shows on half a million headers. */
enum {
    AT_BASE_VERSION = 0,
    AT_CLASS = 1,
    AT_CLASS_VERSION = 2,
    AT_METHOD = 3,
    AT_STATUS = 4,
    AT_HOP_COUNT = 7,
    AT_TID_LOW = 12,
    AT_ATTRIBUTE = 16,
    AT_MODIFIER = 20,
    AT_M_KEY = 24,
    AT_DR_SLID = 32,
    AT_DR_DLID = 34,
    AT_COMPONENT_MASK = 48,
    AT_FIRST_HOP = 129,
};

const ClassLayout class_layouts[MAD_CLASS_COUNT] = {
    [MAD_SMP] = {.number = CLASS_DIRECTED,
                 .version = 1,
                 .data_offset = MAD_DATA_OFFSET,
                 .is_smp = true},
    [MAD_SMP_BY_LID] = {.number = CLASS_SUBNET,
                        .version = 1,
                        .data_offset = MAD_DATA_OFFSET,
                        .is_smp = true},
    [MAD_PMA] = {.number = CLASS_PERFORMANCE, .version = 1, .data_offset = MAD_DATA_OFFSET},
    [MAD_SA] = {.number = CLASS_SA, .version = 2, .data_offset = 56},
    [MAD_VENDOR] = {.number = CLASS_VENDOR, .version = 1, .data_offset = 32},
};

void wire_put(uint8_t *at, uint64_t value, unsigned bytes)
{
    for (; bytes--; value >>= 8)
        at[bytes] = (uint8_t)value;
}

uint64_t wire_get(const uint8_t *at, unsigned bytes)
{
    uint64_t value = 0;
    for (unsigned i = 0; i < bytes; i++)
        value = value << 8 | at[i];
    return value;
}

bool path_extend(DirectedPath *path, uint8_t port)
{
    if (path->hops == PATH_HOPS_MAX)
        return false;
    path->ports[path->hops++] = port;
    return true;
}

void wire_build_get(uint8_t mad[MAD_BYTES], const MadRequest *request, uint32_t tid, uint64_t m_key)
{
    const ClassLayout *layout = &class_layouts[request->mad_class];
    memset(mad, 0, MAD_BYTES);
    mad[AT_BASE_VERSION] = 1;
    mad[AT_CLASS] = layout->number;
    mad[AT_CLASS_VERSION] = layout->version;
    mad[AT_METHOD] = METHOD_GET; /* the only place that sets a method */
    wire_set_tid(mad, tid);
    wire_put(mad + AT_ATTRIBUTE, request->attribute, 2);
    wire_put(mad + AT_MODIFIER, request->modifier, 4);
    memcpy(mad + layout->data_offset, request->payload, PAYLOAD_BYTES);
    if (request->mad_class == MAD_SA)
        wire_put(mad + AT_COMPONENT_MASK, request->component_mask, 8);
    if (layout->is_smp)
        wire_put(mad + AT_M_KEY, m_key, 8);
    if (request->mad_class != MAD_SMP)
        return;
    mad[AT_HOP_COUNT] = request->path.hops;

    wire_put(mad + AT_DR_SLID, LID_PERMISSIVE, 2);
    wire_put(mad + AT_DR_DLID, LID_PERMISSIVE, 2);
    memcpy(mad + AT_FIRST_HOP, request->path.ports, request->path.hops);
}

MadRequest wire_parse_get(const uint8_t mad[MAD_BYTES], uint16_t lid)
{
    MadRequest request = {.mad_class = wire_class(mad),
                          .attribute = wire_attribute(mad),
                          .modifier = wire_modifier(mad)};
    memcpy(request.payload, mad + class_layouts[request.mad_class].data_offset, PAYLOAD_BYTES);
    if (request.mad_class == MAD_SA)
        request.component_mask = wire_get(mad + AT_COMPONENT_MASK, 8);
    if (request.mad_class != MAD_SMP)
        request.lid = lid;
    for (unsigned hop = 0;
         request.mad_class == MAD_SMP && hop < mad[AT_HOP_COUNT] && hop < PATH_HOPS_MAX; hop++)
        path_extend(&request.path, mad[AT_FIRST_HOP + hop]);
    return request;
}

void wire_set_tid(uint8_t *mad, uint32_t tid)
{
    wire_put(mad + AT_TID_LOW, tid, 4);
}

uint16_t wire_attribute(const uint8_t *mad)
{
    return (uint16_t)wire_get(mad + AT_ATTRIBUTE, 2);
}

uint32_t wire_modifier(const uint8_t *mad)
{
    return (uint32_t)wire_get(mad + AT_MODIFIER, 4);
}

uint32_t wire_tid(const uint8_t *mad)
{
    return (uint32_t)wire_get(mad + AT_TID_LOW, 4);
}

MadClass wire_class(const uint8_t *mad)
{
    MadClass found = 0;
    while (found < MAD_CLASS_COUNT && class_layouts[found].number != mad[AT_CLASS])
        found++;
    return found;
}

uint16_t wire_status(const uint8_t *mad)
{
    return (uint16_t)(wire_get(mad + AT_STATUS, 2) &
                      (mad[AT_CLASS] == CLASS_DIRECTED ? 0x7FFFU : 0xFFFFU));
}

bool wire_is_about(const uint8_t *mad, const MadRequest *request)
{
    if (mad[AT_CLASS] != class_layouts[request->mad_class].number)
        return false;
    /* An agent that redirects answers with its ClassPortInfo instead. */
    return (request->mad_class != MAD_SMP && wire_status(mad)) ||
           (wire_attribute(mad) == request->attribute && wire_modifier(mad) == request->modifier);
}

bool wire_is_response(const uint8_t *mad)
{
    return mad[AT_METHOD] == METHOD_GET_RESPONSE;
}

bool wire_is_get(const uint8_t *mad)
{
    return mad[AT_METHOD] == METHOD_GET && wire_class(mad) < MAD_CLASS_COUNT;
}
