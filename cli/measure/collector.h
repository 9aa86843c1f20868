/* --regions and --benchmarks: each process of the command leaves a report, and they are gathered.
 */
#ifndef CLI_MEASURE_COLLECTOR_H
#define CLI_MEASURE_COLLECTOR_H

#include "measure/benchmarks.h"
#include "measure/report_folder.h"
#include "measure/series.h"
#include "regions/protocol.h"
#include "results/merge.h"

typedef int results_reader(const char *path, hwt_results *results, hwtally_error *err);

/* A zeroed one may be discarded and closed. */
#define NO_BENCHMARKS_REMEDY                                                                      \
    "keep its environment, and use HWTALLY_BENCH_MAIN(), HWTALLY_GOOGLE_BENCHMARK_MAIN() or, in " \
    "Rust, the names from hwtally::criterion. If its library is release 1.0's, link it anew, "    \
    "or have a shell give it `--json $HWTALLY_BENCHMARKS/%p-0`"

typedef struct collector {
    hwt_kind kind; /* HWT_REGION or HWT_BENCHMARK, once it is open */
    report_folder folder;
    results_reader *read;
    const request *request;
    hwt_merger runs; /* each tally has a value for every run */
    benchmark_reports benchmarks;
    size_t run_count;
    bool has_gap; /* some process never reported */
} collector;

/* Makes the folder, and tells the program of it and of the events. */
int collector_open(collector *c, hwt_kind kind, request *r, program *p, results_reader *reader,
                   hwtally_error *err);
void collector_close(collector *c);

/* Fails, before any run, if neither the command nor its regions can count some event. */
int collector_check_strict(const schedule *s, hwtally_error *err);

/* These empty the folder. */
void collector_take_run(collector *c, const meter *m);
void collector_take_part(collector *c, const meter *m); /* the caller adds to run_count */
void collector_discard_run(collector *c);

/*
 * Appends the regions or benchmarks to results whose only measurement is the whole command. If
 * is_paired, even a single run of the command gives each benchmark just one value.
 */
void collector_finish(collector *c, const series *whole, bool is_paired, hwt_results *results);

#endif
