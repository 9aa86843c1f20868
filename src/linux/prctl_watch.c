#include "linux/prctl_watch.h"

#include "os/posix.h"
#include "os/registers.h"

#include <errno.h>
#include <pthread.h>

int hwt_prctl_watch_open(hwt_prctl_watch *watch, hwt_os_share share)
{
    int error = hwt_perf_fd_adopt(&watch->idle, hwt_os_perf_open_idle(), share);
    return error == ENOSYS ? 0 : error;
}

/* The state changes when the idle event is enabled. Returns false if it is out of reach. */
static bool read_idle_state(const hwt_prctl_watch *watch, uint64_t *state)
{
    const volatile struct perf_event_mmap_page *page = watch->idle_page;
    uint64_t words[2] = {0, page ? page->lock : 0}; /* the count and the enabled time */
    bool is_read =
        page || (hwt_perf_fd_is_intact(&watch->idle) &&
                 hwt_os_perf_read(watch->idle.number, words, sizeof words) == sizeof words);
    *state = words[1];
    return is_read;
}

void hwt_prctl_watch_start(hwt_prctl_watch *watch)
{
    if (watch->idle.number < 0)
        return;
    watch->unchecked = watch->seen_on = 0;
    hwt_os_perf_disable(watch->idle.number);
    read_idle_state(watch, &watch->idle_state);
}

/* Whether the first group has been put on a CPU since the reading that left `unchecked`. */
static bool was_scheduled_since(const hwt_prctl_watch *watch, uint64_t unchecked)
{
    const volatile struct perf_event_mmap_page *page = watch->leader_page;
    return page && page->time_enabled >= unchecked;
}

/*
 * The least enabled time on the leader's page that shows it to be on. A hardware PMU also rewrites
 * the page as prctl takes the event off, with a time just past the last, so what is there now is no
 * proof.
 */
static uint64_t earliest_proof(const hwt_prctl_watch *watch, const hwt_perf_set *set,
                               uint64_t unchecked)
{
    const volatile struct perf_event_mmap_page *page = watch->leader_page;
    bool is_software = set->plan->groups->members->native.kind == HWT_PERF_SOFTWARE;
    return page && !is_software && page->time_enabled >= unchecked ? page->time_enabled + 1
                                                                   : unchecked;
}

/* A sleep has the kernel put the calling thread's events back on a CPU, unless they are off. */
static bool is_scheduled_after_sleep(const hwt_prctl_watch *watch, uint64_t unchecked)
{
    enum { TRIES = 4, SLEEP_NS = 20000 };
    int saved_errno = errno, cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    for (int i = 0; i < TRIES && watch->leader_page && !was_scheduled_since(watch, unchecked); i++)
        hwt_os_sleep((uint64_t)SLEEP_NS << 2 * i);
    pthread_setcancelstate(cancel_state, NULL);
    errno = saved_errno;
    return was_scheduled_since(watch, unchecked);
}

/* Only these are read. A closed member shows in the length of its leader's reading. */
static bool first_leaders_are_intact(const hwt_perf_set *set)
{
    const hwt_perf_group *group = set->plan->groups;
    size_t pmu_count = group->is_split ? set->plan->cores.count : 1;
    for (size_t target = 0; target < set->target_count; target++) {
        for (size_t pmu = 0; pmu < pmu_count; pmu++) {
            const hwt_perf_fd *fd = hwt_perf_set_descriptor(set, target, group->members, pmu);
            if (fd->number >= 0 && !hwt_perf_fd_is_intact(fd))
                return false;
        }
    }
    return true;
}

/*
 * Call it once the enabled time has moved since the reading that left `unchecked`. A pinned group
 * is on the PMU whenever its thread runs, and the drivers for x86 and Arm rewrite the page as they
 * take it off. So if the page is older than that reading, the group is on until the page changes.
 */
static void note_if_on(hwt_prctl_watch *watch, const hwt_perf_plan *plan, uint64_t unchecked)
{
    const volatile struct perf_event_mmap_page *page = watch->leader_page;
    if (!HWT_OS_HAS_REGISTERS || !page || plan->style.reach != HWT_REACH_THREAD ||
        !plan->groups->is_pinned || plan->groups->members->native.kind != HWT_PERF_CORE)
        return;
    uint32_t sequence = page->lock;
    hwt_os_fence();
    if (sequence % 2 == 0 && page->time_enabled + 1 < unchecked)
        watch->seen_on = sequence + UINT64_C(1);
}

/* The counted thread has run since its latest reading, if only to return from read(), so its
 * enabled time has moved unless its events were off. */
static void check_latest_reading(hwt_prctl_watch *watch, const hwt_perf_set *set,
                                 uint64_t unchecked)
{
    enum { TRIES = 8 }; /* some kernels' clocks tick only once a microsecond */
    uint64_t scratch[HWT_PERF_READ_WORDS(HWTALLY_MAX_EVENTS)];
    uint64_t words[HWT_PERF_READ_WORDS(HWTALLY_MAX_EVENTS) + 1];
    int error = first_leaders_are_intact(set) ? 0 : EBADF;
    for (int i = 0; i < TRIES && !error; i++) {
        error =
            hwt_perf_set_sum_group(set, set->plan->groups, 0, set->target_count, scratch, words);
        if (!error && words[HWT_WORD_ENABLED] + 1 != unchecked) {
            note_if_on(watch, set->plan, unchecked);
            return;
        }
    }
    if (!error)
        watch->has_fired = true;
    else if (error == EBADF &&
             !is_scheduled_after_sleep(watch, earliest_proof(watch, set, unchecked)))
        watch->may_have_fired = true;
}

void hwt_prctl_watch_check(hwt_prctl_watch *watch, const hwt_perf_set *set)
{
    if (watch->idle.number < 0 || watch->has_fired)
        return;
    uint64_t unchecked = watch->unchecked, idle_state;
    if (unchecked && !hwt_prctl_watch_trusts_readings(watch) &&
        !was_scheduled_since(watch, earliest_proof(watch, set, unchecked)))
        check_latest_reading(watch, set, unchecked);
    if (!read_idle_state(watch, &idle_state))
        watch->may_have_fired = true;
    else if (idle_state != watch->idle_state)
        watch->has_fired = true;
    atomic_compare_exchange_strong(&watch->unchecked, &unchecked, 0);
}
