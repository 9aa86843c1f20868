/* Actions, and the kdebug trigger that fires one. */
#ifndef XNU_KPERF_H
#define XNU_KPERF_H

#include "samplers.h"

#define ACTION_AT_REST ((struct action){0, 0, -1, MAX_USER_DEPTH, MAX_KERNEL_DEPTH})

/* Leaves the numbers of actions and timers as they are. */
void kperf_reset(void);

/* Samples `thread`, which has just written a record, if the kdebug trigger says so. */
void kperf_trigger(struct thread *thread, uint32_t debugid);

#endif
