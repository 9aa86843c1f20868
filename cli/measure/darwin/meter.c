/* The meter of a command or a process on macOS: its set-up, and when it reads the kernel. */
#include "apple/machine.h"
#include "measure/darwin/children.h"
#include "measure/darwin/machine_meter.h"
#include "measure/darwin/process_meter.h"
#include "measure/darwin/trace.h"
#include "os/darwin.h"
#include "process/darwin/xnu.h"
#include "process/process_tree.h"
#include "support/errors.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

enum { POLL_NS = 10000000, TIMER_NS = 5000000, TRAILING_WAIT_NS = 2000000, TRAILING_WAITS = 50 };

/* perf's layouts keep perf's rows. Ours leave out what this Mac, or this user, can never count. */
const char *meter_default_events(subject_kind kind, bool as_in_perf, bool is_switched)
{
#define COUNTS "cycles,instructions,branches,branch-misses"
    if (kind == SUBJECT_MACHINE)
        return as_in_perf ? COUNTS : "wall-time," COUNTS;
    if (as_in_perf)
        return "task-clock,context-switches,cpu-migrations,page-faults," COUNTS;
    static char events[128];
    hwt_recount recount;
    bool lacks_energy =
        hwt_recount_probe(&recount, true, NULL) == HWTALLY_OK && !recount.has_energy;
    hwt_format(
        events, sizeof events, "wall-time,task-clock,%s%s%s",
        kind == SUBJECT_COMMAND && !is_switched ? "context-switches,page-faults,peak-rss," : "",
        hwt_apple_may_use_kpc() ? COUNTS : "cycles,instructions", lacks_energy ? "" : ",energy");
    return events;
}

void meter_restore_machine(void)
{
    trace_close();
    trace_end_blessing();
    hwtally_restore();
}

static void forget_run(darwin_run *run)
{
    if (run->fork_watch >= 0)
        close(run->fork_watch);
    thread_table_free(&run->threads);
    thread_totals_free(&run->totals);
    *run = (darwin_run){.fork_watch = -1};
}

/* The meters that use the machine's one trace: several, in lockstep. */
static process_meter *tracers[MAX_LAUNCHERS];
static size_t tracer_count;

static bool is_another_tracing(const process_meter *m)
{
    for (size_t i = 0; i < tracer_count; i++)
        if (tracers[i] != m && tracers[i]->run.is_tracing)
            return true;
    return false;
}

static void add_to_every_run(const kdebug_record *records, size_t count, void *context)
{
    (void)context;
    for (size_t i = 0; i < tracer_count; i++)
        if (tracers[i]->run.is_tracing)
            thread_totals_add(records, count, &tracers[i]->run.totals);
}

/* A failure lowers the status of the traced values, and does not end the run. */
static void drain(process_meter *m)
{
    hwtally_error why;
    if (!m->run.is_tracing || m->run.trace_failure.code ||
        trace_drain(add_to_every_run, NULL, &why) == HWTALLY_OK)
        return;
    for (size_t i = 0; i < tracer_count; i++)
        if (tracers[i]->run.is_tracing)
            tracers[i]->run.trace_failure = why;
}

/* Returns 0 or an errno. The last to leave closes the trace. */
static int leave_trace(const process_meter *m)
{
    size_t kept = 0;
    for (size_t i = 0; i < tracer_count; i++)
        if (tracers[i] != m)
            tracers[kept++] = tracers[i];
    tracer_count = kept;
    return kept ? 0 : trace_close();
}

static bool polls_threads(const process_meter *m)
{
    return m->subject.in_parts && (m->subject.kind == SUBJECT_PROCESS || !m->kpc.running);
}

static int fail_to_read(const process_meter *m, int error, hwtally_error *err)
{
    if (error == ESRCH && m->subject.kind == SUBJECT_PROCESS)
        return fail_usage(err, "check the process id, with ps", "there is no process %d running",
                          (int)m->run.pid);
    if (error == EPERM)
        return hwt_fail(err, HWTALLY_ERR_PERMISSION, "run with sudo",
                        "process %d belongs to another user", (int)m->run.pid);
    return hwt_fail_errno(err, HWTALLY_ERR_SYSTEM, error, HWT_REPORT_BUG,
                          "process %d could not be read", (int)m->run.pid);
}

