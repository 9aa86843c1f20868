/* Rates and tables, from regions that are made up. */
#include "case.h"

#include "metrics/derived.h"
#include "regions/print.h"

#include <string.h>

#define SECOND UINT64_C(1000000000)

static hwt_results results;

static void count(hwt_measurement *measurement, const char *event, hwt_unit unit, uint64_t sum)
{
    measurement->events = hwt_arena_array(&results.arena, 1, sizeof(hwt_tally));
    measurement->event_count = 1;
    measurement->events[0] =
        (hwt_tally){.name = event, .unit = unit, .sum = sum, .divisor = 1, .status = HWTALLY_EXACT};
}

static hwt_measurement *add_region(const char *name, uint64_t items)
{
    hwt_measurement *added = hwt_measurements_add(&results.arena, &results.measurements, name);
    hwt_strings_add(&results.arena, &added->path, name);
    added->kind = HWT_REGION;
    added->calls = added->thread_count = 1;
    added->items = items;
    return added;
}

/* Two threads are each in the region for 2 s, the second from 1 s after the first. */
static const hwt_measurement *two_threads(uint64_t calls_each, size_t sources)
{
    hwt_measurement *whole = add_region("work", 600);
    whole->thread_count = 2;
    count(whole, "wall-time", HWT_UNIT_NS, 4 * SECOND);
    for (uint64_t i = 0; i < 2; i++) {
        hwt_measurement *row = hwt_measurements_add(&results.arena, &whole->threads, "thread");
        row->calls = calls_each;
        row->start_ns = (5 + i) * SECOND;
        count(row, "wall-time", HWT_UNIT_NS, 2 * SECOND);
    }
    while (sources--)
        hwt_measurements_add(&results.arena, &whole->sources, "file");
    hwt_derive_metrics(&results);
    assert_int_equal(metric_of(whole, "items/s/thread")->status, HWTALLY_EXACT);
    assert_float_equal(metric_of(whole, "items/s/thread")->value, 150, 1e-3);
    return whole;
}

CASE(the_joint_rate_of_single_calls_is_exact)
{
    const hwtally_metric *rate = metric_of(two_threads(1, 0), "items/s");
    assert_int_equal(rate->status, HWTALLY_EXACT);
    assert_float_equal(rate->value, 200, 1e-3);
}

CASE(the_joint_rate_of_repeated_calls_is_an_estimate)
{
    const hwtally_metric *rate = metric_of(two_threads(2, 0), "items/s");
    assert_int_equal(rate->status, HWTALLY_ESTIMATED);
    assert_contains(rate->reason, "overlapped");
}

CASE(the_joint_rate_of_merged_files_is_an_estimate)
{
    assert_int_equal(metric_of(two_threads(1, 2), "items/s")->status, HWTALLY_ESTIMATED);
}

CASE(averages_line_up_at_the_point)
{
    count(add_region("rare", 1000000), "page-faults", HWT_UNIT_COUNT, 11);
    count(add_region("some", 2), "page-faults", HWT_UNIT_COUNT, 41);
    count(add_region("many", 1), "page-faults", HWT_UNIT_COUNT, 1234);
    assert_ok(hwt_print_region_report(&results, fopen("table", "w"), &err));
    assert_contains(text_of("table"), "  per item   page-faults\n"
                                      "  rare          0.000011\n"
                                      "  some         20.50\n"
                                      "  many      1,234\n");
}

CASE(a_region_that_leaves_out_the_kernel_says_so)
{
    static const char *const names[] = {"both", "user"};
    for (size_t i = 0; i < LENGTH(names); i++) {
        hwt_measurement *added = add_region(names[i], 0);
        count(added, "page-faults", HWT_UNIT_COUNT, 5);
        added->events[0].modes = i ? HWTALLY_MODE_USER : HWT_BOTH_MODES;
    }
    assert_ok(hwt_print_region_report(&results, fopen("table", "w"), &err));
    assert_contains(text_of("table"), "Note on: user\n    why: user only");
    assert_contains(text_of("table"), "left out of page-faults\n");
}

CASE(a_note_on_many_regions_names_eight_and_counts_the_rest)
{
    for (size_t i = 0; i < 30; i++) {
        char name[8];
        snprintf(name, sizeof name, "r%zu", i);
        hwt_measurement *added = add_region(name, 0);
        count(added, "page-faults", HWT_UNIT_COUNT, 5);
        added->events[0].modes = HWTALLY_MODE_USER;
    }
    assert_ok(hwt_print_region_report(&results, fopen("table", "w"), &err));
    assert_contains(text_of("table"), "r6, r7 and 22 more\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_joint_rate_of_single_calls_is_exact),
        cmocka_unit_test(the_joint_rate_of_repeated_calls_is_an_estimate),
        cmocka_unit_test(the_joint_rate_of_merged_files_is_an_estimate),
        cmocka_unit_test(averages_line_up_at_the_point),
        cmocka_unit_test(a_region_that_leaves_out_the_kernel_says_so),
        cmocka_unit_test(a_note_on_many_regions_names_eight_and_counts_the_rest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
