/* Each allocation of the metrics, the results and the report fails in turn. */
#include "base/map.h"
#include "results/results.h"
#include "scripted.h"
#include "support/failing_alloc.h"
#include "text/table.h"

#include <string.h>

/* The attempt arms the allocator, disarms it, and says whether an allocation failed. */
static void fail_each_allocation(bool (*attempt)(unsigned nth))
{
    for (unsigned nth = 1;; nth++) {
        long blocks = failing_alloc_live();
        bool has_failed = attempt(nth);
        assert_int_equal(failing_alloc_live(), blocks);
        if (!has_failed) {
            assert_true(nth > 1);
            return;
        }
    }
}

static int open_metrics(const char *list, char *events, size_t size)
{
    hwtally_metrics *metrics;
    int code = hwtally_metrics_open(&metrics, list, NULL, &err);
    hwt_copy(events, size, metrics ? hwtally_metrics_events(metrics) : "");
    hwtally_metrics_close(metrics);
    return code;
}

static bool attempt_metrics(unsigned nth)
{
    char list[8192] = "ipc,topdown,cache,branch", expected[4096], events[4096];
    for (int i = 0; i < 200; i++)
        hwt_append(list, sizeof list, ",m%d=max(r%x, 2)/cycles", i, 0x1000 + i);
    assert_ok(open_metrics(list, expected, sizeof expected));
    failing_alloc_arm(nth);
    int code = open_metrics(list, events, sizeof events);
    bool has_failed = failing_alloc_disarm();
    assert_int_equal(code, has_failed && code ? HWTALLY_ERR_NO_MEMORY : HWTALLY_OK);
    assert_string_equal(events, code ? "" : expected);
    return has_failed;
}

TEST(metrics_open_whole_or_not_at_all)
{
    boot("icelake");
    fail_each_allocation(attempt_metrics);
}

static bool attempt_map(unsigned nth)
{
    hwt_map map = {0};
    size_t count = 0;
    failing_alloc_arm(nth);
    while (count < 100 && hwt_map_put(&map, count, count))
        count++;
    bool has_failed = failing_alloc_disarm();
    assert_int_equal(count < 100, has_failed);
    for (size_t key = 0; key <= count; key++)
        assert_int_equal(hwt_map_get(&map, key), key < count ? key : HWT_ABSENT);
    hwt_map_free(&map);
    return has_failed;
}

TEST(a_map_that_cannot_grow_keeps_what_it_has)
{
    fail_each_allocation(attempt_map);
}

static bool attempt_runs(unsigned nth)
{
    hwt_arena arena = {0};
    hwt_tally tally = {0};
    failing_alloc_arm(nth);
    for (int run = 0; run < 10000; run++)
        hwt_tally_add_run(&arena, &tally, &(hwtally_value){.count = 7, .status = HWTALLY_EXACT});
    bool has_failed = failing_alloc_disarm();
    assert_int_equal(arena.failed, has_failed);
    assert_int_equal(tally.run_count, tally.divisor);
    assert_true(tally.sum == (hwt_u128)7 * tally.divisor);
    hwt_arena_free(&arena);
    return has_failed;
}

TEST(a_run_that_cannot_be_kept_is_reported_and_stays_out_of_the_mean)
{
    fail_each_allocation(attempt_runs);
}

static bool attempt_table(unsigned nth)
{
    static char output[1 << 15];
    hwt_terminal term = {.out = fmemopen(output, sizeof output, "w")};
    assert_non_null(term.out);
    hwt_table table = {.layout = "lr"};
    failing_alloc_arm(nth);
    for (int row = 0; row < 1000; row++) {
        hwt_table_row(&table);
        hwt_table_cell(&table, HWT_PLAIN, "row");
        hwt_table_cell(&table, HWT_PLAIN, "%d", row);
    }
    hwt_table_print(&table, &term);
    bool has_failed = failing_alloc_disarm();
    assert_int_equal(fclose(term.out), 0);
    assert_contains(output, has_failed ? "cut short" : "row  999\n");
    return has_failed;
}

TEST(a_table_that_is_cut_short_says_so)
{
    fail_each_allocation(attempt_table);
}

TEST(reads_allocate_nothing)
{
    static const uint32_t methods[] = {HWTALLY_READ_SYSCALL, HWTALLY_READ_AUTO};
    boot("icelake");
    for (size_t i = 0; i < HWT_LENGTH(methods); i++) {
        hwtally_options options = HWTALLY_OPTIONS_INIT;
        hwtally_counters *handle;
        hwtally_snapshot snapshot;
        options.read_method = methods[i];
        assert_ok(
            hwtally_open(&handle, "cycles,instructions,page-faults,wall-time", &options, &err));
        assert_ok(hwtally_start(handle, &err));
        unsigned long calls = failing_alloc_calls();
        assert_int_equal(hwtally_read(handle, &snapshot), HWTALLY_OK);
        assert_int_equal(failing_alloc_calls(), calls);
        hwtally_close(handle);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRIPTED_TEST(metrics_open_whole_or_not_at_all),
        SCRIPTED_TEST(a_map_that_cannot_grow_keeps_what_it_has),
        SCRIPTED_TEST(a_run_that_cannot_be_kept_is_reported_and_stays_out_of_the_mean),
        SCRIPTED_TEST(reads_allocate_nothing),
        SCRIPTED_TEST(a_table_that_is_cut_short_says_so),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