static int attach(meter *base, pid_t pid, hwtally_error *err)
{
    process_meter *m = (process_meter *)base;
    darwin_run *run = &m->run;
    run->pid = pid;
    run->totals = (thread_totals){.pid = pid,
                                  .counter_count = kpc_passes_counter_count(&m->kpc),
                                  .is_attached = m->subject.kind == SUBJECT_PROCESS,
                                  .keeps_threads = m->subject.in_parts};
    run->is_tracing = m->kpc.running;
    /* Reading now keeps the record of the command's birth from being overwritten. */
    drain(m);
    int error = hwt_recount_read_process(&m->recount, pid, &run->whole.polled);
    if (!error)
        error = darwin_watch_forks(pid, &run->fork_watch);
    uint64_t unused;
    hwt_os_unique_ids(pid, &run->unique_id, &unused);
    run->whole.recount[AT_BEGIN] = run->whole.recount[AT_TAKE] = run->whole.polled;
    if (polls_threads(m) && m->subject.kind == SUBJECT_PROCESS)
        thread_table_poll(&run->threads, &m->recount, pid, true);
    return error ? fail_to_read(m, error, err) : shared_counters_allow(&m->shared, pid, err);
}

static int wrap(meter *base, const program *p, const program **wrapped, hwtally_error *err)
{
    process_meter *m = (process_meter *)base;
    uint64_t key = hwt_hash_text(0, p->path);
    bool is_first = hwt_map_get(&m->launched, key) == HWT_ABSENT;
    if (is_first && !hwt_map_put(&m->launched, key, 0))
        return hwt_fail_no_memory(err);
    m->run.new_program = is_first && hwt_os_is_new_and_unread(p->path) ? p->path : NULL;
    return shared_counters_wrap(&m->shared, p, wrapped, err);
}

static void amend_regions(const meter *base, pid_t pid, hwt_results *regions)
{
    (void)pid;
    shared_counters_amend(&((const process_meter *)base)->shared, &regions->measurements);
}

static int begin(meter *base, size_t pass, hwtally_error *err)
{
    process_meter *m = (process_meter *)base;
    forget_run(&m->run);
    m->run.events = &m->schedule->passes[pass].events;
    int code = m->subject.has_regions ? HWTALLY_OK : kpc_passes_select(&m->kpc, pass, err);
    if (!code && m->kpc.running && !is_another_tracing(m))
        code = trace_switch(true, err);
    return code || m->subject.kind == SUBJECT_COMMAND ? code : attach(base, m->subject.pid, err);
}

/* Returns 0 or an errno. */
static int poll_kernel(process_meter *m)
{
    darwin_run *run = &m->run;
    drain(m);
    if (polls_threads(m))
        thread_table_poll(&run->threads, &m->recount, run->pid, false);
    hwt_recount_reading reading;
    int error = hwt_recount_read_process(&m->recount, run->pid, &reading);
    if (!error)
        run->whole.polled = reading;
    run->is_zombie |= !error && reading.has_exited;
    run->is_lost = error && !run->is_zombie;
    return error;
}

static bool poll_subject(meter *base)
{
    process_meter *m = (process_meter *)base;
    int error = poll_kernel(m);
    return m->subject.kind == SUBJECT_COMMAND || (error != ESRCH && !m->run.is_zombie);
}

/* A thread that has called exec may log its exit after its process has been waited for. */
static void finish_trace(process_meter *m)
{
    darwin_run *run = &m->run;
    for (int waits = 0; waits < TRAILING_WAITS && m->subject.kind == SUBJECT_COMMAND; waits++) {
        run->gaps = thread_totals_find_gaps(&run->totals);
        bool is_whole = !run->gaps.unsampled && !run->gaps.running && !run->gaps.lacks_launcher;
        if (is_whole || run->totals.lost_records)
            break;
        hwt_os_sleep(TRAILING_WAIT_NS);
        drain(m);
    }
    if (!run->trace_failure.code && !is_another_tracing(m))
        trace_switch(false, &run->trace_failure);
    drain(m);
    run->is_tracing = false;
    run->gaps = thread_totals_find_gaps(&run->totals);
}

static int take(meter *base, const program *p, const run_end *end, hwtally_error *err)
{
    (void)p;
    process_meter *m = (process_meter *)base;
    darwin_run *run = &m->run;
    run->end = end;
    int error = poll_kernel(m);
    /* EPERM: the command was set-uid. Its values then say that they are incomplete. */
    if (error && error != ESRCH && error != EPERM)
        return fail_to_read(m, error, err);
    bool has_forked;
    run->has_forked |= darwin_has_forked(run->fork_watch, &has_forked) || has_forked;
    if (end && run->has_forked && run->unique_id && m->subject.kind == SUBJECT_COMMAND)
        run->orphan = find_living_orphan(run->unique_id);
    if (end)
        trace_end_blessing();
    if (m->kpc.running && end)
        finish_trace(m);
    if (m->kpc.running && !run->disturbance.code)
        hwt_lease_check(&m->kpc.share, &run->disturbance);

    if (end && m->subject.kind == SUBJECT_COMMAND && has_left_process(m))
        process_name_after_exec(run->orphan ? run->orphan : run->gaps.running_pid, run->left_name);

    readings_take(&run->whole, run->totals.total);
    if (m->subject.in_parts)
        thread_table_take(&run->threads, &run->totals);
    m->base.part_count = run->threads.count;
    if (run->threads.arena.failed || run->totals.is_out_of_memory)
        return hwt_fail_no_memory(err);
    return HWTALLY_OK;
}

