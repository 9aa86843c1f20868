/* Real work whose counts are known. */
#ifndef TESTS_SUPPORT_WORKLOADS_H
#define TESTS_SUPPORT_WORKLOADS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Pages that nothing has touched, so that each takes one fault when something does. */
typedef struct fresh_pages {
    char *start;
    size_t count, page_size;
} fresh_pages;

fresh_pages map_fresh_pages(size_t count);
void touch_pages(const fresh_pages *pages);
void unmap_pages(const fresh_pages *pages);

/* Each turn is two instructions, one of them a branch. Returns false on a processor for which there
 * is no such loop. */
bool spin(uint64_t turns);

/* Keeps the calling thread on a CPU for this long, by the system's clock for that thread. */
void use_cpu_time(uint64_t ns);

/* Each sleep is a context switch. */
void sleep_briefly(unsigned times);

#endif
