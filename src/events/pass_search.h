/* The search for the fewest passes, on a chip whose counters are known. */
#ifndef HWT_EVENTS_PASS_SEARCH_H
#define HWT_EVENTS_PASS_SEARCH_H

#include "events/placement.h"

/* Distinct items that must share a pass. */
typedef struct hwt_item_group {
    size_t *items;
    size_t count;
    size_t pass;
    size_t bundle; /* for the caller */
} hwt_item_group;

typedef struct hwt_pass_layout {
    /* HWT_MAX_COUNTERS entries for each pass: the item on each counter, or SIZE_MAX. Free it. */
    size_t *items;
    size_t pass_count;
    bool is_proven_fewest;
} hwt_pass_layout;

/*
 * Seats every item. The parties come with passes in which they fit, and leave with their final
 * ones. Packing parties is NP-hard, so a search that grows too long settles for the best so far.
 * Returns false if memory ran out.
 */
bool hwt_search_passes(hwt_pass_layout *layout, const hwt_demand *demands, size_t item_count,
                       hwt_item_group *groups, size_t group_count);

#endif
