#include "linux/set.h"

#include "base/number.h"
#include "linux/diagnose.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static size_t pmu_slots(const hwt_perf_plan *plan)
{
    return plan->cores.count ? plan->cores.count : 1;
}

static hwt_perf_fd *fd_slot(const hwt_perf_plan *plan, const hwt_perf_target *target,
                            const hwt_perf_member *member, size_t pmu)
{
    return &target->fds[(size_t)(member - plan->members) * pmu_slots(plan) + pmu];
}

const hwt_perf_fd *hwt_perf_set_descriptor(const hwt_perf_set *set, size_t target,
                                           const hwt_perf_member *member, size_t pmu)
{
    return fd_slot(set->plan, &set->targets[target], member, pmu);
}

int hwt_perf_set_fd(const hwt_perf_set *set, size_t target, const hwt_perf_member *member,
                    size_t pmu)
{
    return hwt_perf_set_descriptor(set, target, member, pmu)->number;
}

bool hwt_perf_set_is_intact(const hwt_perf_set *set)
{
    for (size_t t = 0; t < set->target_count; t++) {
        for (size_t i = 0; i < set->plan->member_count * pmu_slots(set->plan); i++) {
            const hwt_perf_fd *fd = &set->targets[t].fds[i];
            if (fd->number >= 0 && !hwt_perf_fd_is_intact(fd))
                return false;
        }
    }
    return true;
}

static void close_target(const hwt_perf_plan *plan, hwt_perf_target *target)
{
    /* Close members before their leader, or the kernel would run each of them on its own. */
    for (size_t i = plan->member_count * pmu_slots(plan); i-- > 0;)
        hwt_perf_fd_close(&target->fds[i]);
    free(target->fds);
}

static bool belongs_on(const hwt_perf_plan *plan, const hwt_perf_native *native, size_t pmu,
                       int cpu)
{
    const char *cpus =
        native->kind == HWT_PERF_CORE ? plan->cores.items[pmu].cpus : native->package_cpus;
    return (native->pmus >> pmu & 1) && (cpu < 0 || !*cpus || hwt_cpu_list_next(cpus, cpu) == cpu);
}

/* Returns 0 or an errno. The leader stays disabled: a member added to a running group loses events.
 */
static int open_group(const hwt_perf_set *set, const hwt_perf_group *group, size_t pmu,
                      hwt_perf_target *target)
{
    const hwt_perf_plan *plan = set->plan;
    int leader_fd = -1;
    for (size_t i = 0; i < group->count; i++) {
        struct perf_event_attr attr = hwt_perf_attr(plan, &group->members[i], pmu);
        attr.disabled = i == 0;
        attr.pinned = i == 0 && group->is_pinned;
        attr.enable_on_exec = i == 0 && plan->style.from_exec;
        attr.read_format |= PERF_FORMAT_ID;
        hwt_perf_fd *fd = fd_slot(plan, target, &group->members[i], pmu);
        int opened = set->cgroup_fd
                         ? hwt_os_perf_open_cgroup(&attr, *set->cgroup_fd, target->cpu, leader_fd)
                         : hwt_os_perf_open(&attr, target->thread, target->cpu, leader_fd);
        int error = hwt_perf_fd_adopt(fd, opened, set->share);
        if (error)
            return error;
        leader_fd = i == 0 ? fd->number : leader_fd;
    }
    return 0;
}

static int add_target(hwt_perf_set *set, pid_t thread, int cpu)
{
    const hwt_perf_plan *plan = set->plan;
    if ((set->target_count & (set->target_count - 1)) == 0) {
        size_t capacity = set->target_count ? 2 * set->target_count : 1;
        hwt_perf_target *targets = realloc(set->targets, capacity * sizeof *targets);
        if (!targets)
            return ENOMEM;
        set->targets = targets;
    }
    size_t fds_size = (plan->member_count * pmu_slots(plan) + 1) * sizeof(hwt_perf_fd);
    hwt_perf_target target = {.thread = thread, .cpu = cpu, .fds = malloc(fds_size)};
    if (!target.fds)
        return ENOMEM;
    memset(target.fds, -1, fds_size);

    int error = 0;
    for (size_t g = 0; g < plan->group_count && !error; g++)
        for (size_t pmu = 0; pmu < pmu_slots(plan) && !error; pmu++)
            if (belongs_on(plan, &plan->groups[g].members[0].native, pmu, cpu))
                error = open_group(set, &plan->groups[g], pmu, &target);
    if (error)
        close_target(plan, &target);
    else
        set->targets[set->target_count++] = target;
    return error;
}

static int explain_set_error(int error, pid_t thread, hwtally_error *err)
{
    if (!error)
        return HWTALLY_OK;
    hwt_perf_access access = thread < 0   ? HWT_ACCESS_MACHINE
                             : thread > 0 ? HWT_ACCESS_OTHER_PROCESS
                                          : HWT_ACCESS_USER_MODE;
    return hwt_perf_explain_open(error, access, err);
}

