/* Fitting events on the counters: groups, pinning, and taking turns. */
#include "scripted.h"

#define MULTIPLEX OPTIONS(.flags = HWTALLY_ALLOW_MULTIPLEX)

static void assert_does_not_fit(const char *events, const hwtally_options *options)
{
    assert_fails(try_begin(events, options), HWTALLY_ERR_TOO_MANY, "do not fit");
    assert_int_equal(perf_model_used().enabled_events, 0);
}

TEST(values_come_in_the_order_requested)
{
    boot("intel-server");
    begin("branches,page-faults,cycles,task-clock,instructions", NULL);
    PERF_MODEL_RUN(.ns = 700, .does = {{"cycles", 2100},
                                       {"instructions", 12766912345678},
                                       {"branches", 400},
                                       {"page-faults", 3}});
    end();
    assert_exact(values[0], 400);
    assert_exact(values[1], 3);
    assert_exact(values[2], 2100);
    assert_exact(values[3], 700);
    assert_exact(values[4], 12766912345678);
    assert_coverage(values[0], 1);
    assert_false(values[0].has_core_split);
}

TEST(every_counter_can_be_used)
{
    boot("intel-server");
    begin("r1001,r1002,r1003,r1004,cycles,instructions,ref-cycles", NULL);
    do_raw_events(4, 1000);
    PERF_MODEL_RUN(.ns = 10, .does = {{"cycles", 30}, {"instructions", 70}, {"ref-cycles", 25}});
    end();
    assert_exact(values[0], 100);
    assert_exact(values[3], 400);
    assert_exact(values[4], 30);
    assert_exact(values[5], 70);
    assert_exact(values[6], 25);
}

TEST(one_event_too_many_is_refused)
{
    boot("intel-server");
    assert_fails(try_begin(raw_events(5), NULL), HWTALLY_ERR_TOO_MANY, NULL);
    assert_int_equal(perf_model_used().enabled_events, 0);
}

TEST(a_group_that_opens_but_cannot_run_is_refused)
{
    boot("arm-server");
    begin(raw_events(6), NULL);
    assert_does_not_fit(raw_events(7), NULL);
}

TEST(a_group_that_opens_but_cannot_run_is_split_if_turns_are_allowed)
{
    boot("arm-server");
    perf_model_set(PERF_MODEL_ROTATION_NS, 100);
    begin(raw_events(7), MULTIPLEX);
    do_raw_events(7, 7000);
    end();
    for (size_t i = 0; i < 7; i++) {
        assert_value(values[i], HWTALLY_ESTIMATED, 700 * (i + 1));
        assert_coverage(values[i], 6.0 / 7);
    }
}

TEST(a_braced_group_that_never_runs_gives_no_number)
{
    boot("arm-server");
    assert_does_not_fit("{r1001,r1002,r1003,r1004,r1005,r1006,r1007}", MULTIPLEX);
}

TEST(the_watchdog_is_named_when_it_holds_a_needed_counter)
{
    boot("amd-server");
    perf_model_set(PERF_MODEL_WATCHDOG, 1);
    begin(raw_events(5), NULL);
    assert_does_not_fit(raw_events(6), NULL);
    assert_contains(err.cause, "nmi_watchdog");
}

TEST(events_take_turns_around_the_watchdog)
{
    boot("amd-server");
    perf_model_set(PERF_MODEL_WATCHDOG, 1);
    perf_model_set(PERF_MODEL_ROTATION_NS, 100);
    begin(raw_events(6), MULTIPLEX);
    do_raw_events(6, 6000);
    end();
    for (size_t i = 0; i < 6; i++)
        assert_value(values[i], HWTALLY_ESTIMATED, 600 * (i + 1));
}

TEST(counters_held_by_another_program_are_busy)
{
    boot("intel-server");
    perf_model_set(PERF_MODEL_TAKEN_COUNTERS, 4);
    assert_fails(try_begin("branches", NULL), HWTALLY_ERR_BUSY, NULL);
    assert_int_equal(perf_model_used().enabled_events, 0);
}

TEST(rivals_for_one_counter_are_refused_in_either_order)
{
    boot("intel-server");
    assert_fails(try_begin("r148,r2a3", NULL), HWTALLY_ERR_TOO_MANY, NULL);
    assert_fails(try_begin("r2a3,r148", NULL), HWTALLY_ERR_TOO_MANY, NULL);

    boot("asahi-m1");
    assert_does_not_fit("r97,r9a", NULL);
    assert_does_not_fit("r9a,r97", NULL);
}

