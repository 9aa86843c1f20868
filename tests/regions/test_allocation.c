/* Memory grows with regions and not with calls, and running out of it is reported. */
#include "model.h"

#include "support/failing_alloc.h"

#include <stdlib.h>
#include <string.h>

static void mark_in_every_way(void)
{
    HWTALLY_REGION("outer");
    for (int i = 0; i < 3; i++) {
        hwtally_begin(i == 1 ? "odd" : "even");
        hwtally_end_items(i == 1 ? "odd" : "even", 1);
    }
    hwtally_end("stray");
}

CASE(calls_allocate_nothing)
{
    enable("wall-time");
    mark_in_every_way();
    unsigned long calls = failing_alloc_calls();
    for (int i = 0; i < 20000; i++)
        mark_in_every_way();
    assert_int_equal(failing_alloc_calls(), calls);
    take_report();
    assert_int_equal(region("outer > even")->calls, 40002);
}

static void mark_once(size_t number)
{
    (void)number;
    marked_work("task", 1);
}

CASE(threads_that_have_gone_keep_no_memory)
{
    enable("wall-time,peak-rss");
    for (int i = 0; i < 1030; i++)
        in_threads(1, mark_once);
    long blocks = failing_alloc_live();
    for (int i = 0; i < 500; i++)
        in_threads(1, mark_once);
    assert_int_equal(failing_alloc_live(), blocks);
    take_report();
    assert_int_equal(region("task")->thread_count, 1530);
    assert_true(has_warning("first 1,024 threads"));
}

static unsigned nth;
static void (*arm)(unsigned nth);

static bool is_right(const hwtally_report *report, const char *name, uint64_t count)
{
    hwtally_value total;
    size_t index = (size_t)hwtally_report_find(report, name);
    return hwtally_report_value(report, index, "instructions", &total, NULL, NULL) == HWTALLY_OK &&
           total.status == HWTALLY_EXACT && total.count == count;
}

static bool is_explained(const hwtally_report *report)
{
    hwtally_value total;
    hwtally_report_value(report, 0, "instructions", &total, NULL, NULL);
    return hwtally_report_warning(report, 0) || total.reason;
}

/* Returns 1 once there is no allocation left to fail. */
static int count_despite_a_failure(void *unused)
{
    (void)unused;
    hwtally_report *report = NULL;
    arm(nth);
    int code = hwtally_regions_enable("instructions", NULL, &err);
    hwtally_begin("outer");
    marked_work("inner", 3);
    work(4);
    hwtally_end("outer");
    if (!code)
        code = hwtally_report_open(&report, &err);
    if (!code)
        code = hwtally_regions_print(fopen("table", "w"), &err);
    if (!code)
        code = hwtally_regions_save("out.json", &err);
    bool failed = failing_alloc_disarm();
    if (code) {
        assert_true(failed);
        assert_contains(err.cause, "memory");
    } else if (is_right(report, "outer", 7) && is_right(report, "inner", 3)) {
        assert_contains(text_of("table"), "inner");
    } else {
        assert_true(failed && is_explained(report));
    }
    return !failed;
}

static void sweep(void (*how)(unsigned))
{
    arm = how;
    int status = 0;
    for (nth = 1; status == 0; nth++)
        status = in_child(count_despite_a_failure, NULL);
    assert_int_equal(status, 1);
    assert_true(nth > 15);
}

CASE(any_one_allocation_may_fail)
{
    sweep(failing_alloc_arm);
}

CASE(memory_may_run_out_for_good)
{
    sweep(failing_alloc_arm_from);
}

static void mark_with_no_memory(void)
{
    setenv("HWTALLY_EVENTS", "instructions", 1);
    failing_alloc_arm(1);
    marked_work("lost", 1);
}

CASE(the_environment_is_not_dropped_in_silence)
{
    assert_contains(run_program(mark_with_no_memory), "memory ran out");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(calls_allocate_nothing),
        cmocka_unit_test(threads_that_have_gone_keep_no_memory),
        cmocka_unit_test(any_one_allocation_may_fail),
        cmocka_unit_test(memory_may_run_out_for_good),
        cmocka_unit_test(the_environment_is_not_dropped_in_silence),
    };
    return cmocka_run_group_tests(tests, boot_as_user, NULL) != 0;
}
