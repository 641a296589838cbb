/* Getters for the counters of the row's port, and for how they grew between two samples. */
#pragma once

#include "analysis/table/table.h"
#include "topo/model/chassis.h"

/* The sum of the error counters: of the port, and of both ends of its cable. */
Getter get_port_errors, get_cable_errors;
/* The first again, which people see as "SymbolErrorCounter 500, LinkDownedCounter 1". */
Getter get_error_readings;

Getter get_xmit_gbps, get_rcv_gbps, get_utilization, get_wait_per_second, get_wait_share,
    get_new_errors;

// clang-format off
#define TRAFFIC_COLUMNS \
    {"xmit_gbps", "Gb/s OUT", get_xmit_gbps, .is_amount = true}, \
    {"rcv_gbps", "Gb/s IN", get_rcv_gbps, .is_amount = true}, \
    {"utilization", "LOAD", get_utilization, .is_amount = true}, \
    {"wait_per_second", "WAIT/s", get_wait_per_second, .is_amount = true}
// clang-format on

/* False if they are not known. */
bool cable_errors(const Fabric *fabric, const Port *port, uint64_t *total);

/* Whether the port is internal, and neither end of its link counts errors. */
bool port_is_negligible(const Fabric *fabric, const Port *port);
bool row_is_negligible(const Row *row);
