/* An event's results, divided among the kinds of core under the system's names for them. */
#ifndef HWT_RESULTS_CORES_H
#define HWT_RESULTS_CORES_H

#include "results/results.h"

#include <hwtally/events.h>

typedef struct hwt_core_sum {
    hwt_u128 sum; /* divide it by its tally's divisor */
    const char *name;
} hwt_core_sum;

typedef struct hwt_core_sums {
    hwt_u128 covered; /* how much of the tally's sum came with a split */
    size_t count;
    hwt_core_sum kinds[]; /* the fastest first */
} hwt_core_sums;

/* NULL unless every run and part of the tally was split, and among the same kinds. */
const hwt_core_sums *hwt_tally_cores(const hwt_tally *tally);

/* Adds the split of a value that the caller has just added to the tally. */
void hwt_tally_add_cores(hwt_arena *arena, hwt_tally *tally, const hwtally_value *value,
                         const hwtally_core_split *split);

/* Like hwt_tally_add_cores, after the caller has added hwt_tally_get(other) to the tally. */
void hwt_tally_add_cores_of(hwt_arena *arena, hwt_tally *tally, const hwt_tally *other);

/* Returns the share from cores other than the fastest, or 0, and writes their kinds to name. */
double hwt_slower_share(const hwt_tally *tally, char *name, size_t size);

#endif
