#include "measure/linux/swap_guard.h"

#include "linux/diagnose.h"

static int open_uninherited(pid_t launcher, const hwt_perf_plan *plan,
                            const hwt_perf_member *member, size_t pmu)
{
    struct perf_event_attr attr = hwt_perf_attr(plan, member, pmu);
    attr.inherit = attr.inherit_stat = 0;
    return hwt_os_perf_open(&attr, launcher, -1, -1);
}

int swap_guard_open(swap_guard *guard, pid_t launcher, const hwt_perf_plan *plan,
                    hwtally_error *err)
{
    const hwt_perf_member dummy = {
        .modes = HWTALLY_MODE_USER,
        .native = {.kind = HWT_PERF_SOFTWARE,
                   .pmus = 1,
                   .codes = {{PERF_TYPE_SOFTWARE, {PERF_COUNT_SW_DUMMY}}}}};
    const hwt_perf_member *members[HWT_LENGTH(guard->fds)] = {&dummy};
    for (size_t g = 0; g < plan->group_count; g++)
        if (plan->groups[g].members[0].native.kind == HWT_PERF_CORE)
            members[1] = plan->groups[g].members;

    swap_guard opened = {0};
    int fd = 0;
    for (size_t i = 0; i < HWT_LENGTH(members) && members[i] && fd >= 0; i++) {
        size_t pmu = (size_t)__builtin_ctz(members[i]->native.pmus);
        fd = open_uninherited(launcher, plan, members[i], pmu);
        if (fd >= 0)
            opened.fds[opened.count++] = fd;
    }
    swap_guard_close(guard);
    *guard = opened;
    return fd < 0 ? hwt_perf_explain_open(-fd, HWT_ACCESS_OTHER_PROCESS, err) : HWTALLY_OK;
}

void swap_guard_close(swap_guard *guard)
{
    while (guard->count > 0)
        hwt_os_perf_close(guard->fds[--guard->count]);
}
