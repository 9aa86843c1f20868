/* Assigning each event one of the counters that it may use. */
#ifndef HWT_EVENTS_PLACEMENT_H
#define HWT_EVENTS_PLACEMENT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { HWT_MAX_COUNTERS = 32 };

typedef struct hwt_demand {
    uint64_t key; /* demands with the same key and counters are one event, and share a counter */
    uint32_t allowed; /* bit n: the event may use counter n */
    int counter;      /* set by hwt_place */
} hwt_demand;

/*
 * Sets each demand's counter. Returns true whenever an assignment exists, and gives the same one
 * whatever the order of demands. On failure *contested is a set of counters that is too small for
 * the demands that can use no others.
 */
bool hwt_place(hwt_demand *demands, size_t count, uint32_t *contested);

/* The order of placement: fewest allowed counters first. 0 means the same event. */
int hwt_demand_compare(const hwt_demand *a, const hwt_demand *b);

/* Writes counters as "2-4,7". */
void hwt_format_counters(char *out, size_t size, uint32_t counters);

#endif
