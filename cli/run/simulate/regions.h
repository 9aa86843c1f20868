/* A simulated program reports its regions with no counts. Here they are filled in. */
#ifndef CLI_RUN_SIMULATE_REGIONS_H
#define CLI_RUN_SIMULATE_REGIONS_H

#include "results/results.h"
#include "run/simulate/account.h"

/* With a reason in damage, every count is only a lower bound. The results point into it. */
void simulated_regions_fill(hwt_results *regions, uint64_t pid, const account *a,
                            const hwt_event_list *events, const hwtally_error *damage);

#endif
