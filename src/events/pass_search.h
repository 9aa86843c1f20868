/* The search for the fewest passes, on a chip whose counters are known. */
#ifndef HWT_EVENTS_PASS_SEARCH_H
#define HWT_EVENTS_PASS_SEARCH_H

#include "events/placement.h"

/* Distinct items that must share a pass. */
typedef struct hwt_party {
    size_t *items;
    size_t count;
    size_t pass;
    size_t bundle; /* for the caller */
} hwt_party;

typedef struct hwt_seating {
    /* HWT_MAX_COUNTERS entries for each pass: the item on each counter, or SIZE_MAX. Free it. */
    size_t *items;
    size_t pass_count;
    bool is_proven_fewest;
} hwt_seating;

/*
 * Seats every item. The parties come with passes in which they fit, and leave with their final
 * ones. Packing parties is NP-hard, so a search that grows too long settles for the best so far.
 * Returns false if memory ran out.
 */
bool hwt_seat_items(hwt_seating *seating, const hwt_demand *demands, size_t item_count,
                    hwt_party *parties, size_t party_count);

#endif
