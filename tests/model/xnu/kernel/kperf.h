/* Actions, which take samples, and the triggers that fire them. */
#ifndef XNU_KPERF_H
#define XNU_KPERF_H

#include "machine.h"

enum {
    SAMPLER_THREAD_INFO = 0x01,
    SAMPLER_PMC_THREAD = 0x10,
    SAMPLER_PMC_CPU = 0x20,
    SAMPLER_INSTRUCTIONS_CYCLES = 0x1000,
};

enum { MAX_USER_DEPTH = 256, MAX_KERNEL_DEPTH = 128 };

#define ACTION_AT_REST ((struct action){0, 0, -1, MAX_USER_DEPTH, MAX_KERNEL_DEPTH})

/* Leaves the numbers of actions and timers as they are. */
void kperf_reset(void);

/* Samples `thread`, which has just written a record, if the kdebug trigger says so. */
void kperf_trigger(struct thread *thread, uint32_t debugid);

#endif
