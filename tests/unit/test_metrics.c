/* Lists of metrics, and their values and statuses over made-up counts. */
#include "metrics/metrics.h"
#include "support/test.h"

#include <math.h>
#include <string.h>

enum { USER = HWTALLY_MODE_USER, KERNEL = HWTALLY_MODE_KERNEL };

static hwtally_metrics *metrics;
static hwt_tally tallies[8];
static hwt_measurement measurement;
static hwt_arena arena;

static int forget(void **state)
{
    (void)state;
    hwtally_metrics_close(metrics);
    metrics = NULL;
    hwt_arena_free(&arena);
    measurement = (hwt_measurement){0};
    return 0;
}

static int try_open(const char *list)
{
    hwtally_metrics_close(metrics);
    return hwtally_metrics_open(&metrics, list, NULL, &err);
}

static hwt_tally *counted(const char *name, uint64_t count, uint32_t status)
{
    measurement.events = tallies;
    hwt_tally *tally = &tallies[measurement.event_count++];
    *tally = (hwt_tally){.name = name,
                         .sum = count,
                         .divisor = status != HWTALLY_UNAVAILABLE,
                         .status = (uint8_t)status,
                         .modes = HWT_BOTH_MODES,
                         .reason = status == HWTALLY_EXACT ? NULL : name};
    return tally;
}

static hwtally_metric last_of(const char *list)
{
    assert_ok(try_open(list));
    return hwt_metric_of(metrics, metrics->count - 1, &measurement);
}

static void assert_metric(hwtally_metric metric, uint32_t status, double value, const char *reason)
{
    assert_int_equal(metric.status, status);
    assert_true(isnan(value) ? isnan(metric.value) : metric.value == value);
    if (reason)
        assert_contains(metric.reason, reason);
    else
        assert_null(metric.reason);
}

TEST(a_difference_of_estimates_is_flagged_and_does_not_wrap)
{
    counted("a", 100, HWTALLY_ESTIMATED);
    counted("b", 105, HWTALLY_ESTIMATED);
    assert_metric(last_of("d=a - b"), HWTALLY_ESTIMATED, -5, "a");
}

TEST(arithmetic_that_fails_says_how)
{
    counted("a", 100, HWTALLY_EXACT);
    counted("b", 0, HWTALLY_EXACT);
    assert_metric(last_of("r=b/a"), HWTALLY_EXACT, 0, NULL);
    assert_metric(last_of("r=a/b"), HWTALLY_UNAVAILABLE, NAN, "divides by 0");
    assert_metric(last_of("_big=1e308*a,r=1/_big"), HWTALLY_UNAVAILABLE, NAN, "overflows");
    assert_metric(last_of("r=0*c"), HWTALLY_UNAVAILABLE, NAN, "not counted");
}

TEST(the_worst_input_sets_the_status_through_other_metrics)
{
    static const uint32_t best_first[] = {HWTALLY_EXACT, HWTALLY_SIMULATED, HWTALLY_ESTIMATED,
                                          HWTALLY_PARTIAL, HWTALLY_UNAVAILABLE};
    for (size_t a = 0; a < LENGTH(best_first); a++) {
        for (size_t b = 0; b < LENGTH(best_first); b++) {
            forget(NULL);
            counted("a", 6, best_first[a]);
            counted("b", 3, best_first[b]);
            uint32_t worst = best_first[a > b ? a : b];
            const char *culprit = a >= b ? "a" : "b";
            assert_metric(last_of("_step=2*a,unrelated=absent,r=_step/b"), worst,
                          worst == HWTALLY_UNAVAILABLE ? NAN : 4,
                          worst == HWTALLY_EXACT ? NULL : culprit);
        }
    }
}

TEST(different_events_in_different_modes_are_flagged_in_any_order)
{
    counted("cycles:u", 60, HWTALLY_EXACT)->modes = USER;
    counted("cycles:k", 20, HWTALLY_EXACT)->modes = KERNEL;
    counted("instructions:u", 40, HWTALLY_EXACT)->modes = USER;
    counted("page-faults", 4, HWTALLY_EXACT);
    assert_metric(last_of("r=(cycles:u + cycles:k)/instructions:u"), HWTALLY_ESTIMATED, 2, "modes");
    assert_metric(last_of("r=instructions:u/(cycles:u + cycles:k)"), HWTALLY_ESTIMATED, 0.5,
                  "modes");
    assert_metric(last_of("r=cycles:u/instructions:u"), HWTALLY_EXACT, 1.5, NULL);
    assert_metric(last_of("r=instructions:u/page-faults"), HWTALLY_EXACT, 10, NULL);
}

TEST(one_event_in_two_modes_is_mixed_on_purpose)
{
    static const char *const pairs[][2] = {
        {"cycles:k", "cpu-cycles"}, {"INST_OK:K", "inst_ok"}, {"cpu/event=1/k", "cpu/event=1/"}};
    for (size_t i = 0; i < LENGTH(pairs); i++) {
        char list[64];
        hwt_format(list, sizeof list, "share=[%s]/[%s]", pairs[i][0], pairs[i][1]);
        counted(pairs[i][0], 20, HWTALLY_EXACT)->modes = KERNEL;
        counted(pairs[i][1], 80, HWTALLY_EXACT);
        assert_metric(last_of(list), HWTALLY_EXACT, 0.25, NULL);
    }
}

TEST(inputs_from_two_passes_are_flagged)
{
    counted("a", 6, HWTALLY_EXACT)->pass = 1;
    counted("b", 3, HWTALLY_EXACT)->pass = 2;
    counted("c", 2, HWTALLY_EXACT)->pass = 1;
    assert_metric(last_of("r=a/b"), HWTALLY_ESTIMATED, 2, "passes");
    assert_metric(last_of("r=a/c"), HWTALLY_EXACT, 3, NULL);
}

