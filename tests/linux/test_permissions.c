/* What an ordinary user, a container and a virtual machine get, and what they are told. */
#include "scripted.h"
#include "support/workloads.h"

#include <errno.h>

#define ALLOW_MISSING OPTIONS(.flags = HWTALLY_ALLOW_MISSING)

static void do_user_and_kernel_instructions(void)
{
    PERF_MODEL_RUN(.ns = 100, .does = {{"instructions", 700}});
    PERF_MODEL_RUN(.ns = 100, .in_kernel = true, .does = {{"instructions", 50}});
}

static void assert_instructions_cover(uint16_t modes)
{
    begin("instructions", NULL);
    do_user_and_kernel_instructions();
    end();
    assert_exact(values[0], modes == BOTH_MODES ? 750 : 700);
    assert_int_equal(values[0].modes, modes);
    assert_int_equal(described(counters, 0).modes, modes);
}

TEST(root_counts_both_modes_at_every_level)
{
    for (int level = -1; level <= 4; level++) {
        boot("intel-server");
        perf_model_set(PERF_MODEL_PARANOID, level);
        assert_instructions_cover(BOTH_MODES);
    }
}

TEST(a_user_counts_the_modes_that_the_level_permits)
{
    static const char *const machines[] = {"intel-server", "intel-hybrid", "asahi-m1",
                                           "arm-server"};
    for (size_t i = 0; i < LENGTH(machines); i++) {
        for (int level = -1; level <= 2; level++) {
            boot_as_user(machines[i], level);
            assert_instructions_cover(level < 2 ? BOTH_MODES : HWTALLY_MODE_USER);
        }
    }
}

TEST(a_user_refused_by_debian_or_ubuntu_is_told_the_setting)
{
    for (int level = 3; level <= 4; level++) {
        boot_as_user("intel-server", level);
        assert_fails(try_begin("instructions", NULL), HWTALLY_ERR_PERMISSION,
                     "perf_event_paranoid");
        assert_contains(err.cause, level == 3 ? "is 3" : "is 4");
        assert_int_equal(err.system_error, EACCES);
    }
}

/* A mainline kernel treats every level above 2 as 2, so the file alone proves nothing. */
TEST(the_level_is_tried_and_not_just_read)
{
    boot_as_user("intel-server", 2);
    perf_model_write_file("/proc/sys/kernel/perf_event_paranoid", "3");
    assert_instructions_cover(HWTALLY_MODE_USER);
}

TEST(modifiers_choose_modes)
{
    boot("intel-server");
    begin("instructions:u,instructions:k,instructions:uk", NULL);
    do_user_and_kernel_instructions();
    end();
    assert_exact(values[0], 700);
    assert_exact(values[1], 50);
    assert_exact(values[2], 750);
    assert_int_equal(values[0].modes, HWTALLY_MODE_USER);
    assert_int_equal(values[1].modes, HWTALLY_MODE_KERNEL);
    assert_int_equal(values[2].modes, BOTH_MODES);
}

TEST(a_modifier_is_never_weakened)
{
    boot_as_user("intel-server", 2);
    assert_fails(try_begin("instructions:k", NULL), HWTALLY_ERR_PERMISSION, "perf_event_paranoid");
    assert_fails(try_begin("instructions:uk", NULL), HWTALLY_ERR_PERMISSION, NULL);

    begin("instructions:uk,instructions:u", ALLOW_MISSING);
    do_user_and_kernel_instructions();
    end();
    assert_unavailable(values[0], "perf_event_paranoid");
    assert_int_equal(described(counters, 0).error, HWTALLY_ERR_PERMISSION);
    assert_exact(values[1], 700);
}

/* The kernel's clock runs through both modes, whatever it was asked to exclude. */
TEST(task_clock_does_not_claim_to_be_user_time)
{
    boot_as_user("intel-server", 2);
    begin("task-clock", NULL);
    do_user_and_kernel_instructions();
    end();
    assert_exact(values[0], 200);
    assert_int_equal(values[0].modes, BOTH_MODES);

    assert_int_not_equal(try_begin("task-clock:u", NULL), HWTALLY_OK);
}

/* The sleeps are real for getrusage, and scripted for perf_event. */
static void sleep_a_hundred_times(void)
{
    sleep_briefly(100);
    perf_model_do("context-switches", 100);
}

TEST(root_counts_context_switches)
{
    boot("intel-server");
    begin("context-switches,cpu-migrations", NULL);
    PERF_MODEL_RUN(.ns = 1000, .does = {{"context-switches", 100}, {"cpu-migrations", 4}});
    end();
    assert_exact(values[0], 100);
    assert_exact(values[1], 4);
}

