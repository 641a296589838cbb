/* Following one LID through the forwarding tables. */
#pragma once

#include "topo/model/fabric.h"

/* Where a packet gets to when it leaves by a port. */
typedef enum { EGRESS_UNKNOWN, EGRESS_DEAD, EGRESS_SWITCH, EGRESS_ENDPOINT } EgressKind;

typedef struct {
    EgressKind kind;
    PortId arrival; /* for EGRESS_SWITCH and EGRESS_ENDPOINT */
} Egress;

Egress route_egress(const Fabric *fabric, const Node *node, unsigned port_number);
/* Why an EGRESS_DEAD is one: "is down". */
const char *dead_egress_reason(const Fabric *fabric, const Node *node, unsigned port_number);

typedef enum {
    FATE_ARRIVES,
    FATE_UNKNOWN,
    FATE_NO_LID,
    FATE_NO_ENTRY,
    FATE_DEAD_PORT,
    FATE_MISDELIVERED,
    FATE_LOOP,
} Fate;

#define NO_PORT (-1)

typedef struct {
    NodeId node;
    int in_port, out_port; /* or NO_PORT */
} Hop;

typedef struct {
    ARRAY(Hop) hops; /* from the source to where the packet ends; never empty */
    Fate fate;
    uint32_t lid;
} Trace;

/* One end of a trace: an endpoint, and which of its LIDs is meant. */
typedef struct {
    PortId port;
    uint32_t lid;
} TraceEnd;

Trace trace_route(const Fabric *fabric, PortId from, uint32_t lid);
void trace_free(Trace *trace);
bool trace_is_broken(const Trace *trace);
/* What became of the packet, as a phrase. */
Label trace_outcome(const Fabric *fabric, const Trace *trace);

/* A sentence to follow routes that were traced or verified: whether packets keep to them. */
Label static_routes_note(const Fabric *fabric);
