/* From readings to values, each with the status that its source deserves. */
#include "measure/darwin/children.h"
#include "measure/darwin/process_meter.h"

#include <string.h>

#define USE_SUDO "with sudo, and no other profiler running, hwtally follows every descendant"
#define MARK_A_REGION "for exact counts of a part of a program, mark a region and use --regions"
#define RUN_AS_COMMAND "have hwtally run the command, with sudo"

static void degrade_backend(const darwin_run *run, uint32_t backend, hwtally_value *values,
                            uint32_t status, const char *reason, const char *remedy)
{
    for (size_t i = 0; i < run->events->count; i++)
        if (run->events->items[i].backend == backend &&
            run->events->items[i].portable != HWT_WALL_TIME)
            hwt_value_degrade(&values[i], status, reason, remedy);
}

/* The trace follows descendants, but knows nothing of their time or energy. */
static void note_missing_children(const process_meter *m, hwtally_value *values)
{
    for (size_t i = 0; i < m->run.events->count; i++) {
        const hwt_event *event = &m->run.events->items[i];
        bool is_traceable = m->subject.kind == SUBJECT_COMMAND && !m->subject.has_regions &&
                            !m->subject.has_control && hwt_recount_could_count(event);
        if (event->backend == HWTALLY_BACKEND_RECOUNT)
            hwt_value_degrade(&values[i], HWTALLY_PARTIAL,
                              "it started other processes, which macOS leaves out of this count",
                              is_traceable ? USE_SUDO : MEASURE_INNER_PROGRAM);
    }
}

static void qualify_recount(const process_meter *m, const watched_thread *thread,
                            hwtally_value *values)
{
    const darwin_run *run = &m->run;
    const uint32_t backend = HWTALLY_BACKEND_RECOUNT;
    bool is_command = m->subject.kind == SUBJECT_COMMAND;
    if (thread && !thread->was_polled)
        degrade_backend(run, backend, values, HWTALLY_UNAVAILABLE, NOT_KEPT_BY_PART,
                        "see the total");
    else if (thread && !thread->is_alive)
        degrade_backend(run, backend, values, HWTALLY_PARTIAL,
                        "a thread can be read only while it lives, so its last moments are missing",
                        RUN_AS_COMMAND);
    else if (run->is_lost && is_command)
        degrade_backend(run, backend, values, HWTALLY_UNAVAILABLE,
                        "the command changed its user, and could not be read", "run with sudo");
    else if (run->is_lost)
        degrade_backend(run, backend, values, HWTALLY_PARTIAL,
                        "the process was gone before its last moments could be read",
                        "have hwtally run the command");
    else if (run->has_forked && !thread)
        note_missing_children(m, values);
}

/* The samples also cover freeing the address space, so they may be larger but hardly smaller. */
static bool disagrees_with_kernel(const darwin_run *run)
{
    uint64_t expected = hwt_recount_total(&run->whole.polled, HWT_RECOUNT_CYCLES) +
                        hwt_recount_total(&run->whole.polled, HWT_RECOUNT_INSTRUCTIONS);
    return run->is_zombie && run->totals.first_process_fixed < expected - expected / 10;
}

static void check_whole_trace(const process_meter *m, hwtally_value *values)
{
    const darwin_run *run = &m->run;
    const char *reason = NULL, *remedy = HWT_REPORT_BUG;
    if (run->gaps.running) {
        reason = LEFT_PROCESSES_REASON;
        remedy = LEFT_PROCESSES_REMEDY;
    } else if (run->gaps.unsampled) {
        reason = "a thread ended without logging its counts";
    } else if (disagrees_with_kernel(run)) {
        reason = "the trace adds up to less than the kernel's own total for the command";
    }
    if (reason)
        kpc_passes_degrade(&m->kpc, values, HWTALLY_PARTIAL, reason, remedy);
}

static void degrade_by_error(const process_meter *m, hwtally_value *values, uint32_t status,
                             const hwtally_error *why)
{
    const char *reason = hwt_arena_copy(m->reasons, why->cause);
    const char *remedy = hwt_arena_copy(m->reasons, why->remedy);
    kpc_passes_degrade(&m->kpc, values, status, reason ? reason : why->cause,
                       remedy ? remedy : why->remedy);
}