int hwt_perf_set_add(hwt_perf_set *set, pid_t thread, int cpu, hwtally_error *err)
{
    int error = add_target(set, thread, cpu);
    /* The plan has opened the same events for the whole machine. */
    if (set->cgroup_fd && (error == EINVAL || error == ENOENT || error == EBADF))
        return hwt_fail_errno(err, HWTALLY_ERR_UNSUPPORTED, error,
                              "the kernel needs CONFIG_CGROUP_PERF, and the cgroup the perf_event "
                              "controller; -p counts one of its processes",
                              "the kernel cannot count this cgroup");
    return explain_set_error(error, thread, err);
}

void hwt_perf_set_close(hwt_perf_set *set)
{
    for (size_t i = 0; i < set->target_count; i++)
        close_target(set->plan, &set->targets[i]);
    free(set->targets);
    set->targets = NULL;
    set->target_count = 0;
}

typedef struct thread_list {
    hwt_arena arena;
    pid_t *ids;
    size_t count;
} thread_list;

static bool note_thread(const char *name, void *context)
{
    thread_list *list = context;
    uint64_t id;
    if (!hwt_is_u64(name, 10, &id))
        return true;
    list->ids = hwt_arena_grow(&list->arena, list->ids, list->count, sizeof *list->ids);
    if (list->ids)
        list->ids[list->count++] = (pid_t)id;
    return list->ids != NULL;
}

static int compare_ids(const void *a, const void *b)
{
    return (*(const pid_t *)a > *(const pid_t *)b) - (*(const pid_t *)a < *(const pid_t *)b);
}

static int list_threads(const char *directory, thread_list *list)
{
    int error = -hwt_os_list_directory(directory, note_thread, list);
    if (list->arena.failed)
        return ENOMEM;
    if (list->count)
        qsort(list->ids, list->count, sizeof *list->ids, compare_ids);
    return error == ENOENT || (!error && !list->count) ? ESRCH : error;
}

/*
 * A thread created meanwhile may or may not have inherited the events, so it could be counted twice
 * or never. Returns EAGAIN if there was one; else 0 or another errno.
 */
static int try_add_threads(hwt_perf_set *set, const char *directory)
{
    thread_list before = {0}, after = {0};
    int error = list_threads(directory, &before);
    for (size_t i = 0; i < before.count && !error; i++) {
        error = add_target(set, before.ids[i], -1);
        error = error == ESRCH ? 0 : error;
    }
    if (!error)
        error = list_threads(directory, &after);
    for (size_t i = 0; i < after.count && !error; i++)
        if (!bsearch(&after.ids[i], before.ids, before.count, sizeof *before.ids, compare_ids))
            error = EAGAIN;
    hwt_arena_free(&before.arena);
    hwt_arena_free(&after.arena);
    if (!error && set->target_count == 0)
        error = ESRCH;
    if (error)
        hwt_perf_set_close(set);
    return error;
}

int hwt_perf_set_add_process(hwt_perf_set *set, pid_t process, hwtally_error *err)
{
    enum { ATTEMPTS = 50 };
    char directory[48] = "/proc/self/task";
    if (process)
        hwt_format(directory, sizeof directory, "/proc/%d/task", (int)process);
    int error = EAGAIN;
    for (int attempt = 0; attempt < ATTEMPTS && error == EAGAIN; attempt++)
        error = try_add_threads(set, directory);
    if (error == EAGAIN)
        return hwt_fail(err, HWTALLY_ERR_BUSY, "start counting before its threads, or at a lull",
                        "the process starts threads faster than their counters can be opened");
    if (error == ESRCH)
        return hwt_fail(err, HWTALLY_ERR_ARGUMENT,
                        "check the process id, and that /proc is mounted",
                        "%s lists no live thread", directory);
    return explain_set_error(error, process, err);
}

/* Returns the first errno, or 0. */
static int switch_groups(const hwt_perf_set *set, bool on)
{
    const hwt_perf_plan *plan = set->plan;
    int first_error = 0;
    for (size_t t = 0; t < set->target_count; t++) {
        for (size_t g = 0; g < plan->group_count; g++) {
            for (size_t pmu = 0; pmu < pmu_slots(plan); pmu++) {
                int fd = hwt_perf_set_fd(set, t, plan->groups[g].members, pmu);
                int error = fd < 0 ? 0 : on ? hwt_os_perf_enable(fd) : hwt_os_perf_disable(fd);
                first_error = first_error ? first_error : -error;
            }
        }
    }
    return first_error;
}

/* prctl(PR_TASK_PERF_EVENTS_DISABLE) also disables members, which then stay off under a leader. */
static int enable_members(const hwt_perf_set *set)
{
    const hwt_perf_plan *plan = set->plan;
    int error = 0;
    for (size_t t = 0; t < set->target_count; t++) {
        for (const hwt_perf_group *g = plan->groups; g < plan->groups + plan->group_count; g++) {
            for (size_t i = pmu_slots(plan); i < g->count * pmu_slots(plan) && !error; i++) {
                int fd = hwt_perf_set_descriptor(set, t, g->members, 0)[i].number;
                error = fd < 0 ? 0 : -hwt_os_perf_enable(fd);
            }
        }
    }
    return error;
}

