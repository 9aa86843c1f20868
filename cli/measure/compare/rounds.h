/* Running the variants: set-up, warm-up, rounds in balanced random order, clean-up. */
#ifndef CLI_MEASURE_COMPARE_ROUNDS_H
#define CLI_MEASURE_COMPARE_ROUNDS_H

#include "measure/compare/variants.h"
#include "support/progress.h"

enum { MAX_RUNS = 1000000 };

/* With neither runs nor budget_ns, the number of rounds is chosen from the warm-up's time. */
typedef struct run_options {
    uint64_t runs, warmup_runs, budget_ns, slice_ns;
    bool has_warmup, ignore_failure, lockstep;
} run_options;

/* In lockstep, each command of a round has a runner of its own. */
typedef struct lane {
    schedule schedule;
    runner runner;
} lane;

typedef struct pairing {
    run_options given;
    request request;
    schedule schedule;
    runner runner;
    lane *lanes; /* by a variant's place after its baseline; none unless in lockstep */
    size_t lane_count;
    variants variants;
    hwt_results results;     /* its arena holds the variants too */
    uint64_t planned_rounds; /* 0 during the warm-up */
    uint64_t finished_rounds;
    const char *failure; /* how the first failed run ended, unless ignore_failure is set */
    struct planned_benchmark *benchmarks; /* if they run one at a time */
    size_t benchmark_count;
    progress bar;
} pairing;

/* The runner that measures the variant. */
runner *runner_of(pairing *c, const variant *one);

/* For a caller that runs a round itself. A run that fails sets one->why_incomparable. */
void pairing_enter_round(const pairing *c, variant *one);
int pairing_run_once(pairing *c, variant *one, size_t pass, hwtally_error *err);

/* Rounds that finished before an error or a signal are kept in each variant's series. */
int pairing_run(pairing *c, hwtally_error *err);

#endif
