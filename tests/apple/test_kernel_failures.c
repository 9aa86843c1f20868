/* Each kernel call from open to close fails in turn. */
#include "mac.h"

static const int errors[] = {XNU_EPERM,  XNU_EBUSY,  XNU_EINVAL, XNU_ENOENT,
                             XNU_ENOMEM, XNU_EACCES, XNU_ENOTSUP};

/* Returns how many calls there were. */
static unsigned sweep(const char *events, const hwtally_options *options, int error)
{
    int descriptor = lowest_free_descriptor();
    for (unsigned nth = 1;; nth++) {
        uint64_t fired = xnu_faults_fired();
        xnu_fail_nth(nth, error);
        int code = measure_despite_faults(events, options);
        xnu_set("clear");
        assert_tidy();
        assert_int_equal(lowest_free_descriptor(), descriptor);
        if (xnu_faults_fired() == fired) {
            assert_ok(code);
            return nth - 1;
        }
    }
}

TEST(one_failure_with_kpc_leaves_nothing_behind)
{
    FOR_EACH (machine, EACH_KERNEL, "m1,leftovers", "m4,gen=B,leftovers", "intel,leftovers",
              "m4,db=none", "m1,kperf=no-optional") {
        boot("%s", *machine);
        for (size_t i = 0; i < LENGTH(errors); i++) {
            hwtally_options options = with_flags(i % 2 ? HWTALLY_ALLOW_MISSING : 0);
            assert_true(sweep(BASIC_EVENTS ",task-clock", &options, errors[i]) > 30);
        }
    }
}

TEST(one_failure_beside_a_refused_event_leaves_nothing_behind)
{
    FOR_EACH (chip, "m1", "m4,gen=B") {
        boot("%s,refuse=INST_BRANCH", *chip);
        for (size_t i = 0; i < LENGTH(errors); i++)
            assert_true(sweep(BASIC_EVENTS, OPTIONS(.flags = HWTALLY_ALLOW_MISSING), errors[i]) >
                        30);
    }
}

TEST(one_failure_without_root_gives_no_wrong_count)
{
    FOR_EACH (machine, "m1", "m6", "m1,macos=12", "intel") {
        boot("%s,user", *machine);
        for (size_t i = 0; i < LENGTH(errors); i++)
            for (uint32_t scope = HWTALLY_SCOPE_THREAD; scope <= HWTALLY_SCOPE_PROCESS; scope++)
                assert_true(sweep("cycles,instructions,task-clock", OPTIONS(.scope = scope),
                                  errors[i]) > 5);
    }
}

TEST(once_a_lasting_failure_ends_the_next_run_cleans_up)
{
    FOR_EACH (kernel, EACH_KERNEL) {
        boot("%s", *kernel);
        for (unsigned nth = 1;; nth++) {
            uint64_t fired = xnu_faults_fired();
            xnu_fail("*", XNU_EPERM, nth, XNU_ALWAYS);
            int code = measure_despite_faults(BASIC_EVENTS, NULL);
            xnu_set("clear");
            if (xnu_faults_fired() == fired)
                break;
            assert_int_not_equal(code, HWTALLY_OK);
            assert_measures(BASIC_EVENTS);
            assert_tidy();
        }
        assert_true(xnu_faults_fired() > 30);
    }
}

TEST(stop_tries_every_step_and_reports_the_one_that_failed)
{
    FOR_EACH (call, "kpc.thread_counting/w", "kpc.counting/w", "kpc.config/w", "kpc.period/w",
              "kpc.actionid/w") {
        boot("m1");
        begin(BASIC_EVENTS, NULL);
        xnu_fail(*call, XNU_EINVAL, 1, XNU_ALWAYS);
        assert_fails(hwtally_stop(counters, &err), HWTALLY_ERR_SYSTEM, "doctor --reset");
        struct xnu_state left = state_now();
        assert_int_equal(left.force_pid, 0);
        assert_true((left.thread_counting != 0) + (left.counting != 0) + (left.config[3] != 0) <=
                    1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_failure_with_kpc_leaves_nothing_behind),
        cmocka_unit_test(one_failure_beside_a_refused_event_leaves_nothing_behind),
        cmocka_unit_test(one_failure_without_root_gives_no_wrong_count),
        cmocka_unit_test(once_a_lasting_failure_ends_the_next_run_cleans_up),
        cmocka_unit_test(stop_tries_every_step_and_reports_the_one_that_failed),
    };
    return cmocka_run_group_tests(tests, NULL, shut_down) != 0;
}