int hwt_perf_set_enable(const hwt_perf_set *set, hwtally_error *err)
{
    int error = set->share ? enable_members(set) : 0;
    if (!error)
        error = switch_groups(set, true);
    if (!error)
        return HWTALLY_OK;
    switch_groups(set, false);
    return hwt_fail_errno(err, HWTALLY_ERR_SYSTEM, error, HWT_REPORT_BUG,
                          "the events could not be enabled");
}

int hwt_perf_set_disable(const hwt_perf_set *set, hwtally_error *err)
{
    int error = switch_groups(set, false);
    if (!error)
        return HWTALLY_OK;
    return hwt_fail_errno(err, HWTALLY_ERR_SYSTEM, error, "closing the handle releases them",
                          "the events could not be disabled");
}

/* The kernel answers ECHILD while a thread that inherited the group is being torn down. */
static int read_inherited_group(const hwt_perf_fd *leader, size_t count, uint64_t *words)
{
    int error = ECHILD;
    for (int attempt = 0; attempt < 10000 && error == ECHILD; attempt++)
        error = hwt_perf_read_group(leader, count, words, words);
    return error;
}

static void add_reading(const hwt_perf_plan *plan, const hwt_perf_group *group, size_t pmu,
                        uint32_t open_pmus, const uint64_t *words, uint64_t *sums)
{
    uint64_t *counts = sums + HWT_WORD_COUNTS;
    bool is_efficiency = group->is_split && plan->cores.items[pmu].is_efficiency;
    bool is_first = (size_t)__builtin_ctz(open_pmus) == pmu, is_last = open_pmus >> pmu == 1;
    /* Each PMU's group is enabled throughout, but runs only while on its own cores. */
    sums[HWT_WORD_ENABLED] += is_first ? words[HWT_WORD_ENABLED] : 0;
    sums[HWT_WORD_RUNNING] += words[HWT_WORD_RUNNING];
    sums[HWT_WORD_EFFICIENCY_RUNNING] += is_efficiency ? words[HWT_WORD_RUNNING] : 0;
    for (size_t i = 0; i < group->count; i++) {
        counts[i] += words[HWT_WORD_COUNTS + i];
        if (is_efficiency)
            counts[group->count + i] += words[HWT_WORD_COUNTS + i];
    }
    if (group->is_split && is_last)
        counts[2 * group->count] += words[HWT_WORD_ENABLED];
}

void hwt_perf_add_reading(const hwt_perf_plan *plan, const hwt_perf_group *group, size_t pmu,
                          const uint64_t *words, uint64_t *sums)
{
    add_reading(plan, group, pmu, UINT32_C(1) << pmu, words, sums);
}

static int add_target_counts(const hwt_perf_set *set, size_t target, const hwt_perf_group *group,
                             uint64_t *words, uint64_t *sums)
{
    uint32_t open_pmus = 0;
    for (size_t pmu = 0; pmu < pmu_slots(set->plan); pmu++)
        open_pmus |= (uint32_t)(hwt_perf_set_fd(set, target, group->members, pmu) >= 0) << pmu;
    for (uint32_t left = open_pmus; left; left &= left - 1) {
        size_t pmu = (size_t)__builtin_ctz(left);
        const hwt_perf_fd *leader = hwt_perf_set_descriptor(set, target, group->members, pmu);
        int error = read_inherited_group(leader, group->count, words);
        if (error)
            return error;
        add_reading(set->plan, group, pmu, open_pmus, words, sums);
    }
    return 0;
}

int hwt_perf_set_sum_group(const hwt_perf_set *set, const hwt_perf_group *group,
                           size_t first_target, size_t target_count, uint64_t *scratch,
                           uint64_t *words)
{
    size_t length = HWT_WORD_COUNTS + (group->is_split ? 2 * group->count + 1 : group->count);
    memset(words, 0, length * sizeof *words);
    int error = 0;
    for (size_t t = first_target; t < first_target + target_count && !error; t++)
        error = add_target_counts(set, t, group, scratch, words);
    return error;
}

int hwt_perf_set_sum(const hwt_perf_set *set, size_t first_target, size_t target_count,
                     uint64_t *words)
{
    uint64_t scratch[HWT_PERF_READ_WORDS(HWT_MAX_GROUP_SIZE)];
    int error = 0;
    for (size_t g = 0; g < set->plan->group_count && !error; g++) {
        const hwt_perf_group *group = &set->plan->groups[g];
        error = hwt_perf_set_sum_group(set, group, first_target, target_count, scratch,
                                       words + group->offset);
    }
    return error;
}
