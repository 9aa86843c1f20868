#include "support/test.h"
#include "views/summary.h"

#include <math.h>

#define SUMMARY(...) summarise_runs((uint64_t[]){__VA_ARGS__}, LENGTH(((uint64_t[]){__VA_ARGS__})))

TEST(runs_that_were_not_measured_are_skipped)
{
    run_summary s = SUMMARY(3000, UINT64_MAX, 1000, 2000);
    assert_int_equal(s.count, 3);
    assert_int_equal(s.minimum, 1000);
    assert_int_equal(s.maximum, 3000);
    assert_true(s.mean == 2000 && s.deviation == 1000);
    s = SUMMARY(UINT64_MAX);
    assert_true(s.count == 0 && s.minimum == 0 && s.mean == 0);
    s = SUMMARY(7);
    assert_true(s.mean == 7 && s.deviation == 0);
}

TEST(small_differences_between_huge_counts_survive)
{
    assert_true(SUMMARY(UINT64_MAX - 1, UINT64_MAX - 2, UINT64_MAX - 3).deviation == 1);
}

/* The numbers below n have the mean (n - 1)/2 and the sample variance n(n + 1)/12. */
TEST(a_ramp_has_its_closed_form)
{
    uint64_t runs[500];
    for (size_t i = 0; i < LENGTH(runs); i++) {
        runs[i] = i;
        double n = (double)i + 1;
        run_summary s = summarise_runs(runs, i + 1);
        assert_true(s.mean == (n - 1) / 2);
        assert_true(i == 0 || fabs(s.deviation - sqrt(n * (n + 1) / 12)) < 1e-9);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(runs_that_were_not_measured_are_skipped),
        cmocka_unit_test(small_differences_between_huge_counts_survive),
        cmocka_unit_test(a_ramp_has_its_closed_form),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
