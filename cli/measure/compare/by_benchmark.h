/* compare --benchmarks on real counts: one benchmark at a time, in each program in turn. */
#ifndef CLI_MEASURE_COMPARE_BY_BENCHMARK_H
#define CLI_MEASURE_COMPARE_BY_BENCHMARK_H

#include "measure/compare/rounds.h"

/*
 * Asks each program for its benchmarks, and fills in c->benchmarks. If some program cannot say,
 * that stays empty, and the programs are to be run whole.
 */
int by_benchmark_plan(pairing *c, hwtally_error *err);

/* A benchmark that fails is not run again in that program; its others go on. */
int by_benchmark_run_round(pairing *c, const size_t *order, hwtally_error *err);

#endif
