/* Where to cut names that do not fit, so that they still differ. Sites put what tells their nodes
 * apart at the start, in the middle or at the end. */
#pragma once

#include "topo/model/fabric.h"

#define CUT_WIDTH_MAX 48

typedef struct {
    uint8_t heads[2][CUT_WIDTH_MAX + 1]; /* for hosts and for switches, by width */
} Abbreviations;

/* `nodes` are in the order of their labels. */
Abbreviations abbreviations_make(const Fabric *fabric, const Indices *nodes);
/* How many columns of the label's start to keep in that width. The rest go to its end. */
int abbreviations_head(const Abbreviations *abbreviations, const Node *node, int width);
