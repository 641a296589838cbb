/* Which node of a fabric is which node of the fabric that was expected. This is the only step in
 * which a snapshot, a baseline and a cabling plan are treated differently. */
#pragma once

#include "base/text.h"
#include "topo/model/fabric.h"

/* Why something can be neither confirmed nor ruled out. */
typedef enum {
    DOUBT_NONE,
    DOUBT_UNREAD,
    DOUBT_FACTORY_NAME,
    DOUBT_UNREAD_NAME,
    DOUBT_SHARED_NAME,
    DOUBT_RATE,
    DOUBT_FDR10,
    DOUBT_PORT_LABEL,
} Doubt;

/* One direction of a pairing. The arrays are indexed by the ids of `from`. */
typedef struct {
    const Fabric *from, *to;
    NodeId *nodes;   /* NONE for a node without a partner */
    PortId *ports;   /* likewise */
    uint8_t *doubts; /* by NodeId: a Doubt, if the node cannot be identified at all */
} Mapping;

typedef struct Pairing Pairing;
struct Pairing {
    Mapping forward, backward; /* from the expected fabric, and to it */
    Indices cables;            /* the first end of each expected link */
    bool *is_replaced;         /* by expected NodeId: its partner is other hardware */
    MinimumRate *rates;        /* by expected PortId */
    bool *is_assumed; /* by expected PortId: nothing but the cable in it says that it is its partner
                       */
    const char **planned_names; /* by actual NodeId, for a switch that only its place identifies */
    /* For two ports whose nodes are not paired: why they may still be the same. */
    Doubt (*may_be_same)(const Pairing *pairing, const Port *expected, const Port *actual);
};

/* With nothing paired. Both fabrics must outlive it. */
Pairing pairing_make(const Fabric *expected, const Fabric *actual);
void pairing_free(Pairing *pairing);
/* Pairs two nodes, and their ports by number. */
void pairing_join(Pairing *pairing, const Node *expected, const Node *actual);

/* The partner, or NULL. */
static inline const Node *mapped_node(const Mapping *mapping, const Node *node)
{
    const NodeId id = mapping->nodes[node_id(mapping->from, node)];
    return id == NONE ? NULL : fabric_node(mapping->to, id);
}

/* The same; `port` may be NULL. */
static inline const Port *mapped_port(const Mapping *mapping, const Port *port)
{
    const PortId id = port ? mapping->ports[port_id(mapping->from, port)] : NONE;
    return id == NONE ? NULL : fabric_port(mapping->to, id);
}

/* Like port_label, with the planned name of a switch that has none of its own. */
Label actual_port_label(const Pairing *pairing, const Port *port);
Label actual_cable_label(const Pairing *pairing, const Port *port);
/* Why the node on the partner of this port's peer may be this port's node after all. */
Doubt doubt_about_occupant(const Pairing *pairing, const Mapping *mapping, const Port *port);

/* Pairs a fabric with an earlier state of itself: by GUID, or else as a replacement that has its
 * predecessor's name or place. LIDs play no part. */
Pairing pair_by_guid(const Fabric *earlier, const Fabric *actual);
