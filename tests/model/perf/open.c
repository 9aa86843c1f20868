/* perf_event_open: its checks, in the order in which Linux makes them. */
#include "kernel.h"
#include "os/linux.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    FIRST_DESCRIPTOR = 100000, /* far from any real one */
    KNOWN_READ_FORMATS = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING |
                         PERF_FORMAT_ID | PERF_FORMAT_GROUP,
    ARM_LONG = 1,
    ARM_RDPMC = 2,
    ARM_CYCLES = 0x11
};

bool pm_user_is_refused_above(int paranoid)
{
    return !pm.settings[PERF_MODEL_ROOT] && pm.settings[PERF_MODEL_PARANOID] > paranoid;
}

static int check_entry(void)
{
    if (pm.settings[PERF_MODEL_SECCOMP])
        return -EPERM;
    if (pm.settings[PERF_MODEL_NO_PERF_EVENT])
        return -ENOSYS;
    return pm_user_is_refused_above(2) ? -EACCES : 0;
}

/* The kernel reads only as much as size says, so a caller that forgets it loses config2. */
static int copy_attr(struct perf_event_attr *from, struct perf_event_attr *attr)
{
    size_t size = from->size ? from->size : PERF_ATTR_SIZE_VER0;
    if (size < PERF_ATTR_SIZE_VER0 || size > sizeof *attr) {
        from->size = sizeof *attr;
        return -E2BIG;
    }
    memcpy(attr, from, size);

    if (attr->__reserved_1 || attr->__reserved_2 ||
        attr->read_format & ~(uint64_t)KNOWN_READ_FORMATS)
        return -EINVAL;
    if (attr->inherit_thread && (!attr->inherit || pm.settings[PERF_MODEL_NO_INHERIT_THREAD]))
        return -EINVAL;
    return !attr->exclude_kernel && pm_user_is_refused_above(1) ? -EACCES : 0;
}

static bool has_proc_entry(const char *directory, pid_t pid)
{
    char path[64];
    snprintf(path, sizeof path, "%s/%d", directory, (int)pid);
    return access(path, F_OK) == 0;
}

static int find_target(pm_event *event, pid_t pid)
{
    if (event->cpu < -1 || event->cpu >= PM_CPU_COUNT || (pid == -1 && event->cpu == -1))
        return -EINVAL;
    if (pid == -1) {
        event->pid = pid;
        event->task = pm_task_of_cpu(event->cpu);
        return pm_user_is_refused_above(0) ? -EACCES : 0;
    }
    if (event->cpu != -1)
        pm_panic("scripts have no CPU numbers, so a thread cannot be counted on just one");
    event->pid = pid ? pid : pm_current_task()->tid;
    if (has_proc_entry("/proc/self/task", event->pid))
        event->task = pm_task_of(event->pid);
    return has_proc_entry("/proc", event->pid) ? 0 : -ESRCH;
}

static const pm_pmu *pmu_of_type(uint64_t type)
{
    for (unsigned i = 0; i < pm.machine->pmu_count; i++)
        if (pm.machine->pmus[i].type == type)
            return &pm.machine->pmus[i];
    return NULL;
}

/* An event that names no PMU goes to the one registered first: on Arm, that of the small cores. */
static const pm_pmu *default_pmu(void)
{
    if (pm.machine->pmu_count == 0)
        return NULL;
    return &pm.machine->pmus[pm.machine->driver == PM_X86 ? 0 : pm.machine->pmu_count - 1];
}

static int check_driver_features(pm_event *event)
{
    const struct perf_event_attr *attr = &event->attr;
    if (pm.machine->driver == PM_X86)
        return pm_x86_configure(event);
    if (pm.machine->driver == PM_APPLE && !attr->exclude_guest)
        return -EOPNOTSUPP;
    if (pm.machine->driver != PM_ARM)
        return 0;
    if (attr->exclude_idle)
        return -EOPNOTSUPP;
    if (!(attr->config1 & ARM_RDPMC))
        return 0;
    if (event->pid == -1)
        return -EINVAL;
    /* A 64-bit count chains two counters, which cannot be read as one. */
    return attr->config1 & ARM_LONG && event->code != ARM_CYCLES ? -EOPNOTSUPP : 0;
}

