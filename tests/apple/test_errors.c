/* Each reason why kpc cannot count has its own error, and leaves the machine alone. */
#include "mac.h"

TEST(an_ordinary_user_is_told_to_use_sudo)
{
    FOR_EACH (kernel, EACH_KERNEL) {
        boot("%s,user", *kernel);
        assert_fails(try_begin(BASIC_EVENTS, NULL), HWTALLY_ERR_PERMISSION, "sudo");
        begin(BASIC_EVENTS, OPTIONS(.flags = HWTALLY_ALLOW_MISSING));
        work(1);
        end();
        assert_exact(values[0], per_round("cycles"));
        assert_unavailable(values[2], "root");
        assert_tidy();
    }
}

TEST(a_guest_has_no_pmu_with_or_without_root)
{
    FOR_EACH (guest, "guest", "guest,user", "intel-guest", "intel-guest,user") {
        boot("%s", *guest);
        FOR_EACH (event, "cycles", "branches", "l2-misses")
            assert_fails(try_begin(*event, NULL), HWTALLY_ERR_NO_PMU, "virtual machine");
        assert_fails(try_begin("brnches", NULL), HWTALLY_ERR_UNKNOWN_EVENT, "branches");
    }
}

TEST(a_real_mac_without_kpc_is_not_called_a_guest)
{
    boot("m1,fail=kpc.*:ENOENT");
    assert_fails(try_begin("branches", NULL), HWTALLY_ERR_NO_PMU, "does not offer");
    assert_measures("cycles");
    boot("m1,fail=kpc.force_all_ctrs:ENOENT");
    assert_fails(try_begin("branches", NULL), HWTALLY_ERR_SYSTEM, "force flag");
    assert_tidy();
}

TEST(counters_that_another_tool_holds_are_busy)
{
    FOR_EACH (kernel, "m1", "m4,gen=B", "intel") {
        boot("%s,other-force,other-ktrace", *kernel);
        assert_fails(try_begin(BASIC_EVENTS, NULL), HWTALLY_ERR_BUSY, "probably Instruments");
        assert_tidy();
        xnu_set("other-exit");
        assert_ok(hwtally_start(counters, &err));
        assert_counts(counters);
    }
}

TEST(counters_that_the_kernel_has_claimed_are_busy)
{
    boot("m1,fail=kpc.*:EBUSY");
    assert_fails(try_begin(BASIC_EVENTS, NULL), HWTALLY_ERR_BUSY, "the kernel has claimed");
    xnu_set("clear");
    assert_ok(hwtally_start(counters, &err));
    assert_counts(counters);
}

TEST(a_refused_event_is_not_a_matter_of_privilege)
{
    FOR_EACH (chip, "m4", "m4,gen=B") {
        boot("%s,refuse=INST_BRANCH", *chip);
        assert_fails(try_begin(BASIC_EVENTS, NULL), HWTALLY_ERR_REFUSED,
                     "branches: the kernel refuses this event");
        assert_tidy();
        /* This is M1's selector for cycles. */
        assert_fails(try_begin("r2", NULL), HWTALLY_ERR_REFUSED, "r2: the kernel refuses");
        assert_fails(try_begin("r2", OPTIONS(.flags = HWTALLY_ALLOW_MISSING)), HWTALLY_ERR_REFUSED,
                     "refuses");
        assert_tidy();
    }
}

TEST(the_other_events_can_go_on_without_a_refused_one)
{
    boot("m4,gen=B,refuse=INST_BRANCH");
    begin(BASIC_EVENTS, OPTIONS(.flags = HWTALLY_ALLOW_MISSING));
    for (int start = 0; start < 2; start++) {
        assert_ok(hwtally_start(counters, &err));
        hwtally_read(counters, &before);
        work(1);
        end();
        assert_unavailable(values[2], "refuses");
        assert_exact(values[3], per_round("branch-misses"));
        assert_int_equal(described(counters, 2).error, HWTALLY_ERR_REFUSED);
        assert_ok(hwtally_stop(counters, &err));
        assert_tidy();
    }
}

