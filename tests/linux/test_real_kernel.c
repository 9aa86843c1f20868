/* The shipped library on the kernel that runs the tests, with work whose counts are known. */
#include "support/measurement.h"
#include "support/workloads.h"

#include <grp.h>
#include <pthread.h>
#include <unistd.h>

enum { PAGES = 1000, NOBODY = 65534, WORKERS = 4, CANNOT_RUN = 77 };

static void count_faults(const hwtally_options *options)
{
    begin("page-faults", options);
    /* The first round pages in the code of the measurement itself. */
    for (int round = 0; round < 2; round++) {
        fresh_pages pages = map_fresh_pages(PAGES);
        hwtally_read(counters, &before);
        touch_pages(&pages);
        end();
        unmap_pages(&pages);
    }
    assert_between(values[0], HWTALLY_EXACT, PAGES - 2, PAGES + 2);
}

static void count_sleeps(void)
{
    begin("context-switches", NULL);
    sleep_briefly(100);
    end();
    assert_between(values[0], HWTALLY_EXACT, 90, 300); /* a busy host adds switches of its own */
}

static int count_as_nobody(void *unused)
{
    (void)unused;
    if (setgroups(0, NULL) != 0 || setgid(NOBODY) != 0 || setuid(NOBODY) != 0)
        return CANNOT_RUN;
    count_faults(NULL);
    count_faults(OPTIONS(.scope = HWTALLY_SCOPE_PROCESS));
    count_sleeps();
    return 0;
}

TEST(a_thousand_fresh_pages_are_a_thousand_faults)
{
    count_faults(NULL);
}

TEST(a_hundred_sleeps_are_a_hundred_switches)
{
    count_sleeps();
}

TEST(nobody_gets_the_same_counts)
{
    int result = in_child(count_as_nobody, NULL);
    if (result == CANNOT_RUN)
        skip();
    assert_int_equal(result, 0);
}

static int touch_fresh_pages(void *unused)
{
    (void)unused;
    fresh_pages pages = map_fresh_pages((size_t)10 * PAGES);
    touch_pages(&pages);
    return 0;
}

/* The fork itself costs the parent a fault for each page that it then writes to. */
TEST(a_process_handle_leaves_out_child_processes)
{
    begin("page-faults", OPTIONS(.scope = HWTALLY_SCOPE_PROCESS));
    assert_int_equal(in_child(touch_fresh_pages, NULL), 0);
    end();
    assert_between(values[0], HWTALLY_EXACT, 0, PAGES);
}

static pthread_barrier_t gate;

/* Workers wait at the gate when they are ready, to be released, and when they are done. */
static void *touch_when_released(void *pages)
{
    pthread_barrier_wait(&gate);
    pthread_barrier_wait(&gate);
    touch_pages(pages);
    pthread_barrier_wait(&gate);
    return NULL;
}

static void count_workers(bool created_before_open)
{
    const hwtally_options *options = OPTIONS(.scope = HWTALLY_SCOPE_PROCESS);
    pthread_t workers[WORKERS];
    fresh_pages pages[WORKERS];
    for (size_t i = 0; i < WORKERS; i++)
        pages[i] = map_fresh_pages(PAGES);
    assert_int_equal(pthread_barrier_init(&gate, NULL, WORKERS + 1), 0);

    int result = created_before_open ? HWTALLY_OK : try_begin("page-faults", options);
    for (size_t i = 0; i < WORKERS; i++)
        assert_int_equal(pthread_create(&workers[i], NULL, touch_when_released, &pages[i]), 0);
    pthread_barrier_wait(&gate);
    if (created_before_open)
        result = try_begin("page-faults", options);
    hwtally_read(counters, &before);
    pthread_barrier_wait(&gate);
    pthread_barrier_wait(&gate);

    for (size_t i = 0; i < WORKERS; i++)
        pthread_join(workers[i], NULL);
    assert_ok(result);
    end();
    /* Ending a thread takes a few more, or dozens under a sanitizer. */
    assert_between(values[0], HWTALLY_EXACT, (uint64_t)WORKERS * PAGES,
                   (uint64_t)WORKERS * PAGES + 400);

    for (size_t i = 0; i < WORKERS; i++)
        unmap_pages(&pages[i]);
    pthread_barrier_destroy(&gate);
}

TEST(a_process_handle_counts_threads_that_already_exist)
{
    count_workers(true);
}

TEST(a_process_handle_counts_threads_created_later)
{
    count_workers(false);
}

/* Interrupts only ever add instructions, so the least of several runs is nearest the truth. */
static uint64_t fewest_instructions(uint64_t turns)
{
    uint64_t fewest = UINT64_MAX;
    for (int run = 0; run < 10; run++) {
        hwtally_read(counters, &before);
        if (!spin(turns))
            skip();
        end();
        assert_int_equal(values[0].status, HWTALLY_EXACT);
        if (values[0].count < fewest)
            fewest = values[0].count;
    }
    return fewest;
}

static void count_a_known_loop(uint32_t method)
{
    int result = try_begin("instructions:u", OPTIONS(.read_method = method));
    if (result == HWTALLY_ERR_NO_PMU || result == HWTALLY_ERR_PERMISSION ||
        result == HWTALLY_ERR_UNSUPPORTED || result == HWTALLY_ERR_BUSY)
        skip();
    assert_ok(result);
    if (described(counters, 0).read_method != method)
        skip();
    uint64_t shorter = fewest_instructions(1000000);
    uint64_t longer = fewest_instructions(2000000);
    assert_in_range(longer - shorter, 2000000 - 200, 2000000 + 200);
}

TEST(a_known_loop_is_counted_by_read)
{
    count_a_known_loop(HWTALLY_READ_SYSCALL);
}

TEST(a_known_loop_is_counted_by_direct_read)
{
    count_a_known_loop(HWTALLY_READ_DIRECT);
}

static int close_after_test(void **state)
{
    (void)state;
    close_handle();
    return 0;
}

#define REAL_TEST(test) cmocka_unit_test_teardown(test, close_after_test)

int main(void)
{
    const struct CMUnitTest tests[] = {
        REAL_TEST(a_thousand_fresh_pages_are_a_thousand_faults),
        REAL_TEST(a_hundred_sleeps_are_a_hundred_switches),
        REAL_TEST(nobody_gets_the_same_counts),
        REAL_TEST(a_process_handle_leaves_out_child_processes),
        REAL_TEST(a_process_handle_counts_threads_that_already_exist),
        REAL_TEST(a_process_handle_counts_threads_created_later),
        REAL_TEST(a_known_loop_is_counted_by_read),
        REAL_TEST(a_known_loop_is_counted_by_direct_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
