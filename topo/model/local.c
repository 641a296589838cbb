#include "topo/model/local.h"

#include <arpa/inet.h>
#include <string.h>

void local_free(LocalState *local)
{
    ARRAY_FREE(local->devices);
    ARRAY_FREE(local->ports);
    ARRAY_FREE(local->gids);
    ARRAY_FREE(local->pkeys);
    ARRAY_FREE(local->counters);
}

bool local_is_complete(const LocalState *local)
{
    ARRAY_EACH (const LocalDevice, device, local->devices)
        if (*device->problem)
            return false;
    ARRAY_EACH (const LocalPort, port, local->ports)
        if (*port->problem)
            return false;
    return true;
}

Label local_port_label(const LocalState *local, const LocalPort *port)
{
    return label("%s:%u", local->devices.items[port->device].name, port->number);
}

const char *link_layer_name(LinkLayer layer)
{
    return layer == LAYER_INFINIBAND ? "InfiniBand" : layer == LAYER_ETHERNET ? "Ethernet" : NULL;
}

const char *gid_type_name(GidType type)
{
    static const char *const names[] = {NULL, "IB", "RoCE v1", "RoCE v2"};
    return type < COUNT_OF(names) ? names[type] : NULL;
}

Label gid_label(const LocalGid *gid)
{
    Join text = {.separator = ":"};
    for (size_t i = 0; i < sizeof gid->address; i += 2)
        join_add(&text, "%02x%02x", gid->address[i], gid->address[i + 1]);
    return join_label(&text);
}

static bool is_mapped_ipv4(const LocalGid *gid)
{
    static const uint8_t prefix[12] = {[10] = 0xFF, [11] = 0xFF};
    return !memcmp(gid->address, prefix, sizeof prefix);
}

static bool is_link_local(const LocalGid *gid)
{
    return gid->address[0] == 0xFE && (gid->address[1] & 0xC0) == 0x80;
}

Label gid_ip_label(const LocalGid *gid)
{
    Label ip = {""};
    if (is_mapped_ipv4(gid))
        inet_ntop(AF_INET, gid->address + 12, ip.text, sizeof ip.text);
    else if (gid->type == GID_ROCE_V1 || gid->type == GID_ROCE_V2)
        inet_ntop(AF_INET6, gid->address, ip.text, sizeof ip.text);
    return ip;
}

static int usefulness(const LocalGid *gid)
{
    if (is_mapped_ipv4(gid))
        return gid->address[12] == 169 && gid->address[13] == 254 ? 1 : 3;
    return is_link_local(gid) ? 0 : 2;
}

const LocalGid *local_best_roce_gid(const LocalState *local, uint32_t port)
{
    const LocalGid *best = NULL;
    ARRAY_EACH (const LocalGid, gid, local->gids)
        if (gid->port == port && gid->type == GID_ROCE_V2 &&
            (!best || usefulness(gid) > usefulness(best)))
            best = gid;
    return best;
}

Label priorities_label(int32_t mask)
{
    Join list = {.separator = ","};
    for (int priority = 0; priority < PRIORITY_COUNT; priority++)
        if (mask >> priority & 1)
            join_add(&list, "%d", priority);
    return list.count ? join_label(&list) : label("none");
}

Label members_pfc_label(const LocalPort *port)
{
    Join list = {.separator = "; "};
    for (const BondMember *member = port->members; member < port->members + port->member_count;
         member++)
        join_add(&list, "%s: %s", member->netdev,
                 member->pfc_priorities == NOT_REPORTED
                     ? "not reported"
                     : priorities_label(member->pfc_priorities).text);
    return join_label(&list);
}
