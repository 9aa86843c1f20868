/* What people have seen real Macs do. */
#include "mac.h"

#include <string.h>

TEST(a_stalled_counter_gives_no_zero)
{
    boot("m5-pro,miscount=0:INST_BRANCH");
    begin(BASIC_EVENTS, NULL);
    work(1);
    end();
    assert_unavailable(values[2], "stayed at 0");
    assert_exact(values[3], per_round("branch-misses"));
}

TEST(a_zero_that_may_be_true_is_doubted_only_after_a_long_run)
{
    boot("m5-pro");
    begin("branch-misses", NULL);
    xnu_do("instructions", 99999999);
    end();
    assert_exact(values[0], 0);
    xnu_do("instructions", 1);
    end();
    assert_int_equal(values[0].status, HWTALLY_ESTIMATED);
    assert_non_null(strstr(values[0].reason, "stall"));
}

TEST(a_cpu_may_run_no_user_code)
{
    static hwtally_snapshot first[8], second[8];
    boot("m5-pro");
    begin("branches", NULL);
    assert_ok(hwtally_read_cpus(counters, first, 8, NULL, &err));
    xnu_do_in_kernel("instructions", 5000);
    assert_ok(hwtally_read_cpus(counters, second, 8, NULL, &err));
    for (size_t cpu = 0; cpu < 8; cpu++) {
        assert_ok(hwtally_delta(counters, &first[cpu], &second[cpu], values, 1, &err));
        assert_exact(values[0], 0);
    }
}

TEST(a_read_that_another_process_spoils_is_not_called_our_bug)
{
    boot("intel");
    begin(BASIC_EVENTS, NULL);
    xnu_fail("kpc.thread_counters", XNU_EINVAL, 1, 1);
    assert_fails(try_end(), HWTALLY_ERR_DISTURBED, "other profilers");
}

TEST(a_kernel_with_no_list_for_its_chip_needs_an_update)
{
    boot("m4-max,no-allow-list");
    assert_fails(try_begin("branches", NULL), HWTALLY_ERR_REFUSED, "no list of allowed events");
    assert_null(strstr(err.remedy, "another event"));
    assert_tidy();
    begin(BASIC_EVENTS, OPTIONS(.flags = HWTALLY_ALLOW_MISSING));
    work(1);
    end();
    assert_exact(values[0], per_round("cycles"));
    assert_unavailable(values[3], "no list");
    assert_non_null(strstr(values[3].remedy, "update macOS"));

    boot("m4-max,refuse=INST_BRANCH");
    assert_fails(try_begin("branches", NULL), HWTALLY_ERR_REFUSED, "another event");
    assert_tidy();
}

TEST(selectors_left_on_show_are_not_taken_for_anothers_settings)
{
    boot("m4,gen=B");
    assert_measures(BASIC_EVENTS);
    bool is_any_left = false;
    for (size_t word = 0; word < XNU_MAX_COUNTERS; word++)
        is_any_left |= state_now().live_config[word] != 0;
    assert_true(is_any_left);
    begin("cycles", OPTIONS(.backend = HWTALLY_BACKEND_KPC));
    assert_counts(counters);
    close_handle();
    assert_tidy();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stalled_counter_gives_no_zero),
        cmocka_unit_test(a_zero_that_may_be_true_is_doubted_only_after_a_long_run),
        cmocka_unit_test(a_cpu_may_run_no_user_code),
        cmocka_unit_test(a_read_that_another_process_spoils_is_not_called_our_bug),
        cmocka_unit_test(a_kernel_with_no_list_for_its_chip_needs_an_update),
        cmocka_unit_test(selectors_left_on_show_are_not_taken_for_anothers_settings),
    };
    return cmocka_run_group_tests(tests, NULL, shut_down) != 0;
}
