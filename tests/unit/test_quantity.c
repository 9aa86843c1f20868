#include "text/cells.h"
#include "text/quantity.h"

#include "support/test.h"

#include <math.h>

static void assert_reads(hwt_quantity quantity, const char *number, const char *unit)
{
    assert_string_equal(quantity.number, number);
    assert_string_equal(quantity.unit, unit);
}

static hwt_quantity of_metric(double value, const char *unit)
{
    return hwt_metric_quantity(&(hwtally_metric){.value = value, .unit = unit});
}

static hwt_quantity of_count(uint64_t count)
{
    return hwt_tally_quantity(&(hwt_tally){.sum = count, .divisor = 1, .unit = HWT_UNIT_COUNT});
}

TEST(counts_keep_every_digit)
{
    assert_reads(of_count(0), "0", "");
    assert_reads(of_count(999), "999", "");
    assert_reads(of_count(12766912345678), "12,766,912,345,678", "");
    assert_reads(of_count(9007199254740993), "9,007,199,254,740,993", "");
    assert_reads(of_count(UINT64_MAX - 1), "18,446,744,073,709,551,614", "");
    assert_reads(hwt_tally_quantity(&(hwt_tally){.unit = HWT_UNIT_NS}), "n/a", "");
}

TEST(units_suit_the_value)
{
    assert_reads(hwt_quantity_of(999, HWT_UNIT_NS), "999", "ns");
    assert_reads(hwt_quantity_of(999994, HWT_UNIT_NS), "999.99", "us");
    assert_reads(hwt_quantity_of(999999, HWT_UNIT_NS), "1.00", "ms");
    assert_reads(hwt_quantity_of(3.6e12, HWT_UNIT_NS), "3,600.00", "s");
    assert_reads(hwt_quantity_of(1572864, HWT_UNIT_BYTES), "1.50", "MiB");
    assert_reads(hwt_brief_quantity(1234567, HWT_UNIT_COUNT), "1.235M", "");
    assert_reads(hwt_brief_quantity(999999999, HWT_UNIT_COUNT), "1.000G", "");
    assert_reads(hwt_brief_quantity(2500, HWT_UNIT_NJ), "2.50 uJ", "");
}

TEST(nothing_small_passes_for_zero_and_nothing_huge_for_precise)
{
    assert_reads(of_metric(0, ""), "0.00", "");
    assert_reads(of_metric(-1234.5, ""), "-1,234.50", "");
    assert_reads(of_metric(0.0000123, "fraction"), "0.0012", "%");
    assert_reads(of_metric(-5e-11, ""), "-5.00e-11", "");
    assert_reads(of_metric(5e56, ""), "5.00e+56", "");
    assert_reads(of_metric(NAN, "fraction"), "n/a", "");
    assert_reads(hwt_quantity_like(2e6, HWT_UNIT_NS, 1e9), "0.0020", "s");
}

TEST(marks_say_how_much_was_covered)
{
    static const struct {
        double coverage;
        const char *mark;
    } cases[] = {{1 / 3.0, "estimated from 33%, user only"},
                 {0.999, "estimated from >99%, user only"},
                 {0.001, "estimated from <1%, user only"},
                 {1, "estimated, user only"}};
    hwt_tally tally = {.name = "cycles", .status = HWTALLY_ESTIMATED, .modes = HWTALLY_MODE_USER};
    for (size_t i = 0; i < LENGTH(cases); i++) {
        char mark[64];
        tally.coverage = cases[i].coverage;
        hwt_tally_mark(mark, sizeof mark, &tally);
        assert_string_equal(mark, cases[i].mark);
    }
}

TEST(only_a_partial_count_is_marked_as_a_bound)
{
    hwt_tally tally = {.sum = 1500, .divisor = 1, .unit = HWT_UNIT_NS, .status = HWTALLY_PARTIAL};
    hwtally_metric metric = {.value = 0.5, .unit = "fraction", .status = HWTALLY_PARTIAL};
    hwt_table table = {.layout = "rr"};
    hwt_table_row(&table);
    hwt_put_marked(&table, hwt_tally_figure(&tally), 0);
    hwt_put_marked(&table, hwt_metric_figure(&metric), 0);
    assert_string_equal(table.rows->cells[0].text, ">1.50 us");
    assert_string_equal(table.rows->cells[1].text, "~50.00%");
    hwt_arena_free(&table.arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counts_keep_every_digit),
        cmocka_unit_test(units_suit_the_value),
        cmocka_unit_test(nothing_small_passes_for_zero_and_nothing_huge_for_precise),
        cmocka_unit_test(marks_say_how_much_was_covered),
        cmocka_unit_test(only_a_partial_count_is_marked_as_a_bound),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
