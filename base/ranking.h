/* Shortening a list without losing its worst rows. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* For each of `count` weights, whether it is among the `limit` greatest. Of equal ones, the
 * earlier win. The caller frees the result. */
bool *heaviest_of(const uint64_t *weights, size_t count, size_t limit);
