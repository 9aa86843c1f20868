/* A simulated program reports its regions with no counts. Here they are filled in. */
#ifndef CLI_MEASURE_SIMULATED_REGIONS_H
#define CLI_MEASURE_SIMULATED_REGIONS_H

#include "measure/simulated/process_totals.h"
#include "results/results.h"

/* With a reason in damage, every count is only a lower bound. The results point into it. */
void simulated_regions_fill(hwt_results *regions, uint64_t pid, const process_totals *a,
                            const hwt_event_list *events, const hwtally_error *damage);

#endif
