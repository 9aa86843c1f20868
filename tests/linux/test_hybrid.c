/* Machines with two kinds of core, and a PMU for each. */
#include "scripted.h"

static const char *const machines[] = {"intel-hybrid", "asahi-m1", "arm-big-little"};
enum { MACHINE_COUNT = LENGTH(machines) };

static void run_on_both_kinds(const char *event)
{
    PERF_MODEL_RUN(.ns = 820, .core = PERF_MODEL_P_CORE, .does = {{event, 820}});
    PERF_MODEL_RUN(.ns = 180, .core = PERF_MODEL_E_CORE, .does = {{event, 90}});
}

static void assert_summed(size_t index)
{
    assert_exact(values[index], 910);
    assert_coverage(values[index], 1);
    assert_true(values[index].has_core_split);
    assert_int_equal(values[index].efficiency_count, 90);
}

TEST(counts_are_summed_and_not_scaled)
{
    for (size_t i = 0; i < MACHINE_COUNT; i++) {
        for (uint32_t flags = 0; flags <= HWTALLY_ALLOW_MULTIPLEX; flags += 2) {
            boot(machines[i]);
            begin("cycles,instructions", OPTIONS(.flags = flags));
            run_on_both_kinds("instructions");
            end();
            assert_exact(values[0], 0);
            assert_summed(1);
        }
    }
}

TEST(a_kind_of_core_that_was_never_visited_takes_nothing_away)
{
    for (size_t i = 0; i < MACHINE_COUNT; i++) {
        for (perf_model_core core = PERF_MODEL_P_CORE; core <= PERF_MODEL_E_CORE; core++) {
            boot(machines[i]);
            PERF_MODEL_RUN(.core = core);
            begin("cycles", NULL);
            perf_model_do("cycles", 500);
            end();
            assert_exact(values[0], 500);
            assert_int_equal(values[0].efficiency_count, core == PERF_MODEL_E_CORE ? 500 : 0);
        }
    }
}

/* The two PMUs are read one after the other, so their times never add up to the nanosecond. */
TEST(the_time_between_two_reads_is_not_taken_for_multiplexing)
{
    for (uint32_t flags = 0; flags <= HWTALLY_ALLOW_MULTIPLEX; flags += 2) {
        for (perf_model_core first = PERF_MODEL_P_CORE; first <= PERF_MODEL_E_CORE; first++) {
            boot("intel-hybrid");
            perf_model_set(PERF_MODEL_READ_NS, 800);
            PERF_MODEL_RUN(.core = first);
            begin("cycles", OPTIONS(.flags = flags));
            PERF_MODEL_RUN(.ns = 500000, .does = {{"cycles", 1000000}});
            PERF_MODEL_RUN(.ns = 500000, .does = {{"cycles", 1000000}},
                           .core =
                               first == PERF_MODEL_P_CORE ? PERF_MODEL_E_CORE : PERF_MODEL_P_CORE);
            end();
            assert_exact(values[0], 2000000);
        }
    }
}

/* Eight events fit an Intel P core, and take turns on the six counters of an E core. */
TEST(turns_on_one_kind_of_core_make_the_sum_an_estimate)
{
    boot("intel-hybrid");
    perf_model_set(PERF_MODEL_ROTATION_NS, 100000);
    begin(raw_events(8), OPTIONS(.flags = HWTALLY_ALLOW_MULTIPLEX));
    do_raw_events(8, 800000);
    PERF_MODEL_RUN(.core = PERF_MODEL_E_CORE);
    do_raw_events(8, 800000);
    end();
    for (size_t i = 0; i < 8; i++) {
        assert_value(values[i], HWTALLY_ESTIMATED, 160000 * (i + 1));
        assert_coverage(values[i], 0.875);
    }
}

TEST(events_must_fit_both_kinds_of_core)
{
    boot("intel-hybrid");
    assert_fails(try_begin(raw_events(8), NULL), HWTALLY_ERR_TOO_MANY, NULL);
}

/* No trial at the start can show this, since the thread is not on the core in question. */
TEST(a_group_that_cannot_run_on_the_other_kind_of_core_is_an_error)
{
    boot("intel-hybrid");
    perf_model_set(PERF_MODEL_TAKEN_COUNTERS, 2);
    begin(raw_events(6), NULL);
    run_on_both_kinds("r1001");
    assert_fails(try_end(), HWTALLY_ERR_BUSY, "something else");
}

TEST(an_event_of_one_kind_of_core_is_a_lower_bound)
{
    static const struct {
        const char *machine, *request, *event;
        uint64_t count;
    } cases[] = {{"intel-hybrid", "l1d-misses", "l1d-misses", 820},
                 {"intel-hybrid", "mem-stores", "mem-stores", 820},
                 {"intel-hybrid", "topdown-retiring", "topdown-retiring", 90},
                 {"intel-hybrid", "cpu_atom/event=0xc4/", "branches", 90},
                 {"arm-big-little", "remote_access", "remote_access", 820}};
    for (size_t i = 0; i < LENGTH(cases); i++) {
        boot(cases[i].machine);
        begin(cases[i].request, NULL);
        run_on_both_kinds(cases[i].event);
        end();
        assert_value(values[0], HWTALLY_PARTIAL, cases[i].count);
        assert_coverage(values[0], cases[i].count == 820 ? 0.82 : 0.18);
    }
}

TEST(an_event_of_one_kind_of_core_is_exact_while_the_thread_stays_there)
{
    boot("intel-hybrid");
    begin("mem-stores,cycles", NULL);
    perf_model_do("mem-stores", 44);
    end();
    assert_exact(values[0], 44);
}

