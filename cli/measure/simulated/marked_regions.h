/* A program whose marks ask for dumps reports its regions with no counts. Here they are filled in.
 */
#ifndef CLI_MEASURE_SIMULATED_MARKED_REGIONS_H
#define CLI_MEASURE_SIMULATED_MARKED_REGIONS_H

#include "measure/simulated/marks.h"
#include "results/results.h"

/*
 * Does nothing to regions that have counts of their own. With a reason in damage, every count is
 * only a lower bound. The results point into it.
 */
void fill_marked_regions(hwt_results *regions, uint64_t pid, const region_costs *costs,
                         const hwt_event_list *events, const hwtally_error *damage);

#endif
