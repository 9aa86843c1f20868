/* The CPU time of a region's begin and end, on many threads and with many names. */
#include "race.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_THREADS = 1000, MOST_NAMES = 10000, CALLS = 200000, ROUNDS = 7 };

static char names[MOST_NAMES][12];

typedef struct job {
    size_t name_count, calls;
    double ns;
} job;

static void mark(size_t name_count, size_t calls)
{
    for (size_t i = 0; i < calls; i++) {
        hwtally_begin(names[i % name_count]);
        hwtally_end(names[i % name_count]);
    }
}

/* The first two turns make the regions and learn their order. */
static void *work(void *argument)
{
    job *j = argument;
    mark(j->name_count, 2 * j->name_count);
    double start = thread_ns();
    mark(j->name_count, j->calls);
    j->ns = (thread_ns() - start) / (double)j->calls;
    return NULL;
}

static double cost_of(size_t thread_count, size_t name_count)
{
    static pthread_t threads[MOST_THREADS];
    static job jobs[MOST_THREADS];
    double sum = 0;
    for (size_t i = 0; i < thread_count; i++) {
        jobs[i] = (job){name_count, CALLS / thread_count + 500, 0};
        if (pthread_create(&threads[i], NULL, work, &jobs[i]) != 0)
            abort();
    }
    for (size_t i = 0; i < thread_count; i++) {
        pthread_join(threads[i], NULL);
        sum += jobs[i].ns;
    }
    return sum / (double)thread_count;
}

int main(int argc, char **argv)
{
    static const size_t shapes[][2] = {{1, 10}, {16, 10}, {MOST_THREADS, 10}, {1, MOST_NAMES}};
    enum { SHAPES = sizeof shapes / sizeof shapes[0] };
    hwtally_error err;
    insist(hwtally_regions_enable(argc > 1 ? argv[1] : "wall-time", NULL, &err), &err);
    for (size_t i = 0; i < MOST_NAMES; i++)
        snprintf(names[i], sizeof names[i], "r%07zu", i);
    double costs[SHAPES][ROUNDS];
    for (size_t round = 0; round < ROUNDS; round++)
        for (size_t s = 0; s < SHAPES; s++)
            costs[s][round] = cost_of(shapes[s][0], shapes[s][1]);
    for (size_t s = 0; s < SHAPES; s++)
        printf("scaling\t%zu threads, %zu names\t%.1f\n", shapes[s][0], shapes[s][1],
               median(costs[s], ROUNDS));
    return EXIT_SUCCESS;
}
