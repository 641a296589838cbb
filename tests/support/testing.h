/* cmocka, and what the unit tests share. */
#pragma once

#include "analysis/audit/audit.h"
#include "fake.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state __attribute__((unused)))
#define CASE(name) cmocka_unit_test(name)
#define RUN_TESTS(...)                                                                             \
    int main(void)                                                                                 \
    {                                                                                              \
        const struct CMUnitTest tests[] = {__VA_ARGS__};                                           \
        return cmocka_run_group_tests(tests, NULL, NULL);                                          \
    }

/* cmocka's own assertions are not known to end the test, which misleads the static analyser. */
#define REQUIRE(condition, ...)                                                                    \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fail_msg(__VA_ARGS__);                                                                 \
            abort();                                                                               \
        }                                                                                          \
    } while (0)

/* How many seeds a property runs: `usual`, times FABSCAN_SEED_FACTOR if that is set. */
uint64_t seed_count(uint64_t usual);
/* Fails unless a scan gives exactly the truth, with no hole and nothing sent that is forbidden. */
void expect_exact_scan(Fake *fake, Parts parts, uint64_t seed);
/* Fails if the scan does. */
const Fabric *scan_or_fail(Fake *fake, Parts parts);
bool has_hole(const Fabric *fabric, const HoleKind *kind, uint64_t guid,
              int port); /* port -1: any */
/* Every finding of the areas as "rule: message", a line each. The caller frees it. */
char *findings_of(const Fabric *fabric, Areas areas);
void expect_findings(const Fabric *fabric, Areas areas, const char *expected);
/* A path to a file in memory that holds the bytes. It lasts until the next call. */
const char *memory_file(const void *bytes, size_t count);
