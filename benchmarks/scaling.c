/* The CPU time of a region's begin and end, on many threads and with many names. */
#include "race.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

enum { MOST_THREADS = 1000, MOST_NAMES = 10000, CALLS = 100000, ROUNDS = 5 };

typedef struct shape {
    size_t threads, names;
    bool is_shuffled; /* so that each name must be looked up */
    bool is_floor;    /* with least_region in place of the library */
} shape;

static char names[MOST_NAMES][12];
static shape current;
static size_t arrived, meetings;

/* macOS has no barriers. Every thread is alive from the first meeting to the second. */
static void meet(void)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static pthread_cond_t all_came = PTHREAD_COND_INITIALIZER;
    pthread_mutex_lock(&lock);
    size_t meeting = meetings;
    if (++arrived == current.threads) {
        arrived = 0;
        meetings++;
        pthread_cond_broadcast(&all_came);
    }
    while (meetings == meeting)
        pthread_cond_wait(&all_came, &lock);
    pthread_mutex_unlock(&lock);
}

/* The least that a timed region of an 8-byte name can do: one look-up, two clocks and two sums. */
static void least_region(const char *name)
{
    enum { SLOT_BITS = 15 };
    static struct slot {
        uint64_t name, calls;
        double ns;
    } slots[1 << SLOT_BITS];
    uint64_t word;
    memcpy(&word, name, sizeof word);
    size_t at = word * UINT64_C(0x9e3779b97f4a7c15) >> (64 - SLOT_BITS);
    while (slots[at].name && slots[at].name != word)
        at = (at + 1) % (1 << SLOT_BITS);
    volatile struct slot *slot = &slots[at];
    slot->name = word;
    double start = wall_ns();
    slot->ns += wall_ns() - start;
    slot->calls++;
}

static void mark(size_t calls, bool is_shuffled)
{
    uint64_t random = 1;
    for (size_t i = 0; i < calls; i++) {
        random = random * UINT64_C(6364136223846793005) + 1;
        const char *name = names[(is_shuffled ? random >> 33 : i) % current.names];
        if (current.is_floor) {
            least_region(name);
            continue;
        }
        hwtally_begin(name);
        hwtally_end(name);
    }
}

/* The first two turns make the regions and learn their order. */
static void *work(void *ns)
{
    size_t calls = CALLS / current.threads + 300;
    mark(2 * current.names, false);
    meet();
    double start = thread_ns();
    mark(calls, current.is_shuffled);
    *(double *)ns = (thread_ns() - start) / (double)calls;
    meet();
    return NULL;
}

static double cost_of(shape wanted)
{
    static pthread_t threads[MOST_THREADS];
    static double costs[MOST_THREADS];
    double sum = 0;
    current = wanted;
    for (size_t i = 0; i < wanted.threads; i++)
        if (pthread_create(&threads[i], NULL, work, &costs[i]) != 0)
            abort();
    for (size_t i = 0; i < wanted.threads; i++) {
        pthread_join(threads[i], NULL);
        sum += costs[i];
    }
    return sum / (double)wanted.threads;
}

/* A thread that could open no counters would look cheap. */
static void check_that_all_counted(const char *event)
{
    hwtally_error err;
    hwtally_report *report;
    hwtally_value total;
    insist(hwtally_report_open(&report, &err), &err);
    insist(hwtally_report_value(report, 0, event, &total, NULL, &err), &err);
    if (total.status != HWTALLY_EXACT) {
        fprintf(stderr, "%s; %s\n", total.reason, total.remedy);
        exit(EXIT_FAILURE);
    }
    hwtally_report_close(report);
}

int main(int argc, char **argv)
{
    static const shape shapes[] = {
        {1, 10, false, false},         {16, 10, false, false},     {MOST_THREADS, 10, false, false},
        {1, MOST_NAMES, false, false}, {1, 10, true, false},       {1, MOST_NAMES, true, false},
        {1, 10, true, true},           {1, MOST_NAMES, true, true}};
    enum { SHAPES = sizeof shapes / sizeof shapes[0] };
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);
    }
    const char *event = argc > 1 ? argv[1] : "wall-time";
    hwtally_error err;
    insist(hwtally_regions_enable(event, NULL, &err), &err);
    for (size_t i = 0; i < MOST_NAMES; i++)
        snprintf(names[i], sizeof names[i], "r%07zu", i);
    double costs[SHAPES][ROUNDS];
    for (size_t round = 0; round < ROUNDS; round++)
        for (size_t s = 0; s < SHAPES; s++)
            costs[s][round] = cost_of(shapes[s]);
    check_that_all_counted(event);
    for (size_t s = 0; s < SHAPES; s++)
        printf("scaling\t%zu x %zu names%s\t%.1f\n", shapes[s].threads, shapes[s].names,
               shapes[s].is_floor      ? ", floor"
               : shapes[s].is_shuffled ? ", shuffled"
                                       : "",
               median(costs[s], ROUNDS));
    return EXIT_SUCCESS;
}
