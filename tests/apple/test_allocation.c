/* Each allocation fails in turn. */
#include "mac.h"
#include "support/failing_alloc.h"

/* foreign_blocks is how many a successful run frees on a framework's behalf. */
static void sweep(int (*run)(void), long foreign_blocks)
{
    for (unsigned nth = 1;; nth++) {
        long blocks = failing_alloc_live();
        failing_alloc_arm(nth);
        int code = run();
        bool failed = failing_alloc_disarm();
        assert_int_equal(code, failed ? HWTALLY_ERR_NO_MEMORY : HWTALLY_OK);
        assert_explained(code);
        assert_in_range(blocks - failing_alloc_live(), failed ? 0 : foreign_blocks, foreign_blocks);
        assert_tidy();
        if (!failed) {
            assert_true(nth > 3);
            return;
        }
    }
}

static int measure(void)
{
    return measure_despite_faults(BASIC_EVENTS ",task-clock",
                                  OPTIONS(.flags = HWTALLY_ALLOW_MISSING));
}

TEST(a_measurement_fails_cleanly)
{
    FOR_EACH (machine, "m1", "m4,gen=B,db=xml", "intel", "m1,user") {
        boot("%s", *machine);
        sweep(measure, 0);
    }
}

TEST(the_kperfdata_fallback_fails_cleanly)
{
    boot("m4,db=none");
    sweep(measure, 1);
}

static int use_what_is_behind_a_handle(void)
{
    static hwtally_snapshot cpus[8];
    const hwtally_kperfdata *kperfdata;
    uint32_t layout;
    int code = try_begin("branches", NULL);
    if (!code)
        code = hwtally_read_cpus(counters, cpus, LENGTH(cpus), NULL, &err);
    if (!code)
        code = hwtally_counters_kperfdata(counters, &kperfdata, &err);
    if (!code)
        code = hwtally_kpep_event_layout(kperfdata, NULL, &layout, &err);
    close_handle();
    return code;
}

TEST(the_calls_of_apple_h_fail_cleanly)
{
    boot("m1");
    sweep(use_what_is_behind_a_handle, 0);
}

TEST(reading_and_stopping_allocate_nothing)
{
    boot("m1");
    begin(BASIC_EVENTS ",task-clock", NULL);
    unsigned long calls = failing_alloc_calls();
    end();
    assert_ok(hwtally_stop(counters, &err));
    assert_int_equal(failing_alloc_calls(), calls);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_measurement_fails_cleanly),
        cmocka_unit_test(the_kperfdata_fallback_fails_cleanly),
        cmocka_unit_test(the_calls_of_apple_h_fail_cleanly),
        cmocka_unit_test(reading_and_stopping_allocate_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, shut_down) != 0;
}
