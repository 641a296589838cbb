/* Finds the selectors that match a port among tens of thousands, without trying each. A pattern is
 * filed under one piece that every name which it matches must hold. */
#pragma once

#include "topo/select/selector.h"

typedef struct {
    uint32_t number, next;
} IndexEntry;

/* It borrows the selectors. A zeroed one is empty. */
typedef struct {
    ARRAY(const Selector *) selectors; /* numbered in the order of adding */
    ARRAY(IndexEntry) entries;         /* in chains, one for each key */
    Map chains, chain_lengths;
    uint64_t text_lengths,
        stem_lengths; /* a bit for each length of piece: alone, and before a range */
    uint64_t scales;  /* a bit for each size of block that ranges are filed in */
} SelectorIndex;

void selector_index_add(SelectorIndex *index, const Selector *selector);
/* Sets `numbers` to those that give MATCH_YES, in order. */
void selector_index_find(const SelectorIndex *index, const Fabric *fabric, const Port *port,
                         NameForms forms, Indices *numbers);
/* The same for a text that is no node's name, such as "leaf1:3". */
void selector_index_find_text(const SelectorIndex *index, const char *text, Indices *numbers);
/* By NodeId: whether any selector matches the node or one of its ports. The caller frees it. */
bool *nodes_selected(const Fabric *fabric, const Selectors *selectors);
void selector_index_free(SelectorIndex *index);
