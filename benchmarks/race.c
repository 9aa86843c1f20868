#include "race.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static double read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

double thread_ns(void)
{
    return read_clock(CLOCK_THREAD_CPUTIME_ID);
}

double wall_ns(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

static int ascending(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

double median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, ascending);
    return values[count / 2];
}

void insist(int code, const hwtally_error *err)
{
    if (code == HWTALLY_OK)
        return;
    fprintf(stderr, "%s; %s\n", err->cause, err->remedy);
    exit(EXIT_FAILURE);
}

void race(const char *group, const runner *runners, size_t count, size_t calls, size_t rounds)
{
    double *times = calloc(count * rounds, sizeof *times);
    if (!times)
        abort();
    for (size_t round = 0; round < rounds; round++) {
        for (size_t turn = 0; turn < count; turn++) {
            size_t i = (turn + round) % count;
            double start = thread_ns();
            if (runners[i].run)
                runners[i].run(calls);
            times[i * rounds + round] = (thread_ns() - start) / (double)calls;
        }
    }
    for (size_t i = 0; i < count; i++)
        if (runners[i].run)
            printf("%s\t%s\t%.1f\n", group, runners[i].name, median(times + i * rounds, rounds));
    free(times);
}
