#include "mad/local/local.h"

#include "mad/engine/umad_ports.h"
#include "mad/local/parts.h"
#include "topo/model/fabric.h"

#include <endian.h>
#include <errno.h>
#include <string.h>

static LocalDevice *add_device(LocalState *local, const char *name, uint64_t guid)
{
    ARRAY_PUSH(local->devices, (LocalDevice){.guid = guid,
                                             .max_pds = NOT_REPORTED,
                                             .max_cqs = NOT_REPORTED,
                                             .max_cq_depth = NOT_REPORTED,
                                             .max_qps = NOT_REPORTED,
                                             .max_mrs = NOT_REPORTED});
    TEXT_COPY_PRINTABLE(ARRAY_LAST(local->devices).name, name);
    return &ARRAY_LAST(local->devices);
}

static LocalPort *add_port(LocalState *local, uint8_t number)
{
    ARRAY_PUSH(local->ports, (LocalPort){.device = (uint32_t)local->devices.count - 1,
                                         .number = number,
                                         .pfc_priorities = NOT_REPORTED});
    return &ARRAY_LAST(local->ports);
}

/* Verbs has a bit for each speed, from SDR up. */
static Rate rate_of(const struct ibv_port_attr *attributes)
{
    uint32_t code = attributes->active_speed;
#ifdef HAVE_IBV_ACTIVE_SPEED_EX
    code = attributes->active_speed_ex ? attributes->active_speed_ex : code;
#endif
    const unsigned speed =
        code && !(code & (code - 1)) ? SPEED_SDR + (unsigned)__builtin_ctz(code) : SPEED_COUNT;
    return (Rate){.lanes = lanes_from_code(attributes->active_width),
                  .speed = (uint8_t)(speed < SPEED_COUNT ? speed : SPEED_UNKNOWN)};
}

static void read_pkeys(LocalState *local, struct ibv_context *context, uint8_t number,
                       uint32_t count)
{
    for (uint32_t index = 0; index < count; index++) {
        __be16 key;
        /* An unused entry has a base value of 0, with or without the membership bit. */
        if (ibv_query_pkey(context, number, (int)index, &key) == 0 && (be16toh(key) & 0x7FFF))
            ARRAY_PUSH(local->pkeys,
                       (LocalPkey){(uint32_t)local->ports.count - 1, index, be16toh(key)});
    }
}

/* Returns the size of the port's GID table. */
static uint32_t read_port(LocalState *local, struct ibv_context *context, uint8_t number)
{
    LocalPort *port = add_port(local, number);
    struct ibv_port_attr attributes = {0};
    const int status = ibv_query_port(context, number, &attributes);
    if (status != 0) {
        TEXT_COPY(port->problem,
                  label("it cannot be queried: %s", strerror(status > 0 ? status : errno)).text);
        return 0;
    }
    /* Drivers from before RoCE leave the link layer unspecified. */
    port->layer = attributes.link_layer == IBV_LINK_LAYER_ETHERNET      ? LAYER_ETHERNET
                  : context->device->transport_type == IBV_TRANSPORT_IB ? LAYER_INFINIBAND
                                                                        : LAYER_UNKNOWN;
    port->state = (uint8_t)MIN(attributes.state, IBV_PORT_ACTIVE);
    port->phys_state = attributes.phys_state;
    port->mtu_code = (uint8_t)attributes.active_mtu;
    port->lid = attributes.lid;
    port->lmc = attributes.lmc;
    port->sm_lid = attributes.sm_lid;
    if (port->state > STATE_DOWN)
        port->rate = rate_of(&attributes);
    read_pkeys(local, context, number, attributes.pkey_tbl_len);
    return (uint32_t)MAX(attributes.gid_tbl_len, 0);
}

