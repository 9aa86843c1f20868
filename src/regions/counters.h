/* A thread's counters: opening them, opening them again, and turning their sums into values. */
#ifndef HWT_REGIONS_COUNTERS_H
#define HWT_REGIONS_COUNTERS_H

#include "regions/state.h"

/* Sets the thread's counters, or why there are none, and how they are read. */
void hwt_open_thread_counters(hwt_region_thread *thread);

/* Gives one value and one split for each event. splits may be NULL. */
void hwt_node_values(const hwt_region_thread *thread, const uint64_t *sums, hwtally_value *values,
                     hwtally_core_split *splits);

#endif
