/* Switches that have fewer uplinks than their siblings, which are the switches of their tier and
 * size that go up to the same switches. */
#pragma once

#include "topo/shape/shape.h"

/* Any of these is NULL where the pattern does not give it. */
typedef struct {
    const Port *port;
    const Node *far;
    const Port *far_port;
} MissingUplink;

typedef struct {
    const Node *node;
    uint32_t has, usual;
    uint32_t siblings; /* that have the usual number */
    ARRAY(MissingUplink) missing;
    const Node *common_far; /* of those, the one that most short switches lack; may be NULL */
    uint32_t lacking_alike; /* how many do, with this one */
} ShortSwitch;

typedef ARRAY(ShortSwitch) ShortSwitches;

ShortSwitches find_short_switches(const Fabric *fabric, const Tiers *tiers);
void short_switches_free(ShortSwitches *switches);
