/* Finds nodes by name. Letter case and extra blanks are ignored. */
#pragma once

#include "topo/model/fabric.h"

/* Equal for names that differ only in letter case or blanks. */
uint64_t name_key(const char *name);

/* The short name that goes with a whole one. */
Label name_shortened(const char *name);

/* Gives each node its `names`, and indexes them. fabric_apply_names calls it. */
void name_index_build(Fabric *fabric);

/* The nodes that have this name in any of the forms, highest NodeId first. */
#define NAMED_NODES_EACH(entry, fabric, name, forms)                                               \
    for (const NameEntry *entry = name_index_first(fabric, name, forms); entry;                    \
         entry = name_index_next(fabric, entry, forms))
const NameEntry *name_index_first(const Fabric *fabric, const char *name, NameForms forms);
const NameEntry *name_index_next(const Fabric *fabric, const NameEntry *entry, NameForms forms);

/* The node's name in that form, or "". */
const char *node_name_in(const Node *node, NameForms form);
bool node_is_called(const Node *node, const char *name, NameForms forms);
