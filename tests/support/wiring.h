/* A fabric as a list of cables that a test can rewire, and then load as an ibnetdiscover dump. */
#pragma once

#include "topo/model/fabric.h"

#define WIRED_PORTS 24

typedef struct {
    uint32_t node; /* an index; 0 for no cable */
    uint8_t port;
    bool is_slow;
} WiredEnd;

typedef struct {
    char name[32];
    uint64_t guid;
    bool is_switch;
    WiredEnd peers[WIRED_PORTS + 1];
} WiredNode;

/* A zeroed one is empty, and it may be copied. Node 0 is not used. */
typedef struct {
    WiredNode nodes[128];
    uint32_t last;
} Wiring;

/* Adds the node if it is new. Names that begin with "cn" are adapters. */
WiredEnd wired(Wiring *wiring, const char *name, unsigned port);
void wiring_join(Wiring *wiring, WiredEnd a, WiredEnd b);
/* Returns the other end. */
WiredEnd wiring_unplug(Wiring *wiring, WiredEnd end);
void wiring_swap(Wiring *wiring, WiredEnd a, WiredEnd b);
/* Hosts cn1.. on ports 1.. of leaf1..; spineN on each leaf's port 10 + N. */
void wiring_add_tree(Wiring *wiring, unsigned leaves, unsigned spines, unsigned hosts_per_leaf);

/* Nodes without cables are left out. The path lasts as that of memory_file does. */
const char *wiring_file(const Wiring *wiring);
const Fabric *wiring_load(const Wiring *wiring);
