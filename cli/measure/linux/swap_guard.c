#include "measure/linux/swap_guard.h"

#include "linux/diagnose.h"

static int open_twin(pid_t launcher, const hwt_perf_plan *plan, const hwt_perf_member *member,
                     size_t pmu)
{
    struct perf_event_attr attr = hwt_perf_attr(plan, member, pmu);
    attr.inherit = attr.inherit_stat = 0;
    return hwt_os_perf_open(&attr, launcher, -1, -1);
}

int anchors_drop_on(anchors *a, pid_t launcher, const hwt_perf_plan *plan, hwtally_error *err)
{
    const hwt_perf_member dummy = {
        .modes = HWTALLY_MODE_USER,
        .native = {.kind = HWT_PERF_SOFTWARE,
                   .pmus = 1,
                   .codes = {{PERF_TYPE_SOFTWARE, {PERF_COUNT_SW_DUMMY}}}}};
    const hwt_perf_member *members[HWT_LENGTH(a->fds)] = {&dummy};
    for (size_t g = 0; g < plan->group_count; g++)
        if (plan->groups[g].members[0].native.kind == HWT_PERF_CORE)
            members[1] = plan->groups[g].members;

    anchors fresh = {0};
    int fd = 0;
    for (size_t i = 0; i < HWT_LENGTH(members) && members[i] && fd >= 0; i++) {
        size_t pmu = (size_t)__builtin_ctz(members[i]->native.pmus);
        fd = open_twin(launcher, plan, members[i], pmu);
        if (fd >= 0)
            fresh.fds[fresh.count++] = fd;
    }
    anchors_lift(a);
    *a = fresh;
    return fd < 0 ? hwt_perf_explain_open(-fd, HWT_ACCESS_OTHER_PROCESS, err) : HWTALLY_OK;
}

void anchors_lift(anchors *a)
{
    while (a->count > 0)
        hwt_os_perf_close(a->fds[--a->count]);
}
