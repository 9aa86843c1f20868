/* The program switches its own perf events off and on. */
#include "host.h"

#include <linux/seccomp.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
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

static void switch_off_inside_and_close(void)
{
    enable_regions();
    hwtally_begin("cut");
    make_faults(100);
    switch_events(false);
    make_faults(1000);
    hwtally_end("cut");
    close_descriptors();
}

CASE(closing_the_descriptors_does_not_hide_it)
{
    switch_off_inside_and_close();
    assert_faults(faults_in("cut"), HWTALLY_ESTIMATED, 100);
    assert_contains(faults_in("cut").reason, "prctl");
}

CASE(nor_does_opening_them_again)
{
    switch_off_inside_and_close();
    mark_faults("cut", 10);
    assert_faults(faults_in("cut"), HWTALLY_ESTIMATED, 110);
}

CASE(a_gap_is_seen_after_the_descriptors_are_closed)
{
    enable_regions();
    switch_events(false);
    mark_faults("first", 1000);
    switch_events(true);
    close_descriptors();
    assert_faults(faults_in("first"), HWTALLY_PARTIAL, 100);
}

/* What /proc says of this thread, which includes the read that asks. */
static long reads_so_far(void)
{
    const char *text = text_of("/proc/thread-self/io");
    if (!text)
        _exit(77);
    return strtol(strstr(text, "syscr:") + strlen("syscr:"), NULL, 10);
}

CASE(a_delta_reads_once_at_most_and_a_second_makes_no_system_call)
{
    need_perf_event();
    hwtally_value values[3];
    hwtally_snapshot before, after;
    hwtally_counters *counters = started(EVENTS ",minor-faults", NULL);
    hwtally_read(counters, &before);
    make_faults(1);
    hwtally_read(counters, &after);
    long first = reads_so_far(), second = reads_so_far();
    assert_ok(hwtally_delta(counters, &before, &after, values, LENGTH(values), &err));
    assert_in_range(reads_so_far() - second - (second - first), 0, 1);
    /* From here, any call but read, write and exit kills the process. */
    if (IS_SANITIZED || prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT) != 0)
        return;
    syscall(SYS_exit, hwtally_delta(counters, &before, &after, values, LENGTH(values), NULL));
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
        cmocka_unit_test(closing_the_descriptors_does_not_hide_it),
        cmocka_unit_test(nor_does_opening_them_again),
        cmocka_unit_test(a_gap_is_seen_after_the_descriptors_are_closed),
        cmocka_unit_test(a_delta_reads_once_at_most_and_a_second_makes_no_system_call),
        cmocka_unit_test(another_threads_report_sees_it),
        cmocka_unit_test(a_handle_of_either_scope_sees_it),
        cmocka_unit_test(a_start_undoes_what_came_before_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