/* A code that the PMU does not implement opens like any other, and counts nothing. */
static int bind_code(pm_event *event, const pm_pmu *pmu, uint64_t config, uint64_t config1)
{
    if (!pmu)
        return -ENOENT;
    event->pmu = pmu;
    event->code = config & pmu->code_mask;
    event->config1 = config1 & pmu->config1_mask;
    event->counters = PM_ANY_GENERAL;
    const pm_source *source;
    for (unsigned i = 0; (source = pm_source_at(pmu, i)); i++)
        if (source->code == event->code)
            event->counters = source->counters;
    if (event->counters & PM_ANY_GENERAL)
        event->counters = (event->counters & ~PM_ANY_GENERAL) | pm_general_counters(pmu);
    return check_driver_features(event);
}

static int bind_generic(pm_event *event)
{
    uint64_t pmu_type = event->attr.config >> 32;
    if (pmu_type && !pm.machine->has_extended_type)
        return -ENOENT;
    const pm_pmu *pmu = pmu_type ? pmu_of_type(pmu_type) : default_pmu();
    if (!pmu)
        return -ENOENT;

    uint64_t id = event->attr.config & UINT32_MAX;
    if (event->attr.type == PERF_TYPE_HARDWARE && id >= PERF_COUNT_HW_MAX)
        return -EINVAL;
    const pm_source *source;
    for (unsigned i = 0; (source = pm_source_at(pmu, i)); i++)
        if (source->generic == PM_GENERIC(event->attr.type, id))
            return bind_code(event, pmu, source->code, source->config1);
    for (const uint64_t *invalid = pmu->invalid_generic; invalid && *invalid; invalid++)
        if (*invalid == PM_GENERIC(event->attr.type, id))
            return -EINVAL;
    return -ENOENT;
}

static int bind_tracepoint(const pm_event *event)
{
    for (const pm_kernel_event *known = pm_kernel_events; known->name; known++)
        if (known->type == PERF_TYPE_TRACEPOINT && known->config == event->attr.config)
            return 0;
    return -EINVAL;
}

/* These PMUs cannot tell modes apart, and those of a package know nothing of tasks. */
static int bind_outside_cores(const pm_event *event)
{
    const struct perf_event_attr *attr = &event->attr;
    if (pm.machine->driver != PM_X86 || pm.machine->pmu_count == 0)
        return -ENOENT;
    if (attr->exclude_user || attr->exclude_kernel || attr->exclude_hv || attr->exclude_idle ||
        attr->exclude_host || attr->exclude_guest)
        return -EINVAL;
    return attr->type != PM_MSR_TYPE && event->pid != -1 ? -EINVAL : 0;
}

static int bind_to_pmu(pm_event *event)
{
    const struct perf_event_attr *attr = &event->attr;
    switch (attr->type) {
    case PERF_TYPE_HARDWARE:
    case PERF_TYPE_HW_CACHE:
        return bind_generic(event);
    case PERF_TYPE_SOFTWARE:
        return attr->config < PERF_COUNT_SW_MAX ? 0 : -ENOENT;
    case PERF_TYPE_TRACEPOINT:
        return bind_tracepoint(event);
    case PERF_TYPE_RAW:
        return bind_code(event, default_pmu(), attr->config, attr->config1);
    case PM_MSR_TYPE:
    case PM_UNCORE_TYPE:
    case PM_POWER_TYPE:
        return bind_outside_cores(event);
    default:
        return bind_code(event, pmu_of_type(attr->type), attr->config, attr->config1);
    }
}

/* Disabled events are left out of the trial, except that x86 always counts leader and newcomer. */
static bool takes_part_in_trial(const pm_event *member, const pm_event *newcomer)
{
    if (pm.machine->driver == PM_X86)
        return member->enabled || member == member->leader || member == newcomer;
    return member->enabled || member->attr.enable_on_exec;
}

