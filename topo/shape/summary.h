/* The fabric in numbers. */
#pragma once

#include "topo/model/fabric.h"

typedef struct {
    Rate rate;
    size_t links;
} RateCount;

typedef struct {
    size_t switches, cas, routers, aggregation_nodes;
    ARRAY(RateCount) rates; /* commonest first; the caller frees them */
    size_t lid_ports, lids_used, unassigned;
    uint32_t lowest_lid, highest_lid;
} Summary;

Summary summary_make(const Fabric *fabric);
