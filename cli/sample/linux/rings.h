/* The kernel's open events: one of each for every CPU and watched thread, and a ring for each CPU.
 */
#ifndef CLI_SAMPLE_LINUX_RINGS_H
#define CLI_SAMPLE_LINUX_RINGS_H

#include "measure/linux/ring.h"
#include "sample/linux/events.h"

/* Start from {.events, .reader}. */
typedef struct sample_rings {
    const sampled_events *events;
    record_reader *reader;
    struct cpu_ring *rings;
    struct open_event *opened;
    size_t ring_count, open_count;
} sample_rings;

/* The events are inherited, and not yet enabled. A thread that has just ended is no failure. */
int rings_watch(sample_rings *r, pid_t thread, hwtally_error *err);

void rings_switch(const sample_rings *r, bool is_on);

/* Hands the reader a round of records. */
void rings_drain(sample_rings *r);

/* For the threads that start from now on. */
void rings_set_period(const sample_rings *r, size_t event, uint64_t period);

typedef struct event_totals {
    uint64_t count, lost;
    double coverage; /* the share of the threads' time in which it had a counter */
} event_totals;

event_totals rings_read_totals(const sample_rings *r, size_t event);

void rings_close(sample_rings *r);

#endif
