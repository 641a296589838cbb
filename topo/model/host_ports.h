/* This host's RDMA ports as sysfs shows them, with what lies one cable away. Strings are printable.
 */
#pragma once

#include "topo/model/fabric.h"
#include "topo/model/local.h"

typedef struct {
    uint8_t lanes;        /* 0 if unknown */
    double gigatransfers; /* per second and lane */
} PcieLink;

typedef struct {
    char device[64], description[DESCRIPTION_BYTES + 1];
    uint8_t number, layer, state, phys_state;
    uint64_t node_guid, guid;
    Rate rate;
    double stated_gbps;  /* the number in sysfs, which needs no known speed name; 0 if none */
    int64_t link_downed; /* since the driver was loaded, or NOT_REPORTED */
    PcieLink pcie, pcie_of_adapter,
        pcie_of_slot;        /* as it runs, and the most that each end can do */
    const Fabric *first_hop; /* this port and its switch; NULL if they were not read */
} HostPort;

typedef struct {
    ARRAY(HostPort) ports;
    char host[65];
    Millis uptime;
    bool asked_first_hops; /* that needs root */
} HostPorts;

static inline void host_ports_free(HostPorts *host)
{
    ARRAY_EACH (const HostPort, port, host->ports)
        fabric_free(port->first_hop);
    ARRAY_FREE(host->ports);
}

/* The data rate, or 0 if it is unknown. */
static inline double host_port_gbps(const HostPort *port)
{
    return rate_is_known(port->rate) ? rate_data_gbps(port->rate) : port->stated_gbps;
}

/* "mlx5_0:1". */
static inline Label host_port_label(const HostPort *port)
{
    return label("%s:%u", port->device, port->number);
}
