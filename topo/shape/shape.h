/* What kind of network the cables make. It is inferred from them and from the hosts' names. */
#pragma once

#include "topo/shape/load.h"
#include "topo/shape/rails.h"
#include "topo/shape/tiers.h"

typedef struct {
    bool is_fat_tree; /* if not, tiers mean little, and pods and oversubscription are unset */
    Tiers tiers;
    uint32_t *pod_of; /* by NodeId, from 1 in the order of names; 0 for hosts, and for the top tier
                         of three or more */
    uint32_t pod_count;
    uint32_t group_count; /* one more if there are service switches, whose pod_of is this */
    Rails rails;
    double oversubscription; /* of the usual leaf's hosts, on the way to the top; 0 if unknown */
    double worst_oversubscription;
    const Node *worst_switch; /* may be NULL */
    Load *loads;              /* by NodeId */
} Shape;

Shape shape_make(const Fabric *fabric);
void shape_free(Shape *shape);

size_t tier_size(const Fabric *fabric, const Shape *shape, uint32_t tier);

/* "fat tree of 3 tiers and 4 pods, 8 rails, oversubscribed 2:1". */
Label shape_label(const Shape *shape);
/* "140 cores, 322 spines and 204 leaves". */
Label tiers_label(const Fabric *fabric, const Shape *shape);
