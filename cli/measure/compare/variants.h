/* The commands of a comparison: each one typed, at each value of the scan. */
#ifndef CLI_MEASURE_COMPARE_VARIANTS_H
#define CLI_MEASURE_COMPARE_VARIANTS_H

#include "measure/collector.h"
#include "measure/series.h"

/* Each list of helpers is empty, or has one for all commands or one for each. */
typedef struct variant_options {
    hwt_strings commands, names, setups, prepares, cleanups;
    const char *scan, *input_path; /* or NULL */
    bool shell, show_output;
} variant_options;

typedef struct variant {
    const char *name;
    hwt_strings parameters;
    size_t baseline; /* the index of the one that it is compared with; its own for a baseline */
    program program;
    program setup, prepare, cleanup; /* with no path if there is none */
    bool is_set_up;

    series series;
    hwt_measurement result;
    collector collector;
    hwt_measurements regions;
    bool is_in_round;
    int round_status;  /* of the round under way */
    const char *fault; /* why it gets no ratio, or NULL */
} variant;

typedef struct variants {
    variant *items;
    size_t count;
} variants;

/* Programs are not looked for until the set-up, which may be what builds them, has run. */
int variants_make(variants *all, const variant_options *given, hwt_arena *arena,
                  hwtally_error *err);

#endif
