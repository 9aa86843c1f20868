/*
 * Noticing prctl(PR_TASK_PERF_EVENTS_DISABLE), which stops a thread's events together with their
 * clocks, so that a reading looks sound. While they are off, the enabled time stands still. When
 * prctl switches them on again, it also starts an event that was left disabled for that purpose.
 */
#ifndef HWT_LINUX_PRCTL_WATCH_H
#define HWT_LINUX_PRCTL_WATCH_H

#include "linux/set.h"

#include <stdatomic.h>

/* Start from {.idle.number = -1}. */
typedef struct hwt_prctl_watch {
    hwt_perf_fd idle;
    uint64_t idle_ns; /* its enabled time at the latest start */
    /* One more than the first group's enabled time at its latest read(), or 0 once checked. */
    _Atomic uint64_t unchecked;
    _Atomic bool has_fired; /* it stays set */
} hwt_prctl_watch;

/* Call it on the thread that opens the set. Returns 0 or an errno. */
int hwt_prctl_watch_open(hwt_prctl_watch *watch, hwt_os_share share);

/* Forgets what prctl did while the set was disabled. */
void hwt_prctl_watch_start(hwt_prctl_watch *watch);

/* Call it with the words of each read() of the set's first group. */
static inline void hwt_prctl_watch_note(hwt_prctl_watch *watch, const uint64_t *words)
{
    atomic_store_explicit(&watch->unchecked, words[HWT_WORD_ENABLED] + 1, memory_order_relaxed);
}

/* Sets has_fired if any reading so far may lack counts. The set must be enabled, and have at most
 * HWTALLY_MAX_EVENTS members. Any thread may call it. */
void hwt_prctl_watch_check(hwt_prctl_watch *watch, const hwt_perf_set *set);

#endif
