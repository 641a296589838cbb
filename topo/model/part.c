#include "topo/model/part.h"

#include <assert.h>
#include <string.h>

void *part_edit(Fabric *fabric, const PartKind *kind)
{
    assert(!fabric->is_sealed);
    PartStore *store = &fabric->stores[__builtin_ctz(kind->bit)];
    if (!store->data)
        *store = (PartStore){mem_zeroed(1, kind->size + kind->size_per_node * fabric->nodes.count +
                                               kind->size_per_port * fabric->ports.count),
                             kind->free};
    return store->data;
}

Place place_of(const Fabric *fabric, PortId id)
{
    return id == NONE ? (Place){NONE, 0}
                      : (Place){fabric_port(fabric, id)->node, fabric_port(fabric, id)->number};
}

void code_place(Codec *codec, Place *place)
{
    uint32_t successor = place->node + 1; /* NONE becomes 0 */
    codec_u32(codec, &successor);
    place->node = successor - 1;
    codec_u8(codec, &place->port);
}

void write_place(Codec *codec, const Fabric *fabric, PortId id)
{
    Place place = place_of(fabric, id);
    code_place(codec, &place);
}

PortId read_place(Codec *codec, const Fabric *fabric)
{
    Place place = {0};
    code_place(codec, &place);
    if (place.node >= fabric->nodes.count ||
        place.port > fabric_node(fabric, place.node)->port_count)
        return NONE;
    return fabric_node(fabric, place.node)->first_port + place.port;
}

void code_rate(Codec *codec, Rate *rate)
{
    codec_u8(codec, &rate->lanes);
    codec_u8(codec, &rate->speed);
    codec_u8(codec, &rate->raw_width);
    codec_u8(codec, &rate->raw_speed);
    if (rate->speed >= SPEED_COUNT)
        rate->speed = SPEED_UNKNOWN;
}

void part_write(const PartKind *kind, const Fabric *fabric, ChunkWriter *writer)
{
    const uint8_t *store = kind->code ? part_data(fabric, kind->bit) : NULL;
    AUTO_FREE void *copy = mem_zeroed(1, kind->size_per_port);
    if (kind->write)
        kind->write(fabric, writer);
    for (PortId id = 0; store && id < fabric->ports.count; id++, store += kind->size_per_port) {
        if (!kind->is_stored(store))
            continue;
        write_place(chunk_codec(writer), fabric, id);
        kind->code(chunk_codec(writer), memcpy(copy, store, kind->size_per_port));
        chunk_write(writer, kind->tag);
    }
}

const char *part_read(const PartKind *kind, Fabric *fabric, Codec *codec)
{
    if (kind->read)
        return kind->read(fabric, codec);
    const PortId id = read_place(codec, fabric);
    if (id == NONE)
        return DAMAGE_NO_SUCH_PORT;
    kind->code(codec, (uint8_t *)part_edit(fabric, kind) + id * kind->size_per_port);
    return NULL;
}
