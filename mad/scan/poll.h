/* Small questions asked between and during scans, by the recorder. */
#pragma once

#include "mad/engine/engine.h"
#include "topo/model/fabric.h"
#include "topo/parts/sms.h"

typedef enum {
    POLL_SM_ANSWERED,
    POLL_SM_SILENT, /* the port claims to have an SM */
    POLL_NO_SM,     /* the port answers, and claims none */
    POLL_PORT_SILENT,
    POLL_NODE_ANSWERED, /* to poll_node */
} PollResult;

typedef struct Poll Poll;

/* It must stay in place while it is busy. */
struct Poll {
    DirectedPath path;
    uint64_t node_guid, port_guid;
    uint8_t port_number;
    void (*done)(Poll *poll);
    void *context;

    bool busy;
    Engine *engine;
    PollResult result;
    Sm sm;     /* after POLL_SM_ANSWERED */
    Port port; /* after POLL_SM_SILENT and POLL_NO_SM: its state and LIDs */
};

/* Sets the shortest route from the fabric's origin to the port. False if there is none. */
bool poll_aim(Poll *poll, const Fabric *fabric, const Port *port);
/* By NodeId of each switch in reach: the port by which that route leaves the hop before it. For
 * aiming at many ports. The caller frees it. */
PortId *poll_routes(const Fabric *fabric);
bool poll_aim_by(Poll *poll, const Fabric *fabric, const PortId *routes, const Port *port);
/* SMInfo and, if that goes unanswered, NodeInfo and PortInfo to find out why. */
void poll_sm(Engine *engine, Poll *poll);
void poll_port(Engine *engine, Poll *poll);
/* NodeInfo, to see whether the node is there. */
void poll_node(Engine *engine, Poll *poll);
