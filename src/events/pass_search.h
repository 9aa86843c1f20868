/* The search for the fewest passes, on a chip whose counters are known. */
#ifndef HWT_EVENTS_PASS_SEARCH_H
#define HWT_EVENTS_PASS_SEARCH_H

#include "events/placement.h"

/* Distinct items that must share a pass. */
typedef struct hwt_item_group {
    size_t *items;
    size_t count;
    size_t pass;
    size_t bundle; /* the caller's own; the search ignores it */
} hwt_item_group;

typedef struct hwt_pass_layout {
    /*
     * HWT_MAX_COUNTERS for each pass: the item on each counter, or SIZE_MAX. The caller frees it.
     */
    size_t *items;
    size_t pass_count;
    bool is_proven_fewest;
} hwt_pass_layout;

/*
 * Gives every item a counter in some pass. On entry each group's pass must be one in which it fits;
 * on return it is the final one. Packing groups is NP-hard, so a long search stops at the best
 * layout so far. Returns false if memory ran out.
 */
bool hwt_search_passes(hwt_pass_layout *layout, const hwt_demand *demands, size_t item_count,
                       hwt_item_group *groups, size_t group_count);

#endif
