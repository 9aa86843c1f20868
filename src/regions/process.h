/* Switching regions on, from the environment or by a call, and starting clean after a fork. */
#ifndef HWT_REGIONS_PROCESS_H
#define HWT_REGIONS_PROCESS_H

#include "regions/state.h"

/* Gives NULL while regions are off, or if they have a setup but memory ran out. */
hwt_region_process *hwt_region_process_get(void);

/* The first call reads the environment. */
bool hwt_regions_have_setup(void);

/* If the calling thread has passed the report at exit, says so there, switches regions off and
 * returns true. */
bool hwt_stop_late_marks(void);

#endif
