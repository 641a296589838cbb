/* Finds this host, and each of its ports, in a baseline. */
#pragma once

#include "topo/model/host_ports.h"

typedef struct {
    bool is_found;
    uint32_t count;        /* of the host's cabled ports in the baseline */
    const Port **expected; /* by the index of a HostPort; NULL if the baseline has no cable there */
    Indices missing;       /* PortIds in the baseline, for which the host has no port */
} HostPairing;

/* `baseline` may be NULL. */
HostPairing host_pairing_make(const HostPorts *host, const Fabric *baseline);
void host_pairing_free(HostPairing *pairing);
