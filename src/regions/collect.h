/* From the threads' sums to results, while the threads carry on. */
#ifndef HWT_REGIONS_COLLECT_H
#define HWT_REGIONS_COLLECT_H

#include "regions/state.h"

/* Needs the process's lock. With is_final, open regions are marked as left open. */
void hwt_collect_thread(hwt_region_thread *thread, hwt_merger *into, bool is_final);

/* Takes the process's lock. On success the caller frees the results' arena. Final results
 * point into the process, and so last no longer than it. */
int hwt_collect_regions(hwt_region_process *process, bool is_final, hwt_results *results,
                        hwtally_error *err);

#endif
