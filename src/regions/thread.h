/* A thread's first mark, and its exit. */
#ifndef HWT_REGIONS_THREAD_H
#define HWT_REGIONS_THREAD_H

#include "regions/empty_region.h"

/* The calling thread's state, which this makes if need be. Gives NULL while regions are off, inside
 * the library's own work, and after the report at exit. */
hwt_region_thread *hwt_attach_thread(const hwt_marks *marks);

#endif
