/* Opening, starting, stopping and closing. */
#include "contract.h"

static void open_stopped(void)
{
    close_handle();
    assert_ok(hwtally_open(&counters, all_events, &rig.options, &err));
}

static void assert_totals_worth(unsigned units)
{
    hwtally_read(counters, &after);
    assert_ok(hwtally_totals(counters, &after, values, event_count, &err));
    assert_all_worth(values, units);
}

TEST(a_new_handle_is_stopped_and_holds_nothing)
{
    open_stopped();
    assert_false(hwtally_is_running(counters));
    rig_assert_idle();
    assert_ok(hwtally_stop(counters, &err));
    assert_int_equal(hwtally_read(counters, &after), HWTALLY_ERR_NOT_RUNNING);
    assert_fails(hwtally_totals(counters, &after, values, event_count, &err),
                 HWTALLY_ERR_NOT_RUNNING, "hwtally_start");
}

TEST(a_second_start_changes_nothing)
{
    begin(all_events, &rig.options);
    rig_work(1);
    assert_ok(hwtally_start(counters, &err));
    assert_true(hwtally_is_running(counters));
    rig_work(2);
    end();
    assert_all_worth(values, 3);
    assert_totals_worth(3);

    assert_ok(hwtally_stop(counters, &err));
    assert_false(hwtally_is_running(counters));
    rig_assert_idle();
}

TEST(a_second_stop_leaves_other_handles_counting)
{
    begin(all_events, &rig.options);
    hwtally_counters *other = started(rig.events[0].name, &rig.options);
    assert_ok(hwtally_stop(other, &err));
    assert_ok(hwtally_stop(other, &err));
    hwtally_close(other);
    rig_work(1);
    end();
    assert_all_worth(values, 1);
}

TEST(each_start_counts_from_zero)
{
    open_stopped();
    for (unsigned round = 0; round < 4; round++) {
        rig_work(1);
        assert_ok(hwtally_start(counters, &err));
        rig_work(1 + round % 2);
        assert_totals_worth(1 + round % 2);
        assert_ok(hwtally_stop(counters, &err));
        rig_assert_idle();
    }
}

TEST(a_handle_can_be_started_any_number_of_times)
{
    open_stopped();
    for (unsigned round = 0; round < 300; round++) {
        assert_ok(hwtally_start(counters, &err));
        assert_ok(hwtally_stop(counters, &err));
    }
    assert_ok(hwtally_start(counters, &err));
    assert_still_counts();
}

TEST(a_failed_start_rolls_back)
{
    unsigned failed_starts = 0;
    bool call_failed = true;
    for (unsigned nth = 1; call_failed; nth++) {
        open_stopped();
        if (!rig_fail_call(nth))
            skip();
        int code = hwtally_start(counters, &err);
        call_failed = rig_call_failed();
        assert_explained(code);
        if (code != HWTALLY_OK) {
            failed_starts++;
            assert_false(hwtally_is_running(counters));
            assert_int_equal(hwtally_read(counters, &after), HWTALLY_ERR_NOT_RUNNING);
            rig_assert_idle();
            assert_ok(hwtally_start(counters, &err));
        }
        assert_still_counts();
    }
    assert_true(failed_starts > 0);
}

TEST(a_failed_stop_still_stops)
{
    bool call_failed = true;
    for (unsigned nth = 1; call_failed; nth++) {
        begin(all_events, &rig.options);
        if (!rig_fail_call(nth))
            skip();
        int code = hwtally_stop(counters, &err);
        call_failed = rig_call_failed();
        assert_explained(code);
        assert_false(hwtally_is_running(counters));
        assert_int_equal(hwtally_read(counters, &after), HWTALLY_ERR_NOT_RUNNING);
        if (code == HWTALLY_OK)
            rig_assert_idle();
        /* The step that failed may have left its mark. */
        assert_int_equal(boot_rig(NULL), 0);
    }
}

TEST(closing_a_running_handle_stops_it)
{
    begin(all_events, &rig.options);
    close_handle();
    rig_assert_released();
    begin(all_events, &rig.options);
    assert_still_counts();
}

TEST(a_handle_outlives_one_that_started_before_it)
{
    hwtally_counters *first = started(all_events, &rig.options);
    int code = try_begin(rig.events[0].name, &rig.options);
    rig_work(1);
    hwtally_close(first);
    assert_ok(code);
    rig_work(2);
    end();
    assert_worth(values[0], &rig.events[0], 3);
}

TEST(restore_gives_the_machine_back)
{
    begin(all_events, &rig.options);
    hwtally_restore();
    if (rig.holds_the_machine) {
        rig_assert_idle();
        assert_fails(try_end(), HWTALLY_ERR_DISTURBED, NULL);
        assert_fails(hwtally_stop(counters, &err), HWTALLY_ERR_DISTURBED, NULL);
        assert_ok(hwtally_start(counters, &err));
    }
    assert_still_counts();
}

int run_lifecycle_tests(void)
{
    const struct CMUnitTest tests[] = {
        CONTRACT_TEST(a_new_handle_is_stopped_and_holds_nothing),
        CONTRACT_TEST(a_second_start_changes_nothing),
        CONTRACT_TEST(a_second_stop_leaves_other_handles_counting),
        CONTRACT_TEST(each_start_counts_from_zero),
        CONTRACT_TEST(a_handle_can_be_started_any_number_of_times),
        CONTRACT_TEST(a_failed_start_rolls_back),
        CONTRACT_TEST(a_failed_stop_still_stops),
        CONTRACT_TEST(closing_a_running_handle_stops_it),
        CONTRACT_TEST(a_handle_outlives_one_that_started_before_it),
        CONTRACT_TEST(restore_gives_the_machine_back),
    };
    return cmocka_run_group_tests_name(rig.name, tests, NULL, NULL);
}
