/* Sixteen threads start, read and stop at random. ThreadSanitizer has most to say about this one.
 */
#include "mac.h"

#include <pthread.h>

enum { THREADS = 16, STEPS = 400 };

/* Lists overlap, so a start may program the counters, join others or meet a conflict. */
static const char *const lists[] = {"cycles,branches,branch-misses,l1i-misses",
                                    "l1i-misses,branch-misses,instructions,branches",
                                    "branch-misses", "dtlb-misses,cycles", "instructions,cycles"};

static _Atomic unsigned kpc_reads;
static pthread_barrier_t barrier;

static void verify(hwtally_counters *handle, uint64_t rounds)
{
    hwtally_snapshot snapshot;
    hwtally_value found[4];
    hwtally_read(handle, &snapshot);
    assert_ok(hwtally_totals(handle, &snapshot, found, LENGTH(found), &err));
    assert_rounds(handle, found, rounds);
    kpc_reads += hwtally_backend(handle) == HWTALLY_BACKEND_KPC;
}

static void *act_at_random(void *number)
{
    uint64_t seed = (uintptr_t)number, rounds = 0;
    hwtally_counters *handle = NULL;
    pthread_barrier_wait(&barrier);
    for (int step = 0; step < STEPS; step++) {
        uint32_t choice = next_random(&seed) % 8;
        if (!handle || choice == 0) {
            hwtally_close(handle);
            assert_ok(hwtally_open(&handle, lists[next_random(&seed) % LENGTH(lists)], NULL, &err));
        } else if (!hwtally_is_running(handle)) {
            int code = hwtally_start(handle, &err);
            assert_ok(code == HWTALLY_ERR_CONFLICT ? HWTALLY_OK : code);
            rounds = 0;
        } else if (choice <= 2) {
            assert_ok(hwtally_stop(handle, &err));
        } else {
            verify(handle, rounds);
        }
        work(choice);
        rounds += choice;
    }
    hwtally_close(handle);
    return NULL;
}

TEST(every_count_is_right)
{
    FOR_EACH (kernel, "m1,migrate", "m4,gen=B,leftovers", "intel") {
        pthread_t threads[THREADS];
        boot("%s", *kernel);
        kpc_reads = 0;
        pthread_barrier_init(&barrier, NULL, THREADS);
        for (uintptr_t i = 0; i < THREADS; i++)
            assert_int_equal(pthread_create(&threads[i], NULL, act_at_random, (void *)i), 0);
        for (size_t i = 0; i < THREADS; i++)
            pthread_join(threads[i], NULL);
        pthread_barrier_destroy(&barrier);
        assert_true(kpc_reads > STEPS / 4);
        assert_tidy();
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_count_is_right),
    };
    return cmocka_run_group_tests(tests, NULL, shut_down) != 0;
}
