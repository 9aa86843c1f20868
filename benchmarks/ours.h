/* hwtally's side of the races. */
#ifndef BENCHMARKS_OURS_H
#define BENCHMARKS_OURS_H

#include "race.h"

/* NULL if this machine cannot count the events. */
hwtally_counters *ours_start(const char *events);
void ours_read(size_t times);
void ours_measure(size_t times); /* two reads and a delta, of two events */

/* Once in a process. */
void ours_start_regions(const char *events);
void ours_region_by_name(size_t times);
void ours_region_by_handle(size_t times);

#endif
