/* Reading with rdpmc: the product's own instruction, whose fault the scripted kernel answers. */
#include "scripted.h"

#include <errno.h>
#include <sys/resource.h>

#define DIRECT OPTIONS(.read_method = HWTALLY_READ_DIRECT)
#define DIRECT_IN_TURNS \
    OPTIONS(.read_method = HWTALLY_READ_DIRECT, .flags = HWTALLY_ALLOW_MULTIPLEX)

enum { ALL_COUNTERS = 8 };

static void boot_with_rdpmc(const char *machine)
{
    if (!perf_model_emulates_rdpmc())
        skip();
    boot(machine);
    perf_model_set(PERF_MODEL_USER_ACCESS, 1);
}

/* Ends the measurement, and returns what its last snapshot asked of the kernel. */
static perf_model_usage end_and_account(void)
{
    perf_model_usage earlier = perf_model_used();
    hwtally_read(counters, &after);
    perf_model_usage later = perf_model_used();
    assert_ok(hwtally_delta(counters, &before, &after, values, HWTALLY_MAX_EVENTS, &err));
    return (perf_model_usage){.calls = later.calls - earlier.calls,
                              .reads = later.reads - earlier.reads,
                              .rdpmcs = later.rdpmcs - earlier.rdpmcs};
}

static void assert_cycles_are_read_by(uint32_t method)
{
    perf_model_do("cycles", 820);
    perf_model_usage cost = end_and_account();
    assert_exact(values[0], 820);
    assert_int_equal(cost.rdpmcs, method == HWTALLY_READ_DIRECT);
    assert_int_equal(cost.reads, method == HWTALLY_READ_SYSCALL);
    assert_int_equal(described(counters, 0).read_method, method);
}

TEST(a_direct_read_makes_no_system_call)
{
    static const char *const machines[] = {"intel-server", "amd-server", "arm-server"};
    for (size_t i = 0; i < LENGTH(machines); i++) {
        boot_with_rdpmc(machines[i]);
        begin("branches,cycles,instructions", DIRECT);
        PERF_MODEL_RUN(.ns = 500,
                       .does = {{"cycles", 1500}, {"instructions", 4000}, {"branches", 600}});
        perf_model_usage cost = end_and_account();
        assert_exact(values[0], 600);
        assert_exact(values[1], 1500);
        assert_exact(values[2], 4000);
        assert_int_equal(cost.rdpmcs, 3);
        assert_int_equal(cost.calls, 0);
    }
}

TEST(software_events_beside_it_still_use_read)
{
    boot_with_rdpmc("intel-server");
    begin("page-faults,cycles", DIRECT);
    PERF_MODEL_RUN(.ns = 500, .does = {{"cycles", 1500}, {"page-faults", 500}});
    perf_model_usage cost = end_and_account();
    assert_exact(values[0], 500);
    assert_exact(values[1], 1500);
    assert_int_equal(cost.rdpmcs, 1);
    assert_int_equal(cost.reads, 1);
    assert_int_equal(described(counters, 0).read_method, HWTALLY_READ_SYSCALL);
    assert_int_equal(described(counters, 1).read_method, HWTALLY_READ_DIRECT);
}

TEST(counts_are_right_across_a_wrap)
{
    static const char *const machines[] = {"intel-server", "arm-server"}; /* 48 and 32 bits */
    for (size_t i = 0; i < LENGTH(machines); i++) {
        boot_with_rdpmc(machines[i]);
        perf_model_set(PERF_MODEL_WRAP_AFTER, 500);
        begin("cycles", DIRECT);
        assert_cycles_are_read_by(HWTALLY_READ_DIRECT);

        uint64_t many_wraps = (UINT64_C(5) << 48) + 7;
        perf_model_do("cycles", many_wraps);
        assert_int_equal(end_and_account().reads, 0);
        assert_exact(values[0], 820 + many_wraps);
    }
}

TEST(a_read_is_repeated_when_the_page_changes_under_it)
{
    for (unsigned nth = 1; nth <= 2; nth++) {
        boot_with_rdpmc("intel-server");
        begin("cycles,instructions", DIRECT);
        PERF_MODEL_RUN(.ns = 500, .does = {{"cycles", 1500}, {"instructions", 4000}});
        perf_model_preempt_at_rdpmc(nth);
        perf_model_usage cost = end_and_account();
        assert_exact(values[0], 1500);
        assert_exact(values[1], 4000);
        assert_true(cost.rdpmcs > 2 || cost.reads > 0);
    }
}