TEST(rivals_for_one_counter_take_turns_in_either_order)
{
    for (size_t first = 0; first < 2; first++) {
        boot("intel-server");
        perf_model_set(PERF_MODEL_ROTATION_NS, 100);
        begin(first == 0 ? "r148,r2a3" : "r2a3,r148", MULTIPLEX);
        PERF_MODEL_RUN(.ns = 1000, .does = {{"r148", 5000}, {"r2a3", 7000}});
        end();
        assert_value(values[first], HWTALLY_ESTIMATED, 5000);
        assert_value(values[1 - first], HWTALLY_ESTIMATED, 7000);
    }
}

/* Apple's driver gives each event the first free counter. r8d, rcb and rbf need counters 5 to 7,
 * and the fourth of the others would take 5. */
TEST(first_fit_placement_does_not_make_order_matter)
{
    static const char *const lists[] = {"r8d,rcb,rbf,r10,r11,r12,r13",
                                        "r10,r11,r12,r13,r8d,rcb,rbf",
                                        "r10,r8d,r11,r12,rcb,r13,rbf"};
    for (size_t i = 0; i < LENGTH(lists); i++) {
        boot("asahi-m1");
        begin(lists[i], NULL);
        PERF_MODEL_RUN(.ns = 1000, .does = {{"rbf", 17}, {"r13", 19}});
        end();
        assert_exact(values[(size_t)hwtally_event_index(counters, "rbf")], 17);
        assert_exact(values[(size_t)hwtally_event_index(counters, "r13")], 19);
    }
}

/* The one way: cycles and instructions on 0 and 1, r97 on 7, r8d and rcb on 5 and 6. */
TEST(all_ten_counters_of_an_m1_can_be_used)
{
    boot("asahi-m1");
    begin("cycles,instructions,r10,r11,r12,r13,r14,r8d,rcb,r97", NULL);
    PERF_MODEL_RUN(.ns = 1000, .does = {{"r14", 17}, {"r97", 19}});
    end();
    assert_exact(values[6], 17);
    assert_exact(values[9], 19);
}

TEST(a_third_of_the_time_is_scaled_by_three)
{
    boot("intel-server");
    perf_model_set(PERF_MODEL_TAKEN_COUNTERS, 3);
    perf_model_set(PERF_MODEL_ROTATION_NS, 100);
    begin("branches,branch-misses,l1i-misses", MULTIPLEX);
    PERF_MODEL_RUN(.ns = 300, .does = {{"branches", 3000}});
    end();
    assert_value(values[0], HWTALLY_ESTIMATED, 3000);
    assert_coverage(values[0], 1.0 / 3);
}

/* Scaling each snapshot and then subtracting would mix the earlier rate into the region. */
TEST(a_region_is_scaled_by_its_own_times)
{
    boot("intel-server");
    perf_model_set(PERF_MODEL_ROTATION_NS, 100);
    begin("r148,r2a3", MULTIPLEX);
    PERF_MODEL_RUN(.ns = 150, .does = {{"r148", 900000}});
    hwtally_read(counters, &before);
    PERF_MODEL_RUN(.ns = 200, .does = {{"r148", 600}});
    end();
    assert_value(values[0], HWTALLY_ESTIMATED, 600);
    assert_coverage(values[0], 0.5);
}

TEST(scaling_a_long_run_does_not_overflow)
{
    boot("intel-server");
    perf_model_set(PERF_MODEL_ROTATION_NS, 100000000000);
    begin("r148,r2a3", MULTIPLEX);
    PERF_MODEL_RUN(.ns = 4000000000000, .does = {{"r148", 12000000000000}});
    end();
    assert_between(values[0], HWTALLY_ESTIMATED, 11999999999999, 12000000000001);
}

TEST(an_event_whose_turn_never_came_is_not_zero)
{
    boot("intel-server");
    begin("r148,r2a3", MULTIPLEX);
    PERF_MODEL_RUN(.ns = 1000, .does = {{"r148", 50}, {"r2a3", 50}});
    end();
    size_t lucky = values[0].status == HWTALLY_UNAVAILABLE;
    assert_exact(values[lucky], 50);
    assert_unavailable(values[1 - lucky], "never got a turn");
}

