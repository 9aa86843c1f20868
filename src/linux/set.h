/* A plan's events, opened for any number of threads or CPUs. */
#ifndef HWT_LINUX_SET_H
#define HWT_LINUX_SET_H

#include "linux/descriptor.h"

#include <errno.h>

typedef struct hwt_perf_target {
    pid_t thread;     /* or -1 */
    int cpu;          /* or -1 */
    hwt_perf_fd *fds; /* by member, then by core PMU */
} hwt_perf_target;

/* Start from {.plan = plan}. */
typedef struct hwt_perf_set {
    const hwt_perf_plan *plan;
    hwt_os_share share;   /* for hwt_os_move_high; 0 leaves descriptors where they open */
    const int *cgroup_fd; /* limits the events of CPUs to that cgroup's threads; or NULL */
    hwt_perf_target *targets;
    size_t target_count;
} hwt_perf_set;

/* Opens the events, disabled, for one more target. Thread 0 is the caller. */
int hwt_perf_set_add(hwt_perf_set *set, pid_t thread, int cpu, hwtally_error *err);

/* Opens them for each thread of a process; 0 is this one. The set must be empty. */
int hwt_perf_set_add_process(hwt_perf_set *set, pid_t process, hwtally_error *err);

/* Leaves the set empty. It disables no event, so a forked child may call it. */
void hwt_perf_set_close(hwt_perf_set *set);

/* Whether every descriptor still refers to its event; the host program may have closed some. */
bool hwt_perf_set_is_intact(const hwt_perf_set *set);

/* A failed enable undoes itself; disable tries every group. */
int hwt_perf_set_enable(const hwt_perf_set *set, hwtally_error *err);
int hwt_perf_set_disable(const hwt_perf_set *set, hwtally_error *err);

/*
 * hwt_perf_set_fd returns the member's descriptor on that target and PMU, or -1 if there is none.
 */
int hwt_perf_set_fd(const hwt_perf_set *set, size_t target, const hwt_perf_member *member,
                    size_t pmu);
const hwt_perf_fd *hwt_perf_set_descriptor(const hwt_perf_set *set, size_t target,
                                           const hwt_perf_member *member, size_t pmu);

/*
 * Sums a group over a range of targets into words, which point to the group's own. scratch and the
 * result are as for hwt_perf_read_group.
 */
int hwt_perf_set_sum_group(const hwt_perf_set *set, const hwt_perf_group *group,
                           size_t first_target, size_t target_count, uint64_t *scratch,
                           uint64_t *words);
/* Sums every group into words, which has room for plan->words. Returns 0 or an errno. */
int hwt_perf_set_sum(const hwt_perf_set *set, size_t first_target, size_t target_count,
                     uint64_t *words);

/* Adds words, one reading of the group on a CPU of that PMU, to sums. */
void hwt_perf_add_reading(const hwt_perf_plan *plan, const hwt_perf_group *group, size_t pmu,
                          const uint64_t *words, uint64_t *sums);

/* Sets the values of the plan's events from two readings of its words. */
void hwt_perf_values(const hwt_perf_plan *plan, const uint64_t *before, const uint64_t *after,
                     hwtally_value *values);

#endif
