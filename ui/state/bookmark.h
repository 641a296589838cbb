/* How a port is found again in another scan. */
#pragma once

#include "topo/model/fabric.h"

typedef struct {
    uint64_t guid;
    uint8_t number;
    NodeId node; /* where it was, which tells nodes with one GUID apart */
} Bookmark;

Bookmark bookmark_of(const Fabric *fabric, const Port *port);
const Port *bookmark_port(const Fabric *fabric, Bookmark bookmark); /* NULL if it is gone */
/* Equal for one port in several scans. */
uint64_t port_key(const Fabric *fabric, const Port *port);
