/* What can be said of regions, benchmarks and merged results once their counts are in. */
#ifndef HWT_METRICS_DERIVED_H
#define HWT_METRICS_DERIVED_H

#include "results/results.h"

/* Adds ratios, rates and imbalance to each measurement, and flags regions too short to trust.
 * Regions must be in the order of their tree. */
void hwt_derive_metrics(hwt_results *results);

/* The event by which threads and ranks are compared: a time if there is one. Or NULL. */
const hwt_tally *hwt_leading_tally(const hwt_measurement *measurement);

/* The event that best shows on which kinds of core the work ran, or NULL. */
const hwt_tally *hwt_tally_by_core(const hwt_measurement *measurement);

#endif
