#include "base/ranking.h"

#include "base/array.h"

static int compare_heaviest_first(const void *left, const void *right, void *context)
{
    const uint64_t *weights = context;
    const size_t a = *(const size_t *)left, b = *(const size_t *)right;
    return weights[a] != weights[b] ? ORDER(weights[b], weights[a]) : ORDER(a, b);
}

bool *heaviest_of(const uint64_t *weights, size_t count, size_t limit)
{
    AUTO_FREE size_t *order = NEW(size_t, count);
    bool *is_kept = NEW(bool, count);
    for (size_t i = 0; i < count; i++)
        order[i] = i;
    if (count > limit)
        sort_items(order, count, sizeof *order, compare_heaviest_first, weights);
    for (size_t i = 0; i < MIN(count, limit); i++)
        is_kept[order[i]] = true;
    return is_kept;
}