TEST(a_framework_that_will_not_load_is_named)
{
    boot("m1,kperf=absent");
    assert_fails(try_begin("branches", NULL), HWTALLY_ERR_FRAMEWORK, "kperf.framework");
    assert_measures("cycles,instructions");
    boot("m1,kperf=no-required");
    assert_fails(try_begin("branches", NULL), HWTALLY_ERR_FRAMEWORK, "kpc_get_thread_counters");
    boot("m1");
    assert_fails(try_begin("branches", OPTIONS(.kperf_path = on_mac("nothing"))),
                 HWTALLY_ERR_FRAMEWORK, "nothing");
}

TEST(too_many_events_are_named_with_their_counters)
{
    boot("m1");
    const char *four = "branches,branch-misses,l1d-misses,l1d-store-misses";
    assert_fails(try_begin(four, NULL), HWTALLY_ERR_TOO_MANY, "counters 5-7");
    assert_contains(err.cause, "branches, branch-misses, l1d-misses, l1d-store-misses");
    assert_fails(try_begin(four, OPTIONS(.flags = HWTALLY_ALLOW_MULTIPLEX | HWTALLY_ALLOW_MISSING)),
                 HWTALLY_ERR_TOO_MANY, "--passes");
    assert_tidy();
    boot("m4");
    assert_measures(four);
}

TEST(a_misspelt_name_gets_a_suggestion)
{
    FOR_EACH (machine, "m1", "m1,user") {
        boot("%s", *machine);
        assert_fails(try_begin("cycles,INST_BRANHC", OPTIONS(.flags = HWTALLY_ALLOW_MISSING)),
                     HWTALLY_ERR_UNKNOWN_EVENT, "INST_BRANCH");
    }
}

TEST(rosetta_hides_all_but_cycles_and_instructions)
{
    boot("m1,rosetta");
    assert_fails(try_begin("branches", NULL), HWTALLY_ERR_UNSUPPORTED, "Rosetta");
    assert_measures("cycles,instructions");
}

TEST(kpc_cannot_count_a_whole_process)
{
    boot("m1");
    assert_fails(try_begin("branches", OPTIONS(.scope = HWTALLY_SCOPE_PROCESS)),
                 HWTALLY_ERR_UNSUPPORTED, "each thread");
}

TEST(a_wrong_number_of_values_is_an_error)
{
    FOR_EACH (extra, "1", "-1", "-10") {
        boot("m1,extra-values=%s", *extra);
        assert_fails(try_begin(BASIC_EVENTS, NULL), HWTALLY_ERR_DISTURBED, "");
        assert_tidy();
        xnu_set("extra-values=0");
        begin(BASIC_EVENTS, NULL);
        set("extra-values=%s", *extra);
        assert_fails(try_end(), HWTALLY_ERR_DISTURBED, "");
    }
}

TEST(zeros_from_the_kernel_are_not_counts)
{
    FOR_EACH (list, "cycles,instructions", BASIC_EVENTS) {
        /* Bit 0 spoils the first read, and bit 1 the second. */
        for (int spoilt = 1; spoilt <= 3; spoilt++) {
            boot("m1");
            begin(*list, NULL);
            set("zero-counts=%d", spoilt & 1);
            hwtally_read(counters, &before);
            work(1);
            set("zero-counts=%d", spoilt >> 1);
            end();
            for (size_t i = 0; i < hwtally_event_count(counters); i++)
                assert_unavailable(values[i], "zeros");
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_ordinary_user_is_told_to_use_sudo),
        cmocka_unit_test(a_guest_has_no_pmu_with_or_without_root),
        cmocka_unit_test(a_real_mac_without_kpc_is_not_called_a_guest),
        cmocka_unit_test(counters_that_another_tool_holds_are_busy),
        cmocka_unit_test(counters_that_the_kernel_has_claimed_are_busy),
        cmocka_unit_test(a_refused_event_is_not_a_matter_of_privilege),
        cmocka_unit_test(the_other_events_can_go_on_without_a_refused_one),
        cmocka_unit_test(a_framework_that_will_not_load_is_named),
        cmocka_unit_test(too_many_events_are_named_with_their_counters),
        cmocka_unit_test(a_misspelt_name_gets_a_suggestion),
        cmocka_unit_test(rosetta_hides_all_but_cycles_and_instructions),
        cmocka_unit_test(kpc_cannot_count_a_whole_process),
        cmocka_unit_test(a_wrong_number_of_values_is_an_error),
        cmocka_unit_test(zeros_from_the_kernel_are_not_counts),
    };
    return cmocka_run_group_tests(tests, NULL, shut_down) != 0;
}
