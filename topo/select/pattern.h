/* Name patterns: globs in which brackets may also hold a Slurm range list, as in cn[001-064,100].
 * Ranges are matched by value and never expanded, so a pattern's cost does not depend on them. */
#pragma once

#include "base/error.h"

bool pattern_check(const char *pattern, Error *error);
/* `pattern` has passed pattern_check. ASCII letter case is ignored. */
bool pattern_matches(const char *pattern, const char *text);

/* A stretch of plain characters in a pattern, and the range list that follows it, if one does. */
typedef struct {
    const char *text;
    size_t length;      /* may be 0 */
    const char *ranges; /* inside the brackets, or NULL */
} PatternPiece;

typedef struct {
    uint64_t low, high;
    size_t width; /* of the lower bound, to which numbers are padded with zeros */
} PatternRange;

#define PATTERN_DIGITS_MAX 18

/* Every text that a pattern matches holds each of its pieces. These two return false at the end. */
bool pattern_take_piece(const char **cursor, PatternPiece *piece);
bool pattern_take_range(const char **cursor, PatternRange *range);

/* Adds the names of a pure host list, such as gpu[01-03]. False, and it adds none, if the pattern
 * has a wildcard or would make `names` longer than `most`. */
bool pattern_expand(const char *pattern, size_t most, Strings *names);