static void qualify_trace(const process_meter *m, span since, const watched_thread *thread,
                          hwtally_value *values)
{
    const darwin_run *run = &m->run;
    const kpc_passes *kpc = &m->kpc;
    bool is_attached = m->subject.kind == SUBJECT_PROCESS;
    bool has_counts = thread ? thread->was_traced : run->totals.has_counts;
    uint32_t shortfall = has_counts ? HWTALLY_PARTIAL : HWTALLY_UNAVAILABLE;
    if (run->disturbance.code)
        degrade_by_error(m, values, HWTALLY_UNAVAILABLE, &run->disturbance);
    if (run->trace_failure.code)
        degrade_by_error(m, values, shortfall, &run->trace_failure);
    if (run->totals.lost_records && !(thread && thread->is_whole_life))
        kpc_passes_degrade(kpc, values, shortfall,
                           "the kernel's trace overflowed, and lost records",
                           "measure when the machine starts fewer threads");
    if (run->totals.has_bad_sample)
        kpc_passes_degrade(kpc, values, shortfall, "a thread's counts went backwards",
                           "quit Instruments or the other profiler, and measure again");
    if (!has_counts)
        kpc_passes_degrade(kpc, values, HWTALLY_UNAVAILABLE, "no thread was caught running",
                           is_attached || !run->end ? "measure for longer" : HWT_REPORT_BUG);

    if (since == SINCE_LAST_TAKE)
        kpc_passes_degrade(kpc, values, HWTALLY_ESTIMATED,
                           "threads are sampled every 5 ms, so counts can land in a later interval",
                           "see the total, or use longer intervals");
    else if (thread ? !thread->is_whole_life : is_attached)
        kpc_passes_degrade(kpc, values, HWTALLY_PARTIAL,
                           "a running thread is counted only from its first sample to its last",
                           is_attached ? RUN_AS_COMMAND : LEFT_PROCESSES_REMEDY);
    else if (!thread)
        check_whole_trace(m, values);
}

/* A thread's counts come with its next sample, which may be on the other side of a switch. */
static void qualify_switched_trace(const process_meter *m, const readings *r, hwtally_value *values)
{
    if (memcmp(r->traced[AT_BEGIN], r->traced[AT_TAKE], sizeof(hwt_kpc_counts)) == 0)
        kpc_passes_degrade(&m->kpc, values, HWTALLY_UNAVAILABLE,
                           "threads are sampled every 5 ms, and none was while counting was on",
                           MARK_A_REGION);
    kpc_passes_degrade(&m->kpc, values, HWTALLY_ESTIMATED,
                       "threads are sampled every 5 ms, so counts can land on the wrong side of a "
                       "switch",
                       MARK_A_REGION);
}

/* A stalled counter in one thread would hide in the sum. */
static void check_stalled_counters(const process_meter *m, hwtally_value *values)
{
    const hwt_kpc_plan *plan = m->kpc.running;
    for (size_t i = 0; i < plan->events->count; i++)
        if (plan->counter_of[i] >= 0 && hwt_kpc_always_counts(&plan->events->items[i]) &&
            m->run.totals.stalled_counters >> m->kpc.share.slots[plan->counter_of[i]] & 1)
            hwt_value_degrade(&values[i], HWTALLY_PARTIAL,
                              "its counter stayed at 0 for a thread that ran, as a Mac's "
                              "sometimes does",
                              "measure again");
}

