/* The levels of a tree: tier 1 holds the leaves, and each tier above is one cable further from
 * them. */
#pragma once

#include "topo/model/fabric.h"

typedef struct {
    uint32_t *of; /* by NodeId; 0 for hosts */
    uint32_t top;
} Tiers;

Tiers tiers_make(const Fabric *fabric);
void tiers_free(Tiers *tiers);
/* Of each cable one end stands for it: that on the lower switch. */
bool port_is_lower_end(const Fabric *fabric, const Tiers *tiers, const Port *port);

/* "leaf", "spine", "core", then "tier 4". */
Label tier_label(uint32_t tier);
/* "56 leaves", "1 spine". */
Label tier_count_label(uint32_t tier, size_t count);
/* Whether the port leads to a switch of a higher tier. */
bool port_is_uplink(const Fabric *fabric, const Tiers *tiers, const Port *port);
unsigned switch_host_count(const Fabric *fabric, const Node *node);
