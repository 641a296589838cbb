/* The map against a plain array. */
#include "testing.h"

#include "base/map.h"

#define KEYS 200

TEST(a_key_that_is_set_to_none_hides_no_other)
{
    AUTO(map_free) Map map = {0};
    uint32_t expected[KEYS];
    for (uint32_t key = 0; key < KEYS; key++)
        map_put(&map, key, expected[key] = key);
    for (uint32_t key = 0; key < KEYS; key += 3)
        map_put(&map, key, expected[key] = NONE);
    for (uint32_t key = 0; key < KEYS; key++)
        assert_int_equal(map_get(&map, key), expected[key]);
}

RUN_TESTS(CASE(a_key_that_is_set_to_none_hides_no_other))
