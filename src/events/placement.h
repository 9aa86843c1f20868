/* Giving each event a counter of its own, out of those it may use. */
#ifndef HWT_EVENTS_PLACEMENT_H
#define HWT_EVENTS_PLACEMENT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { HWT_MAX_COUNTERS = 32 };

typedef struct hwt_demand {
    uint64_t key; /* demands with the same key and counters are one event, and share a counter */
    uint32_t allowed; /* bit n: counter n will do */
    int counter;      /* the result */
} hwt_demand;

/*
 * Succeeds whenever any assignment exists, and gives the same one whatever the order of demands.
 * On failure *contested holds counters that are too few for the demands confined to them.
 */
bool hwt_place(hwt_demand *demands, size_t count, uint32_t *contested);

/* The order of placement: the choosiest first. */
int hwt_demand_compare(const hwt_demand *a, const hwt_demand *b);

/* Writes counters as "2-4,7". */
void hwt_format_counters(char *out, size_t size, uint32_t counters);

#endif
