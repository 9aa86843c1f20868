/*
 * Regions where Callgrind stands in for the simulator. Nothing is read here: each mark asks
 * Callgrind to report what it has counted since the last, under a label that says whose that is.
 */
#ifndef HWT_REGIONS_SIMULATED_H
#define HWT_REGIONS_SIMULATED_H

#include "regions/state.h"

/* Takes the place of opening counters. */
void hwt_simulate_thread(hwt_region_thread *thread);

#endif
