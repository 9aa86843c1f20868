/* The variants of a comparison: each command, at each combination of the scans' values. */
#ifndef CLI_MEASURE_COMPARE_VARIANTS_H
#define CLI_MEASURE_COMPARE_VARIANTS_H

#include "measure/collector.h"
#include "measure/compare/lockstep.h"
#include "measure/series.h"

/* setups, prepares and cleanups each hold no command, one for all commands, or one for each. */
typedef struct variant_options {
    hwt_strings commands, names, setups, prepares, cleanups, scans;
    const char *input_path, *output; /* or NULL; output is null, pipe or a path */
    bool shell, show_output;
} variant_options;

typedef struct variant {
    const char *name;
    hwt_strings parameters;
    size_t baseline; /* the index of the variant that it is compared with; its own for a baseline */
    program program;
    program setup, prepare, cleanup; /* with no arguments if there is none */
    const char *tree;                /* with --git, the top of the copy that it runs in; or NULL */
    bool is_set_up;

    series series;
    hwt_measurement result;
    collector collector;
    hwt_measurements regions;         /* or benchmarks */
    struct record_listener *listener; /* for its first simulated run; or NULL */
    uint64_t given_ns, cpu_ns;        /* in lockstep: the sums of its slices and its CPU time */
    uint64_t stopping_ns;             /* the most of that CPU time that its stops may have taken */
    parallelism seen;                 /* in lockstep */
    const char *running_benchmark;    /* if they run one at a time */
    hwt_strings failed_benchmarks;
    bool is_in_round;
    int round_status;             /* of the round under way */
    const char *why_incomparable; /* how its first failed run ended, or NULL */
} variant;

typedef struct variants {
    variant *items;
    size_t count;
} variants;

/* Builds the variants in arena. Programs are looked up later, since the set-up may build them. */
int variants_make(variants *all, const variant_options *given, hwt_arena *arena,
                  hwtally_error *err);

/* How many variants have each baseline, itself included. */
size_t variants_per_baseline(const variants *all);

#endif
