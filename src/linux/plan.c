/* Finding out which events open, and in which modes. */
#include "linux/plan.h"

#include "linux/diagnose.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { ARM_USER_READ_BIT = 2, INHERIT_THREAD_BIT = 35 };

/* Headers before Linux 5.13 lack the field; the flags are the word after read_format. */
static void set_inherit_thread(struct perf_event_attr *attr)
{
    char *place = (char *)attr + offsetof(struct perf_event_attr, read_format) + sizeof(uint64_t);
    uint64_t flags;
    memcpy(&flags, place, sizeof flags);
    flags |= UINT64_C(1) << INHERIT_THREAD_BIT;
    memcpy(place, &flags, sizeof flags);
}

struct perf_event_attr hwt_perf_attr(const hwt_perf_plan *plan, const hwt_perf_member *member,
                                     size_t pmu)
{
    const hwt_perf_code *code = &member->native.codes[pmu];
    hwt_perf_reach reach = plan->style.reach;
    struct perf_event_attr attr = {
        .type = code->type,
        .size = sizeof attr,
        .config = code->config[0],
        .config1 = code->config[1],
        .config2 = code->config[2],
        .read_format =
            PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
        .disabled = 1,
        .inherit = reach == HWT_REACH_THREADS || reach == HWT_REACH_CHILDREN,
        .inherit_stat = plan->style.reports_exits,
        .exclude_user = !(member->modes & HWTALLY_MODE_USER),
        .exclude_kernel = !(member->modes & HWTALLY_MODE_KERNEL),
        .exclude_hv = member->modes != HWT_BOTH_MODES,
        .exclude_guest = !member->takes_no_filters, /* Apple's PMUs require it */
    };
#ifdef PERF_ATTR_SIZE_VER8
    attr.config3 = code->config[3];
#endif
    if (reach == HWT_REACH_THREADS)
        set_inherit_thread(&attr);
    if (member->native.kind == HWT_PERF_CORE && plan->direct_pmus >> pmu & 1)
        attr.config1 |= ARM_USER_READ_BIT;
    return attr;
}

int hwt_perf_open_trial(const hwt_perf_plan *plan, const hwt_perf_member *member, size_t pmu,
                        struct perf_event_attr *attr, int leader_fd)
{
    if (plan->style.reach != HWT_REACH_MACHINE)
        return hwt_os_perf_open(attr, 0, -1, leader_fd);
    const char *cpus = member->native.kind == HWT_PERF_CORE ? plan->cores.items[pmu].cpus
                                                            : member->native.package_cpus;
    int cpu = hwt_cpu_list_next(cpus, 0);
    return hwt_os_perf_open(attr, -1, cpu < 0 ? 0 : cpu, leader_fd);
}

/* Returns 0 or an errno. */
static int try_open(const hwt_perf_plan *plan, const hwt_perf_member *member, size_t pmu)
{
    struct perf_event_attr attr = hwt_perf_attr(plan, member, pmu);
    /* A top-down event cannot open alone, so its leader stands in, with the same filters. */
    if (hwt_perf_needs_slots(&member->native))
        attr.config = (attr.config & ~(uint64_t)HWT_INTEL_EVENT_AND_UMASK) | HWT_INTEL_SLOTS;
    int fd = hwt_perf_open_trial(plan, member, pmu, &attr, -1);
    if (fd >= 0)
        hwt_os_perf_close(fd);
    return fd < 0 ? -fd : 0;
}

static bool is_denial(int error)
{
    return error == EACCES || error == EPERM;
}

/* Sets member->modes to as many as the system permits, if may_narrow. Returns 0 or an errno. */
static int try_modes(const hwt_perf_plan *plan, hwt_perf_member *member, size_t pmu,
                     bool may_narrow)
{
    int error = try_open(plan, member, pmu);
    if (is_denial(error) && may_narrow && !member->native.happens_in_kernel) {
        member->modes = HWTALLY_MODE_USER;
        int narrow_error = try_open(plan, member, pmu);
        /* If the PMU cannot filter by mode, the real obstacle is the first denial. */
        bool cannot_filter = narrow_error == EINVAL && member->native.kind == HWT_PERF_OTHER;
        if (cannot_filter)
            member->modes = HWT_BOTH_MODES;
        return cannot_filter ? error : narrow_error;
    }
    if ((error == EINVAL || error == EOPNOTSUPP) && member->modes == HWT_BOTH_MODES) {
        member->takes_no_filters = true;
        member->takes_no_filters = try_open(plan, member, pmu) == 0;
        return member->takes_no_filters ? 0 : error;
    }
    return error;
}

