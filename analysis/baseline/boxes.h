/* Directors, and modules of directors, that have lost every chip. They show in names such as
 * "ib1/L16/U2". */
#pragma once

#include "analysis/compare/guid_pairing.h"

typedef struct {
    Map chips, lost; /* counts, by the hash of a box's name */
} LostBoxes;

LostBoxes lost_boxes_find(const Pairing *pairing);
void lost_boxes_free(LostBoxes *boxes);
/* Of the largest lost box of several chips that the baseline's switch is in; 0 if there is none. */
uint32_t lost_box_name_length(const LostBoxes *boxes, const Node *node);
/* The same for all chips of that box, or 0. */
uint64_t lost_box_of(const LostBoxes *boxes, const Node *node);
