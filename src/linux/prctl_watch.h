/*
 * Noticing prctl(PR_TASK_PERF_EVENTS_DISABLE), which stops a thread's events together with their
 * clocks, so that a reading looks sound. While they are off, the enabled time stands still. When
 * prctl switches them on again, it also starts an event that was left disabled for that purpose.
 *
 * The kernel rewrites an event's mapped page whenever it puts the event on a CPU. Looking there
 * takes no system call, and works after the program has closed the descriptors.
 */
#ifndef HWT_LINUX_PRCTL_WATCH_H
#define HWT_LINUX_PRCTL_WATCH_H

#include "linux/set.h"

#include <stdatomic.h>

/* Start from {.idle.number = -1}. The owner maps and unmaps the pages, and either may be NULL. */
typedef struct hwt_prctl_watch {
    hwt_perf_fd idle;
    struct perf_event_mmap_page *idle_page;
    struct perf_event_mmap_page *leader_page; /* of the first group, unless that is split */
    uint64_t idle_state; /* at the latest start: its page's sequence number, or its enabled time */
    /* One more than the first group's enabled time at its latest read(), or 0 once checked. */
    _Atomic uint64_t unchecked;
    /* One more than leader_page's sequence number when the first group was seen to be on, or 0. */
    _Atomic uint64_t seen_on;
    /* No check clears these. The second says that closed descriptors kept one from telling. */
    _Atomic bool has_fired, may_have_fired;
} hwt_prctl_watch;

/* Call it on the thread that opens the set. Returns 0 or an errno. */
int hwt_prctl_watch_open(hwt_prctl_watch *watch, hwt_os_share share);

/* Forgets what prctl did while the set was disabled. Call it after mapping idle_page. */
void hwt_prctl_watch_start(hwt_prctl_watch *watch);

/* Call it with the words of each read() of the set's first group. */
static inline void hwt_prctl_watch_note(hwt_prctl_watch *watch, const uint64_t *words)
{
    atomic_store_explicit(&watch->unchecked, words[HWT_WORD_ENABLED] + 1, memory_order_relaxed);
}

/* Whether no read() needs checking: there was none, or the group has stayed on since a check. */
static inline bool hwt_prctl_watch_trusts_readings(const hwt_prctl_watch *watch)
{
    const volatile struct perf_event_mmap_page *page = watch->leader_page;
    return !atomic_load_explicit(&watch->unchecked, memory_order_relaxed) ||
           (page && page->lock + UINT64_C(1) ==
                        atomic_load_explicit(&watch->seen_on, memory_order_relaxed));
}

/* Whether nothing has fired, and hwt_prctl_watch_check would find nothing. It calls no kernel. */
static inline bool hwt_prctl_watch_is_quiet(const hwt_prctl_watch *watch)
{
    const volatile struct perf_event_mmap_page *page = watch->idle_page;
    unsigned fired = (unsigned)atomic_load_explicit(&watch->has_fired, memory_order_relaxed) +
                     atomic_load_explicit(&watch->may_have_fired, memory_order_relaxed);
    return !fired && hwt_prctl_watch_trusts_readings(watch) &&
           (page ? page->lock == watch->idle_state : watch->idle.number < 0);
}

/*
 * Sets has_fired or may_have_fired if any reading so far may lack counts. With idle_page, it makes
 * system calls only if the first group has had a read() that is not trusted. The set must be
 * enabled, and have at most HWTALLY_MAX_EVENTS members. Any thread may call it.
 */
void hwt_prctl_watch_check(hwt_prctl_watch *watch, const hwt_perf_set *set);

#endif
