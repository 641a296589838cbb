#include "base/suggestion.h"

#include <ctype.h>
#include <string.h>

#define LONGEST_WORD 40

/* Edit distance, in which swapping two neighbours counts once. */
static size_t typos_between(const char *a, const char *b)
{
    const size_t rows = strlen(a), columns = strlen(b);
    if (rows > LONGEST_WORD || columns > LONGEST_WORD)
        return SIZE_MAX;
    size_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1] = {{0}};
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (!i || !j) {
                cost[i][j] = i + j;
                continue;
            }
            const bool same = tolower((unsigned char)a[i - 1]) == tolower((unsigned char)b[j - 1]);
            size_t best = MIN(MIN(cost[i - 1][j], cost[i][j - 1]) + 1, cost[i - 1][j - 1] + !same);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[rows][columns];
}

const char *text_closest(const char *word, const char *const *candidates, size_t count)
{
    const char *closest = NULL;
    size_t fewest = strlen(word) / 4 + 2;
    for (size_t i = 0; i < count; i++) {
        const size_t typos = typos_between(word, candidates[i]);
        if (typos < fewest) {
            fewest = typos;
            closest = candidates[i];
        }
    }
    return closest;
}

Label text_suggestion(const char *word, const char *const *candidates, size_t count)
{
    const char *closest = text_closest(word, candidates, count);
    return closest ? label(" (did you mean '%s'?)", closest) : (Label){""};
}
