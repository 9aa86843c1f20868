/* Marks that are used as they should be, and the calls that query them. */
#include "model.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>

int use_every_mark_compiled_out(void);

CASE(marks_do_nothing_while_off)
{
    uint64_t calls = xnu_calls();
    marked_work("before", 5);
    hwtally_end("stray");
    assert_int_equal(xnu_calls(), calls);
    assert_false(hwtally_regions_are_enabled());
    hwtally_report *report;
    assert_fails(hwtally_report_open(&report, &err), HWTALLY_ERR_NOT_RUNNING, "switched off");
    enable("instructions");
    assert_true(hwtally_regions_are_enabled());
    assert_int_equal(take_report()->measurements.count + take_report()->warnings.count, 0);
}

CASE(a_name_is_its_text)
{
    static const char *const names[] = {"a", "ab", "a", "", "abcdefgh", "abcdefghi", "a", "ab"};
    enable("instructions");
    for (int round = 0; round < 3; round++) {
        for (size_t i = 0; i < LENGTH(names); i++) {
            char buffer[16];
            snprintf(buffer, sizeof buffer, "%s", names[i]);
            hwtally_begin(buffer);
            memset(buffer, 'x', sizeof buffer);
            work(UINT64_C(1) << i);
            hwtally_end(names[i]);
        }
    }
    assert_int_equal(take_report()->measurements.count, 5);
    assert_region("a", 9, 207, 207);
    assert_region("ab", 6, 390, 390);
    assert_region("", 3, 24, 24);
    assert_region("abcdefgh", 3, 48, 48);
    assert_region("abcdefghi", 3, 96, 96);
}

CASE(a_name_that_only_resembles_the_expected_one_is_another)
{
    static const char *const names[] = {"",          "abcdefg",   "abcdefgh", "abcdefgH",
                                        "abcdefghi", "abcdefghI", "\xff\x01", "\xff\x02"};
    enable("instructions");
    for (size_t i = 0; i < LENGTH(names) * LENGTH(names); i++) {
        const char *expected = names[i / LENGTH(names)], *given = names[i % LENGTH(names)];
        marked_work(expected, 1);
        marked_work(expected, 1);
        hwtally_begin(given);
        if (given != expected)
            hwtally_end(expected);
        work(100);
        hwtally_end(given);
    }
    take_report();
    for (size_t i = 0; i < LENGTH(names); i++)
        assert_region(names[i], 24, 816, 816);
}

static void descend(int levels)
{
    HWTALLY_REGION("down");
    work(10);
    if (levels > 1)
        descend(levels - 1);
}

CASE(each_level_of_recursion_is_a_region)
{
    enable("instructions");
    descend(3);
    descend(2);
    assert_int_equal(take_report()->warnings.count, 0);
    assert_region("down", 2, 50, 20);
    assert_region("down > down", 2, 30, 20);
    assert_region("down > down > down", 1, 10, 10);
}

CASE(a_handle_is_the_same_region_as_its_text)
{
    const hwtally_region *handle = hwtally_region_get("loop");
    enable("instructions");
    for (int i = 0; i < 4; i++) {
        hwtally_region_begin(handle);
        work(1);
        hwtally_region_end_items(handle, 10);
        hwtally_region_begin(handle);
        work(20);
        hwtally_end_items("loop", 5);
        hwtally_begin("loop");
        work(300);
        hwtally_region_end(handle);
    }
    assert_int_equal(take_report()->measurements.count, 1);
    assert_region("loop", 12, 1284, 1284);
    assert_int_equal(region("loop")->items, 60);
}

CASE(a_guard_keeps_its_name_and_ignores_a_late_start)
{
    {
        HWTALLY_REGION("while off");
        enable("instructions");
        char name[] = "first";
        HWTALLY_REGION(name);
        name[0] = 'w';
        work(7);
    }
    work(100);
    assert_int_equal(take_report()->warnings.count, 0);
    assert_region("first", 1, 7, 7);
}

CASE(marks_can_be_compiled_out)
{
    enable("instructions");
    assert_int_equal(use_every_mark_compiled_out(), 0);
    assert_int_equal(take_report()->measurements.count + take_report()->warnings.count, 0);
}

CASE(marks_leave_errno_alone)
{
    enable("instructions");
    errno = EDOM;
    marked_work("new", 1);
    hwtally_end("stray");
    assert_int_equal(errno, EDOM);
}

static pthread_barrier_t barrier;

static void serve_pool(size_t number)
{
    marked_work("task", 1000);
    pthread_barrier_wait(&barrier);
    if (number == 0)
        enable("instructions");
    pthread_barrier_wait(&barrier);
    marked_work("task", number + 1);
    pthread_barrier_wait(&barrier);
    if (number == 0) {
        take_report();
        assert_region("task", 4, 10, 10);
    }
    pthread_barrier_wait(&barrier);
}

CASE(a_pool_that_exists_already_is_counted)
{
    pthread_barrier_init(&barrier, NULL, 4);
    in_threads(4, serve_pool);
    take_report();
    assert_region("task", 4, 10, 10);
    assert_int_equal(region("task")->thread_count, 4);
}

