/* Finds a plan's names on a fabric: whole, short, mapped or raw, in any letter case. */
#pragma once

#include "topo/plan/cabling_plan.h"

#define ADAPTER_PORTS_MAX 2 /* a name with a higher port is a switch's */

typedef enum {
    LOOKUP_FOUND,
    LOOKUP_NO_NODE,
    LOOKUP_NO_PORT,
    LOOKUP_SEVERAL,
    LOOKUP_FACTORY,  /* the plan itself has a factory name there, which could be any node's */
    LOOKUP_UNMAPPED, /* the switch or host is there, and nothing says which of its ports is meant */
    LOOKUP_LOST,     /* the host has lost that adapter, and another has its name now */
} Lookup;

typedef struct {
    Lookup result;
    const Node *node; /* for LOOKUP_SEVERAL, one of them */
    const Port *port; /* only if it was found */
    bool is_by_host;  /* the name is a host's, not an adapter's */
    bool is_assumed;  /* only the far end's cable says that this port is meant */
} FoundEnd;

FoundEnd planned_end_find(const Fabric *fabric, const PlannedEnd *end);
/* The same on a node that is known otherwise. */
FoundEnd planned_port_find(const Fabric *fabric, const Node *node, const PlannedEnd *end);
/* Whether the node is one of those that the name stands for. */
bool planned_name_covers(const char *name, const Node *node);
