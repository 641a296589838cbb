#include "topo/parts/local.h"

#include <string.h>

#define CHUNKS_MAX 262144

enum { TAG_DEVICE = 8, TAG_PORT, TAG_GID, TAG_PKEY, TAG_COUNTER };

#define READ_INTO(codec, type, array, code)                                                        \
    do {                                                                                           \
        type item = {0};                                                                           \
        code(codec, &item);                                                                        \
        ARRAY_PUSH(array, item);                                                                   \
    } while (0)

const LocalState *fabric_local(const Fabric *fabric)
{
    static const LocalState none;
    return part_data(fabric, PART_LOCAL) ? part_data(fabric, PART_LOCAL) : &none;
}

LocalState *fabric_edit_local(Fabric *fabric)
{
    return part_edit(fabric, &part_local);
}

static void free_local(void *data)
{
    local_free(data);
}

static const char *seal_local(Fabric *fabric)
{
    const LocalState *local = fabric_local(fabric);
    ARRAY_EACH (const LocalPort, port, local->ports)
        if (port->device >= local->devices.count || port->rate.speed >= SPEED_COUNT)
            return "a local port";
    ARRAY_EACH (const LocalGid, gid, local->gids)
        if (gid->port >= local->ports.count)
            return "a GID";
    ARRAY_EACH (const LocalPkey, pkey, local->pkeys)
        if (pkey->port >= local->ports.count)
            return "a P_Key";
    ARRAY_EACH (const LocalCounter, counter, local->counters)
        if (counter->port >= local->ports.count || counter->group > GROUP_PAUSE)
            return "a local counter";
    return NULL;
}

static void code_local_device(Codec *codec, LocalDevice *device)
{
    CODEC_TEXT(codec, device->name);
    CODEC_TEXT(codec, device->firmware);
    CODEC_TEXT(codec, device->board);
    CODEC_TEXT(codec, device->problem);
    codec_u64(codec, &device->guid);
    codec_i64(codec, &device->max_pds);
    codec_i64(codec, &device->max_cqs);
    codec_i64(codec, &device->max_cq_depth);
    codec_i64(codec, &device->max_qps);
    codec_i64(codec, &device->max_mrs);
    codec_bool(codec, &device->from_umad);
}

static void code_local_port(Codec *codec, LocalPort *port)
{
    codec_u32(codec, &port->device);
    codec_u8(codec, &port->number);
    codec_u8(codec, &port->layer);
    codec_u8(codec, &port->state);
    codec_u8(codec, &port->phys_state);
    codec_u8(codec, &port->mtu_code);
    codec_u8(codec, &port->lmc);
    codec_u16(codec, &port->lid);
    codec_u16(codec, &port->sm_lid);
    codec_u64(codec, &port->guid);
    code_rate(codec, &port->rate);
    codec_bool(codec, &port->gids_read);
    codec_i32(codec, &port->pfc_priorities);
    CODEC_TEXT(codec, port->netdev);
    CODEC_TEXT(codec, port->problem);
    if (!codec_has_more(codec))
        return;
    codec_u8(codec, &port->member_count);
    codec->overrun |= port->member_count > BOND_MEMBERS_MAX;
    port->member_count = (uint8_t)MIN(port->member_count, BOND_MEMBERS_MAX);
    for (size_t i = 0; i < port->member_count; i++) {
        CODEC_TEXT(codec, port->members[i].netdev);
        codec_i32(codec, &port->members[i].pfc_priorities);
    }
}

static void code_local_gid(Codec *codec, LocalGid *gid)
{
    codec_u32(codec, &gid->port);
    codec_u32(codec, &gid->index);
    codec_bytes(codec, gid->address, sizeof gid->address);
    codec_u8(codec, &gid->type);
    CODEC_TEXT(codec, gid->netdev);
}

static void code_local_pkey(Codec *codec, LocalPkey *pkey)
{
    codec_u32(codec, &pkey->port);
    codec_u32(codec, &pkey->index);
    codec_u16(codec, &pkey->key);
}

static void code_local_counter(Codec *codec, LocalCounter *counter)
{
    codec_u32(codec, &counter->port);
    codec_u8(codec, &counter->group);
    codec_bool(codec, &counter->reported);
    codec_u64(codec, &counter->value);
    CODEC_TEXT(codec, counter->name);
}

static void write_local(const Fabric *fabric, ChunkWriter *writer)
{
    const LocalState *local = fabric_local(fabric);
    WRITE_EACH(writer, TAG_DEVICE, LocalDevice, local->devices, code_local_device)
    WRITE_EACH(writer, TAG_PORT, LocalPort, local->ports, code_local_port)
    WRITE_EACH(writer, TAG_GID, LocalGid, local->gids, code_local_gid)
    WRITE_EACH(writer, TAG_PKEY, LocalPkey, local->pkeys, code_local_pkey)
    WRITE_EACH(writer, TAG_COUNTER, LocalCounter, local->counters, code_local_counter)
}

static const char *read_local(Fabric *fabric, Codec *codec)
{
    LocalState *local = fabric_edit_local(fabric);
    switch (codec->tag) {
    case TAG_DEVICE: READ_INTO(codec, LocalDevice, local->devices, code_local_device); break;
    case TAG_PORT: READ_INTO(codec, LocalPort, local->ports, code_local_port); break;
    case TAG_GID: READ_INTO(codec, LocalGid, local->gids, code_local_gid); break;
    case TAG_PKEY: READ_INTO(codec, LocalPkey, local->pkeys, code_local_pkey); break;
    case TAG_COUNTER: READ_INTO(codec, LocalCounter, local->counters, code_local_counter); break;
    }
    const size_t chunks = local->devices.count + local->ports.count + local->gids.count +
                          local->pkeys.count + local->counters.count;
    return chunks > CHUNKS_MAX ? "it has too many local records" : NULL;
}

/* Two hosts' devices differ without anything having changed. */
static void diff_if_same_host(Diff *diff)
{
    const Fabric *before = diff->before, *after = diff->after;
    const Port *origin = before->origin == NONE
                             ? NULL
                             : port_counterpart(before, fabric_port(before, before->origin), after);
    if (!strcmp(before->scan.host, after->scan.host) && origin &&
        port_id(after, origin) == after->origin)
        diff_local(fabric_local(before), fabric_local(after), diff);
}

const PartKind part_local = {
    .bit = PART_LOCAL,
    .key = "local",
    .noun = "local devices",
    .size = sizeof(LocalState),
    .free = free_local,
    .seal = seal_local,
    .tag = TAG_DEVICE,
    .tag_count = TAG_COUNTER - TAG_DEVICE + 1,
    .write = write_local,
    .read = read_local,
    .diff = diff_if_same_host,
};