TEST(an_event_of_the_other_kind_of_core_is_not_zero)
{
    boot("intel-hybrid");
    begin("topdown-retiring,cycles", NULL);
    perf_model_do("cycles", 44);
    end();
    assert_unavailable(values[0], "");
    assert_exact(values[1], 44);
}

TEST(raw_codes_and_sysfs_names_go_to_both_pmus)
{
    static const struct {
        const char *machine, *event;
    } cases[] = {{"intel-hybrid", "rc4"},          {"intel-hybrid", "mem-loads"},
                 {"intel-hybrid", "l1i-misses"},   {"asahi-m1", "r8d"},
                 {"arm-big-little", "br_retired"}, {"arm-big-little", "branch-misses"}};
    for (size_t i = 0; i < LENGTH(cases); i++) {
        boot(cases[i].machine);
        begin(cases[i].event, NULL);
        run_on_both_kinds(cases[i].event);
        end();
        assert_summed(0);
    }
}

/* On this kernel a generic event cannot name its PMU, and l1d_cache_refill counts stores too. */
TEST(l1d_misses_need_a_published_name_on_older_arm_kernels)
{
    boot("arm-big-little");
    assert_fails(try_begin("l1d-misses", NULL), HWTALLY_ERR_UNSUPPORTED, "l1d-misses");

    perf_model_write_file(DEVICES "/armv8_cortex_a76/events/l1d_cache_refill_rd", "event=0x42");
    perf_model_write_file(DEVICES "/armv8_cortex_a55/events/l1d_cache_refill_rd", "event=0x42");
    begin("l1d-misses", NULL);
    run_on_both_kinds("r42");
    end();
    assert_summed(0);
}

/* Six events fill an E core, and the seventh exists only there. */
TEST(events_of_one_kind_of_core_must_fit_beside_the_others)
{
    boot("intel-hybrid");
    begin("r1001,r1002,r1003,r1004,r1005,topdown-retiring", NULL);
    assert_fails(try_begin("r1001,r1002,r1003,r1004,r1005,r1006,topdown-retiring", NULL),
                 HWTALLY_ERR_TOO_MANY, NULL);
}

TEST(braces_hold_an_event_of_one_kind_of_core_to_the_others)
{
    boot("intel-hybrid");
    perf_model_set(PERF_MODEL_ROTATION_NS, 100000);
    begin("{branches,mem-stores},r1001,r1002,r1003,r1004,r1005,r1006,r1007,r1008,r1009",
          OPTIONS(.flags = HWTALLY_ALLOW_MULTIPLEX));
    uint64_t counted = 0;
    for (int half_turn = 0; half_turn < 24; half_turn++) {
        hwtally_read(counters, &before);
        PERF_MODEL_RUN(.ns = 50000, .does = {{"branches", 50000}, {"mem-stores", 50000}});
        end();
        assert_coverage(values[1], values[0].coverage);
        assert_int_equal(values[1].count, values[0].count);
        counted += values[0].count;
    }
    assert_in_range(counted, 1, 24 * 50000 - 1);
}

TEST(asahi_says_which_events_it_has_no_name_for)
{
    boot("asahi-m1");
    begin("cycles,branches,l2-misses", OPTIONS(.flags = HWTALLY_ALLOW_MISSING));
    run_on_both_kinds("branches");
    end();
    assert_unavailable(values[1], "");
    assert_unavailable(values[2], "");
}

TEST(software_events_are_counted_once)
{
    boot("intel-hybrid");
    begin("{cycles,page-faults},task-clock", NULL);
    run_on_both_kinds("page-faults");
    end();
    assert_exact(values[1], 910);
    assert_exact(values[2], 1000);
}

TEST(hybrid_machines_read_through_the_kernel)
{
    for (size_t i = 0; i < MACHINE_COUNT; i++) {
        boot(machines[i]);
        perf_model_set(PERF_MODEL_USER_ACCESS, 1);
        begin("cycles", OPTIONS(.read_method = HWTALLY_READ_DIRECT));
        run_on_both_kinds("cycles");
        end();
        assert_summed(0);
        assert_int_equal(described(counters, 0).read_method, HWTALLY_READ_SYSCALL);
        assert_int_equal(perf_model_used().rdpmcs, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRIPTED_TEST(counts_are_summed_and_not_scaled),
        SCRIPTED_TEST(a_kind_of_core_that_was_never_visited_takes_nothing_away),
        SCRIPTED_TEST(the_time_between_two_reads_is_not_taken_for_multiplexing),
        SCRIPTED_TEST(turns_on_one_kind_of_core_make_the_sum_an_estimate),
        SCRIPTED_TEST(events_must_fit_both_kinds_of_core),
        SCRIPTED_TEST(a_group_that_cannot_run_on_the_other_kind_of_core_is_an_error),
        SCRIPTED_TEST(an_event_of_one_kind_of_core_is_a_lower_bound),
        SCRIPTED_TEST(an_event_of_one_kind_of_core_is_exact_while_the_thread_stays_there),
        SCRIPTED_TEST(an_event_of_the_other_kind_of_core_is_not_zero),
        SCRIPTED_TEST(raw_codes_and_sysfs_names_go_to_both_pmus),
        SCRIPTED_TEST(l1d_misses_need_a_published_name_on_older_arm_kernels),
        SCRIPTED_TEST(events_of_one_kind_of_core_must_fit_beside_the_others),
        SCRIPTED_TEST(braces_hold_an_event_of_one_kind_of_core_to_the_others),
        SCRIPTED_TEST(asahi_says_which_events_it_has_no_name_for),
        SCRIPTED_TEST(software_events_are_counted_once),
        SCRIPTED_TEST(hybrid_machines_read_through_the_kernel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
