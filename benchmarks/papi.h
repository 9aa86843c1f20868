/* PAPI, loaded at run time from $PAPI_LIBRARY or the system's folders, so that it is optional. */
#ifndef BENCHMARKS_PAPI_H
#define BENCHMARKS_PAPI_H

#include <stdbool.h>
#include <stddef.h>

/* These return false if PAPI is missing or cannot do it. */
bool papi_load(void);
bool papi_initialise(void);
bool papi_start(const char *events); /* with commas between */
bool papi_start_regions(const char *events);

void papi_read(size_t times);
void papi_region(size_t times);

#endif
