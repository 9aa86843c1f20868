/*
 * waiting [NAPS]: sleeps for 600 ms in so many naps, waits 300 ms for a lock that nobody gives up,
 * and computes for 100 ms.
 */
#include <pthread.h>
#include <stdlib.h>
#include <time.h>

#define APART __attribute__((noinline))

enum { MS = 1000000, S = 1000 * MS };

static long now(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * S + time.tv_nsec;
}

static struct timespec time_at(long ns)
{
    return (struct timespec){ns / S, ns % S};
}

APART static void nap(long count)
{
    long start = now(CLOCK_MONOTONIC);
    for (long i = 1; i <= count; i++) {
        struct timespec end = time_at(start + 600L * MS * i / count);
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &end, NULL);
    }
}

APART static void take_lock(void)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    struct timespec end = time_at(now(CLOCK_REALTIME) + 300L * MS);
    pthread_mutex_lock(&lock);
    if (pthread_mutex_timedlock(&lock, &end) == 0)
        abort();
}

APART static void compute(void)
{
    for (long start = now(CLOCK_MONOTONIC); now(CLOCK_MONOTONIC) - start < 100L * MS;)
        for (volatile int i = 0; i < 20000; i = i + 1)
            continue;
}

int main(int argc, char **argv)
{
    nap(argc > 1 ? strtol(argv[1], NULL, 10) : 1);
    take_lock();
    compute();
    return 0;
}
