#include "mad/engine/umad_ports.h"

#include "mad/engine/wire.h"
#include "topo/model/fabric.h"

#include <endian.h>
#include <infiniband/umad.h>
#include <string.h>

#define CAP_SMI_DISABLED 0x400U
#define NODE_TYPE_SWITCH 2
#define NODE_TYPE_LAST_INFINIBAND 3 /* iWARP and other transports follow */

/* As the kernel does for its own queries; index 0 need not hold the default partition. */
static uint16_t default_pkey_index(const umad_port_t *port)
{
    uint16_t limited = 0;
    for (unsigned index = 0; index < port->pkeys_size; index++) {
        if (port->pkeys[index] == PKEY_DEFAULT_FULL)
            return (uint16_t)index;
        if (port->pkeys[index] == PKEY_DEFAULT_LIMITED)
            limited = (uint16_t)index;
    }
    return limited;
}

static void add_port(UmadPorts *list, const umad_ca_t *ca, const umad_port_t *port)
{
    /* libibumad says "IB" where sysfs has no link_layer. */
    const bool is_infiniband =
        !strcmp(port->link_layer, "InfiniBand") || !strcmp(port->link_layer, "IB");
    UmadPort entry = {
        .number = (uint8_t)port->portnum,
        .layer = is_infiniband && ca->node_type <= NODE_TYPE_LAST_INFINIBAND ? LAYER_INFINIBAND
                 : !strcmp(port->link_layer, "Ethernet")                     ? LAYER_ETHERNET
                                                                             : LAYER_UNKNOWN,
        .state = (uint8_t)MIN(port->state, STATE_ACTIVE), /* the kernel also knows ActiveDefer */
        .phys_state = (uint8_t)port->phys_state,
        .lmc = (uint8_t)port->lmc,
        .is_switch = ca->node_type == NODE_TYPE_SWITCH,
        .lacks_smi = be32toh(port->capmask) & CAP_SMI_DISABLED,
        .lid = (uint16_t)port->base_lid,
        .sm_lid = (uint16_t)port->sm_lid,
        .sm_sl = (uint8_t)port->sm_sl,
        .pkey_index = default_pkey_index(port),
        .node_guid = be64toh(ca->node_guid),
        .guid = be64toh(port->port_guid),

    };
    entry.is_limited_member =
        port->pkeys_size && port->pkeys[entry.pkey_index] == PKEY_DEFAULT_LIMITED;
    TEXT_COPY_PRINTABLE(entry.device, ca->ca_name);
    TEXT_COPY_PRINTABLE(entry.firmware, ca->fw_ver);
    ARRAY_PUSH(list->ports, entry);
}

static int compare_ports(const void *left, const void *right)
{
    const UmadPort *a = left, *b = right;
    const int by_name = text_natural_order(a->device, b->device);
    return by_name ? by_name : ORDER(a->number, b->number);
}

UmadPorts umad_ports_list(void)
{
    UmadPorts list = {0};
    umad_init();
    struct umad_device_node *devices = umad_get_ca_device_list();
    for (const struct umad_device_node *device = devices; device; device = device->next) {
        umad_ca_t ca = {0};
        if (umad_get_ca(device->ca_name, &ca) < 0) {
            ARRAY_PUSH(list.broken, text_printable(device->ca_name));
            continue;
        }
        for (size_t number = 0; number < COUNT_OF(ca.ports); number++)
            if (ca.ports[number])
                add_port(&list, &ca, ca.ports[number]);
        umad_release_ca(&ca);
    }
    umad_free_ca_device_list(devices);
    ARRAY_SORT(list.ports, compare_ports);
    return list;
}

void umad_ports_free(UmadPorts *list)
{
    ARRAY_FREE(list->ports);
    strings_free(&list->broken);
}

#ifdef HAVE_UMAD_SMI_GSI_PAIRS
static bool are_halves(const UmadPort *port, const UmadPort *other)
{
    struct umad_ca_pair pair = {0};
    return umad_get_smi_gsi_pair_by_ca_name(port->device, port->number, &pair, 1) == 0 &&
           !strcmp(other->device, port->lacks_smi ? pair.smi_name : pair.gsi_name);
}
#else
static bool are_halves(const UmadPort *port, const UmadPort *other)
{
    return port->guid && port->guid == other->guid;
}
#endif

const UmadPort *umad_ports_partner(const UmadPorts *list, const UmadPort *port)
{
    const UmadPort *partner = port;
    ARRAY_EACH (const UmadPort, other, list->ports)
        if (other->lacks_smi != port->lacks_smi &&
            (partner == port || other->phys_state > partner->phys_state) && are_halves(port, other))
            partner = other;
    return partner;
}
