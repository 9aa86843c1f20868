#include "linux/prctl_watch.h"

#include <errno.h>

int hwt_prctl_watch_open(hwt_prctl_watch *watch, hwt_os_share share)
{
    int error = hwt_perf_fd_adopt(&watch->idle, hwt_os_perf_open_idle(), share);
    return error == ENOSYS ? 0 : error;
}

static bool read_idle_time(const hwt_prctl_watch *watch, uint64_t *ns)
{
    uint64_t words[2]; /* the count and the enabled time */
    if (!hwt_perf_fd_is_intact(&watch->idle) ||
        hwt_os_perf_read(watch->idle.number, words, sizeof words) != (ssize_t)sizeof words)
        return false;
    *ns = words[1];
    return true;
}

void hwt_prctl_watch_start(hwt_prctl_watch *watch)
{
    watch->unchecked = 0;
    if (read_idle_time(watch, &watch->idle_ns) && watch->idle_ns > 0) {
        hwt_os_perf_disable(watch->idle.number);
        read_idle_time(watch, &watch->idle_ns);
    }
}

/* The counted thread has run since its latest reading, if only to return from read(). */
static bool has_stood_still(const hwt_perf_set *set, uint64_t unchecked)
{
    enum { TRIES = 8 }; /* some kernels' clocks tick only once a microsecond */
    uint64_t scratch[HWT_PERF_READ_WORDS(HWTALLY_MAX_EVENTS)];
    uint64_t words[HWT_PERF_READ_WORDS(HWTALLY_MAX_EVENTS) + 1];
    if (!hwt_perf_set_is_intact(set))
        return false;
    for (int i = 0; i < TRIES; i++)
        if (hwt_perf_set_sum_group(set, set->plan->groups, 0, set->target_count, scratch, words) ||
            words[HWT_WORD_ENABLED] + 1 != unchecked)
            return false;
    return true;
}

void hwt_prctl_watch_check(hwt_prctl_watch *watch, const hwt_perf_set *set)
{
    if (watch->idle.number < 0 || watch->has_fired)
        return;
    uint64_t unchecked = watch->unchecked, idle_ns = 0;
    if ((unchecked && has_stood_still(set, unchecked)) ||
        (read_idle_time(watch, &idle_ns) && idle_ns != watch->idle_ns))
        watch->has_fired = true;
    atomic_compare_exchange_strong(&watch->unchecked, &unchecked, 0);
}
