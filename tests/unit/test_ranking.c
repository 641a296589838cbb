/* A shortened list keeps its worst rows. */
#include "testing.h"

#include "base/map.h"
#include "base/ranking.h"

#define ROWS_MAX 30
#define SEEDS 200

TEST(no_row_that_goes_is_worse_than_one_that_stays)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        const size_t count = seed % ROWS_MAX, limit = hash_mix(seed) % ROWS_MAX;
        uint64_t weights[ROWS_MAX] = {0};
        for (size_t i = 0; i < count; i++)
            weights[i] = hash_mix(seed * ROWS_MAX + i) % 8;
        AUTO_FREE bool *is_kept = heaviest_of(weights, count, limit);
        size_t kept = 0;
        for (size_t i = 0; i < count; i++) {
            kept += is_kept[i];
            for (size_t gone = 0; is_kept[i] && gone < count; gone++)
                assert_true(is_kept[gone] || weights[gone] < weights[i] ||
                            (weights[gone] == weights[i] && gone > i));
        }
        assert_int_equal(kept, MIN(count, limit));
    }
}

RUN_TESTS(CASE(no_row_that_goes_is_worse_than_one_that_stays))
