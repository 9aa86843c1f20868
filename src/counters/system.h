/* The back end of last resort: clocks and getrusage, which need no counter and no privilege. */
#ifndef HWT_COUNTERS_SYSTEM_H
#define HWT_COUNTERS_SYSTEM_H

#include "events/source.h"
#include "os/posix.h"

/* It is offered events last, and gives a reason for each that is still free afterwards. */
hwt_source_opener hwt_system_open;

typedef struct hwt_system_reading {
    uint64_t wall_ns, cpu_ns;
    hwt_os_usage usage;
    uint64_t shared_reads; /* how many reads so far took a whole process's usage for one thread's */
} hwt_system_reading;

/* For measuring other processes. The arguments name the calls that the readings will come from;
 * NULL means that there is none. Returns the number of events taken. */
size_t hwt_system_take(hwt_event_list *events, const char *cpu_time_call, const char *usage_call);
void hwt_system_values(const hwt_event_list *events, const hwt_system_reading *before,
                       const hwt_system_reading *after, hwtally_value *values);

#endif
