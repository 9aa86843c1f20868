/* What the kernel counts for anyone: cycles, instructions, times and energy. */
#include "mac.h"

#include <string.h>

#define SCOPE(which) OPTIONS(.scope = (which))
#define EACH_SCOPE(scope) \
    for (uint32_t scope = HWTALLY_SCOPE_THREAD; (scope) <= HWTALLY_SCOPE_PROCESS; (scope)++)

TEST(cycles_and_instructions_leave_kpc_alone)
{
    FOR_EACH (machine, "m1,user", "m1", "m5,user", "intel,user", "m1,other-force,kperf=absent") {
        char log[4096];
        boot("%s,noise,migrate", *machine);
        begin("instructions,cycles", NULL);
        assert_int_equal(hwtally_backend(counters), HWTALLY_BACKEND_RECOUNT);
        assert_counts(counters);
        xnu_call_log(0, log, sizeof log);
        assert_null(strstr(log, "kpc."));
    }
}

TEST(kpc_can_be_insisted_on_or_ruled_out)
{
    boot("m1");
    begin("cycles", OPTIONS(.backend = HWTALLY_BACKEND_KPC));
    assert_int_equal(state_now().counting, 3);
    assert_counts(counters);
    assert_fails(try_begin("branches", OPTIONS(.backend = HWTALLY_BACKEND_RECOUNT)),
                 HWTALLY_ERR_UNSUPPORTED, "back end");
    boot("m1,user");
    assert_fails(try_begin("cycles", OPTIONS(.backend = HWTALLY_BACKEND_KPC)),
                 HWTALLY_ERR_PERMISSION, "sudo");
    assert_fails(try_begin("cycles:u", NULL), HWTALLY_ERR_PERMISSION, "sudo");
}

/* Level n does 10^n rounds. */
static void measure_on_levels(unsigned levels, uint32_t scope)
{
    begin("cycles,instructions,task-clock", SCOPE(scope));
    uint64_t rounds = 1, total = 0;
    for (unsigned level = 0; level < levels; level++, rounds *= 10) {
        xnu_migrate(level);
        work(rounds);
        total += rounds;
    }
    end();
    assert_rounds(counters, values, total);
}

static void assert_efficiency_rounds(uint64_t rounds)
{
    for (size_t i = 0; i < hwtally_event_count(counters); i++) {
        assert_int_equal(values[i].has_core_split, rounds != 0);
        assert_int_equal(values[i].efficiency_count,
                         rounds * per_round(described(counters, i).name));
    }
}

TEST(counts_are_split_by_core_type_where_the_kernel_can_tell)
{
    EACH_SCOPE (scope) {
        boot("m1,user");
        measure_on_levels(2, scope);
        assert_efficiency_rounds(10);
        FOR_EACH (machine, "m1,levels=Performance", "intel") {
            boot("%s,user", *machine);
            measure_on_levels(1, scope);
            assert_efficiency_rounds(0);
        }
        /* A process's totals cannot tell the middle level from the slowest. */
        boot("m6,user");
        measure_on_levels(3, scope);
        assert_efficiency_rounds(scope == HWTALLY_SCOPE_THREAD ? 100 : 0);
    }
}

TEST(levels_that_the_kernel_does_not_describe_are_still_counted)
{
    boot("m1,user,fail=hw.nperflevels:ENOENT");
    measure_on_levels(2, HWTALLY_SCOPE_THREAD);
    assert_efficiency_rounds(0);
    boot("m6,user,fail=hw.perflevel*:ENOENT");
    measure_on_levels(3, HWTALLY_SCOPE_THREAD);
    assert_efficiency_rounds(100);
}

TEST(times_are_in_nanoseconds)
{
    FOR_EACH (chip, "m1", "intel", "m1,rosetta") {
        EACH_SCOPE (scope) {
            boot("%s,user", *chip);
            begin("user-time,system-time,task-clock", SCOPE(scope));
            xnu_do("time", 3000000);
            xnu_do_in_kernel("time", 125000);
            end();
            assert_exact(values[0], 3000000);
            assert_exact(values[1], 125000);
            assert_exact(values[2], 3125000);
        }
    }
}

TEST(energy_is_an_estimate_and_never_zero)
{
    EACH_SCOPE (scope) {
        boot("m1,user");
        begin("energy", SCOPE(scope));
        end();
        assert_unavailable(values[0], "leaves its CPU");
        xnu_do("energy", 900);
        xnu_migrate(1);
        xnu_do("energy", 40);
        xnu_block();
        end();
        assert_value(values[0], HWTALLY_ESTIMATED, 940);
        assert_int_equal(values[0].efficiency_count, 40);
        FOR_EACH (machine, "intel", "m1,macos=12") {
            boot("%s", *machine);
            assert_fails(try_begin("energy", SCOPE(scope)), HWTALLY_ERR_UNSUPPORTED, "macOS 13");
        }
    }
}

