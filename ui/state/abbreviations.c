#include "ui/state/abbreviations.h"

#include <string.h>

#define WIDTH_LEAST 6
#define LABELS_TRIED 2048

typedef ARRAY(const char *) Labels;

static size_t count_lookalikes(const Labels *labels, size_t width, size_t head)
{
    AUTO(map_free) Map seen = {0};
    size_t count = 0;
    ARRAY_EACH (const char *const, text, *labels) {
        const size_t length = strlen(*text);
        char cut[CUT_WIDTH_MAX + 1] = "";
        if (length <= width)
            continue;
        memcpy(cut, *text, head);
        memcpy(cut + head, *text + length - (width - head - 1), width - head - 1);
        count += map_tally(&seen, hash_text(cut)) > 1;
    }
    return count;
}

static uint8_t best_head(const Labels *labels, size_t width)
{
    /* The first that does best is taken, so the most readable come first. */
    const size_t heads[] = {width / 3, 0, width / 2, width * 2 / 3, width - 1};
    size_t best = 0, fewest = SIZE_MAX;
    for (size_t i = 0; i < COUNT_OF(heads) && fewest; i++) {
        const size_t count = count_lookalikes(labels, width, heads[i]);
        best = count < fewest ? heads[i] : best;
        fewest = MIN(fewest, count);
    }
    return (uint8_t)best;
}

Abbreviations abbreviations_make(const Fabric *fabric, const Indices *nodes)
{
    Abbreviations abbreviations = {0};
    Labels labels[2] = {{0}};
    NODES_EACH (node, fabric, *nodes) {
        Labels *own = &labels[node->type == NODE_SWITCH];
        if (own->count < LABELS_TRIED && !node_is_aggregation(node))
            ARRAY_PUSH(*own, node->label);
    }
    for (size_t kind = 0; kind < COUNT_OF(labels); kind++) {
        for (size_t width = WIDTH_LEAST; width <= CUT_WIDTH_MAX; width++)
            abbreviations.heads[kind][width] = best_head(&labels[kind], width);
        ARRAY_FREE(labels[kind]);
    }
    return abbreviations;
}

int abbreviations_head(const Abbreviations *abbreviations, const Node *node, int width)
{
    return abbreviations->heads[node->type == NODE_SWITCH][MAX(MIN(width, CUT_WIDTH_MAX), 0)];
}
