/* GID tables. They have holes, so an entry's index is not its position. */
#include "mad/local/parts.h"
#include "topo/model/local.h"

#include <net/if.h>
#include <string.h>

/* A hole reads as zeros, or on InfiniBand as the bare subnet prefix, which the kernel lists as
 * valid. */
static bool is_hole(const union ibv_gid *gid, LinkLayer layer)
{
    return !gid->global.interface_id && (layer == LAYER_INFINIBAND || !gid->global.subnet_prefix);
}

#ifdef HAVE_IBV_QUERY_GID_TABLE
#define ENTRIES_MAX 2047 /* more do not fit the kernel's request, which then fails with EINVAL */

static void add_entry(LocalState *local, uint32_t port, const struct ibv_gid_entry *entry)
{
    static const GidType types[] = {[IBV_GID_TYPE_IB] = GID_IB,
                                    [IBV_GID_TYPE_ROCE_V1] = GID_ROCE_V1,
                                    [IBV_GID_TYPE_ROCE_V2] = GID_ROCE_V2};
    LocalGid gid = {port, entry->gid_index,
                    .type = (uint8_t)(entry->gid_type < COUNT_OF(types) ? types[entry->gid_type]
                                                                        : GID_UNKNOWN)};
    memcpy(gid.address, entry->gid.raw, sizeof gid.address);
    char name[IF_NAMESIZE];
    if (entry->ndev_ifindex && if_indextoname(entry->ndev_ifindex, name))
        TEXT_COPY_PRINTABLE(gid.netdev, name);
    ARRAY_PUSH(local->gids, gid);
}

static bool read_whole_table(LocalState *local, uint32_t first_port, struct ibv_context *context)
{
    AUTO_FREE struct ibv_gid_entry *entries = NEW(struct ibv_gid_entry, ENTRIES_MAX);
    const ssize_t count = ibv_query_gid_table(context, entries, ENTRIES_MAX, 0);
    for (uint32_t port = first_port; count >= 0 && port < local->ports.count; port++) {
        local->ports.items[port].gids_read = true;
        for (ssize_t i = 0; i < count; i++)
            if (entries[i].port_num == local->ports.items[port].number &&
                !is_hole(&entries[i].gid, local->ports.items[port].layer))
                add_entry(local, port, &entries[i]);
    }
    return count >= 0;
}
#else
static bool read_whole_table(LocalState *local, uint32_t first_port, struct ibv_context *context)
{
    (void)local, (void)first_port, (void)context;
    return false;
}
#endif

static void describe_from_sysfs(LocalGid *gid, const LocalPort *port, const char *device_path)
{
    const Label path = sysfs_port_path(device_path, port->number);
    char type[32];
    sysfs_read(path.text, label("gid_attrs/types/%u", gid->index).text, type, sizeof type);
    sysfs_read(path.text, label("gid_attrs/ndevs/%u", gid->index).text, gid->netdev,
               sizeof gid->netdev);
    if (port->layer == LAYER_INFINIBAND)
        gid->type = GID_IB;
    else
        gid->type = !strcmp(type, "RoCE v2")      ? GID_ROCE_V2
                    : !strcmp(type, "IB/RoCE v1") ? GID_ROCE_V1
                                                  : GID_UNKNOWN;
}

static void read_one_by_one(LocalState *local, uint32_t index, struct ibv_context *context,
                            uint32_t size)
{
    LocalPort *port = &local->ports.items[index];
    for (uint32_t at = 0; at < size; at++) {
        union ibv_gid raw;
        if (ibv_query_gid(context, port->number, (int)at, &raw) != 0)
            continue;
        port->gids_read = true;
        if (is_hole(&raw, port->layer))
            continue;
        LocalGid gid = {.port = index, .index = at};
        memcpy(gid.address, raw.raw, sizeof gid.address);
        describe_from_sysfs(&gid, port, context->device->ibdev_path);
        ARRAY_PUSH(local->gids, gid);
    }
    if (!port->gids_read && !*port->problem)
        TEXT_COPY(port->problem, "its GID table cannot be read");
}

void local_read_gids(LocalState *local, uint32_t first_port, struct ibv_context *context,
                     const uint32_t *table_sizes)
{
    if (read_whole_table(local, first_port, context))
        return;
    for (uint32_t port = first_port; port < local->ports.count; port++)
        read_one_by_one(local, port, context, table_sizes[port - first_port]);
}
