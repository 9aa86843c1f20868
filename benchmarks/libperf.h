/* The kernel's libperf at its fastest: an event for each counter, mapped so that it reads directly.
 */
#ifndef BENCHMARKS_LIBPERF_H
#define BENCHMARKS_LIBPERF_H

#include <stdbool.h>
#include <stddef.h>

/* Opens cycles and instructions. Returns false unless both can be read directly. */
bool libperf_start(void);

void libperf_read(size_t times);
void libperf_measure(size_t times); /* two readings, and their difference */

#endif