static void leave_out(meter *base)
{
    darwin_run *run = &((process_meter *)base)->run;
    readings_leave_out(&run->whole);
    for (size_t i = 0; i < run->threads.count; i++)
        readings_leave_out(&run->threads.items[i].counts);
}

static void close_meter(meter *base)
{
    process_meter *m = (process_meter *)base;
    forget_run(&m->run);
    hwt_map_free(&m->launched);
    hwtally_error err;
    int error = leave_trace(m);
    if (error) {
        hwt_fail_errno(&err, HWTALLY_ERR_SYSTEM, error, "run `sudo hwtally doctor --reset`",
                       "the kernel's trace could not be switched off");
        complain(&err);
    }
    kpc_passes_close(&m->kpc);
    shared_counters_close(&m->shared);
    free(m);
}

static bool is_read_while_running(const subject *what)
{
    return what->kind == SUBJECT_PROCESS || what->in_intervals || what->is_switched;
}

/* Whatever stops the trace, what needs no root is still measured. */
static int open_trace(process_meter *m, hwtally_error *err)
{
    bool is_command = m->subject.kind == SUBJECT_COMMAND;
    int code = kpc_passes_plan(&m->kpc, m->schedule, is_command, err);
    if (code || !kpc_passes_have_events(&m->kpc))
        return code;
    trace_setup setup = {.only_pid = is_command ? 0 : m->subject.pid,
                         .timer_ns = is_read_while_running(&m->subject) ? TIMER_NS : 0};
    hwtally_error why;
    tracers[tracer_count++] = m;
    if ((tracer_count == 1 && trace_open(setup, &why)) || kpc_passes_try(&m->kpc, &why)) {
        kpc_passes_give_up(&m->kpc, &why);
        leave_trace(m);
        hwt_format(m->base.warning, sizeof m->base.warning,
                   "%s, so only what needs no root was measured", why.cause);
    }
    return HWTALLY_OK;
}

static void take_recount_events(process_meter *m)
{
    /* wait4's times include children, but come only at the end and only for the whole. */
    bool with_times = is_read_while_running(&m->subject) ||
                      (m->subject.in_parts && !kpc_passes_have_events(&m->kpc));
    for (size_t pass = 0; pass < m->schedule->pass_count; pass++)
        hwt_recount_take(&m->recount, &m->schedule->passes[pass].events, with_times);
}

int meter_open(meter **result, schedule *s, const subject *what, hwtally_error *err)
{
    static const meter_ops ops = {.begin = begin,
                                  .wrap = wrap,
                                  .attach = attach,
                                  .poll = poll_subject,
                                  .take = take,
                                  .leave_out = leave_out,
                                  .values = process_meter_values,
                                  .split = process_meter_split,
                                  .amend_regions = amend_regions,
                                  .close = close_meter};
    if (what->threads.count)
        return fail_usage(err, "use -p PID --per-thread, which shows each thread",
                          "macOS finds a thread only through its process, so -t is for Linux");
    if (what->cgroup)
        return fail_usage(err, "use -p PID for a process, or -a for the machine",
                          "macOS has no cgroups, so -G is for Linux");
    if (what->kind == SUBJECT_MACHINE)
        return machine_meter_open(result, s, what, err);
    process_meter *m = calloc(1, sizeof *m);
    if (!m)
        return hwt_fail_no_memory(err);
    *result = &m->base;
    m->base.ops = &ops;
    m->base.holds_child = what->kind == SUBJECT_COMMAND;
    m->subject = *what;
    m->schedule = s;
    m->reasons = &s->passes[0].events.arena;
    m->run.fork_watch = -1;
    int code = hwt_recount_probe(&m->recount, true, err);
    /*
     * The trace misses the start and the end of a running process, and is too coarse for the short
     * stretches of --control, so for those recount chooses first.
     */
    if (!code && (what->kind == SUBJECT_PROCESS || what->has_control))
        take_recount_events(m);
    if (!code)
        code = what->has_regions ? shared_counters_open(&m->shared, s, m->base.warning,
                                                        sizeof m->base.warning, err)
                                 : open_trace(m, err);
    if (!code)
        take_recount_events(m);
    if (!code && what->has_regions)
        shared_counters_explain(&m->shared, &s->passes[0].events);
    if (what->kind == SUBJECT_PROCESS || what->in_parts || kpc_passes_have_events(&m->kpc))
        m->base.poll_ns = POLL_NS;
    return code;
}
