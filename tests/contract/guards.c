/* Threads and forks. */
#include "contract.h"

#include <pthread.h>

enum { THREADS = 3, GUARDED_CALLS = 5 };

typedef struct attempt {
    int codes[GUARDED_CALLS];
    hwtally_snapshot snapshot;
    hwtally_value values[RIG_MAX_EVENTS];
} attempt;

/* Other threads only record what happens, because cmocka can fail a test from its own alone. */
static attempt attempts[THREADS];

static void *try_guarded_calls(void *result)
{
    attempt *a = result;
    a->codes[0] = hwtally_read(counters, &a->snapshot);
    a->codes[1] = hwtally_delta(counters, &before, &before, a->values, event_count, NULL);
    a->codes[2] = hwtally_totals(counters, &before, a->values, event_count, NULL);
    a->codes[3] = hwtally_start(counters, NULL);
    a->codes[4] = hwtally_stop(counters, NULL);
    return NULL;
}

static void assert_all_refused(const attempt *a, int code)
{
    for (size_t i = 0; i < GUARDED_CALLS; i++)
        assert_int_equal(a->codes[i], code);
    assert_int_equal(a->values[0].status, HWTALLY_UNAVAILABLE);
}

static void *work(void *unused)
{
    rig_work(2);
    return unused;
}

static void *begin_in_thread(void *code)
{
    *(int *)code = try_begin(all_events, &rig.options);
    return NULL;
}

static void *open_own_then_try_guarded_calls(void *result)
{
    hwtally_counters *own;
    if (hwtally_open(&own, "wall-time", NULL, NULL) == HWTALLY_OK)
        try_guarded_calls(result);
    hwtally_close(own);
    return NULL;
}

TEST(a_thread_handle_ignores_other_threads)
{
    begin(all_events, &rig.options);
    in_thread(work, NULL);
    rig_work(1);
    end();
    assert_all_worth(values, 1);
}

TEST(another_thread_is_refused)
{
    begin(all_events, &rig.options);
    attempt a = {0};
    in_thread(try_guarded_calls, &a);
    assert_all_refused(&a, HWTALLY_ERR_WRONG_THREAD);
    assert_fails(hwtally_delta(counters, &before, &a.snapshot, values, event_count, &err),
                 HWTALLY_ERR_WRONG_THREAD, "thread");
    assert_still_counts();
}

/* The C library gives a new thread the stack, and so the pthread_t, of one that has gone. */
TEST(a_handle_whose_thread_has_gone_can_only_be_described_and_closed)
{
    int code = -1;
    in_thread(begin_in_thread, &code);
    assert_int_equal(code, HWTALLY_OK);
    attempt tries[3] = {0};
    in_thread(try_guarded_calls, &tries[0]);
    in_thread(open_own_then_try_guarded_calls, &tries[1]);
    try_guarded_calls(&tries[2]);
    for (size_t i = 0; i < LENGTH(tries); i++)
        assert_all_refused(&tries[i], HWTALLY_ERR_WRONG_THREAD);
    assert_string_equal(described(counters, 0).name, rig.events[0].name);
    assert_true(hwtally_is_running(counters));
}

static void run_at_once(void *(*body)(void *))
{
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++) {
        attempts[i] = (attempt){.codes = {-1}};
        assert_int_equal(pthread_create(&threads[i], NULL, body, &attempts[i]), 0);
    }
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    for (size_t i = 0; i < THREADS; i++)
        assert_int_equal(attempts[i].codes[0], HWTALLY_OK);
}

static void *count_own_work(void *result)
{
    attempt *a = result;
    hwtally_counters *own;
    int code = hwtally_open(&own, all_events, &rig.options, NULL);
    if (!code)
        code = hwtally_start(own, NULL);
    rig_work(1 + (unsigned)(a - attempts));
    hwtally_read(own, &a->snapshot);
    a->codes[0] = code ? code : hwtally_totals(own, &a->snapshot, a->values, event_count, NULL);
    hwtally_close(own);
    return NULL;
}

TEST(threads_count_their_own_work_at_once)
{
    run_at_once(count_own_work);
    for (unsigned i = 0; i < THREADS; i++)
        assert_all_worth(attempts[i].values, 1 + i);
}

static void *work_and_read(void *result)
{
    attempt *a = result;
    rig_work(1);
    for (int i = 0; i < 20; i++)
        hwtally_read(counters, &a->snapshot);
    a->codes[0] = hwtally_totals(counters, &a->snapshot, a->values, event_count, NULL);
    return NULL;
}