TEST(an_event_off_its_counter_is_read_through_the_kernel)
{
    boot_with_rdpmc("intel-server");
    begin("branches", DIRECT_IN_TURNS);
    perf_model_do("branches", 100);
    perf_model_set(PERF_MODEL_TAKEN_COUNTERS, ALL_COUNTERS);
    perf_model_do("branches", 100);
    assert_int_equal(end_and_account().rdpmcs, 0);
    assert_value(values[0], HWTALLY_ESTIMATED, 200);
    assert_coverage(values[0], 0.5);
}

/* The event is on, off and on again, so the page's times are 2000 ns old when it is read. */
static void lose_the_counter_for_a_quarter_of_the_time(void)
{
    perf_model_do("branches", 100);
    perf_model_set(PERF_MODEL_TAKEN_COUNTERS, ALL_COUNTERS);
    perf_model_do("branches", 100);
    perf_model_set(PERF_MODEL_TAKEN_COUNTERS, 0);
    perf_model_do("branches", 100);
    perf_model_do("branches", 100);
}

TEST(times_are_brought_up_to_date_for_scaling)
{
    for (int page_has_clock = 0; page_has_clock <= 1; page_has_clock++) {
        boot_with_rdpmc("intel-server");
        perf_model_set(PERF_MODEL_USER_TIME, page_has_clock);
        begin("branches", DIRECT_IN_TURNS);
        lose_the_counter_for_a_quarter_of_the_time();
        assert_int_equal(end_and_account().reads, !page_has_clock);
        assert_value(values[0], HWTALLY_ESTIMATED, 400);
        assert_coverage(values[0], 0.75);
    }
}

TEST(timestamps_are_converted_to_time)
{
    static const char *const machines[] = {"intel-server", "arm-server"}; /* 64 and 56 bits */
    for (size_t i = 0; i < LENGTH(machines); i++) {
        boot_with_rdpmc(machines[i]);
        begin("branches", DIRECT_IN_TURNS);
        uint64_t reads = perf_model_used().reads;
        if (!perf_model_script_timestamps(true))
            skip();
        lose_the_counter_for_a_quarter_of_the_time();
        hwtally_read(counters, &after);
        perf_model_script_timestamps(false);

        assert_int_equal(perf_model_used().reads, reads);
        assert_ok(hwtally_delta(counters, &before, &after, values, 1, &err));
        assert_value(values[0], HWTALLY_ESTIMATED, 400);
        assert_coverage(values[0], 0.75);
    }
}

TEST(pinned_events_need_no_clock)
{
    boot_with_rdpmc("intel-server");
    perf_model_set(PERF_MODEL_USER_TIME, 0);
    begin("cycles", DIRECT);
    assert_cycles_are_read_by(HWTALLY_READ_DIRECT);
}

TEST(read_is_used_where_direct_reads_are_forbidden)
{
    static const char *const machines[] = {"intel-server", "arm-server"};
    for (size_t i = 0; i < LENGTH(machines); i++) {
        boot(machines[i]);
        perf_model_set(PERF_MODEL_USER_ACCESS, 0);
        begin("cycles", DIRECT);
        assert_cycles_are_read_by(HWTALLY_READ_SYSCALL);
    }
}

TEST(permission_can_be_withdrawn_between_two_snapshots)
{
    boot_with_rdpmc("intel-server");
    begin("cycles", DIRECT);
    perf_model_do("cycles", 820);
    perf_model_set(PERF_MODEL_USER_ACCESS, 0);
    perf_model_do("cycles", 90);
    assert_int_equal(end_and_account().reads, 1);
    assert_exact(values[0], 910);
}

TEST(read_is_used_when_a_page_cannot_be_mapped)
{
    for (unsigned nth = 1; nth <= 2; nth++) {
        boot_with_rdpmc("intel-server");
        perf_model_fail(PERF_MODEL_MAP, nth, EPERM);
        begin("cycles,instructions", DIRECT);
        assert_int_equal(perf_model_used().failures, 1);
        assert_cycles_are_read_by(HWTALLY_READ_SYSCALL);
    }
}

