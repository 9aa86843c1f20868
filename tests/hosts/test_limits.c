/* The program and the library share one limit on descriptors. */
#include "host.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <unistd.h>

enum { THREADS = 100, FAULTS_EACH = 200 };

static pthread_barrier_t have_marked;

static void limit_descriptors(rlim_t count)
{
    struct rlimit limit;
    need_perf_event();
    close_descriptors();
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = count;
    if (setrlimit(RLIMIT_NOFILE, &limit) != 0)
        _exit(77);
}

static size_t use_every_descriptor(void)
{
    size_t count = 0;
    while (open("/dev/null", O_RDONLY) >= 0)
        count++;
    return count;
}

static void *mark_and_wait(void *unused)
{
    mark_faults("job", FAULTS_EACH);
    pthread_barrier_wait(&have_marked);
    pause();
    return unused;
}

static void mark_on_many_threads(void)
{
    pthread_barrier_init(&have_marked, NULL, THREADS + 1);
    for (int i = 0; i < THREADS; i++) {
        pthread_t thread;
        assert_int_equal(pthread_create(&thread, NULL, mark_and_wait, NULL), 0);
        pthread_detach(thread);
    }
    pthread_barrier_wait(&have_marked);
}

CASE(threads_beyond_the_share_use_the_clocks)
{
    limit_descriptors(128);
    enable("task-clock,page-faults");
    mark_on_many_threads();
    hwtally_value value = faults_in("job");
    assert_in_range(value.count, THREADS * FAULTS_EACH, THREADS * (FAULTS_EACH + STRAY_FAULTS));
    /* Without privileges perf_event counts user mode alone, and getrusage counts both. */
    assert_true(value.status == HWTALLY_EXACT || geteuid() != 0);
    assert_true(has_warning("ulimit -n"));
    assert_in_range(use_every_descriptor(), 125 - 128 / 8, 125);
}

CASE(an_event_with_no_substitute_is_partial_and_says_why)
{
    limit_descriptors(128);
    enable("wall-time,page-faults:u");
    mark_on_many_threads();
    take_report();
    const hwt_tally *faults = tally_of(region("job"), "page-faults:u");
    assert_int_equal(faults->status, HWTALLY_PARTIAL);
    assert_contains(faults->remedy, "ulimit -n");
    assert_int_equal(tally_of(region("job"), "wall-time")->status, HWTALLY_EXACT);
}

CASE(handles_leave_half_of_the_descriptors)
{
    limit_descriptors(128);
    hwtally_counters *counters;
    size_t opened = 0;
    while (hwtally_open(&counters, "page-faults", NULL, &err) == HWTALLY_OK)
        opened++;
    assert_int_equal(err.code, HWTALLY_ERR_LIMIT);
    assert_in_range(opened, 25, 32);
    assert_in_range(use_every_descriptor(), 125 / 2, 125);
}

CASE(a_program_near_its_limit_keeps_most_of_the_rest)
{
    limit_descriptors(128);
    while (open("/dev/null", O_RDONLY) < 127 - 40)
        continue;
    enable("task-clock,page-faults");
    mark_on_many_threads();
    assert_in_range(use_every_descriptor(), 35, 40);
}

CASE(the_numbers_that_select_takes_stay_free)
{
    limit_descriptors((rlim_t)2 * FD_SETSIZE);
    enable("task-clock,page-faults");
    mark_on_many_threads();
    int lowest = 0;
    assert_true(list_descriptors(&lowest, 1) >= THREADS);
    assert_true(lowest >= FD_SETSIZE);
}

static void exit_with_none_free(void)
{
    mark_faults("job", 1);
    use_every_descriptor();
}

CASE(results_are_saved_when_the_program_has_used_every_descriptor)
{
    /* The leak checker needs descriptors too. */
    if (IS_SANITIZED)
        _exit(77);
    limit_descriptors(128);
    setenv("HWTALLY_JSON", "out.json", 1);
    assert_string_equal(run_program(exit_with_none_free), "");
    assert_contains(text_of("out.json"), "\"job\"");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_beyond_the_share_use_the_clocks),
        cmocka_unit_test(an_event_with_no_substitute_is_partial_and_says_why),
        cmocka_unit_test(handles_leave_half_of_the_descriptors),
        cmocka_unit_test(a_program_near_its_limit_keeps_most_of_the_rest),
        cmocka_unit_test(the_numbers_that_select_takes_stay_free),
        cmocka_unit_test(results_are_saved_when_the_program_has_used_every_descriptor),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