TEST(a_process_handle_counts_every_thread_and_any_may_read_it)
{
    int code = try_begin(all_events, rig_options_with(0, HWTALLY_SCOPE_PROCESS));
    check_code(code, rig.process_scope_code, NULL, __FILE__, __LINE__);
    if (code != HWTALLY_OK)
        return;
    run_at_once(work_and_read);
    rig_work(1);
    end();
    assert_all_worth(values, THREADS + 1);
    for (size_t i = 0; i < THREADS; i++)
        assert_between(attempts[i].values[0], rig.status, rig.events[0].per_unit / 2,
                       values[0].count);
}

static int use_and_close_in_child(void *unused)
{
    (void)unused;
    attempt a = {0};
    try_guarded_calls(&a);
    assert_all_refused(&a, HWTALLY_ERR_FORKED);
    assert_fails(hwtally_start(counters, &err), HWTALLY_ERR_FORKED, "fork");
    assert_false(hwtally_is_running(counters));
    rig_work(2);
    hwtally_restore();
    close_handle();
    return 0;
}

TEST(a_forked_child_is_refused_and_leaves_its_parent_counting)
{
    uint32_t last_scope = rig.process_scope_code ? HWTALLY_SCOPE_THREAD : HWTALLY_SCOPE_PROCESS;
    for (uint32_t scope = HWTALLY_SCOPE_THREAD; scope <= last_scope; scope++) {
        begin(all_events, rig_options_with(0, scope));
        assert_int_equal(in_child(use_and_close_in_child, NULL), 0);
        rig_work(1);
        end();
        assert_all_worth(values, 1);
        assert_ok(hwtally_stop(counters, &err));
    }
}

static int count_in_child(void *parent_is_running)
{
    hwtally_counters *inherited = counters;
    counters = NULL;
    if (rig.holds_the_machine && *(bool *)parent_is_running) {
        assert_fails(try_begin(all_events, &rig.options), HWTALLY_ERR_BUSY, NULL);
    } else {
        begin(all_events, &rig.options);
        assert_still_counts();
    }
    /* Having a handle of its own does not make the child the owner of the old one. */
    assert_int_equal(hwtally_read(inherited, &after), HWTALLY_ERR_FORKED);
    hwtally_close(inherited);
    close_handle();
    return 0;
}

TEST(a_forked_child_can_open_its_own_handle)
{
    begin(all_events, &rig.options);
    assert_int_equal(in_child(count_in_child, &(bool){true}), 0);
    assert_still_counts();
    assert_ok(hwtally_stop(counters, &err));
    assert_int_equal(in_child(count_in_child, &(bool){false}), 0);
}

static void finish_counting(void *own)
{
    attempt *a = attempts;
    hwtally_snapshot end;
    a->codes[0] = hwtally_read(own, &end);
    a->codes[1] = hwtally_delta(own, &a->snapshot, &end, a->values, 1, NULL);
    a->codes[2] = hwtally_stop(own, NULL);
    hwtally_close(own);
}

static void *count_until_exit(void *key)
{
    hwtally_counters *own;
    if (hwtally_open(&own, "wall-time", NULL, NULL) || hwtally_start(own, NULL))
        return NULL;
    for (int i = 0; i < 3; i++)
        hwtally_read(own, &attempts->snapshot);
    pthread_setspecific(*(pthread_key_t *)key, own);
    return NULL;
}

TEST(a_handle_still_works_in_its_threads_key_destructor)
{
    pthread_key_t key;
    pthread_t thread;
    attempts[0] = (attempt){.codes = {-1, -1, -1}};
    assert_int_equal(pthread_key_create(&key, finish_counting), 0);
    assert_int_equal(pthread_create(&thread, NULL, count_until_exit, &key), 0);
    pthread_join(thread, NULL);
    pthread_key_delete(key);
    for (size_t i = 0; i < 3; i++)
        assert_int_equal(attempts->codes[i], HWTALLY_OK);
    assert_int_equal(attempts->values[0].status, clock_status());
}

int run_guard_tests(void)
{
    const struct CMUnitTest tests[] = {
        CONTRACT_TEST(a_thread_handle_ignores_other_threads),
        CONTRACT_TEST(another_thread_is_refused),
        CONTRACT_TEST(a_handle_whose_thread_has_gone_can_only_be_described_and_closed),
        CONTRACT_TEST(a_handle_still_works_in_its_threads_key_destructor),
        CONTRACT_TEST(threads_count_their_own_work_at_once),
        CONTRACT_TEST(a_process_handle_counts_every_thread_and_any_may_read_it),
        CONTRACT_TEST(a_forked_child_is_refused_and_leaves_its_parent_counting),
        CONTRACT_TEST(a_forked_child_can_open_its_own_handle),
    };
    return cmocka_run_group_tests_name(rig.name, tests, NULL, NULL);
}
