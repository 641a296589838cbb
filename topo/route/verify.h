/* Verifies every route: for each owned LID, one memoised walk over all switches, so the time is
 * O(switches x LIDs). Breaks are grouped by their cause. */
#pragma once

#include "topo/model/hosts.h"
#include "topo/route/trace.h"

#define HOPS_COUNTED 65

typedef enum {
    BREAK_DEAD_PORT,    /* `node` sends LIDs into `port`, which carries nothing */
    BREAK_NO_ENTRY,     /* `node` lacks entries */
    BREAK_UNROUTED,     /* most switches lack the LIDs of `node`:`port` */
    BREAK_MISDELIVERED, /* `node` sends LIDs out of `port` to a port that does not own them */
    BREAK_LOOP,         /* LIDs loop; `node`:`port` is on the loop */
} BreakKind;

typedef struct {
    BreakKind kind;
    NodeId node;
    uint8_t port;
    uint32_t first_lid, last_lid, lid_count;
    uint64_t host_pairs; /* ordered pairs of host ports; a pair counts under one break only */
} Break;

typedef struct {
    ARRAY(Break) breaks;
    uint64_t pairs, pairs_broken, pairs_unknown; /* ordered pairs of host ports with LIDs */
    uint64_t pairs_by_cables[HOPS_COUNTED]; /* sound pairs by length; the last takes the rest */
    uint64_t gaps;    /* missing switch-to-switch entries, which ftree and updn leave by design */
    uint64_t unknown; /* walks that met something unread */
    uint32_t hosts_without_lid; /* ports with none, or with another's: no route leads to them */
    uint32_t lids;              /* how many were verified */
    uint32_t *load;      /* by PortId: how many adapter LIDs the switch's table sends there */
    Indices unreachable; /* the PortIds of the host ports that some host has no route to */
    Indices credit_loop; /* the PortIds of one cycle of buffer dependencies; empty if none */
} RouteReport;

RouteReport routes_verify(const Fabric *fabric);
/* The hosts of its `unreachable`. The caller frees the set. */
HostSet routes_unreachable_hosts(const Fabric *fabric, const RouteReport *report);
void route_report_free(RouteReport *report);