/* The first GID names the port's own net device, or on InfiniBand ends in the port's GUID. */
static void learn_from_gids(LocalState *local, uint32_t index)
{
    LocalPort *port = &local->ports.items[index];
    ARRAY_EACH (const LocalGid, gid, local->gids) {
        if (gid->port != index)
            continue;
        if (!*port->netdev)
            TEXT_COPY(port->netdev, gid->netdev);
        for (size_t i = 8;
             port->layer == LAYER_INFINIBAND && gid->index == 0 && i < sizeof gid->address; i++)
            port->guid = port->guid << 8 | gid->address[i];
    }
}

static void read_ports(LocalState *local, struct ibv_context *context, uint8_t count)
{
    const uint32_t first = (uint32_t)local->ports.count;
    uint32_t table_sizes[UINT8_MAX];
    for (uint8_t i = 0; i < count; i++)
        table_sizes[i] = read_port(local, context, (uint8_t)(i + 1));
    local_read_gids(local, first, context, table_sizes);
    for (uint32_t index = first; index < local->ports.count; index++) {
        learn_from_gids(local, index);
        local_read_counters(local, index, context->device->ibdev_path);
        if (local->ports.items[index].layer == LAYER_ETHERNET)
            local_read_pfc(local, index, "/sys/class/net");
    }
}

static void read_device(LocalState *local, struct ibv_device *handle)
{
    LocalDevice *device =
        add_device(local, ibv_get_device_name(handle), be64toh(ibv_get_device_guid(handle)));
    sysfs_read(handle->ibdev_path, "board_id", device->board, sizeof device->board);
    struct ibv_context *context = ibv_open_device(handle);
    struct ibv_device_attr attributes;
    const int status = context ? ibv_query_device(context, &attributes) : errno;
    if (!context || status != 0) {
        TEXT_COPY(
            device->problem,
            label("it cannot be %s: %s", context ? "queried" : "opened", strerror(status)).text);
    } else {
        TEXT_COPY_PRINTABLE(device->firmware,
                            label("%.*s", (int)sizeof attributes.fw_ver, attributes.fw_ver).text);
        device->max_pds = attributes.max_pd;
        device->max_cqs = attributes.max_cq;
        device->max_cq_depth = attributes.max_cqe;
        device->max_qps = attributes.max_qp;
        device->max_mrs = attributes.max_mr;
        read_ports(local, context, attributes.phys_port_cnt);
    }
    if (context)
        ibv_close_device(context);
}

static bool has_device(const LocalState *local, const char *name)
{
    ARRAY_EACH (const LocalDevice, device, local->devices)
        if (!strcmp(device->name, name) && !device->from_umad)
            return true;
    return false;
}

/* Verbs passes over a device whose provider library is not installed, and ibsim has none. */
static void add_umad_ports(LocalState *local, const char *only)
{
    AUTO(umad_ports_free) UmadPorts list = umad_ports_list();
    const char *current = "";
    ARRAY_EACH (const UmadPort, known, list.ports) {
        if ((only && strcmp(only, known->device) != 0) || has_device(local, known->device))
            continue;
        if (strcmp(current, known->device) != 0) {
            current = known->device;
            LocalDevice *device = add_device(local, known->device, known->node_guid);
            TEXT_COPY(device->firmware, known->firmware);
            device->from_umad = true;
        }
        LocalPort *port = add_port(local, known->number);
        port->layer = known->layer;
        port->state = known->state;
        port->phys_state = known->phys_state;
        port->lid = known->lid;
        port->lmc = known->lmc & 7;
        port->sm_lid = known->sm_lid;
        port->guid = known->guid;
    }
}

static int compare_devices(const void *left, const void *right)
{
    return text_natural_order((*(struct ibv_device *const *)left)->name,
                              (*(struct ibv_device *const *)right)->name);
}

void local_read(LocalState *local, const char *device)
{
    int count = 0;
    struct ibv_device **devices = ibv_get_device_list(&count);
    if (devices) {
        qsort(devices, (size_t)count, sizeof *devices, compare_devices);
        for (int i = 0; i < count; i++)
            if (!device || !strcmp(device, ibv_get_device_name(devices[i])))
                read_device(local, devices[i]);
        ibv_free_device_list(devices);
    }
    add_umad_ports(local, device);
}
