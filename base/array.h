/* Growable arrays. A zeroed one is empty; its owner calls ARRAY_FREE. */
#pragma once

#include "base/memory.h"

#include <stdbool.h>
#include <stdint.h>

#define ARRAY(type)                                                                                \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

/* The value must not point into the array, which may move. */
#define ARRAY_PUSH(array, ...)                                                                     \
    do {                                                                                           \
        (array).items = array_grow((array).items, &(array).capacity, (array).count + 1,            \
                                   sizeof *(array).items);                                         \
        (array).items[(array).count] = __VA_ARGS__;                                                \
        (array).count++;                                                                           \
    } while (0)

#define ARRAY_EACH(type, item, array)                                                              \
    for (__typeof__(type) *item = (array).items, *item##_end = item ? item + (array).count : NULL; \
         item != item##_end; item++)

/* Removes the items for which the condition, an expression in the pointer `item`, is false. */
#define ARRAY_KEEP_IF(item, array, ...)                                                            \
    do {                                                                                           \
        size_t item##_kept = 0;                                                                    \
        ARRAY_EACH (__typeof__(*(array).items), item, array)                                       \
            if (__VA_ARGS__)                                                                       \
                (array).items[item##_kept++] = *item;                                              \
        (array).count = item##_kept;                                                               \
    } while (0)

#define ARRAY_LAST(array) ((array).items[(array).count - 1])
#define ARRAY_SORT(array, compare)                                                                 \
    ((array).count ? qsort((array).items, (array).count, sizeof *(array).items, compare) : (void)0)
#define ARRAY_SORT_WITH(array, compare, context)                                                   \
    sort_items((array).items, (array).count, sizeof *(array).items, compare, context)
/* In an array that is sorted by `compare`: the item that equals the key, or NULL. */
#define ARRAY_SEARCH(array, compare, ...)                                                          \
    ((array).count                                                                                 \
         ? bsearch(__VA_ARGS__, (array).items, (array).count, sizeof *(array).items, compare)      \
         : NULL)

#define ARRAY_FREE(array)                                                                          \
    (free((array).items), (array).items = NULL, (array).count = (array).capacity = 0)

typedef ARRAY(uint32_t) Indices;
typedef ARRAY(char *) Strings;
typedef int Compare(const void *left, const void *right, void *context);

void *array_grow(void *items, size_t *capacity, size_t needed, size_t item_size)
    __attribute__((returns_nonnull));
void sort_items(void *items, size_t count, size_t item_size, Compare *compare, const void *context);
void strings_free(Strings *strings);
