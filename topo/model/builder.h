/* The one way to make a Fabric: collect nodes and cables in any order, then finish. */
#pragma once

#include "base/error.h"
#include "topo/model/fabric.h"

typedef struct {
    Node node;
    Port *ports; /* 0 to node.port_count */
} Draft;

/* A zeroed builder is empty. Its NodeIds count in the order of adding. */
typedef struct {
    ARRAY(Draft) drafts;
    ARRAY(Hole) holes;
    size_t port_total;
    bool has_origin;
    NodeId origin_node;
    uint8_t origin_port;
} Builder;

/* NONE, or false, once the limits on nodes or ports are reached. */
NodeId builder_add_node(Builder *builder, NodeType type, uint64_t guid, uint8_t port_count);
bool builder_widen(Builder *builder, NodeId node, uint8_t port_count);
Label builder_limit_label(void);

/* These pointers last until the next node is added or widened. */
Node *builder_node(const Builder *builder, NodeId node);
Port *builder_port(const Builder *builder, NodeId node, uint8_t number);
/* Ports 1 and up. */
#define DRAFT_PORTS_EACH(port, builder, id)                                                        \
    for (Port *port = builder_port(builder, id, 0) + 1,                                            \
              *port##_end = port + builder_node(builder, id)->port_count;                          \
         port != port##_end; port++)
/* Sets everything but the port's place and its cable. */
void builder_describe_port(Builder *builder, NodeId node, uint8_t number, const Port *info);

/* False, and nothing changes, if either end already has another cable. */
bool builder_link(Builder *builder, NodeId a, uint8_t a_port, NodeId b, uint8_t b_port);
void builder_set_origin(Builder *builder, NodeId node, uint8_t number);
void builder_add_hole(Builder *builder, Hole hole); /* takes the note */

/* Empties the builder. `final_ids`, if given, receives each node's id in the fabric. */
Fabric *builder_finish(Builder *builder, NodeId *final_ids);
void builder_free(Builder *builder);

/* Between builder_finish and fabric_seal a source adds names, parts and more holes. */
void fabric_add_hole(Fabric *fabric, const HoleKind *kind, HoleCause cause, NodeId node,
                     uint8_t port);
/* The same with a printable note, which is copied and replaces the usual wording; or NULL. */
void fabric_add_noted_hole(Fabric *fabric, const HoleKind *kind, HoleCause cause, NodeId node,
                           uint8_t port, const char *note);
