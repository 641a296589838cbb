/* The local ports that libibumad knows. */
#pragma once

#include "base/array.h"
#include "mad/engine/transport.h"
#include "topo/model/local.h"

typedef struct {
    char device[64], firmware[64];
    uint8_t number, layer, state, phys_state, lmc;
    bool is_switch;
    bool lacks_smi;         /* the half of a multi-plane adapter that takes no SMPs */
    bool is_limited_member; /* of the default partition */
    uint16_t lid, sm_lid;
    uint8_t sm_sl;       /* the service level that leads to the SM, and so to the SA */
    uint16_t pkey_index; /* of the default partition */
    uint64_t node_guid, guid;
} UmadPort;

typedef struct {
    ARRAY(UmadPort) ports; /* in the order of their names */
    Strings broken;        /* devices whose ports cannot be read */
} UmadPorts;

UmadPorts umad_ports_list(void);
void umad_ports_free(UmadPorts *list);
/* On a multi-plane adapter, the port of the other half; otherwise the port itself. */
const UmadPort *umad_ports_partner(const UmadPorts *list, const UmadPort *port);

/* The transport registers no method mask, so it receives only the answers to its own queries. It
 * never opens issm, which would announce a subnet manager.
 * SMPs go by `smi` and the other classes by `gsi`, which are mostly the same. `service_level` is
 * for performance and vendor agents. NULL leaves the cause in errno. */
Transport *umad_transport_open(const UmadPort *smi, const UmadPort *gsi, unsigned service_level);
/* Only PMA queries; lets the tests meet a real kernel on soft-RoCE, which takes no SMPs. */
Transport *umad_transport_open_gsi(const UmadPort *gsi);