/* The scan is spent waiting, so a run whose wall time is all CPU time had none. */
static const char *warn_of_first_launch(const process_meter *m)
{
    const uint64_t shortest_scan_ns = 100000000, too_long_to_matter_ns = 300 * shortest_scan_ns;
    const run_end *end = m->run.end;
    uint64_t wall = end->end_ns - end->start_ns, cpu = end->usage.user_ns + end->usage.system_ns;
    bool is_all_cpu = (wall > cpu ? wall - cpu : cpu - wall) < shortest_scan_ns / 2;
    if (!m->run.new_program || wall < shortest_scan_ns || wall > too_long_to_matter_ns ||
        is_all_cpu)
        return NULL;
    char text[512];
    hwt_format(text, sizeof text,
               "%.300s is new, and macOS scans a program at its first launch, so wall time may "
               "include 100 to 300 ms of that. Run it again, or use --warmup",
               m->run.new_program);
    return hwt_arena_copy(m->reasons, text);
}

static const readings *readings_of(const darwin_run *run, size_t part)
{
    return part == WHOLE_SUBJECT ? &run->whole : &run->threads.items[part].counts;
}

/* The trace sums all kinds of core, but the kernel keeps the same two counters apart itself. */
void process_meter_split(const meter *base, span since, size_t part, size_t index,
                         hwtally_value *value, hwtally_core_split *split)
{
    const process_meter *m = (const process_meter *)base;
    const darwin_run *run = &m->run;
    const hwt_event *event = &run->events->items[index];
    const hwt_recount_reading *recount = readings_of(run, part)->recount;
    bool has_kernels_split = event->backend == HWTALLY_BACKEND_KPC &&
                             hwt_recount_could_count(event) && m->recount.has_counts &&
                             part == WHOLE_SUBJECT && !run->has_forked && !run->is_lost;
    split->part_count = 0;
    if (event->backend == HWTALLY_BACKEND_RECOUNT || has_kernels_split)
        hwt_recount_split(&m->recount, event->portable,
                          &recount[since == SINCE_BEGIN ? AT_BEGIN : AT_PREVIOUS_TAKE],
                          &recount[AT_TAKE], value, split);
}

void process_meter_values(const meter *base, span since, size_t part, hwtally_value *values,
                          meter_part *description)
{
    const process_meter *m = (const process_meter *)base;
    const darwin_run *run = &m->run;
    const watched_thread *thread = part == WHOLE_SUBJECT ? NULL : &run->threads.items[part];
    const readings *r = readings_of(run, part);
    size_t from = since == SINCE_BEGIN ? AT_BEGIN : AT_PREVIOUS_TAKE;
    const hwt_recount_reading *before = &r->recount[from], *after = &r->recount[AT_TAKE];
    bool is_whole_command = m->subject.kind == SUBJECT_COMMAND && since == SINCE_BEGIN && !thread &&
                            !m->subject.is_switched;

    hwt_recount_values(&m->recount, run->events, before, after, is_whole_command, values);
    qualify_recount(m, thread, values);
    if (!is_whole_command) {
        degrade_backend(run, HWTALLY_BACKEND_RECOUNT, values, HWTALLY_ESTIMATED,
                        "macOS updates a running thread's totals only when it enters the kernel",
                        m->subject.is_switched
                            ? MARK_A_REGION
                            : "the total of a command that hwtally runs is exact");
        description->active_ns = hwt_recount_count(&m->recount, HWT_TASK_CLOCK, before, after);
    }
    usage_status usage = status_of_wait4(m);
    degrade_backend(run, HWTALLY_BACKEND_SYSTEM, values, usage.status, usage.reason, usage.remedy);
    if (is_whole_command && run->end) {
        description->warning = warn_of_first_launch(m);
        description->has_left_process = has_left_process(m);
        hwt_copy(description->left_name, sizeof description->left_name, run->left_name);
    }
    if (m->kpc.running) {
        hwt_kpc_values(m->kpc.running, m->kpc.share.slots, r->traced[from], r->traced[AT_TAKE],
                       is_whole_command, values);
        qualify_trace(m, since, thread, values);
        if (m->subject.is_switched && since == SINCE_BEGIN)
            qualify_switched_trace(m, r, values);
        if (!thread)
            check_stalled_counters(m, values);
    }
    if (thread) {
        description->id = thread->id;
        description->total_only_backend = thread->was_polled ? 0 : HWTALLY_BACKEND_RECOUNT;
        hwt_format(description->name, sizeof description->name, "pid%d", (int)thread->pid);
    }
}
