/* Counting through kpc: the right counts, and the machine put back. */
#include "mac.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define EACH_APPLE_CHIP                                                                           \
    "m1", "m1,gen=B", "m2", "m2,gen=B", "m3", "m3,gen=B", "m4", "m4,gen=B", "m5", "m5-pro", "m6", \
        "unknown", "m1,macos=12", "m2,macos=14"

static void measure_shuffled(const char **names, size_t count, uint64_t *seed)
{
    char list[256] = "";
    for (size_t i = 0; i < count; i++) {
        size_t pick = i + next_random(seed) % (count - i), used = strlen(list);
        const char *name = names[pick];
        names[pick] = names[i];
        names[i] = name;
        snprintf(list + used, sizeof list - used, "%s%s", i ? "," : "", name);
    }
    assert_measures(list);
    assert_tidy();
}

TEST(portable_events_are_right_in_any_order)
{
    uint64_t seed = 1;
    const char *names[] = {"cycles",     "instructions", "branches",    "branch-misses",
                           "l1d-misses", "l1i-misses",   "dtlb-misses", "itlb-misses"};
    FOR_EACH (chip, EACH_APPLE_CHIP) {
        boot("%s,noise,migrate", *chip);
        for (int order = 0; order < 12; order++)
            measure_shuffled(names, LENGTH(names), &seed);
        assert_measures("l1d-store-misses");
    }
}

TEST(intel_counts_its_own_portable_events)
{
    uint64_t seed = 2;
    const char *names[] = {"cycles",        "instructions", "ref-cycles", "branches",
                           "branch-misses", "l2-misses",    "llc-misses"};
    FOR_EACH (chip, "intel", "intel,gen=B") {
        boot("%s,noise,migrate", *chip);
        for (int order = 0; order < 12; order++)
            measure_shuffled(names, LENGTH(names), &seed);
        assert_measures("l1d-misses,l1i-misses,dtlb-misses,itlb-misses");
    }
}

TEST(apple_silicon_has_no_l2_or_llc_misses)
{
    FOR_EACH (chip, "m1", "m4", "m5") {
        boot("%s", *chip);
        assert_fails(try_begin("cycles,l2-misses", NULL), HWTALLY_ERR_UNSUPPORTED, "l2-misses");
        begin("l2-misses,branches,llc-misses", OPTIONS(.flags = HWTALLY_ALLOW_MISSING));
        work(1);
        end();
        assert_unavailable(values[0], "no such event");
        assert_exact(values[1], per_round("branches"));
        assert_unavailable(values[2], "no such event");
    }
    assert_contains(values[0].remedy, "PL2_CACHE_MISS");
}

TEST(events_that_want_one_counter_fare_alike_in_either_order)
{
    boot("m1");
    FOR_EACH (list, "INST_ALL,INST_LDST", "INST_LDST,INST_ALL")
        assert_fails(try_begin(*list, NULL), HWTALLY_ERR_TOO_MANY, "counter 7");
    /* In this order kperfdata would have filled the one counter that the last event can use. */
    begin("L1D_CACHE_MISS_LD,L1D_CACHE_MISS_ST,L1D_TLB_MISS,L1I_CACHE_MISS_DEMAND,INST_BRANCH,"
          "BRANCH_MISPRED_NONSPEC,INST_ALL",
          NULL);
    work(1);
    end();
    assert_int_equal(described(counters, 6).counter, 7);
    assert_exact(values[6], per_round("instructions"));
    assert_exact(values[4], per_round("branches"));
    close_handle();
    assert_tidy();
}

TEST(names_aliases_and_raw_codes_share_a_counter)
{
    boot("m1");
    begin("branches,inst_branch,r8d,cpu/event=0x8d/,Cycles,FIXED_CYCLES", NULL);
    work(1);
    end();
    for (size_t i = 0; i < 6; i++) {
        assert_exact(values[i], per_round(i < 4 ? "branches" : "cycles"));
        assert_string_equal(described(counters, i).native, i < 4 ? "INST_BRANCH" : "FIXED_CYCLES");
        assert_int_equal(described(counters, i).counter, i < 4 ? 5 : 0);
    }
    /* The kernel would drop the high byte, and count branches. */
    assert_fails(try_begin("r58d", NULL), HWTALLY_ERR_UNSUPPORTED, "0xff");
}

