/* Verifies the tree of every multicast group. A switch sends a group's packet out of every port in
 * its entry but the one that it came in by. The members are the end ports that some entry names:
 * one that only sends need not be among them. Faults are grouped by their cause. */
#pragma once

#include "topo/model/fabric.h"

typedef enum {
    TREE_LOOP,      /* packets loop; `node`:`port` is on the loop */
    TREE_ONE_WAY,   /* the tree uses the cable at `node`:`port`, and `node` does not send into it */
    TREE_NO_ENTRY,  /* the tree leads into `node`, which has no entry */
    TREE_ISLAND,    /* nothing joins the piece around `node` to the rest. It branches into the dead
                       `port`, unless that is 0 */
    TREE_DEAD_PORT, /* `node` sends into `port`, which carries nothing */
    TREE_DEAD_END,  /* `node`:`port` leads to a switch that has no entry, and parts no members */
} TreeFaultKind;

/* All but the count of groups is about the first of them. */
typedef struct {
    TreeFaultKind kind;
    NodeId node;
    uint8_t port;
    uint16_t first_lid, last_lid;
    uint32_t group_count;
    uint32_t members, members_parted; /* in the group; and of those, beyond the fault */
    PortId first_parted;
    Indices loop; /* PortIds */
} TreeFault;

typedef struct {
    ARRAY(TreeFault) faults;
    uint32_t groups;
    uint32_t groups_unknown; /* they lead into something that was not read */
} TreeReport;

TreeReport trees_verify(const Fabric *fabric);
void tree_report_free(TreeReport *report);
