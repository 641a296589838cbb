/* The input and the result of the area behind --check-local. */
#pragma once

#include "analysis/findings/area.h"
#include "topo/model/host_ports.h"

typedef struct {
    const HostPorts *host;
    const Fabric *baseline; /* may be NULL */
    bool is_partial;        /* only one device or port was read */
    bool has_count;
    uint32_t count; /* of ports that must be Active */
    MinimumRate rate;
} HostExpectations;

/* What is fine, in a few words: "8 ports Active at 4xNDR". */
Label host_ports_label(const Audit *audit);
