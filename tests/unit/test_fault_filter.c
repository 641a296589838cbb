/* Which of the recorder's faults reach the journal. */
#include "testing.h"

#include "src/record/fault_filter.h"

static bool is_new(FaultFilter *filter, const char *text, const char *snapshot)
{
    Error fault;
    error_set(&fault, "%s", text);
    return fault_filter_is_new(filter, &fault, snapshot);
}

TEST(faults_with_one_errno_are_not_one_fault)
{
    FaultFilter filter = {0};
    assert_true(is_new(&filter, "cannot write dir/1.fab: Permission denied", "1.fab"));
    assert_false(is_new(&filter, "cannot write dir/2.fab: Permission denied", "2.fab"));
    assert_true(is_new(&filter, "cannot open mlx5_0 port 1: Permission denied", NULL));
    assert_false(is_new(&filter, "cannot open mlx5_0 port 1: Permission denied", NULL));
    assert_true(is_new(&filter, "cannot write dir/3.fab: Permission denied", "3.fab"));
    assert_true(is_new(&filter, "cannot write dir/4.fab: No space left on device", "4.fab"));
}

RUN_TESTS(CASE(faults_with_one_errno_are_not_one_fault))
