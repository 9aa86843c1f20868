/* The back end of last resort: clocks and getrusage, which need no counter and no privilege. */
#ifndef HWT_COUNTERS_SYSTEM_H
#define HWT_COUNTERS_SYSTEM_H

#include "events/source.h"
#include "os/posix.h"

/* This back end is offered events last, and gives a reason for each that is still not taken. */
hwt_source_opener hwt_system_open;

typedef struct hwt_system_reading {
    uint64_t wall_ns, cpu_ns;
    hwt_os_usage usage;
    /* How many reads so far gave a whole process's usage in place of a thread's. */
    uint64_t shared_reads;
} hwt_system_reading;

/*
 * Takes the events that clocks and usage give, and returns how many. The two strings become the
 * native names; NULL means that the caller has no such call, and its events are left.
 */
size_t hwt_system_take(hwt_event_list *events, const char *cpu_time_call, const char *usage_call);
void hwt_system_values(const hwt_event_list *events, const hwt_system_reading *before,
                       const hwt_system_reading *after, hwtally_value *values);

#endif
