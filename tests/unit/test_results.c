/* Tallies over runs and parts, and how the results file shows them. */
#include "results/write.h"
#include "support/test.h"

#include <math.h>
#include <string.h>

static hwt_results results;
static hwt_tally tally;

static int forget(void **state)
{
    (void)state;
    hwt_arena_free(&results.arena);
    tally = (hwt_tally){0};
    return 0;
}

static hwtally_value value_of(uint64_t count, uint32_t status)
{
    const char *name = status == HWTALLY_EXACT ? NULL : hwtally_status_name(status);
    return (hwtally_value){
        .count = count, .status = status, .coverage = 1, .reason = name, .remedy = name};
}

static void add_run(uint64_t count, uint32_t status)
{
    hwtally_value value = value_of(count, status);
    hwt_tally_add_run(&results.arena, &tally, &value);
}

static const char *file_with(hwtally_metric *metric)
{
    static char text[4096];
    tally.name = "e";
    tally.unit = HWT_UNIT_COUNT;
    hwt_measurement measurement = {.name = "a\"\xff",
                                   .events = &tally,
                                   .event_count = 1,
                                   .metrics = metric,
                                   .metric_count = metric != NULL};
    FILE *out = fmemopen(text, sizeof text, "w");
    assert_non_null(out);
    hwt_results_write(&(hwt_results){.measurements = {&measurement, 1}}, out, NULL);
    assert_int_equal(fclose(out), 0);
    return text;
}

TEST(the_value_is_the_mean_and_every_run_is_kept)
{
    for (uint64_t count = 1000; count <= 3000; count += 1000)
        add_run(count, HWTALLY_EXACT);
    assert_true(hwt_tally_value(&tally) == 2000);
    assert_contains(file_with(NULL), "\"exact\", \"value\": 2000, \"runs\": [1000, 2000, 3000]}");
}

TEST(counts_keep_every_digit)
{
    add_run(12766912345678, HWTALLY_EXACT);
    assert_contains(file_with(NULL), "\"value\": 12766912345678,");
    forget(NULL);
    add_run(UINT64_MAX - 1, HWTALLY_EXACT);
    add_run(UINT64_MAX - 2, HWTALLY_EXACT);
    assert_contains(file_with(NULL), "\"value\": 18446744073709551613.5, "
                                     "\"runs\": [18446744073709551614, 18446744073709551613]");
}

TEST(means_are_rounded_to_six_decimals)
{
    const struct {
        hwt_u128 sum;
        uint64_t divisor;
        const char *text;
    } cases[] = {{0, 3, "0"},
                 {100, 1, "100"},
                 {2, 3, "0.666667"},
                 {1001, 100, "10.01"},
                 {1, 1000000, "0.000001"},
                 {29999999, 3000000, "10"},
                 {(hwt_u128)1 << 64, 1, "18446744073709551616"},
                 {(hwt_u128)UINT64_C(10000000000000000000) * 4 + 1, 2, "20000000000000000000.5"}};
    for (size_t i = 0; i < LENGTH(cases); i++) {
        char text[HWT_NUMBER_SIZE];
        hwt_format_mean(text, cases[i].sum, cases[i].divisor);
        assert_string_equal(text, cases[i].text);
    }
}

static void check_three(const uint32_t statuses[3], bool are_parts)
{
    unsigned seen = 0, measured = 0;
    forget(NULL);
    for (size_t i = 0; i < 3; i++) {
        hwtally_value value = value_of(statuses[i] == HWTALLY_UNAVAILABLE ? 0 : 10, statuses[i]);
        (are_parts ? hwt_tally_add_part : hwt_tally_add_run)(&results.arena, &tally, &value);
        seen |= 1U << statuses[i];
        measured += statuses[i] != HWTALLY_UNAVAILABLE;
    }
    /* A total with a gap is too low, and a mean with one may be either. */
    if (measured < 3)
        seen |= 1U << (are_parts ? HWTALLY_PARTIAL : HWTALLY_ESTIMATED);
    static const uint32_t worst_first[] = {HWTALLY_PARTIAL, HWTALLY_ESTIMATED, HWTALLY_SIMULATED,
                                           HWTALLY_EXACT};
    size_t worst = 0;
    while (worst < 3 && !(seen >> worst_first[worst] & 1))
        worst++;
    assert_int_equal(tally.status, measured ? worst_first[worst] : HWTALLY_UNAVAILABLE);
    assert_int_equal(tally.reason && tally.remedy, tally.status != HWTALLY_EXACT);
    double value = hwt_tally_value(&tally);
    assert_true(measured ? value == (are_parts ? 10 * measured : 10) : isnan(value));
}

TEST(the_status_is_the_worst_of_any_run_or_part_in_any_order)
{
    for (uint32_t i = 0; i < 2 * 125; i++)
        check_three((uint32_t[]){i % 5, i / 5 % 5, i / 25 % 5}, i >= 125);
}

TEST(a_zeroed_value_is_a_gap_too)
{
    hwt_tally_add_run(&results.arena, &tally, &(hwtally_value){0});
    add_run(10, HWTALLY_EXACT);
    assert_contains(file_with(NULL), "\"estimated\", \"value\": 10, \"reason\"");
    assert_contains(file_with(NULL), "\"runs\": [null, 10]");
}

TEST(coverage_is_the_lowest_and_a_split_needs_every_run)
{
    hwtally_value value = value_of(10, HWTALLY_ESTIMATED);
    value.has_core_split = 1;
    value.efficiency_count = 4;
    value.coverage = 0.25;
    hwt_tally_add_run(&results.arena, &tally, &value);
    assert_contains(file_with(NULL), "\"coverage\": 0.25, \"efficiency_value\": 4,");
    add_run(10, HWTALLY_EXACT);
    assert_contains(file_with(NULL), "\"coverage\": 0.25, \"reason\"");
}

TEST(what_is_unavailable_is_null_and_names_are_valid_text)
{
    add_run(0, HWTALLY_UNAVAILABLE);
    const char *file = file_with(&(hwtally_metric){.name = "ipc", .unit = "", .value = NAN});
    assert_contains(file, "\"status\": \"unavailable\", \"value\": null, \"reason\"");
    assert_contains(file, "{\"name\": \"ipc\", \"value\": null, \"status\": \"unavailable\"}");
    assert_contains(file, "\"a\\\"");
    assert_null(strchr(file, '\xff'));
}

/* The dates are those of `date -u -d @SECONDS`. */
TEST(created_follows_the_leap_years)
{
    char text[HWT_UTC_SIZE];
    hwt_format_utc(text, 951868799);
    assert_string_equal(text, "2000-02-29T23:59:59Z");
    hwt_format_utc(text, 4107542400);
    assert_string_equal(text, "2100-03-01T00:00:00Z");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(the_value_is_the_mean_and_every_run_is_kept, forget),
        cmocka_unit_test_teardown(counts_keep_every_digit, forget),
        cmocka_unit_test_teardown(means_are_rounded_to_six_decimals, forget),
        cmocka_unit_test_teardown(the_status_is_the_worst_of_any_run_or_part_in_any_order, forget),
        cmocka_unit_test_teardown(a_zeroed_value_is_a_gap_too, forget),
        cmocka_unit_test_teardown(coverage_is_the_lowest_and_a_split_needs_every_run, forget),
        cmocka_unit_test_teardown(what_is_unavailable_is_null_and_names_are_valid_text, forget),
        cmocka_unit_test(created_follows_the_leap_years),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
