/* The program switches its own perf events off and on. */
#include "host.h"

#include <pthread.h>
#include <sys/prctl.h>
#include <unistd.h>

#define EVENTS "task-clock,page-faults"

static void switch_events(bool on)
{
    assert_int_equal(prctl(on ? PR_TASK_PERF_EVENTS_ENABLE : PR_TASK_PERF_EVENTS_DISABLE), 0);
}

static void enable_regions(void)
{
    need_perf_event();
    enable("wall-time," EVENTS);
    mark_faults("first", 100);
}

CASE(a_region_that_was_not_counted_is_unavailable)
{
    enable_regions();
    switch_events(false);
    mark_faults("off", 1000);
    hwtally_value value = faults_in("off");
    assert_unavailable(value, "prctl");
    assert_int_equal(tally_of(region("off"), "wall-time")->status, HWTALLY_EXACT);
}

CASE(a_region_with_a_gap_is_partial)
{
    enable_regions();
    hwtally_begin("gap");
    make_faults(100);
    switch_events(false);
    make_faults(1000);
    switch_events(true);
    make_faults(200);
    hwtally_end("gap");
    /* The kernel may not resume a group's members until the thread has been switched out. */
    hwtally_value value = faults_in("gap");
    assert_int_equal(value.status, HWTALLY_PARTIAL);
    assert_in_range(value.count, 100, 300 + STRAY_FAULTS);
}

CASE(switching_off_after_the_last_region_changes_nothing)
{
    enable_regions();
    switch_events(false);
    assert_faults(faults_in("first"), HWTALLY_EXACT, 100);
}

static pthread_barrier_t has_marked;

static void *switch_off_inside_and_sleep(void *unused)
{
    hwtally_begin("cut");
    make_faults(100);
    switch_events(false);
    make_faults(1000);
    hwtally_end("cut");
    pthread_barrier_wait(&has_marked);
    pause();
    return unused;
}

CASE(another_threads_report_sees_it)
{
    enable_regions();
    pthread_t thread;
    pthread_barrier_init(&has_marked, NULL, 2);
    assert_int_equal(pthread_create(&thread, NULL, switch_off_inside_and_sleep, NULL), 0);
    pthread_detach(thread);
    pthread_barrier_wait(&has_marked);
    assert_faults(faults_in("cut"), HWTALLY_PARTIAL, 100);
    assert_faults(faults_in("first"), HWTALLY_EXACT, 100);
}

CASE(a_handle_of_either_scope_sees_it)
{
    need_perf_event();
    hwtally_options options = HWTALLY_OPTIONS_INIT;
    for (options.scope = 0; options.scope <= HWTALLY_SCOPE_PROCESS; options.scope++) {
        hwtally_value value;
        hwtally_counters *counters = started(EVENTS, &options);
        assert_ok(count_faults(counters, 100, &value));
        assert_faults(value, HWTALLY_EXACT, 100);
        switch_events(false);
        assert_ok(count_faults(counters, 1000, &value));
        assert_unavailable(value, "prctl");
        hwtally_close(counters);
    }
}

CASE(a_start_undoes_what_came_before_it)
{
    need_perf_event();
    hwtally_value value;
    hwtally_counters *counters;
    assert_ok(hwtally_open(&counters, EVENTS, NULL, &err));
    switch_events(true);
    switch_events(false);
    assert_ok(hwtally_start(counters, &err));
    assert_ok(count_faults(counters, 100, &value));
    assert_faults(value, HWTALLY_EXACT, 100);
    hwtally_close(counters);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_region_that_was_not_counted_is_unavailable),
        cmocka_unit_test(a_region_with_a_gap_is_partial),
        cmocka_unit_test(switching_off_after_the_last_region_changes_nothing),
        cmocka_unit_test(another_threads_report_sees_it),
        cmocka_unit_test(a_handle_of_either_scope_sees_it),
        cmocka_unit_test(a_start_undoes_what_came_before_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
