#include "measure/darwin/children.h"

#include "os/darwin.h"
#include "process/system.h"

pid_t find_living_orphan(uint64_t parents_id)
{
    enum { LAUNCHD = 1 };
    pid_list orphans = {0};
    pid_t found = 0;
    system_add_children(&orphans, LAUNCHD);
    for (size_t i = 0; i < orphans.count && !found; i++) {
        uint64_t own, parents;
        if (!hwt_os_unique_ids(orphans.items[i], &own, &parents) && parents == parents_id)
            found = orphans.items[i];
    }
    hwt_arena_free(&orphans.arena);
    return found;
}

/* The kernel keeps a second sum of the children's time, which SIGCHLD's setting does not affect. */
static bool lacks_childrens_time(const process_meter *m, bool is_traced)
{
    const uint64_t start_gap_ns = 500000; /* the two sums start a moment apart */
    const hwt_recount_reading *own = m->run.whole.recount;
    uint64_t known = hwt_recount_count(&m->recount, HWT_TASK_CLOCK, &own[AT_BEGIN], &own[AT_TAKE]) +
                     hwt_recount_ns(&m->recount, own[AT_TAKE].child_ticks);
    /* wait4 rounds each process's two times down to microseconds, which is under 1% of any. */
    uint64_t rounding_ns = is_traced ? 2000 * m->run.totals.process_count : known / 100;
    return m->run.end->usage.user_ns + m->run.end->usage.system_ns + start_gap_ns + rounding_ns <
           known;
}

static usage_status partial(const char *reason, const char *remedy)
{
    return (usage_status){HWTALLY_PARTIAL, reason, remedy};
}

static bool has_whole_trace(const process_meter *m)
{
    return m->kpc.running && !m->run.trace_failure.code && !m->run.totals.lost_records;
}

bool has_left_process(const process_meter *m)
{
    return m->run.has_forked && (has_whole_trace(m) ? m->run.gaps.running > 0 : m->run.orphan > 0);
}

usage_status status_of_wait4(const process_meter *m)
{
    const darwin_run *run = &m->run;
    if (!run->has_forked || !run->end)
        return (usage_status){.status = HWTALLY_EXACT};
    bool is_traced = has_whole_trace(m);
    if (has_left_process(m))
        return partial(LEFT_PROCESSES_REASON, LEFT_PROCESSES_REMEDY);
    if (is_traced && run->gaps.orphans)
        return partial("a process outlived its parent, and macOS then leaves it out; a failed "
                       "posix_spawn can look the same",
                       "have each process wait for those that it starts");
    if (is_traced && run->gaps.forgotten)
        return partial(
            "a process called exec after a child had ended, and macOS then forgets the "
            "child",
            "avoid that exec: in a shell, drop `exec` and end the command with `; exit`");
    if (!is_traced && run->is_zombie && !run->whole.polled.has_reaped)
        return partial("it started other processes, but macOS has no account of them: they were "
                       "not waited for, or an exec followed",
                       "in a shell, drop any `exec` and end the command with `; wait`");
    if (run->is_zombie && lacks_childrens_time(m, is_traced))
        return partial("a process ignored SIGCHLD, and macOS then leaves its children out",
                       MEASURE_INNER_PROGRAM);
    if (is_traced && run->is_zombie && run->totals.process_count > 1)
        return (usage_status){.status = HWTALLY_EXACT};
    bool could_trace = m->recount.has_counts && !m->subject.has_regions && !m->kpc.running;
    return (usage_status){
        HWTALLY_ESTIMATED,
        "it started other processes, and macOS leaves out any that outlived their parent or "
        "ended before their parent called exec, as a shell does for the last command of `a; b`",
        could_trace ? "with sudo, and instructions among the events, the kernel's trace settles it"
                    : MEASURE_INNER_PROGRAM};
}
