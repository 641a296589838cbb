/* Rails: hosts of one build have the same adapters, and each adapter goes to its own leaves. This
 * finds that pattern, and the hosts that break it. */
#pragma once

#include "topo/model/hosts.h"

/* An adapter on a leaf where the other hosts have another. */
typedef struct {
    const Port *port;
    const Port *usual;    /* another host's, of the kind that this leaf serves */
    uint32_t usual_count; /* how many such it serves */
    const Node *home;     /* the leaf where the host's neighbours have this adapter; may be NULL */
} StrayAdapter;

/* A host that lacks an adapter which its like have. */
typedef struct {
    const Port *port;    /* one that it has */
    const Port *example; /* what it lacks, on another host */
    uint32_t has, usual, like_hosts;
    const Port *socket; /* the free switch port where the pattern puts it; may be NULL */
    bool has_no_leaf;   /* the hosts that share its leaves lack that adapter too */
    bool is_renumbered; /* its later adapters have moved down by one number */
} MissingAdapter;

typedef struct {
    uint32_t count; /* 1 if there is no such pattern */
    ARRAY(StrayAdapter) strays;
    ARRAY(MissingAdapter) missing;
} Rails;

Rails rails_make(const Fabric *fabric);
void rails_free(Rails *rails);
