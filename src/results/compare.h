/* Comparing two measurements, event by event. Lower values are better. */
#ifndef HWT_RESULTS_COMPARE_H
#define HWT_RESULTS_COMPARE_H

#include "results/results.h"
#include "stats/median.h"

#define HWT_DEFAULT_THRESHOLD 0.01

typedef struct hwt_compare_options {
    const char *baseline_name, *candidate_name;
    bool is_paired;                    /* run n of each was in the same round */
    double threshold;                  /* a fraction; smaller changes count as the same */
    const char *why_incomparable;      /* or NULL; if set, no change is computed */
    const char *why_only_instructions; /* the same, for every other event */
    size_t ranked_count; /* if the baseline was picked as the best of so many, else 0 */
} hwt_compare_options;

/* Appends a comparison for each event that both have. Benchmarks are compared per unit of work. */
void hwt_compare(hwt_results *results, const hwt_measurement *baseline,
                 const hwt_measurement *candidate, const hwt_compare_options *how);

/* Appends a comparison with no change for each event that only one has, so that limits see it. */
void hwt_compare_unmatched(hwt_results *results, const hwt_measurement *baseline,
                           const hwt_measurement *candidate, const hwt_compare_options *how);

/* The fewest pairs that give an interval, for that ranked_count. */
size_t hwt_pairs_needed(size_t ranked_count);

/* Returns why the measurement cannot be compared, such as a failed run; or NULL. */
const char *hwt_why_incomparable(const hwt_measurement *measurement);

/* Whether the measured runs of a tally are within 0.01% of each other. */
bool hwt_is_steady(const hwt_tally *tally);

/* Whether a simulated program did something that often makes counts differ between runs. */
bool hwt_may_vary(const hwt_measurement *measurement);

bool hwt_is_diff(const hwt_results *results);

/* Whether the results come from `compare --regions` or `compare --benchmarks`. */
bool hwt_compares_regions(const hwt_results *results);

/* Whether measurement is a command whose values the comparisons give, so output can omit it. */
bool hwt_is_compared_command(const hwt_results *results, const hwt_measurement *measurement);

/* Whether neither side has a value. */
bool hwt_comparison_is_blank(const hwt_comparison *comparison);

hwt_verdict hwt_verdict_of(hwt_estimate change, double threshold);
const char *hwt_verdict_name(hwt_verdict verdict);

/*
 * Returns what a benchmark's counts are divided by: its items, else its bytes, else its calls; 1
 * for other kinds. Unless unit is NULL, *unit becomes "item", "byte" or "call".
 */
double hwt_work_of(const hwt_measurement *measurement, const char **unit);

/*
 * Returns the median of the tally's runs, or its value if it has no runs, divided by hwt_work_of.
 * NaN if the tally is unavailable or memory ran out.
 */
hwt_estimate hwt_typical_value(const hwt_measurement *measurement, const hwt_tally *tally);

#endif
