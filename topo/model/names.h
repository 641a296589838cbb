/* What nodes are called: the node name map, and the printable names derived with it. */
#pragma once

#include "topo/model/name_index.h"

/* A zeroed map is empty. */
typedef struct {
    Map index;
    Strings names;
} NameMap;

/* The first name for a GUID wins, as in infiniband-diags. */
void name_map_add(NameMap *map, uint64_t guid, const char *name);
void name_map_free(NameMap *map);

/* Sets every node's name and label. `map` may be NULL. It comes before fabric_seal. */
void fabric_apply_names(Fabric *fabric, const NameMap *map);

/* All nodes in the order of their names: cn2 before cn10. The caller frees them. */
Indices nodes_by_name(const Fabric *fabric);

/* Whether the source says what the node is called. */
bool node_has_name(const Node *node);
/* The first word of the name, which on an adapter is by convention the host's. */
const char *node_first_word(const Node *node);
/* The leading letters of the name in lower case: "cn" for "CN017 HCA-1". */
Label node_family(const Node *node);

/* Whether it has no name, or one from the factory, which says nothing about which node it is. */
bool name_is_default(const char *short_name);
