/* The view of benchmarks. */
#ifndef HWT_TEXT_BENCHMARKS_H
#define HWT_TEXT_BENCHMARKS_H

#include "text/view.h"

/* The id is the benchmark's index among the results. */
void hwt_view_benchmark(hwt_view *view, const hwt_measurement *benchmark, size_t id);

/* Passes over the measurements that are not benchmarks. */
void hwt_view_benchmarks(hwt_view *view, const hwt_results *results);

#endif
