/* Another root process, which macOS lets overwrite the counters at any moment. */
#include "mac.h"

static void assert_disturbed_until_restarted(void)
{
    work(1);
    assert_fails(try_end(), HWTALLY_ERR_DISTURBED, "another process");
    assert_int_equal(values[0].status, HWTALLY_UNAVAILABLE);
    assert_fails(hwtally_stop(counters, &err), HWTALLY_ERR_DISTURBED, "another process");
    assert_fails(hwtally_delta(counters, &before, &after, values, LENGTH(values), &err),
                 HWTALLY_ERR_DISTURBED, "");
    assert_tidy();
    assert_ok(hwtally_start(counters, &err));
    assert_counts(counters);
}

TEST(changed_classes_spoil_the_measurement)
{
    FOR_EACH (kernel, EACH_KERNEL) {
        FOR_EACH (change, "other-counting=0", "other-counting=1", "other-thread-counting=0",
                  "other-thread-counting=1", "other-thread-counting=2") {
            boot("%s", *kernel);
            begin(BASIC_EVENTS, NULL);
            xnu_set(*change);
            assert_disturbed_until_restarted();
        }
    }
}

TEST(another_event_on_our_counter_spoils_the_measurement)
{
    FOR_EACH (chip, "m4", "m4,gen=B", "intel") {
        boot("%s", *chip);
        begin(BASIC_EVENTS, NULL);
        xnu_set("other-config=L1D_CACHE_MISS_LD:L1D_CACHE_MISS_LD");
        assert_disturbed_until_restarted();
    }
}

TEST(our_events_cleared_for_another_elsewhere_spoil_the_measurement)
{
    FOR_EACH (chip, "m1", "m1,gen=B") {
        boot("%s", *chip);
        begin(BASIC_EVENTS, NULL);
        assert_int_equal(state_now().config[0], 0);
        xnu_set("other-config=L1D_CACHE_MISS_LD");
        assert_disturbed_until_restarted();
    }
}

TEST(an_event_added_beside_ours_does_no_harm)
{
    boot("m4");
    begin("branches", NULL);
    xnu_set("other-config=INST_BRANCH:L1D_CACHE_MISS_LD");
    assert_counts(counters);
}

TEST(a_disturbance_first_seen_by_stop_spoils_later_deltas)
{
    boot("m4");
    begin(BASIC_EVENTS, NULL);
    xnu_set("other-config=L1D_CACHE_MISS_LD");
    hwtally_read(counters, &after);
    assert_fails(hwtally_stop(counters, &err), HWTALLY_ERR_DISTURBED, "reprogrammed");
    assert_fails(hwtally_delta(counters, &before, &after, values, LENGTH(values), &err),
                 HWTALLY_ERR_DISTURBED, "");
}

TEST(nobody_joins_a_disturbed_lease)
{
    hwtally_counters *second;
    boot("m4");
    begin("branches", NULL);
    xnu_set("other-config=L1D_CACHE_MISS_LD");
    assert_ok(hwtally_open(&second, "branches", NULL, &err));
    assert_fails(hwtally_start(second, &err), HWTALLY_ERR_DISTURBED, "reprogrammed");
    hwtally_close(second);
}

TEST(a_count_that_goes_backwards_is_not_given)
{
    boot("m4,gen=B");
    begin("cycles,branches", NULL);
    work(1000);
    hwtally_read(counters, &before);
    /* A restart with the same events shows nowhere but in the sums, which it zeroes. */
    xnu_set("other-counting=0,other-counting=3");
    work(1);
    end();
    assert_exact(values[0], per_round("cycles"));
    assert_unavailable(values[1], "backwards");
}

TEST(a_tool_that_only_traces_is_no_obstacle)
{
    boot("m1,other-ktrace");
    assert_measures(BASIC_EVENTS);
    assert_tidy();
}

TEST(no_interference_between_any_two_calls_gives_a_wrong_count)
{
    FOR_EACH (chip, "m1", "m4,gen=B", "intel") {
        FOR_EACH (deed, "other-force", "other-ktrace", "other-config=L1D_CACHE_MISS_LD",
                  "other-counting=0", "other-thread-counting=0", "other-thread-counting=1") {
            unsigned nth = 0;
            do {
                boot("%s,at=*:%u:%s", *chip, ++nth, *deed);
                int code = measure_despite_faults(BASIC_EVENTS, NULL);
                assert_true(!code || code == HWTALLY_ERR_BUSY || code == HWTALLY_ERR_DISTURBED);
                int holder = state_now().force_pid;
                assert_true(holder == 0 || holder == XNU_OTHER_PID);
            } while (xnu_faults_fired());
            assert_true(nth > 30);
        }
    }
}

TEST(losing_the_race_for_the_force_flag_writes_nothing)
{
    boot("m1,at=kpc.force_all_ctrs/w:1:other-force");
    assert_fails(try_begin(BASIC_EVENTS, NULL), HWTALLY_ERR_BUSY, "another process");
    xnu_set("other-exit");
    assert_tidy();
}

TEST(an_event_that_differs_only_in_its_unit_mask_is_another_event)
{
    boot("intel");
    begin("branches", NULL);
    xnu_set("other-config=BR_INST_RETIRED.NEAR_TAKEN");
    assert_disturbed_until_restarted();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(changed_classes_spoil_the_measurement),
        cmocka_unit_test(another_event_on_our_counter_spoils_the_measurement),
        cmocka_unit_test(our_events_cleared_for_another_elsewhere_spoil_the_measurement),
        cmocka_unit_test(an_event_added_beside_ours_does_no_harm),
        cmocka_unit_test(a_disturbance_first_seen_by_stop_spoils_later_deltas),
        cmocka_unit_test(nobody_joins_a_disturbed_lease),
        cmocka_unit_test(a_count_that_goes_backwards_is_not_given),
        cmocka_unit_test(a_tool_that_only_traces_is_no_obstacle),
        cmocka_unit_test(no_interference_between_any_two_calls_gives_a_wrong_count),
        cmocka_unit_test(losing_the_race_for_the_force_flag_writes_nothing),
        cmocka_unit_test(an_event_that_differs_only_in_its_unit_mask_is_another_event),
    };
    return cmocka_run_group_tests(tests, NULL, shut_down) != 0;
}