static void work_in_both_modes(void)
{
    FOR_EACH (event, "cycles", "INST_BRANCH") {
        xnu_do(*event, 100);
        xnu_do_in_kernel(*event, 7);
    }
}

TEST(values_say_which_modes_they_cover)
{
    FOR_EACH (chip, "m1", "m1,macos=14", "m4,gen=B") {
        boot("%s", *chip);
        begin("cycles,cycles:u,branches", NULL);
        work_in_both_modes();
        end();
        for (size_t i = 0; i < 3; i++) {
            assert_exact(values[i], i ? 100 : 107);
            assert_int_equal(values[i].modes, i ? HWTALLY_MODE_USER : BOTH_MODES);
        }
        FOR_EACH (event, "cycles:k", "branches:k", "branches:uk")
            assert_fails(try_begin(*event, NULL), HWTALLY_ERR_UNSUPPORTED, "user mode only");
    }
    boot("intel");
    begin("branches,branches:u,branches:k,cycles:k", NULL);
    work_in_both_modes();
    end();
    assert_exact(values[0], 107);
    assert_exact(values[1], 100);
    assert_exact(values[2], 7);
    assert_exact(values[3], 7);
}

TEST(what_a_killed_run_left_on_is_cleared_and_then_put_back)
{
    FOR_EACH (kernel, EACH_KERNEL, "m4") {
        boot("%s,leftovers", *kernel);
        assert_int_not_equal(state_now().period[0], 0);
        begin(BASIC_EVENTS, NULL);
        const struct xnu_state during = state_now(), idle = {0};
        assert_memory_equal(during.period, idle.period, sizeof idle.period);
        assert_memory_equal(during.actionid, idle.actionid, sizeof idle.actionid);
        assert_counts(counters);
        assert_ok(hwtally_stop(counters, &err));
        assert_tidy();
    }
}

TEST(the_first_read_after_a_reconfiguration_is_not_stale)
{
    FOR_EACH (kernel, EACH_KERNEL) {
        boot("%s,leftovers,migrate", *kernel);
        hwtally_counters *handles[2];
        assert_ok(hwtally_open(&handles[0], "cycles,branches", NULL, &err));
        assert_ok(hwtally_open(&handles[1], "branch-misses,l1i-misses", NULL, &err));
        for (uint64_t turn = 0; turn < 20; turn++) {
            hwtally_counters *handle = handles[turn % 2];
            xnu_set("other-work");
            assert_ok(hwtally_start(handle, &err));
            work(turn / 2);
            hwtally_read(handle, &after);
            assert_ok(hwtally_totals(handle, &after, values, 2, &err));
            assert_rounds(handle, values, turn / 2);
            work(1000);
            assert_ok(hwtally_stop(handle, &err));
        }
        hwtally_close(handles[0]);
        hwtally_close(handles[1]);
        assert_tidy();
    }
}

TEST(the_power_managers_counters_are_used_once_forced)
{
    /* The first is an M1 Max that shows 6 config words until then. */
    FOR_EACH (chip, "m1,pm=0x30", "m4,gen=B", "intel,pm=0x2") {
        boot("%s", *chip);
        assert_measures("branches,branch-misses,l1d-misses,l1i-misses");
        assert_tidy();
    }
    boot("m4,gen=B");
    assert_measures("branches,branch-misses,l1d-misses,l1d-store-misses,l1i-misses,dtlb-misses");
}

TEST(counts_other_than_two_and_eight_work)
{
    FOR_EACH (counts, "2+6", "3+8", "2+14", "4+12") {
        boot("m4,counters=%s", *counts);
        assert_measures(BASIC_EVENTS ",l1i-misses");
        assert_tidy();
    }
}

