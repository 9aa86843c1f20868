/* Whose work is counted: threads old and new, and forked children. */
#include "scripted.h"

#include <errno.h>
#include <pthread.h>

#define PROCESS OPTIONS(.scope = HWTALLY_SCOPE_PROCESS)

enum { WORKERS = 4 };

static pthread_t workers[WORKERS];
static pthread_barrier_t gate;

static void *work_when_released(void *work)
{
    pthread_barrier_wait(&gate);
    perf_model_run(work);
    return NULL;
}

static void create_workers(perf_model_work *work)
{
    assert_int_equal(pthread_barrier_init(&gate, NULL, WORKERS + 1), 0);
    for (size_t i = 0; i < WORKERS; i++)
        assert_int_equal(pthread_create(&workers[i], NULL, work_when_released, work), 0);
}

static void run_workers(void)
{
    pthread_barrier_wait(&gate);
    for (size_t i = 0; i < WORKERS; i++)
        pthread_join(workers[i], NULL);
    pthread_barrier_destroy(&gate);
}

static perf_model_work job = {.ns = 1000, .does = {{"instructions", 1000}, {"page-faults", 10}}};

TEST(a_thread_handle_ignores_other_threads)
{
    boot("intel-server");
    begin("instructions", NULL);
    create_workers(&job);
    run_workers();
    perf_model_do("instructions", 7);
    end();
    assert_exact(values[0], 7);
}

TEST(a_process_handle_counts_threads_old_and_new)
{
    boot("intel-server");
    create_workers(&job);
    int result = try_begin("instructions,page-faults,task-clock", PROCESS);
    run_workers();
    assert_ok(result);
    create_workers(&job);
    run_workers();
    perf_model_do("instructions", 7);
    end();
    assert_exact(values[0], 8007);
    assert_exact(values[1], 80);
    assert_exact(values[2], 9000);
    assert_int_equal(described(counters, 0).read_method, HWTALLY_READ_SYSCALL);
}

TEST(a_thread_created_between_open_and_start_is_counted)
{
    boot("intel-server");
    assert_ok(hwtally_open(&counters, "instructions", PROCESS, &err));
    create_workers(&job);
    int result = hwtally_start(counters, &err);
    hwtally_read(counters, &before);
    run_workers();
    assert_ok(result);
    end();
    assert_exact(values[0], 4000);
}

TEST(threads_on_different_kinds_of_core_are_summed)
{
    static perf_model_work slow_job = {
        .ns = 1000, .core = PERF_MODEL_E_CORE, .does = {{"cycles", 100}}};
    boot("intel-hybrid");
    create_workers(&slow_job);
    int result = try_begin("cycles", PROCESS);
    run_workers();
    assert_ok(result);
    perf_model_do("cycles", 820);
    end();
    assert_exact(values[0], 1220);
    assert_int_equal(values[0].efficiency_count, 400);
}

TEST(a_process_handle_leaves_out_child_processes)
{
    boot("intel-server");
    begin("instructions,page-faults", PROCESS);
    struct perf_event_attr attr;
    assert_true(perf_model_open_event(0, &attr));
    for (unsigned i = 0; perf_model_open_event(i, &attr); i++)
        assert_int_equal(attr.inherit_thread, attr.inherit);
}

/* Such a kernel can follow new threads only together with child processes. */
TEST(an_old_kernel_does_not_widen_the_scope_unseen)
{
    boot("intel-server");
    perf_model_set(PERF_MODEL_NO_INHERIT_THREAD, 1);
    assert_fails(try_begin("instructions", PROCESS), HWTALLY_ERR_UNSUPPORTED, "5.13");
    begin("instructions", NULL);
}

TEST(a_failure_on_any_thread_leaves_nothing_behind)
{
    for (unsigned nth = 1;; nth++) {
        boot("intel-server");
        create_workers(&job);
        perf_model_fail(PERF_MODEL_OPEN | PERF_MODEL_ENABLE, nth, ENOMEM);
        int result = try_begin("instructions,cycles", PROCESS);
        run_workers();
        if (result == HWTALLY_OK) {
            end();
            assert_exact(values[0], 4000);
        } else {
            assert_int_equal(perf_model_used().enabled_events, 0);
        }
        if (perf_model_used().failures == 0)
            return;
    }
}

static void *read_the_handle(void *result)
{
    hwtally_snapshot snapshot;
    *(int *)result = hwtally_read(counters, &snapshot);
    return NULL;
}

/* Its rdpmc would not fault, but would read whatever is on that thread's CPU. */
TEST(another_thread_never_reaches_rdpmc)
{
    boot("intel-server");
    begin("cycles", OPTIONS(.read_method = HWTALLY_READ_DIRECT));
    uint64_t rdpmcs = perf_model_used().rdpmcs;
    int result = HWTALLY_OK;
    in_thread(read_the_handle, &result);
    assert_int_equal(result, HWTALLY_ERR_WRONG_THREAD);
    assert_int_equal(perf_model_used().rdpmcs, rdpmcs);
}

/* The child dies if it touches the parent's pages, unmaps them or disables the parent's events. */
static int read_stop_and_close(void *unused)
{
    (void)unused;
    bool refused = hwtally_read(counters, &after) == HWTALLY_ERR_FORKED &&
                   hwtally_stop(counters, NULL) == HWTALLY_ERR_FORKED;
    close_handle();
    return refused && perf_model_used().descriptors == 0 ? 0 : 1;
}

TEST(a_forked_child_leaves_its_parent_counting)
{
    boot("intel-server");
    begin("cycles,page-faults", OPTIONS(.read_method = HWTALLY_READ_DIRECT));
    assert_int_equal(in_child(read_stop_and_close, NULL), 0);
    perf_model_do("cycles", 820);
    end();
    assert_exact(values[0], 820);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRIPTED_TEST(a_thread_handle_ignores_other_threads),
        SCRIPTED_TEST(a_process_handle_counts_threads_old_and_new),
        SCRIPTED_TEST(a_thread_created_between_open_and_start_is_counted),
        SCRIPTED_TEST(threads_on_different_kinds_of_core_are_summed),
        SCRIPTED_TEST(a_process_handle_leaves_out_child_processes),
        SCRIPTED_TEST(an_old_kernel_does_not_widen_the_scope_unseen),
        SCRIPTED_TEST(a_failure_on_any_thread_leaves_nothing_behind),
        SCRIPTED_TEST(another_thread_never_reaches_rdpmc),
        SCRIPTED_TEST(a_forked_child_leaves_its_parent_counting),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
