/* Regions over both of the macOS back ends, with scripted events. */
#include "model.h"

#include <stdlib.h>
#include <string.h>

enum { THREADS = 16, ROUNDS = 3, SHARES = THREADS * (THREADS + 1) / 2 };

static void branchy_work(uint64_t amount)
{
    work(amount);
    xnu_do("INST_BRANCH", 3 * amount);
}

static void probe(size_t number)
{
    uint64_t share = number + 1;
    for (int round = 0; round < ROUNDS; round++) {
        hwtally_begin("probe");
        branchy_work(100 * share);
        hwtally_begin("hash");
        branchy_work(7 * share);
        hwtally_end_items("hash", share);
        hwtally_end_items("probe", share);
        branchy_work(1000);
    }
}

/* A row's items say which thread it is. */
static void check_event(const char *event, uint64_t scale)
{
    const hwt_measurement *outer = region("probe"), *inner = region("probe > hash");
    uint64_t all = scale * ROUNDS * SHARES;
    assert_tally(outer, event, 107 * all, 100 * all);
    assert_tally(inner, event, 7 * all, 7 * all);
    assert_true(outer->threads.count == THREADS && inner->threads.count == THREADS);
    for (size_t i = 0; i < THREADS; i++) {
        const hwt_measurement *row = &outer->threads.items[i];
        assert_tally(row, event, 107 * scale * row->items, 100 * scale * row->items);
        row = &inner->threads.items[i];
        assert_tally(row, event, 7 * scale * row->items, 7 * scale * row->items);
    }
    assert_float_equal(metric_of(outer, "ipc")->value, 0.5, 1e-6);
    assert_float_equal(metric_of(outer, "imbalance")->value, 16 / 8.5F - 1, 1e-6);
}

static void count_with_kpc(void)
{
    enable("cycles,instructions,branches");
    in_threads(THREADS, probe);
    assert_int_equal(take_report()->warnings.count, 0);
    check_event("instructions", 1);
    check_event("cycles", 2);
    check_event("branches", 3);
}

static void run_and_leave_tidy(const char *spec, void (*body)(void))
{
    char before[XNU_STATE_TEXT_SIZE], after[XNU_STATE_TEXT_SIZE];
    xnu_boot(spec);
    xnu_state_text(before, sizeof before);
    run_case(body);
    xnu_state_text(after, sizeof after);
    assert_string_equal(after, before);
    assert_int_equal(xnu_violations(NULL, 0), 0);
}

TEST(sixteen_threads_are_exact_as_root)
{
    run_and_leave_tidy("m1", count_with_kpc);
    run_and_leave_tidy("m4,gen=B", count_with_kpc);
}

static void count_with_no_root(void)
{
    enable("cycles,instructions,branches");
    in_threads(THREADS, probe);
    take_report();
    check_event("instructions", 1);
    check_event("cycles", 2);
    hwtally_value branches = hwt_tally_get(tally_of(region("probe"), "branches"));
    assert_unavailable(branches, "root");
}

TEST(sixteen_threads_are_exact_with_no_root)
{
    run_and_leave_tidy("m1,user", count_with_no_root);
}

static void exit_inside_a_region(void)
{
    setenv("HWTALLY_EVENTS", "branches", 1);
    setenv("HWTALLY_JSON", "out.json", 1);
    probe(0);
    hwtally_begin("open");
    branchy_work(5);
}

static void report_at_exit(void)
{
    assert_string_equal(run_program(exit_inside_a_region), "");
    assert_contains(text_of("out.json"), "\"status\": \"exact\", \"value\": 963,");
    assert_contains(text_of("out.json"), "\"status\": \"partial\", \"value\": 15,");
}

TEST(the_report_at_exit_comes_before_the_counters_are_given_back)
{
    run_and_leave_tidy("m1", report_at_exit);
}

static void use_both_kinds_of_core(void)
{
    enable("cycles,instructions");
    marked_work("moved", 300);
    xnu_migrate(1);
    marked_work("moved", 100);
    xnu_migrate(0);
    marked_work("stayed", 100);
    take_report();
    assert_float_equal(metric_of(region("moved"), "e-cores")->value, 0.25, 1e-6);
    assert_float_equal(metric_of(region("stayed"), "e-cores")->value, 0, 1e-6);
}

TEST(the_share_on_efficiency_cores_is_given)
{
    run_and_leave_tidy("m1,user", use_both_kinds_of_core);
}

static void mark_short_and_long(void)
{
    enable("cycles,instructions");
    marked_work("short", 10);
    marked_work("long", 100000);
    hwtally_begin("crowded");
    for (int i = 0; i < 100; i++)
        marked_work("short", 10);
    work(20000);
    hwtally_end("crowded");
    take_report();
    uint64_t cost = tally_of(region("long"), "instructions")->empty_cost;
    assert_in_range(cost, 100, 300);
    assert_region("long", 1, 100000 + cost, 100000 + cost);
    assert_true(region("short")->is_too_short && region("crowded")->is_too_short);
    assert_false(region("long")->is_too_short);
}

TEST(regions_near_the_cost_of_their_marks_are_flagged)
{
    run_and_leave_tidy("m1,user,call-cost=100", mark_short_and_long);
}

static void fail_one_read(void)
{
    enable("branches");
    hwtally_begin("outer");
    hwtally_begin("spoilt");
    branchy_work(1);
    hwtally_end("spoilt");
    xnu_fail_nth(1, XNU_EIO);
    marked_work("spoilt", 1);
    hwtally_end("outer");
    hwtally_begin("fine");
    branchy_work(2);
    hwtally_end("fine");
    take_report();
    hwtally_value value = hwt_tally_get(tally_of(region("outer > spoilt"), "branches"));
    assert_unavailable(value, "could not be read");
    assert_true(has_warning("'outer' holds a region that was not counted"));
    assert_tally(region("fine"), "branches", 6, 6);
}

static void fail_one_read_and_exit(void)
{
    run_program(fail_one_read);
}

TEST(a_failed_read_spoils_only_its_own_region)
{
    run_and_leave_tidy("m1", fail_one_read_and_exit);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sixteen_threads_are_exact_as_root),
        cmocka_unit_test(sixteen_threads_are_exact_with_no_root),
        cmocka_unit_test(the_report_at_exit_comes_before_the_counters_are_given_back),
        cmocka_unit_test(the_share_on_efficiency_cores_is_given),
        cmocka_unit_test(regions_near_the_cost_of_their_marks_are_flagged),
        cmocka_unit_test(a_failed_read_spoils_only_its_own_region),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
