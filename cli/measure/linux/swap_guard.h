/*
 * A swap guard is one or two events on the launcher that are never enabled and never inherited.
 * While every event of a task is inherited, the kernel may swap its events with a child's, and
 * later runs then read 0. Before Linux 6.2 that holds for hardware and software events separately.
 * An open event also saves each run the kernel's stall, of up to 23 ms, at the first open on a
 * quiet machine.
 */
#ifndef CLI_MEASURE_LINUX_SWAP_GUARD_H
#define CLI_MEASURE_LINUX_SWAP_GUARD_H

#include "linux/plan.h"

/* A zeroed swap_guard is closed. */
typedef struct swap_guard {
    int fds[2];
    size_t count;
} swap_guard;

/* Opens the events on launcher, and then closes any that guard had before. */
int swap_guard_open(swap_guard *guard, pid_t launcher, const hwt_perf_plan *plan,
                    hwtally_error *err);
void swap_guard_close(swap_guard *guard);

#endif