static bool kernel_can_limit_to_threads(void)
{
    hwt_perf_plan plan = {.style = {.reach = HWT_REACH_THREADS}};
    hwt_perf_member dummy = {.modes = HWTALLY_MODE_USER,
                             .native = {.kind = HWT_PERF_SOFTWARE,
                                        .codes = {{PERF_TYPE_SOFTWARE, {PERF_COUNT_SW_DUMMY}}}}};
    return try_open(&plan, &dummy, 0) != EINVAL;
}

static bool counts_both_threads(const hwt_perf_member *member)
{
    const hwt_perf_code *code = &member->native.codes[0];
    return code->type == PERF_TYPE_RAW && (code->config[0] & HWT_INTEL_ANY_THREAD);
}

static int explain_failure(const hwt_perf_plan *plan, const hwt_perf_member *member, int error,
                           hwtally_error *why)
{
    bool is_core = member->native.kind == HWT_PERF_CORE;
    bool means_absent = error == ENOENT || error == ENODEV || error == EOPNOTSUPP;
    if (is_core && plan->cores.count == 0 && means_absent)
        return hwt_fail_no_pmu(why);
    if (error == EINVAL && plan->style.reach == HWT_REACH_THREADS && !kernel_can_limit_to_threads())
        return hwt_fail(why, HWTALLY_ERR_UNSUPPORTED, "open a handle in each thread",
                        "process scope needs Linux 5.13 or later");
    /* x86 answers EINVAL for a cache event that the CPU cannot have. */
    if (error == EINVAL && member->native.codes[0].type == PERF_TYPE_HW_CACHE)
        error = ENOENT;
    if (is_denial(error) && counts_both_threads(member)) {
        int code = hwt_perf_explain_open(error, HWT_ACCESS_MACHINE, why);
        hwt_prefix_cause(why, "any=1 counts the core's other hyper-thread too");
        return code;
    }
    hwt_perf_access access = plan->style.reach == HWT_REACH_MACHINE ? HWT_ACCESS_MACHINE
                             : member->modes & HWTALLY_MODE_KERNEL  ? HWT_ACCESS_KERNEL_MODE
                                                                    : HWT_ACCESS_USER_MODE;
    return hwt_perf_explain_open(error, access, why);
}

static int check_usage(const hwt_perf_plan *plan, const hwt_event *event,
                       const hwt_perf_native *native, hwtally_error *why)
{
    if (*native->package_cpus && plan->style.reach != HWT_REACH_MACHINE)
        return hwt_fail(why, HWTALLY_ERR_UNSUPPORTED, "use `hwtally stat -a`",
                        "this event counts a whole package, not a thread or a process");
    if (native->happens_in_kernel && event->asked_modes == HWTALLY_MODE_USER)
        return hwt_fail(why, HWTALLY_ERR_UNSUPPORTED, "drop the :u",
                        "this event happens in the kernel, so in user mode it would always read 0");
#ifndef PERF_ATTR_SIZE_VER8
    if (native->codes[0].config[3])
        return hwt_fail(why, HWTALLY_ERR_UNSUPPORTED, "build hwtally on Linux 6.3 or later",
                        "this event needs config3");
#endif
    return HWTALLY_OK;
}

static bool is_in_every_kernel(const hwt_perf_member *member)
{
    const hwt_perf_code *code = &member->native.codes[0];
    return member->native.kind == HWT_PERF_SOFTWARE && code->type == PERF_TYPE_SOFTWARE &&
           code->config[0] <= PERF_COUNT_SW_PAGE_FAULTS_MAJ;
}

/* The tracer's own record types have rules of their own. */
static bool is_plain_tracepoint(const hwt_perf_member *member)
{
    return member->native.codes[0].type == PERF_TYPE_TRACEPOINT &&
           member->native.kind == HWT_PERF_SOFTWARE &&
           !hwt_skip_prefix_fold(member->native.name, "ftrace:");
}

/*
 * Whether the basic software events open depends only on the modes, so one trial covers them all.
 * So it does for tracepoints, each of which takes the kernel tens of milliseconds to close.
 */
