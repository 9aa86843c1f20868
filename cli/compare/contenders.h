/* The commands of a comparison: each one typed, at each value of the scan. */
#ifndef CLI_COMPARE_CONTENDERS_H
#define CLI_COMPARE_CONTENDERS_H

#include "command.h"
#include "run/collector.h"
#include "run/series.h"

typedef struct contender {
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
} contender;

typedef struct contenders {
    contender *items;
    size_t count;
} contenders;

/* Programs are not looked for until the set-up, which may be what builds them, has run. */
int contenders_make(contenders *all, const settings *given, hwt_arena *arena, hwtally_error *err);

#endif