TEST(events_that_fit_stay_exact_when_turns_are_allowed)
{
    boot("intel-server");
    perf_model_set(PERF_MODEL_ROTATION_NS, 100);
    begin(raw_events(4), MULTIPLEX);
    do_raw_events(4, 1000);
    end();
    for (size_t i = 0; i < 4; i++)
        assert_exact(values[i], 100 * (i + 1));
}

/* Bursts make the estimates wrong, but equally wrong for events that were counted together. */
TEST(braced_events_are_counted_at_the_same_time)
{
    boot("intel-server");
    perf_model_set(PERF_MODEL_ROTATION_NS, 100);
    begin("r1001,r1002,{branches,branch-misses},r1003,r1004,r1005", MULTIPLEX);
    for (uint64_t burst = 1; burst <= 42; burst++)
        PERF_MODEL_RUN(.ns = 100, .does = {{"branches", 1000 * burst * burst},
                                           {"branch-misses", 1000 * burst * burst}});
    end();
    assert_true(values[2].count > 0);
    assert_value(values[2], HWTALLY_ESTIMATED, values[3].count);
}

TEST(a_braced_group_too_large_for_the_counters_is_never_split)
{
    boot("intel-server");
    assert_fails(try_begin("{r1001,r1002,r1003,r1004,r1005}", MULTIPLEX), HWTALLY_ERR_TOO_MANY,
                 NULL);
}

TEST(software_events_stay_exact_while_others_take_turns)
{
    boot("intel-server");
    perf_model_set(PERF_MODEL_ROTATION_NS, 100);
    begin("r148,page-faults,r2a3,task-clock", MULTIPLEX);
    PERF_MODEL_RUN(.ns = 1000, .does = {{"page-faults", 7}});
    end();
    assert_exact(values[1], 7);
    assert_exact(values[3], 1000);
}

TEST(sixty_four_events_take_turns)
{
    static const char *const machines[] = {"intel-server", "intel-hybrid", "arm-server"};
    for (size_t machine = 0; machine < LENGTH(machines); machine++) {
        boot(machines[machine]);
        perf_model_set(PERF_MODEL_ROTATION_NS, 100);
        begin(raw_events(64), MULTIPLEX);
        do_raw_events(64, 6400);
        end();
        for (size_t i = 0; i < 64; i++)
            assert_value(values[i], HWTALLY_ESTIMATED, 640 * (i + 1));
    }
    assert_fails(try_begin(raw_events(64), NULL), HWTALLY_ERR_TOO_MANY, NULL);
    assert_fails(try_begin(raw_events(65), MULTIPLEX), HWTALLY_ERR_LIMIT, NULL);
}

TEST(a_pinned_group_that_loses_its_counters_gives_no_stale_value)
{
    for (uint32_t method = HWTALLY_READ_SYSCALL; method <= HWTALLY_READ_DIRECT; method++) {
        boot("intel-server");
        begin("branches,cycles", OPTIONS(.read_method = method));
        perf_model_do("branches", 100);
        end();
        assert_exact(values[0], 100);

        perf_model_set(PERF_MODEL_TAKEN_COUNTERS, 4);
        perf_model_do("branches", 100);
        assert_int_not_equal(hwtally_read(counters, &after), HWTALLY_OK);
        assert_fails(try_end(), HWTALLY_ERR_BUSY, "something else");
        assert_int_equal(values[0].status, HWTALLY_UNAVAILABLE);
        assert_int_equal(values[1].status, HWTALLY_UNAVAILABLE);
    }
}

TEST(starting_again_recovers_a_pinned_group)
{
    boot("intel-server");
    begin("branches", NULL);
    perf_model_set(PERF_MODEL_TAKEN_COUNTERS, 4);
    perf_model_set(PERF_MODEL_TAKEN_COUNTERS, 0);
    assert_fails(try_end(), HWTALLY_ERR_BUSY, "something else");

    hwtally_stop(counters, NULL);
    assert_ok(hwtally_start(counters, &err));
    hwtally_read(counters, &before);
    perf_model_do("branches", 100);
    end();
    assert_exact(values[0], 100);
}

TEST(a_second_handle_cannot_push_out_the_first)
{
    boot("intel-server");
    begin(raw_events(3), NULL);

    hwtally_counters *second;
    assert_fails(hwtally_open(&second, "branches,branch-misses", NULL, &err), HWTALLY_ERR_TOO_MANY,
                 "free counters");

    do_raw_events(3, 1000);
    end();
    assert_exact(values[2], 300);
}