/* The emulated rdpmc is slow as in a virtual machine, where it traps too. */
TEST(by_default_a_slow_rdpmc_is_avoided)
{
    boot_with_rdpmc("intel-server");
    begin("cycles", NULL);
    assert_cycles_are_read_by(HWTALLY_READ_SYSCALL);
}

TEST(by_default_a_slow_system_call_is_avoided)
{
    boot_with_rdpmc("intel-server");
    perf_model_set(PERF_MODEL_READ_DELAY_NS, 2000000);
    begin("cycles", NULL);
    assert_cycles_are_read_by(HWTALLY_READ_DIRECT);
}

TEST(the_system_call_can_be_insisted_on)
{
    boot_with_rdpmc("intel-server");
    perf_model_set(PERF_MODEL_READ_DELAY_NS, 2000000);
    begin("cycles", OPTIONS(.read_method = HWTALLY_READ_SYSCALL));
    assert_cycles_are_read_by(HWTALLY_READ_SYSCALL);
    assert_int_equal(perf_model_used().rdpmcs, 0);
}

TEST(direct_reads_outlast_the_descriptors)
{
    boot_with_rdpmc("intel-server");
    begin("cycles", DIRECT);
    perf_model_close_descriptors();
    assert_cycles_are_read_by(HWTALLY_READ_DIRECT);

    /* With nothing to disable, a stop frees the counter by dropping the mapping. */
    assert_ok(hwtally_stop(counters, &err));
    assert_int_equal(perf_model_used().enabled_events, 0);
    assert_ok(hwtally_start(counters, &err));
    hwtally_read(counters, &before);
    assert_cycles_are_read_by(HWTALLY_READ_DIRECT);
}

TEST(a_closed_descriptor_is_no_fallback)
{
    boot_with_rdpmc("intel-server");
    begin("cycles", DIRECT);
    perf_model_close_descriptors();
    perf_model_set(PERF_MODEL_USER_ACCESS, 0);
    assert_fails(try_end(), HWTALLY_ERR_DISTURBED, "closed");
}

TEST(locked_memory_is_left_to_the_program)
{
    struct rlimit old;
    hwtally_counters *handles[70];
    boot_with_rdpmc("intel-server");
    getrlimit(RLIMIT_MEMLOCK, &old);
    assert_int_equal(setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){0, old.rlim_max}), 0);
    for (size_t i = 0; i < LENGTH(handles); i++)
        assert_ok(hwtally_open(&handles[i], "cycles", DIRECT, &err));
    assert_int_equal(perf_model_used().mappings, 64);
    begin("cycles", DIRECT);
    assert_cycles_are_read_by(HWTALLY_READ_SYSCALL);

    for (size_t i = 0; i < LENGTH(handles); i++)
        hwtally_close(handles[i]);
    begin("cycles", DIRECT);
    assert_cycles_are_read_by(HWTALLY_READ_DIRECT);
    setrlimit(RLIMIT_MEMLOCK, &old);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRIPTED_TEST(a_direct_read_makes_no_system_call),
        SCRIPTED_TEST(software_events_beside_it_still_use_read),
        SCRIPTED_TEST(counts_are_right_across_a_wrap),
        SCRIPTED_TEST(a_read_is_repeated_when_the_page_changes_under_it),
        SCRIPTED_TEST(an_event_off_its_counter_is_read_through_the_kernel),
        SCRIPTED_TEST(times_are_brought_up_to_date_for_scaling),
        SCRIPTED_TEST(timestamps_are_converted_to_time),
        SCRIPTED_TEST(pinned_events_need_no_clock),
        SCRIPTED_TEST(read_is_used_where_direct_reads_are_forbidden),
        SCRIPTED_TEST(permission_can_be_withdrawn_between_two_snapshots),
        SCRIPTED_TEST(read_is_used_when_a_page_cannot_be_mapped),
        SCRIPTED_TEST(by_default_a_slow_rdpmc_is_avoided),
        SCRIPTED_TEST(by_default_a_slow_system_call_is_avoided),
        SCRIPTED_TEST(the_system_call_can_be_insisted_on),
        SCRIPTED_TEST(direct_reads_outlast_the_descriptors),
        SCRIPTED_TEST(a_closed_descriptor_is_no_fallback),
        SCRIPTED_TEST(locked_memory_is_left_to_the_program),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
