/* Whether one measurement is better than another, event by event. Less is better. */
#ifndef HWT_RESULTS_COMPARE_H
#define HWT_RESULTS_COMPARE_H

#include "results/results.h"
#include "stats/median.h"

#define HWT_DEFAULT_THRESHOLD 0.01

typedef struct hwt_comparing {
    const char *baseline_name, *candidate_name;
    bool is_paired;    /* run n of one was next to run n of the other */
    double threshold;  /* changes within this are noise */
    const char *fault; /* why there can be no ratio at all, or NULL */
} hwt_comparing;

/* Appends a comparison for each event that both have. Benchmarks are compared item for item. */
void hwt_compare(hwt_results *results, const hwt_measurement *baseline,
                 const hwt_measurement *candidate, const hwt_comparing *how);

/* Appends one with no ratio for each event that only one has, so that no limit overlooks it. */
void hwt_compare_unmatched(hwt_results *results, const hwt_measurement *baseline,
                           const hwt_measurement *candidate, const hwt_comparing *how);

/* Why a saved measurement can have no ratio, or NULL. */
const char *hwt_fault_of(const hwt_measurement *measurement);

bool hwt_is_diff(const hwt_results *results);

/* Whether it comes from `compare --regions`. */
bool hwt_compares_regions(const hwt_results *results);

/* Whether it is a command that a report can leave out, since comparisons give its values. */
bool hwt_is_compared_command(const hwt_results *results, const hwt_measurement *measurement);

/* Whether neither side has a value. */
bool hwt_comparison_is_blank(const hwt_comparison *comparison);

hwt_verdict hwt_verdict_of(hwt_estimate change, double threshold);
const char *hwt_verdict_name(hwt_verdict verdict);

/* What a benchmark's counts are divided by: its items, else its bytes, else its calls. Else 1. */
double hwt_work_of(const hwt_measurement *measurement, const char **unit);

/* The median of a tally's runs, over that work; the value itself if it has no runs. NaN if it is
 * unavailable or memory ran out. */
hwt_estimate hwt_typical_value(const hwt_measurement *measurement, const hwt_tally *tally);

#endif