TEST(counters_taken_since_the_open_fail_the_start)
{
    boot("intel-server");
    assert_ok(hwtally_open(&counters, "branches,page-faults", NULL, &err));
    perf_model_set(PERF_MODEL_TAKEN_COUNTERS, 4);
    assert_fails(hwtally_start(counters, &err), HWTALLY_ERR_BUSY, NULL);
    assert_int_equal(perf_model_used().enabled_events, 0);
    assert_false(hwtally_is_running(counters));
    perf_model_set(PERF_MODEL_TAKEN_COUNTERS, 0);
    assert_ok(hwtally_start(counters, &err));
}

TEST(a_stopped_handle_holds_no_counter)
{
    boot("intel-server");
    assert_ok(hwtally_open(&counters, "branches,page-faults", NULL, &err));
    for (uint64_t round = 1; round <= 3; round++) {
        assert_int_equal(perf_model_used().enabled_events, 0);
        perf_model_do("branches", 999);
        assert_ok(hwtally_start(counters, &err));
        perf_model_do("branches", round);
        hwtally_read(counters, &after);
        assert_ok(hwtally_stop(counters, &err));
        assert_ok(hwtally_totals(counters, &after, values, 2, &err));
        assert_exact(values[0], round);
    }
}

TEST(a_group_that_can_never_fit_may_be_missing_and_spares_the_rest)
{
    boot("intel-server");
    begin("cycles,{r1001,r1002,r1003,r1004,r1005},instructions",
          OPTIONS(.flags = HWTALLY_ALLOW_MULTIPLEX | HWTALLY_ALLOW_MISSING));
    PERF_MODEL_RUN(.ns = 10, .does = {{"cycles", 30}, {"instructions", 70}});
    end();
    assert_exact(values[0], 30);
    for (size_t i = 1; i <= 5; i++)
        assert_unavailable(values[i], "do not fit");
    assert_exact(values[6], 70);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRIPTED_TEST(values_come_in_the_order_requested),
        SCRIPTED_TEST(every_counter_can_be_used),
        SCRIPTED_TEST(one_event_too_many_is_refused),
        SCRIPTED_TEST(a_group_that_opens_but_cannot_run_is_refused),
        SCRIPTED_TEST(a_group_that_opens_but_cannot_run_is_split_if_turns_are_allowed),
        SCRIPTED_TEST(a_braced_group_that_never_runs_gives_no_number),
        SCRIPTED_TEST(the_watchdog_is_named_when_it_holds_a_needed_counter),
        SCRIPTED_TEST(events_take_turns_around_the_watchdog),
        SCRIPTED_TEST(counters_held_by_another_program_are_busy),
        SCRIPTED_TEST(rivals_for_one_counter_are_refused_in_either_order),
        SCRIPTED_TEST(rivals_for_one_counter_take_turns_in_either_order),
        SCRIPTED_TEST(first_fit_placement_does_not_make_order_matter),
        SCRIPTED_TEST(all_ten_counters_of_an_m1_can_be_used),
        SCRIPTED_TEST(a_third_of_the_time_is_scaled_by_three),
        SCRIPTED_TEST(a_region_is_scaled_by_its_own_times),
        SCRIPTED_TEST(scaling_a_long_run_does_not_overflow),
        SCRIPTED_TEST(an_event_whose_turn_never_came_is_not_zero),
        SCRIPTED_TEST(events_that_fit_stay_exact_when_turns_are_allowed),
        SCRIPTED_TEST(braced_events_are_counted_at_the_same_time),
        SCRIPTED_TEST(a_braced_group_too_large_for_the_counters_is_never_split),
        SCRIPTED_TEST(software_events_stay_exact_while_others_take_turns),
        SCRIPTED_TEST(sixty_four_events_take_turns),
        SCRIPTED_TEST(a_pinned_group_that_loses_its_counters_gives_no_stale_value),
        SCRIPTED_TEST(starting_again_recovers_a_pinned_group),
        SCRIPTED_TEST(a_second_handle_cannot_push_out_the_first),
        SCRIPTED_TEST(counters_taken_since_the_open_fail_the_start),
        SCRIPTED_TEST(a_stopped_handle_holds_no_counter),
        cmocka_unit_test(a_group_that_can_never_fit_may_be_missing_and_spares_the_rest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
