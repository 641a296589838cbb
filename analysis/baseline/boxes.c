#include "analysis/baseline/boxes.h"

#include "topo/model/chassis.h"

#include <string.h>

/* The name of a box that the switch is in ends at each slash. The outermost comes first. */
#define BOXES_EACH(slash, node)                                                                    \
    for (const char *slash = name_is_module((node)->label) ? strchr((node)->label, '/') : NULL;    \
         slash; slash = strchr(slash + 1, '/'))

static uint64_t box_key(const Node *node, ptrdiff_t length)
{
    return hash_text(label("%.*s", (int)length, node->label).text);
}

LostBoxes lost_boxes_find(const Pairing *pairing)
{
    LostBoxes boxes = {0};
    ARRAY_EACH (const NodeId, id, pairing->old->switches) {
        const Node *node = fabric_node(pairing->old, *id);
        BOXES_EACH (slash, node) {
            map_tally(&boxes.chips, box_key(node, slash - node->label));
            if (pairing->successor[*id] == NONE)
                map_tally(&boxes.lost, box_key(node, slash - node->label));
        }
    }
    return boxes;
}

void lost_boxes_free(LostBoxes *boxes)
{
    map_free(&boxes->chips);
    map_free(&boxes->lost);
}

uint32_t lost_box_name_length(const LostBoxes *boxes, const Node *node)
{
    BOXES_EACH (slash, node) {
        const uint64_t key = box_key(node, slash - node->label);
        const uint32_t chips = map_get(&boxes->chips, key);
        if (chips != NONE && chips > 1 && map_get(&boxes->lost, key) == chips)
            return (uint32_t)(slash - node->label);
    }
    return 0;
}

uint64_t lost_box_of(const LostBoxes *boxes, const Node *node)
{
    const uint32_t length = lost_box_name_length(boxes, node);
    return length ? box_key(node, length) : 0;
}
