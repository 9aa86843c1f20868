/* many_regions REGIONS THREADS: each thread enters each region once. No thread ends before all have
 * done so. */
#include <hwtally/regions.h>

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t all_done = PTHREAD_COND_INITIALIZER;
static long region_count, threads_at_work;

static void *enter_each(void *unused)
{
    for (long i = 0; i < region_count; i++) {
        char name[32];
        snprintf(name, sizeof name, "region %ld", i);
        hwtally_begin(name);
        hwtally_end(name);
    }
    pthread_mutex_lock(&lock);
    if (--threads_at_work == 0)
        pthread_cond_broadcast(&all_done);
    while (threads_at_work > 0)
        pthread_cond_wait(&all_done, &lock);
    pthread_mutex_unlock(&lock);
    return unused;
}

int main(int argc, char **argv)
{
    static pthread_t threads[1000];
    long thread_count = argc == 3 ? strtol(argv[2], NULL, 10) : 0;
    if (thread_count < 1 || thread_count > 1000)
        return 2;
    region_count = strtol(argv[1], NULL, 10);
    threads_at_work = thread_count;
    for (long i = 1; i < thread_count; i++)
        if (pthread_create(&threads[i], NULL, enter_each, NULL))
            return 1;
    enter_each(NULL);
    for (long i = 1; i < thread_count; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
