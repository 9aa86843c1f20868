/* Measuring what a region with nothing in it counts. */
#ifndef HWT_REGIONS_EMPTY_REGION_H
#define HWT_REGIONS_EMPTY_REGION_H

#include "regions/state.h"

/* hwtally_begin and hwtally_end, which marks.c hands down. */
typedef struct hwt_marks {
    void (*begin)(const char *name);
    void (*end)(const char *name);
} hwt_marks;

/* Sets each empty_cost in blank, from real marks on a node that no report lists. That also brings
 * their code into memory. Call it with marks suspended. Returns false if memory ran out. */
bool hwt_measure_empty_region(hwt_region_thread *thread, const hwt_marks *marks,
                              hwt_measurement *blank);

#endif
