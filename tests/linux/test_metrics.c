/* hwtally/metrics.h as a program uses it, with the top-down breakdown of each kind of CPU. */
#include "scripted.h"

#include <math.h>

static hwtally_metrics *metrics;

static int close_all(void **state)
{
    hwtally_metrics_close(metrics);
    metrics = NULL;
    return close_and_check_for_leaks(state);
}

static void begin_metrics(const char *list, uint32_t flags)
{
    hwtally_metrics_close(metrics);
    assert_ok(hwtally_metrics_open(&metrics, list, NULL, &err));
    begin(hwtally_metrics_events(metrics), OPTIONS(.flags = flags));
}

static hwtally_metric computed(size_t index)
{
    hwtally_metric metric = {.size = sizeof metric};
    assert_ok(hwtally_metrics_compute(metrics, index, counters, values, &metric, &err));
    return metric;
}

static void assert_metric(size_t index, const char *name, uint32_t status, double value)
{
    hwtally_metric metric = computed(index);
    assert_string_equal(metric.name, name);
    assert_int_equal(metric.status, status);
    if (isnan(value) ? !isnan(metric.value) : !(fabs(metric.value - value) < 1e-9))
        fail_msg("%s is %g, not %g", name, metric.value, value);
    assert_int_equal(metric.reason && metric.remedy, status != HWTALLY_EXACT);
}

/* Every script below spends its slots alike. */
static void assert_shares(size_t first, uint32_t status)
{
    static const char *const names[] = {"useful", "delivery", "processing", "discarded"};
    static const double shares[] = {0.4, 0.2, 0.3, 0.1};
    for (size_t i = 0; i < LENGTH(names); i++)
        assert_metric(first + i, names[i], status, status == HWTALLY_UNAVAILABLE ? NAN : shares[i]);
}

TEST(groups_and_formulas_are_worked_out_from_a_handle)
{
    boot("intel-server");
    begin_metrics("branch,branch-mpki,_k=instructions/1000,mpki=l1d-misses/_k", 0);
    /* The handle may have other events, in another order and spelling. */
    begin("cycles,L1-dcache-load-misses,branch-misses,branch-instructions,INSTRUCTIONS", NULL);
    PERF_MODEL_RUN(.ns = 100, .does = {{"instructions", 8000},
                                       {"branches", 400},
                                       {"branch-misses", 20},
                                       {"l1d-misses", 56}});
    end();
    assert_int_equal(hwtally_metrics_count(metrics), 3);
    assert_metric(0, "branch-miss-rate", HWTALLY_EXACT, 0.05);
    assert_metric(1, "branch-mpki", HWTALLY_EXACT, 2.5);
    assert_metric(2, "mpki", HWTALLY_EXACT, 7);
    assert_string_equal(computed(0).unit, "fraction");
}

TEST(a_group_leaves_out_what_the_chip_lacks)
{
    boot("amd-server");
    begin_metrics("cache", 0);
    assert_string_equal(hwtally_metrics_events(metrics), "l1d-misses,instructions,l1i-misses");
    assert_int_equal(hwtally_metrics_count(metrics), 2);
}

TEST(no_ratio_is_built_on_an_event_that_never_ran)
{
    boot("intel-server");
    begin_metrics("a=r1001+r1002+r1003+r1004,b=r1005/r1001", HWTALLY_ALLOW_MULTIPLEX);
    do_raw_events(5, 1000);
    end();
    assert_metric(0, "a", HWTALLY_EXACT, 1000);
    assert_metric(1, "b", HWTALLY_UNAVAILABLE, NAN);
    assert_string_equal(computed(1).reason, values[4].reason);
}

TEST(mistaken_calls_are_explained)
{
    boot("intel-server");
    begin_metrics("ipc", 0);
    hwtally_metric metric = {0};
    assert_fails(hwtally_metrics_compute(metrics, 0, counters, values, &metric, &err),
                 HWTALLY_ERR_ARGUMENT, "size");
    metric.size = sizeof metric;
    assert_fails(hwtally_metrics_compute(metrics, 1, counters, values, &metric, &err),
                 HWTALLY_ERR_ARGUMENT, "no metric 1");
    assert_fails(hwtally_metrics_compute(NULL, 0, counters, values, &metric, &err),
                 HWTALLY_ERR_ARGUMENT, "NULL");
    assert_fails(hwtally_metrics_compute(metrics, 0, NULL, values, &metric, &err),
                 HWTALLY_ERR_ARGUMENT, "NULL");
    values[0] = values[1] = (hwtally_value){0};
    assert_metric(0, "ipc", HWTALLY_UNAVAILABLE, NAN);
    assert_contains(computed(0).reason, "not counted");
}

static void spend_intel_slots(void)
{
    PERF_MODEL_RUN(.ns = 100, .core = PERF_MODEL_P_CORE,
                   .does = {{"slots", 1000},
                            {"topdown-retiring", 400},
                            {"topdown-fe-bound", 200},
                            {"topdown-be-bound", 300},
                            {"topdown-bad-spec", 100}});
}