TEST(totals_may_pass_any_power_of_two)
{
    FOR_EACH (bits, "32", "47", "48", "63", "64") {
        boot("m1");
        begin(BASIC_EVENTS, NULL);
        set("near=%s", *bits);
        assert_counts(counters);
    }
}

TEST(a_config_that_reads_back_as_zero_fails_nothing)
{
    FOR_EACH (kernel, EACH_KERNEL) {
        boot("%s,config-reads-zero", *kernel);
        assert_measures(BASIC_EVENTS);
        for (int starts_with_zeros = 0; starts_with_zeros < 2; starts_with_zeros++) {
            set("config-reads-zero=%d", starts_with_zeros);
            begin(BASIC_EVENTS, NULL);
            set("config-reads-zero=%d", !starts_with_zeros);
            assert_counts(counters);
            assert_ok(hwtally_stop(counters, &err));
        }
        assert_tidy();
    }
}

TEST(a_read_is_one_kernel_call)
{
    char log[256];
    boot("m1");
    begin(BASIC_EVENTS, NULL);
    uint64_t calls = xnu_calls();
    assert_int_equal(hwtally_read(counters, &after), HWTALLY_OK);
    xnu_call_log(calls, log, sizeof log);
    assert_string_equal(log, "kpc.thread_counters/r\n");
}

TEST(opening_changes_nothing)
{
    char log[4096];
    boot("m4,gen=B");
    assert_ok(hwtally_open(&counters, BASIC_EVENTS, NULL, &err));
    assert_int_equal(hwtally_backend(counters), HWTALLY_BACKEND_KPC);
    close_handle();
    xnu_call_log(0, log, sizeof log);
    assert_null(strstr(log, "/w"));
}

/* Intel's later databases list a fourth fixed counter, which the kernel does not report. */
TEST(the_database_may_have_more_fixed_counters_than_the_kernel)
{
    hwtally_cpu cpu = {.size = sizeof cpu};
    char name[128], path[] = "/tmp/hwtally-database-XXXXXX", bytes[4096];
    boot("intel,counters=4+4");
    assert_ok(hwtally_cpu_identify(&cpu, &err));
    snprintf(name, sizeof name, "kpep/%s.plist", cpu.id);
    FILE *database = fopen(on_mac(name), "rb");
    int copy = mkstemp(path);
    assert_true(database && copy >= 0);
    for (size_t size; (size = fread(bytes, 1, sizeof bytes, database)) > 0;)
        assert_int_equal(write(copy, bytes, size), size);
    fclose(database);
    close(copy);
    boot("intel,counters=3+4,db=%s", path);
    unlink(path);
    assert_measures(BASIC_EVENTS ",l2-misses");
    assert_tidy();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(portable_events_are_right_in_any_order),
        cmocka_unit_test(intel_counts_its_own_portable_events),
        cmocka_unit_test(apple_silicon_has_no_l2_or_llc_misses),
        cmocka_unit_test(events_that_want_one_counter_fare_alike_in_either_order),
        cmocka_unit_test(names_aliases_and_raw_codes_share_a_counter),
        cmocka_unit_test(values_say_which_modes_they_cover),
        cmocka_unit_test(what_a_killed_run_left_on_is_cleared_and_then_put_back),
        cmocka_unit_test(the_first_read_after_a_reconfiguration_is_not_stale),
        cmocka_unit_test(the_power_managers_counters_are_used_once_forced),
        cmocka_unit_test(counts_other_than_two_and_eight_work),
        cmocka_unit_test(totals_may_pass_any_power_of_two),
        cmocka_unit_test(a_config_that_reads_back_as_zero_fails_nothing),
        cmocka_unit_test(a_read_is_one_kernel_call),
        cmocka_unit_test(opening_changes_nothing),
        cmocka_unit_test(the_database_may_have_more_fixed_counters_than_the_kernel),
    };
    return cmocka_run_group_tests(tests, NULL, shut_down) != 0;
}