TEST(a_user_never_reads_zero_context_switches)
{
    for (int level = 2; level <= 4; level++) {
        boot_as_user("intel-server", level);
        begin("context-switches", NULL);
        sleep_a_hundred_times();
        end();
        assert_between(values[0], HWTALLY_EXACT, 90,
                       300); /* a busy host adds switches of its own */
        assert_int_equal(described(counters, 0).backend, HWTALLY_BACKEND_SYSTEM);
    }
}

TEST(a_user_never_reads_zero_migrations)
{
    boot_as_user("intel-server", 2);
    begin("cpu-migrations,cycles", ALLOW_MISSING);
    perf_model_do("cpu-migrations", 4);
    end();
    assert_unavailable(values[0], "perf_event_paranoid");
}

TEST(system_events_fall_back_and_say_so)
{
    boot_as_user("intel-server", 3);
    begin("task-clock,page-faults,context-switches,cycles", ALLOW_MISSING);
    end();
    for (size_t i = 0; i < 3; i++) {
        assert_int_equal(values[i].status, HWTALLY_EXACT);
        assert_int_equal(described(counters, i).backend, HWTALLY_BACKEND_SYSTEM);
        assert_non_null(described(counters, i).native);
    }
    assert_unavailable(values[3], "perf_event_paranoid");
}

TEST(seccomp_is_named_even_to_root)
{
    boot("intel-server");
    perf_model_set(PERF_MODEL_SECCOMP, 1);
    assert_fails(try_begin("cycles", NULL), HWTALLY_ERR_PERMISSION, "seccomp");

    begin("page-faults", NULL);
    assert_int_equal(described(counters, 0).backend, HWTALLY_BACKEND_SYSTEM);
}

TEST(a_kernel_without_perf_event_is_not_a_matter_of_permission)
{
    boot("vm");
    perf_model_set(PERF_MODEL_NO_PERF_EVENT, 1);
    assert_fails(try_begin("cycles", NULL), HWTALLY_ERR_NO_PMU, NULL);
    begin("task-clock", NULL);
}

TEST(a_virtual_machine_has_no_pmu)
{
    for (int root = 0; root <= 1; root++) {
        boot("vm");
        perf_model_set(PERF_MODEL_ROOT, root);
        assert_fails(try_begin("cycles,page-faults", NULL), HWTALLY_ERR_NO_PMU, NULL);
        assert_null(counters);
        assert_fails(try_begin("r8d", NULL), HWTALLY_ERR_NO_PMU, NULL);
        assert_fails(try_begin("cycles,instructions", ALLOW_MISSING), HWTALLY_ERR_NO_PMU, NULL);
    }
}

TEST(a_virtual_machine_counts_what_it_can)
{
    boot("vm");
    begin("cycles,page-faults", ALLOW_MISSING);
    PERF_MODEL_RUN(.ns = 1000, .does = {{"cycles", 3000}, {"page-faults", 12}});
    end();
    assert_unavailable(values[0], "");
    assert_non_null(values[0].remedy);
    assert_int_equal(described(counters, 0).error, HWTALLY_ERR_NO_PMU);
    assert_null(described(counters, 0).native);
    assert_exact(values[1], 12);
    assert_int_equal(described(counters, 1).backend, HWTALLY_BACKEND_PERF_EVENT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRIPTED_TEST(root_counts_both_modes_at_every_level),
        SCRIPTED_TEST(a_user_counts_the_modes_that_the_level_permits),
        SCRIPTED_TEST(a_user_refused_by_debian_or_ubuntu_is_told_the_setting),
        SCRIPTED_TEST(the_level_is_tried_and_not_just_read),
        SCRIPTED_TEST(modifiers_choose_modes),
        SCRIPTED_TEST(a_modifier_is_never_weakened),
        SCRIPTED_TEST(task_clock_does_not_claim_to_be_user_time),
        SCRIPTED_TEST(root_counts_context_switches),
        SCRIPTED_TEST(a_user_never_reads_zero_context_switches),
        SCRIPTED_TEST(a_user_never_reads_zero_migrations),
        SCRIPTED_TEST(system_events_fall_back_and_say_so),
        SCRIPTED_TEST(seccomp_is_named_even_to_root),
        SCRIPTED_TEST(a_kernel_without_perf_event_is_not_a_matter_of_permission),
        SCRIPTED_TEST(a_virtual_machine_has_no_pmu),
        SCRIPTED_TEST(a_virtual_machine_counts_what_it_can),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