static void *work_ten_rounds(void *unused)
{
    work(10);
    return unused;
}

static int work_in_child(void *unused)
{
    (void)unused;
    work(100);
    return 0;
}

TEST(a_process_covers_its_threads_but_not_its_children)
{
    FOR_EACH (machine, "m1", "m1,macos=12", "intel") {
        EACH_SCOPE (scope) {
            boot("%s,user", *machine);
            begin("cycles,instructions", SCOPE(scope));
            work(1);
            in_thread(work_ten_rounds, NULL);
            assert_int_equal(in_child(work_in_child, NULL), 0);
            end();
            assert_rounds(counters, values, scope == HWTALLY_SCOPE_THREAD ? 1 : 11);
        }
    }
}

TEST(macos_12_has_totals_but_no_split)
{
    boot("m1,macos=12,user");
    begin("cycles,user-time", NULL);
    work(1);
    xnu_migrate(1);
    work(1);
    end();
    assert_exact(values[0], 2 * per_round("cycles"));
    assert_false(values[0].has_core_split);
    assert_int_equal(described(counters, 1).backend, HWTALLY_BACKEND_SYSTEM);
    measure_on_levels(2, HWTALLY_SCOPE_PROCESS);
    assert_efficiency_rounds(0);
}

TEST(a_guests_zeros_are_unavailable_but_its_times_count)
{
    FOR_EACH (guest, "guest", "intel-guest") {
        boot("%s,user", *guest);
        begin("cycles,energy,task-clock",
              OPTIONS(.scope = HWTALLY_SCOPE_PROCESS, .flags = HWTALLY_ALLOW_MISSING));
        work(1);
        end();
        assert_unavailable(values[0], "virtual machine");
        assert_unavailable(values[1], "virtual machine");
        assert_exact(values[2], per_round("task-clock"));
    }
}

TEST(a_kernel_that_withholds_counts_gives_an_error)
{
    FOR_EACH (fault, "fail=thread_selfcounts:ENOTSUP", "zero-counts") {
        boot("m1,user,%s", *fault);
        assert_fails(try_begin("cycles", NULL), HWTALLY_ERR_NO_PMU, "does not offer");
    }
    boot("m1,user,fail=thread_selfcounts:EINVAL");
    assert_fails(try_begin("cycles", NULL), HWTALLY_ERR_SYSTEM, "could not be read");
}

TEST(one_handle_can_use_both_back_ends)
{
    boot("m4");
    begin("task-clock,branches,cycles", NULL);
    assert_int_equal(described(counters, 0).backend, HWTALLY_BACKEND_RECOUNT);
    assert_int_equal(described(counters, 1).backend, HWTALLY_BACKEND_KPC);
    assert_counts(counters);
}

TEST(each_mode_has_its_own_time_on_efficiency_cores)
{
    EACH_SCOPE (scope) {
        boot("m1,user");
        begin("user-time,system-time", SCOPE(scope));
        xnu_do("time", 1000000);
        xnu_do_in_kernel("time", 200000);
        xnu_migrate(1);
        xnu_do("time", 30000);
        xnu_do_in_kernel("time", 4000);
        end();
        assert_int_equal(values[0].efficiency_count, 30000);
        assert_int_equal(values[1].efficiency_count, 4000);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cycles_and_instructions_leave_kpc_alone),
        cmocka_unit_test(kpc_can_be_insisted_on_or_ruled_out),
        cmocka_unit_test(counts_are_split_by_core_type_where_the_kernel_can_tell),
        cmocka_unit_test(levels_that_the_kernel_does_not_describe_are_still_counted),
        cmocka_unit_test(times_are_in_nanoseconds),
        cmocka_unit_test(energy_is_an_estimate_and_never_zero),
        cmocka_unit_test(a_process_covers_its_threads_but_not_its_children),
        cmocka_unit_test(macos_12_has_totals_but_no_split),
        cmocka_unit_test(a_guests_zeros_are_unavailable_but_its_times_count),
        cmocka_unit_test(a_kernel_that_withholds_counts_gives_an_error),
        cmocka_unit_test(one_handle_can_use_both_back_ends),
        cmocka_unit_test(each_mode_has_its_own_time_on_efficiency_cores),
    };
    return cmocka_run_group_tests(tests, NULL, shut_down) != 0;
}
