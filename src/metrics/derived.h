/* Metrics that are derived for regions, benchmarks and merged results without being requested. */
#ifndef HWT_METRICS_DERIVED_H
#define HWT_METRICS_DERIVED_H

#include "results/results.h"

/*
 * Adds ratios, rates and imbalance to each measurement, and sets is_too_short. Each region must be
 * followed by the regions inside it.
 */
void hwt_derive_metrics(hwt_results *results);

/* Returns the event by which threads and ranks are compared, a time if there is one; or NULL. */
const hwt_tally *hwt_primary_tally(const hwt_measurement *measurement);

/* Returns an event that is split by kind of core, cycles if possible; or NULL. */
const hwt_tally *hwt_tally_by_core(const hwt_measurement *measurement);

#endif
