/* --benchmarks: what the harness reported in each run of a command. */
#ifndef CLI_MEASURE_BENCHMARKS_H
#define CLI_MEASURE_BENCHMARKS_H

#include "results/results.h"

typedef struct benchmark_report {
    hwt_results results;
    size_t run;
} benchmark_report;

/* A zeroed one is empty. */
typedef struct benchmark_reports {
    benchmark_report *items;
    size_t count;
    hwt_arena arena;
} benchmark_reports;

/* Takes over the report's arena. run counts from 0, and never falls. */
void benchmarks_add(benchmark_reports *all, hwt_results *report, size_t run);

/*
 * Appends the benchmarks to the results, which then point into the reports. Each gets one value,
 * its median, from each run of the command. If run_count is 0 there was one run, and each keeps the
 * harness's own runs and comparisons.
 */
void benchmarks_finish(const benchmark_reports *all, size_t run_count, hwt_results *results);

/* Leaves it empty. */
void benchmarks_free(benchmark_reports *all);

#endif