TEST(efficiency_needs_the_split_by_core)
{
    hwt_tally *cycles = counted("cycles", 80, HWTALLY_EXACT);
    assert_metric(last_of("r=efficiency(cycles)"), HWTALLY_ESTIMATED, 0, "kinds of core");
    cycles->has_core_split = true;
    cycles->efficiency_sum = 20;
    assert_metric(last_of("r=efficiency(cycles)"), HWTALLY_EXACT, 0.25, NULL);
}

TEST(each_event_is_listed_once_and_steps_are_not_counted)
{
    assert_ok(try_open(" _a = min(cycles, CPU-CYCLES) , b=_a/[cpu/event=1,umask=2/],c=cycles:u"));
    assert_int_equal(hwtally_metrics_count(metrics), 2);
    assert_string_equal(hwtally_metrics_events(metrics), "cycles,cpu/event=1,umask=2/,cycles:u");
    bool is_used[3] = {0};
    hwt_metrics_mark_inputs(metrics, metrics->items[1].family, is_used);
    assert_true(is_used[0] && is_used[1] && !is_used[2]);
}

TEST(mistaken_lists_are_explained)
{
    static const char *const cases[][2] = {{"", "empty item"},
                                           {"ipc,", "empty item"},
                                           {"cach", "cache?"},
                                           {"cycles", "is an event"},
                                           {"useful", "come with topdown"},
                                           {"cycles/2", "NAME=FORMULA"},
                                           {"=cycles", "cannot be the name"},
                                           {"a b=cycles", "cannot be the name"},
                                           {"cycles=2*branches", "already the name"},
                                           {"a=cycles,A=cycles", "already the name"},
                                           {"cycles-2=cycles/2", "subtraction"},
                                           {"a-=cycles", "subtraction"},
                                           {"a=2", "no formula uses an event"},
                                           {"_a=cycles", "none would be shown"},
                                           {"a=[cycles,branches]", "not one event"},
                                           {"a=[{cycles}]", "not one event"},
                                           {"a=cycles,b=efficiency(a)", "takes an event"},
                                           {"a=cycles,b=(", "b: expected"}};
    for (size_t i = 0; i < LENGTH(cases); i++) {
        assert_fails(try_open(cases[i][0]), HWTALLY_ERR_SYNTAX, cases[i][1]);
        assert_null(metrics);
        assert_int_equal(hwtally_metrics_open(&metrics, cases[i][0], NULL, NULL),
                         HWTALLY_ERR_SYNTAX);
    }
    assert_fails(try_open(NULL), HWTALLY_ERR_ARGUMENT, "NULL");
}

TEST(a_chain_of_256_metrics_is_the_longest)
{
    char list[8192] = "m0=a";
    for (int i = 1; i < 256; i++)
        hwt_append(list, sizeof list, ",m%d=m%d+m%d", i, i - 1, i - 1);
    counted("a", 1, HWTALLY_EXACT);
    assert_metric(last_of(list), HWTALLY_EXACT, 0x1p255, NULL);
    hwt_append(list, sizeof list, ",more=a");
    assert_fails(try_open(list), HWTALLY_ERR_LIMIT, "256");
}

TEST(ratios_come_unasked_from_events_of_one_mode)
{
    counted("instructions", 900, HWTALLY_EXACT);
    counted("instructions:u", 600, HWTALLY_EXACT)->modes = USER;
    counted("cpu-cycles:u", 300, HWTALLY_EXACT)->modes = USER;
    counted("task-clock", 100, HWTALLY_EXACT);
    counted("branches", 0, HWTALLY_EXACT);
    counted("branch-misses", 1, HWTALLY_EXACT);
    counted("l1d-misses", 0, HWTALLY_UNAVAILABLE);
    hwt_add_ratios(&arena, &measurement);
    /* There is no clock rate, since cycles cover only part of the CPU time. */
    assert_int_equal(measurement.metric_count, 3);
    assert_string_equal(measurement.metrics[0].formula, "instructions:u/cpu-cycles:u");
    assert_metric(measurement.metrics[0], HWTALLY_EXACT, 2, NULL);
    assert_metric(measurement.metrics[1], HWTALLY_UNAVAILABLE, NAN, "divides by 0");
    assert_metric(measurement.metrics[2], HWTALLY_UNAVAILABLE, NAN, "l1d-misses");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(a_difference_of_estimates_is_flagged_and_does_not_wrap, forget),
        cmocka_unit_test_teardown(arithmetic_that_fails_says_how, forget),
        cmocka_unit_test_teardown(the_worst_input_sets_the_status_through_other_metrics, forget),
        cmocka_unit_test_teardown(different_events_in_different_modes_are_flagged_in_any_order,
                                  forget),
        cmocka_unit_test_teardown(one_event_in_two_modes_is_mixed_on_purpose, forget),
        cmocka_unit_test_teardown(inputs_from_two_passes_are_flagged, forget),
        cmocka_unit_test_teardown(efficiency_needs_the_split_by_core, forget),
        cmocka_unit_test_teardown(each_event_is_listed_once_and_steps_are_not_counted, forget),
        cmocka_unit_test_teardown(mistaken_lists_are_explained, forget),
        cmocka_unit_test_teardown(a_chain_of_256_metrics_is_the_longest, forget),
        cmocka_unit_test_teardown(ratios_come_unasked_from_events_of_one_mode, forget),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