TEST(intel_shares_are_led_by_slots_and_never_read_directly)
{
    static const char *const machines[] = {"icelake", "alder-lake"};
    for (size_t i = 0; i < 2 * LENGTH(machines); i++) {
        boot_as_user(machines[i / 2], 2);
        perf_model_set(PERF_MODEL_READ_DELAY_NS, 200000);
        begin_metrics("ipc,topdown", i % 2 ? HWTALLY_ALLOW_MULTIPLEX : 0);
        spend_intel_slots();
        end();
        assert_shares(1, HWTALLY_EXACT);
        assert_int_equal(perf_model_used().rdpmcs, 0);
    }
}

TEST(time_on_intel_efficiency_cores_makes_the_shares_partial)
{
    boot("alder-lake");
    begin_metrics("topdown", 0);
    spend_intel_slots();
    PERF_MODEL_RUN(.ns = 100, .core = PERF_MODEL_E_CORE, .does = {{"topdown-retiring", 999}});
    end();
    assert_shares(0, HWTALLY_PARTIAL);
    assert_contains(computed(0).caveat, "performance cores");
}

TEST(a_share_named_by_its_code_is_not_read_directly_either)
{
    boot("icelake");
    perf_model_set(PERF_MODEL_READ_DELAY_NS, 200000);
    begin("r8000,cycles,cpu/event=0,umask=4/", NULL);
    spend_intel_slots();
    end();
    assert_exact(values[0], 400);
    assert_int_equal(perf_model_used().rdpmcs, 0);
}

TEST(older_intel_slots_are_four_a_cycle_with_or_without_hyper_threading)
{
    static const char *const machines[] = {"skylake", "skylake-no-smt"};
    for (size_t i = 0; i < LENGTH(machines); i++) {
        boot_as_user(machines[i], 2);
        begin_metrics("topdown", 0);
        PERF_MODEL_RUN(.ns = 100, .does = {{"cycles", 250},
                                           {"topdown-slots-issued", 460},
                                           {"topdown-slots-retired", 400},
                                           {"topdown-fetch-bubbles", 200},
                                           {"recovery-cycles", 10}});
        end();
        assert_shares(0, HWTALLY_EXACT);
    }
}

static void spend_arm_slots(perf_model_core core, uint64_t cycles)
{
    PERF_MODEL_RUN(.ns = 100, .core = core,
                   .does = {{"cycles", cycles},
                            {"op_spec", 500},
                            {"op_retired", 400},
                            {"stall_slot_frontend", 200},
                            {"stall_slot_backend", 300}});
}

TEST(arm_slots_are_weighed_by_the_width_of_each_core)
{
    boot("arm-big-little");
    perf_model_write_file(DEVICES "/armv8_cortex_a76/caps/slots", "0x00000008");
    perf_model_write_file(DEVICES "/armv8_cortex_a55/caps/slots", "0x00000002");
    begin_metrics("topdown", 0);
    spend_arm_slots(PERF_MODEL_P_CORE, 125);
    spend_arm_slots(PERF_MODEL_E_CORE, 500);
    end();
    assert_shares(0, HWTALLY_EXACT);
}

TEST(users_and_recipes_do_not_see_each_others_steps)
{
    boot("arm-server");
    perf_model_write_file(DEVICES "/armv8_pmuv3_0/caps/slots", "0x00000005");
    begin_metrics("op_spec=2*cycles,_slots=7,topdown,mine=_slots*useful", 0);
    spend_arm_slots(PERF_MODEL_P_CORE, 200);
    end();
    assert_shares(1, HWTALLY_EXACT);
    assert_metric(5, "mine", HWTALLY_EXACT, 2.8);
}

TEST(a_missing_breakdown_says_why)
{
    static const char *const cases[][2] = {
        {"amd-server", "slot events"}, {"arm-server", "width"}, {"vm", "no hardware counters"}};
    for (size_t i = 0; i < LENGTH(cases); i++) {
        boot(cases[i][0]);
        begin_metrics("topdown,t=wall-time", HWTALLY_ALLOW_MISSING);
        perf_model_do("cycles", 100);
        end();
        assert_shares(0, HWTALLY_UNAVAILABLE);
        assert_contains(computed(0).reason, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(groups_and_formulas_are_worked_out_from_a_handle, close_all),
        cmocka_unit_test_teardown(a_group_leaves_out_what_the_chip_lacks, close_all),
        cmocka_unit_test_teardown(no_ratio_is_built_on_an_event_that_never_ran, close_all),
        cmocka_unit_test_teardown(mistaken_calls_are_explained, close_all),
        cmocka_unit_test_teardown(intel_shares_are_led_by_slots_and_never_read_directly, close_all),
        cmocka_unit_test_teardown(time_on_intel_efficiency_cores_makes_the_shares_partial,
                                  close_all),
        cmocka_unit_test_teardown(a_share_named_by_its_code_is_not_read_directly_either, close_all),
        cmocka_unit_test_teardown(
            older_intel_slots_are_four_a_cycle_with_or_without_hyper_threading, close_all),
        cmocka_unit_test_teardown(arm_slots_are_weighed_by_the_width_of_each_core, close_all),
        cmocka_unit_test_teardown(users_and_recipes_do_not_see_each_others_steps, close_all),
        cmocka_unit_test_teardown(a_missing_breakdown_says_why, close_all),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