/* The trial is on an empty PMU: it knows nothing of the watchdog or of other groups. */
static int check_group_fits(pm_event *event)
{
    pm_event *members[PM_MAX_COUNTERS + 1];
    unsigned count = 0;
    for (pm_event *member = pm.events; member; member = member->next) {
        if (member->leader != event->leader || !member->pmu)
            continue;
        if (member->pmu != event->pmu || count == PM_MAX_COUNTERS)
            return -EINVAL;
        if (takes_part_in_trial(member, event))
            members[count++] = member;
    }
    if (takes_part_in_trial(event, event))
        members[count++] = event;
    int counters[PM_MAX_COUNTERS + 1];
    return pm_place(members, count, 0, counters) ? 0 : -EINVAL;
}

static int join_group(pm_event *event, pm_event *leader)
{
    if (leader->leader != leader || leader->pid != event->pid || leader->cpu != event->cpu)
        return -EINVAL;
    if (event->attr.pinned || event->attr.exclusive || event->attr.inherit != leader->attr.inherit)
        return -EINVAL;
    event->leader = leader;
    return event->pmu ? check_group_fits(event) : 0;
}

/* Intel's driver takes a share of the slots only in a group that slots leads. */
static int check_topdown(const pm_event *event)
{
    return pm_is_share_of_slots(event) && event->leader->code != PM_SLOTS ? -EINVAL : 0;
}

/* Only threads that are first seen after this can inherit the event. */
static void note_existing_threads(void)
{
    DIR *directory = opendir("/proc/self/task");
    if (!directory)
        pm_panic("cannot list this process's threads");
    for (const struct dirent *entry; (entry = readdir(directory));)
        if (entry->d_name[0] != '.')
            pm_task_of((pid_t)strtol(entry->d_name, NULL, 10));
    closedir(directory);
}

static int prepare(pm_event *event, struct perf_event_attr *attr, pid_t pid, int group_fd)
{
    int error = check_entry();
    if (!error)
        error = copy_attr(attr, &event->attr);
    if (error)
        return error;
    if (pm_out_of_descriptors())
        return -EMFILE;
    pm_event *leader = pm_find_event(group_fd);
    if (!leader && group_fd != -1)
        return -EBADF;

    event->enabled = !event->attr.disabled;
    error = find_target(event, pid);
    if (!error)
        error = bind_to_pmu(event);
    if (!error && leader)
        error = join_group(event, leader);
    return error ? error : check_topdown(event);
}

static int install(pm_event *event)
{
    if (event->attr.inherit)
        note_existing_threads();
    event->serial = ++pm.serial;
    /* Numbers are never reused, so a stale one is always caught. */
    event->fd = FIRST_DESCRIPTOR + (int)event->serial;
    event->opener = getpid();

    pm_event **link = &pm.events;
    while (*link)
        link = &(*link)->next;
    *link = event;
    if (pm_is_enabled(event))
        pm_pass_time(PM_ENABLE_NS);
    return event->fd;
}

int hwt_os_perf_open(struct perf_event_attr *attr, pid_t pid, int cpu, int group_fd)
{
    pm_lock();
    pm_event *event = pm_allocate(sizeof *event);
    *event = (pm_event){.leader = event, .cpu = cpu, .counter = PM_NOT_RUNNING};
    int result = pm_enter_call(PERF_MODEL_OPEN);
    if (result == 0)
        result = prepare(event, attr, pid, group_fd);
    if (result == 0)
        result = install(event);
    else
        free(event);
    pm_unlock();
    return result;
}

/* As a kernel built without CONFIG_CGROUP_PERF answers. */
int hwt_os_perf_open_cgroup(struct perf_event_attr *attr, int cgroup_fd, int cpu, int group_fd)
{
    (void)attr, (void)cgroup_fd, (void)cpu, (void)group_fd;
    return -EINVAL;
}