static int mark_in_child(void *unused)
{
    (void)unused;
    marked_work("child", 50);
    hwtally_end("around");
    const hwt_results *report = take_report();
    assert_int_equal(report->measurements.count, 1);
    assert_int_equal(report->warnings.count, 0);
    assert_region("child", 1, 50, 50);
    return 0;
}

CASE(a_forked_child_starts_clean)
{
    enable("instructions");
    marked_work("child", 1);
    hwtally_begin("around");
    work(3);
    assert_int_equal(in_child(mark_in_child, NULL), 0);
    work(4);
    hwtally_end("around");
    assert_int_equal(take_report()->measurements.count, 2);
    assert_region("child", 1, 1, 1);
    assert_region("around", 1, 7, 7);
}

CASE(enabling_checks_its_request)
{
    assert_fails(hwtally_regions_enable("instructoins", NULL, &err), HWTALLY_ERR_UNKNOWN_EVENT,
                 "instructoins");
    hwtally_options options = {.size = sizeof options, .scope = HWTALLY_SCOPE_PROCESS};
    assert_fails(hwtally_regions_enable("cycles", &options, &err), HWTALLY_ERR_ARGUMENT, "thread");
    assert_false(hwtally_regions_are_enabled());
    enable("cycles");
    enable("CYCLES");
    enable(NULL);
    assert_fails(hwtally_regions_enable("instructions", NULL, &err), HWTALLY_ERR_CONFLICT,
                 "count cycles");
}

CASE(a_report_is_a_tree_in_program_order)
{
    enable("cycles,instructions");
    marked_work("z", 1);
    marked_work("a", 2);
    hwtally_begin("z");
    marked_work("late", 40);
    hwtally_end_items("z", 9);

    hwtally_report *report;
    assert_ok(hwtally_report_open(&report, &err));
    assert_int_equal(hwtally_report_count(report), 3);
    assert_int_equal(hwtally_report_find(report, "late"), 1);
    assert_int_equal(hwtally_report_find(report, "a"), 2);
    assert_int_equal(hwtally_report_find(report, "none"), -1);
    assert_null(hwtally_report_warning(report, 0));
    hwtally_region_info info = {.size = sizeof info};
    assert_ok(hwtally_report_region(report, 0, &info, &err));
    assert_string_equal(info.name, "z");
    assert_true(info.calls == 2 && info.items == 9 && info.threads == 1 && info.depth == 0);
    hwtally_value total;
    uint64_t self;
    assert_ok(hwtally_report_value(report, 0, "cycles", &total, &self, &err));
    assert_exact(total, 82);
    assert_int_equal(self, 2);
    assert_fails(hwtally_report_value(report, 0, "branches", &total, &self, &err),
                 HWTALLY_ERR_UNKNOWN_EVENT, "branches");
    assert_true(total.status == HWTALLY_UNAVAILABLE && self == 0);
    assert_fails(hwtally_report_region(report, 3, &info, &err), HWTALLY_ERR_ARGUMENT, "region 3");
    hwtally_report_close(report);
}

CASE(a_report_is_printed_and_saved)
{
    enable("instructions");
    marked_work("parse", 1234);
    FILE *out = fopen("table", "w");
    assert_ok(hwtally_regions_print(out, &err));
    assert_contains(text_of("table"), "  parse      1        1         1,234\n");
    assert_ok(hwtally_regions_save("100%%.json", &err));
    assert_contains(text_of("100%.json"), "\"status\": \"exact\", \"value\": 1234,");
    assert_fails(hwtally_regions_print(fopen("table", "r"), &err), HWTALLY_ERR_SYSTEM, "printed");
    assert_int_not_equal(hwtally_regions_save("no/folder.json", &err), HWTALLY_OK);
    assert_contains(err.cause, "no/folder.json");
}

CASE(a_report_from_inside_a_region_doubts_its_self_count)
{
    enable("instructions");
    for (int i = 0; i < 2; i++) {
        hwtally_begin("outer");
        work(5);
        marked_work("inner", 3);
        take_report();
        if (i == 0)
            assert_contains(tally_of(region("outer"), "instructions")->reason, "never ended");
        else
            assert_true(has_warning("'outer' was open during the report"));
        hwtally_end("outer");
    }
    assert_int_equal(take_report()->warnings.count, 0);
    assert_region("outer", 2, 16, 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(marks_do_nothing_while_off),
        cmocka_unit_test(a_name_is_its_text),
        cmocka_unit_test(a_name_that_only_resembles_the_expected_one_is_another),
        cmocka_unit_test(each_level_of_recursion_is_a_region),
        cmocka_unit_test(a_handle_is_the_same_region_as_its_text),
        cmocka_unit_test(a_guard_keeps_its_name_and_ignores_a_late_start),
        cmocka_unit_test(marks_can_be_compiled_out),
        cmocka_unit_test(marks_leave_errno_alone),
        cmocka_unit_test(a_pool_that_exists_already_is_counted),
        cmocka_unit_test(a_forked_child_starts_clean),
        cmocka_unit_test(enabling_checks_its_request),
        cmocka_unit_test(a_report_is_a_tree_in_program_order),
        cmocka_unit_test(a_report_is_printed_and_saved),
        cmocka_unit_test(a_report_from_inside_a_region_doubts_its_self_count),
    };
    return cmocka_run_group_tests(tests, boot_as_user, NULL) != 0;
}