static bool is_known_to_open(const hwt_perf_plan *plan, const hwt_perf_member *member)
{
    const hwt_perf_member *previous = plan->member_count ? member - 1 : NULL;
    if (!previous || previous->modes != member->modes || previous->takes_no_filters)
        return false;
    return (is_in_every_kernel(member) && is_in_every_kernel(previous)) ||
           (is_plain_tracepoint(member) && is_plain_tracepoint(previous));
}

/*
 * A core PMU that lacks the event is dropped from native.pmus; any other failure fails the event.
 */
static int try_member(const hwt_perf_plan *plan, const hwt_event *event, hwt_perf_member *member,
                      hwtally_error *why)
{
    member->modes = event->asked_modes ? event->asked_modes : HWT_BOTH_MODES;
    if (is_known_to_open(plan, member))
        return HWTALLY_OK;
    uint32_t working = 0;
    int error = 0;
    for (size_t pmu = 0; pmu < HWTALLY_MAX_CORE_TYPES; pmu++) {
        if (!(member->native.pmus >> pmu & 1))
            continue;
        error = try_modes(plan, member, pmu, !event->asked_modes && !working);
        if (error && error != ENOENT && error != EINVAL && error != EOPNOTSUPP)
            return explain_failure(plan, member, error, why);
        working |= error ? 0 : UINT32_C(1) << pmu;
    }
    if (!working)
        return explain_failure(plan, member, error, why);
    member->native.pmus = working;
    return HWTALLY_OK;
}

static int add_member(hwt_perf_plan *plan, size_t index, hwtally_error *err)
{
    hwt_event *event = &plan->events->items[index];
    hwt_perf_member *member = &plan->members[plan->member_count];
    *member = (hwt_perf_member){.index = index};
    hwtally_error why;
    int code = hwt_perf_resolve(event, &plan->cores, &member->native, &why);
    /* A clock always counts both modes, but samples only those that it was opened for. */
    member->native.ignores_modes &= !event->is_sampled;
    if (!code && member->native.ignores_modes && !hwt_event_accepts_modes(event, HWT_BOTH_MODES))
        return HWTALLY_OK;
    if (!code)
        code = check_usage(plan, event, &member->native, &why);
    if (!code)
        code = try_member(plan, event, member, &why);
    if (code == HWTALLY_ERR_NO_MEMORY || code == HWTALLY_ERR_LIMIT ||
        code == HWTALLY_ERR_UNKNOWN_EVENT || code == HWTALLY_ERR_SYNTAX)
        return hwt_event_reject(event, &why, err);
    if (code) {
        hwt_event_leave(event, &why);
        return HWTALLY_OK;
    }
    hwt_event_take(event, HWTALLY_BACKEND_PERF_EVENT, member->native.name,
                   member->native.ignores_modes ? HWT_BOTH_MODES : member->modes);
    if (member->native.unit != HWT_UNIT_COUNT)
        event->unit = member->native.unit;
    plan->member_count++;
    return HWTALLY_OK;
}

static void find_cores(hwt_perf_plan *plan)
{
    hwt_find_core_pmus(&plan->cores);
    char format[32];
    if (plan->style.want_direct && plan->cores.count == 1 && !hwt_cores_are_mixed(&plan->cores) &&
        hwt_pmu_read_exact(plan->cores.items[0].name, "format", "rdpmc", format, sizeof format))
        plan->direct_pmus = strcmp(format, "config1:1") == 0;
}

int hwt_perf_plan_make(hwt_perf_plan *plan, hwt_event_list *events, hwt_perf_style style,
                       hwtally_error *err)
{
    *plan = (hwt_perf_plan){.events = events, .style = style};
    plan->members = calloc(events->count, sizeof *plan->members);
    plan->groups = calloc(events->count, sizeof *plan->groups);
    if (!plan->members || !plan->groups)
        return hwt_fail_no_memory(err);

    bool found_cores = false;
    for (size_t i = 0; i < events->count; i++) {
        const hwt_event *event = &events->items[i];
        if (event->backend || !hwt_perf_knows_kind(event))
            continue;
        if (!found_cores && hwt_perf_needs_cores(event)) {
            find_cores(plan);
            found_cores = true;
        }
        int code = add_member(plan, i, err);
        if (code)
            return code;
    }
    return style.skips_grouping ? HWTALLY_OK : hwt_perf_plan_group(plan, err);
}

void hwt_perf_plan_free(hwt_perf_plan *plan)
{
    free(plan->members);
    free(plan->groups);
    *plan = (hwt_perf_plan){0};
}
