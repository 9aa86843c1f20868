/* Timing several things in turn, so that the machine's moods touch them all alike. */
#ifndef BENCHMARKS_RACE_H
#define BENCHMARKS_RACE_H

#include <hwtally.h>

typedef struct runner {
    const char *name;
    void (*run)(size_t times); /* NULL leaves it out */
} runner;

/* Prints a line for each: GROUP, its name, and its median CPU time for one call, in ns. */
void race(const char *group, const runner *runners, size_t count, size_t calls, size_t rounds);

#define RACE(group, runners, calls, rounds) \
    race(group, runners, sizeof(runners) / sizeof((runners)[0]), calls, rounds)

double median(double *values, size_t count);
double thread_ns(void);
double wall_ns(void);

/* Exits with the error unless code is HWTALLY_OK. */
void insist(int code, const hwtally_error *err);

#endif
