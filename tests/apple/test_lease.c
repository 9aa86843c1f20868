/* Several handles and threads, sharing the one set of counters. */
#include "mac.h"

#include <pthread.h>
#include <string.h>

static pthread_barrier_t barrier;

TEST(the_last_handle_to_stop_puts_the_machine_back)
{
    boot("m4,gen=B");
    begin(BASIC_EVENTS, NULL);
    char log[4096];
    uint64_t calls = xnu_calls();
    hwtally_counters *second = started("branch-misses,cycles", NULL);
    assert_int_equal(described(second, 0).counter, described(counters, 3).counter);
    assert_counts(counters);
    close_handle();
    assert_counts(second);
    xnu_call_log(calls, log, sizeof log);
    assert_null(strstr(log, "/w"));
    hwtally_close(second);
    assert_tidy();
}

TEST(other_events_conflict_until_the_first_handle_stops)
{
    hwtally_counters *second;
    boot("m1");
    begin("branches", NULL);
    assert_ok(hwtally_open(&second, "branches,l1i-misses", NULL, &err));
    assert_fails(hwtally_start(second, &err), HWTALLY_ERR_CONFLICT, "another handle");
    assert_counts(counters);
    assert_measures("cycles");
    assert_ok(hwtally_stop(counters, &err));
    assert_ok(hwtally_start(second, &err));
    assert_counts(second);
    hwtally_close(second);
    assert_tidy();
}

TEST(one_event_in_two_modes_is_a_conflict)
{
    boot("intel");
    hwtally_counters *first = started("branches:u", NULL);
    assert_fails(try_begin("branches", NULL), HWTALLY_ERR_CONFLICT, "another handle");
    hwtally_close(first);
}

TEST(old_snapshots_survive_a_start_on_other_counters)
{
    boot("m4");
    begin("branch-misses", NULL);
    int32_t first_counter = described(counters, 0).counter;
    work(1);
    hwtally_read(counters, &after);
    assert_ok(hwtally_stop(counters, &err));
    hwtally_counters *wider = started(BASIC_EVENTS, NULL);
    assert_ok(hwtally_start(counters, &err));
    assert_int_not_equal(described(counters, 0).counter, first_counter);
    assert_counts(counters);
    assert_ok(hwtally_delta(counters, &before, &after, values, 1, &err));
    assert_rounds(counters, values, 1);
    hwtally_close(wider);
}

TEST(a_later_handle_learns_of_a_refused_event_too)
{
    const hwtally_options lenient = with_flags(HWTALLY_ALLOW_MISSING);
    boot("m4,refuse=INST_BRANCH");
    hwtally_counters *first = started(BASIC_EVENTS, &lenient);
    assert_fails(try_begin(BASIC_EVENTS, NULL), HWTALLY_ERR_REFUSED, "branches: the kernel");
    begin(BASIC_EVENTS, &lenient);
    work(1);
    end();
    assert_unavailable(values[2], "refuses");
    assert_exact(values[3], per_round("branch-misses"));
    hwtally_close(first);
    close_handle();
    assert_tidy();
}

/* All the threads are between their two reads at the same time. */
static void *count_alongside_others(void *rounds)
{
    hwtally_snapshot snapshot;
    hwtally_value found[4];
    xnu_do("cycles", 1);
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    hwtally_counters *handle = started(BASIC_EVENTS, NULL);
    pthread_barrier_wait(&barrier);
    work((uintptr_t)rounds);
    pthread_barrier_wait(&barrier);
    hwtally_read(handle, &snapshot);
    assert_ok(hwtally_totals(handle, &snapshot, found, LENGTH(found), &err));
    assert_rounds(handle, found, (uintptr_t)rounds);
    hwtally_close(handle);
    return NULL;
}

TEST(threads_older_than_the_lease_each_get_their_own_counts)
{
    FOR_EACH (kernel, EACH_KERNEL) {
        pthread_t threads[24];
        boot("%s", *kernel);
        pthread_barrier_init(&barrier, NULL, LENGTH(threads) + 1);
        for (uintptr_t i = 0; i < LENGTH(threads); i++)
            assert_int_equal(pthread_create(&threads[i], NULL, count_alongside_others, (void *)i),
                             0);
        pthread_barrier_wait(&barrier);
        begin(BASIC_EVENTS, NULL);
        for (int phase = 0; phase < 3; phase++)
            pthread_barrier_wait(&barrier);
        end();
        close_handle();
        for (size_t i = 0; i < LENGTH(threads); i++)
            pthread_join(threads[i], NULL);
        pthread_barrier_destroy(&barrier);
        assert_exact(values[2], 0);
        assert_tidy();
    }
}

static void *start_and_leave(void *handle)
{
    *(hwtally_counters **)handle = started(BASIC_EVENTS, NULL);
    return NULL;
}

TEST(a_thread_that_was_never_switched_out_waits_for_its_buffer)
{
    hwtally_counters *orphan;
    char log[4096];
    boot("m1");
    in_thread(start_and_leave, &orphan);
    uint64_t calls = xnu_calls();
    hwtally_counters *own = started(BASIC_EVENTS, NULL);
    xnu_call_log(calls, log, sizeof log);
    /* The read that fails, the one that succeeds, and the baseline. */
    assert_contains(log, "kpc.thread_counters/r\nkpc.thread_counters/r\nkpc.thread_counters/r\n");
    assert_counts(own);
    hwtally_close(own);
    assert_false(is_as_noted());
    hwtally_close(orphan);
    assert_tidy();
}

TEST(a_thread_that_never_gets_a_buffer_gives_up)
{
    boot("m1,fail=kpc.thread_counters:EINVAL");
    assert_fails(try_begin(BASIC_EVENTS, NULL), HWTALLY_ERR_DISTURBED, "another process");
    assert_tidy();
}

static void note_cancellation(const char *call, void *was_enabled)
{
    int state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
    pthread_setcancelstate(state, NULL);
    if (strstr(call, "/w") && state == PTHREAD_CANCEL_ENABLE)
        *(bool *)was_enabled = true;
}

TEST(a_thread_cannot_be_cancelled_half_way_through_a_change)
{
    bool was_enabled = false;
    boot("m1");
    xnu_on_call(note_cancellation, &was_enabled);
    assert_measures(BASIC_EVENTS);
    assert_false(was_enabled);
    note_cancellation("/w", &was_enabled);
    xnu_on_call(NULL, NULL);
    assert_true(was_enabled);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_last_handle_to_stop_puts_the_machine_back),
        cmocka_unit_test(other_events_conflict_until_the_first_handle_stops),
        cmocka_unit_test(one_event_in_two_modes_is_a_conflict),
        cmocka_unit_test(old_snapshots_survive_a_start_on_other_counters),
        cmocka_unit_test(a_later_handle_learns_of_a_refused_event_too),
        cmocka_unit_test(threads_older_than_the_lease_each_get_their_own_counts),
        cmocka_unit_test(a_thread_that_was_never_switched_out_waits_for_its_buffer),
        cmocka_unit_test(a_thread_that_never_gets_a_buffer_gives_up),
        cmocka_unit_test(a_thread_cannot_be_cancelled_half_way_through_a_change),
    };
    return cmocka_run_group_tests(tests, NULL, shut_down) != 0;
}
