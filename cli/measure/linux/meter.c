/* Measuring other processes with perf_event. */
#include "measure/meter.h"

#include "linux/diagnose.h"
#include "measure/linux/cgroup.h"
#include "measure/linux/exit_probe.h"
#include "measure/linux/exits.h"
#include "measure/linux/liveness.h"
#include "measure/linux/swap_guard.h"
#include "support/errors.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { POLL_NS = 10000000, EXIT_POLL_NS = 2000000, SLACK_NS = 20000000 };

/* Events that the kernel removes at the exec have still run for a few microseconds. */
enum { SHORTEST_RUN_NS = 20000 };

/*
 * The readings kept. Each has a row of words for each target, and then a row for their sum.
 * BASELINE is AT_BEGIN plus all that has been left out.
 */
enum { AT_BEGIN, BASELINE, AT_PREVIOUS_TAKE, AT_TAKE, READING_COUNT };

typedef struct linux_meter {
    meter base;
    subject subject;
    hwt_perf_plan *plans; /* by pass */
    size_t plan_count;

    hwt_perf_set set; /* of the current pass */
    pid_t launcher;   /* the pid that a command's events are open on */
    int cgroup_fd;    /* or -1 */
    swap_guard swap_guard;
    exit_log exits;
    size_t row_count; /* in a reading */
    uint64_t *readings[READING_COUNT];
    meter_part *targets;
    hwt_arena arena; /* holds readings and targets */

    uint32_t worst_status; /* as of the last take, with its reason and remedy */
    const char *reason, *remedy;
} linux_meter;

const char *meter_default_events(subject_kind kind, bool as_in_perf, bool is_switched)
{
#define COUNTS "cycles,instructions,branches,branch-misses"
#define SCHEDULING "context-switches,cpu-migrations,page-faults,"
    if (kind == SUBJECT_MACHINE)
        return as_in_perf ? "cpu-clock," SCHEDULING COUNTS
                          : "wall-time,cpu-clock," SCHEDULING COUNTS;
    if (as_in_perf)
        return "task-clock," SCHEDULING COUNTS;
    return kind == SUBJECT_PROCESS || is_switched ? "wall-time,task-clock," SCHEDULING COUNTS
                                                  : "wall-time,task-clock," SCHEDULING
                                                    "peak-rss," COUNTS;
}

/* Nothing to do: the kernel removes the events when their descriptors close. */
void meter_restore_machine(void)
{
}

static bool logs_exits(const linux_meter *m)
{
    return m->subject.kind == SUBJECT_COMMAND && m->subject.in_parts;
}

static uint64_t *row_of(const linux_meter *m, size_t reading, size_t target)
{
    size_t row = target == WHOLE_SUBJECT ? m->row_count - 1 : target;
    return m->readings[reading] + row * m->set.plan->words;
}

static int read_set(linux_meter *m, size_t reading, hwtally_error *err)
{
    size_t words = m->set.plan->words;
    uint64_t *total = row_of(m, reading, WHOLE_SUBJECT);
    memset(total, 0, words * sizeof *total);
    int error = m->row_count > 1 ? 0 : hwt_perf_set_sum(&m->set, 0, m->set.target_count, total);
    for (size_t target = 0; target + 1 < m->row_count && !error; target++) {
        uint64_t *row = row_of(m, reading, target);
        error = hwt_perf_set_sum(&m->set, target, 1, row);
        for (size_t word = 0; word < words; word++)
            total[word] += row[word];
    }
    if (error)
        return hwt_fail_errno(err, HWTALLY_ERR_SYSTEM, error, HWT_REPORT_BUG,
                              "the counters could not be read");
    exit_log_merge_cpus(&m->exits, total);
    return HWTALLY_OK;
}

static void close_set(linux_meter *m)
{
    exit_log_close(&m->exits);
    hwt_perf_set_close(&m->set);
    hwt_arena_free(&m->arena);
    m->set.plan = NULL;
}

static int open_on_cpus(linux_meter *m, pid_t thread, hwtally_error *err)
{
    char online[HWT_CPU_LIST_SIZE];
    hwt_online_cpus(online);
    int code = HWTALLY_OK;
    for (int cpu = -1; !code && (cpu = hwt_cpu_list_next(online, cpu + 1)) >= 0;)
        if (!m->subject.cpus.count || id_list_has(&m->subject.cpus, cpu))
            code = hwt_perf_set_add(&m->set, thread, cpu, err);
    if (!code && m->set.target_count == 0)
        return hwt_fail(err, HWTALLY_ERR_SYSTEM, "mount /sys", "the online CPUs cannot be listed");
    return code;
}

static int open_on_threads(linux_meter *m, hwtally_error *err)
{
    const id_list *threads = &m->subject.threads;
    int code = HWTALLY_OK;
    for (size_t i = 0; i < threads->count && !code; i++) {
        code = hwt_perf_set_add(&m->set, threads->items[i], -1, err);
        if (code && !thread_is_running(threads->items[i]))
            return fail_usage(err, "ask for fewer or shorter runs", "thread %d has ended",
                              threads->items[i]);
    }
    return code;
}

static bool is_running(const subject *what)
{
    for (size_t i = 0; i < what->threads.count; i++)
        if (thread_is_running(what->threads.items[i]))
            return true;
    return what->kind != SUBJECT_PROCESS || (!what->threads.count && process_is_running(what->pid));
}

static int open_on_launcher(linux_meter *m, hwtally_error *err)
{
    m->launcher = launcher_pid(m->subject.launcher);
    int code = swap_guard_open(&m->swap_guard, m->launcher, m->set.plan, err);
    if (!code)
        code = m->set.plan->style.reports_exits ? open_on_cpus(m, m->launcher, err)
                                                : hwt_perf_set_add(&m->set, m->launcher, -1, err);
    return code || !logs_exits(m) ? code : exit_log_open(&m->exits, &m->set, err);
}

static int allocate_readings(linux_meter *m, hwtally_error *err)
{
    size_t parts = m->subject.in_parts && !logs_exits(m) ? m->set.target_count : 0;
    m->row_count = parts + 1;
    m->base.part_count = parts;
    m->targets = hwt_arena_array(&m->arena, m->row_count, sizeof *m->targets);
    for (size_t i = 0; i < READING_COUNT; i++)
        m->readings[i] =
            hwt_arena_array(&m->arena, m->row_count * m->set.plan->words, sizeof(uint64_t));
    if (m->arena.failed)
        return hwt_fail_no_memory(err);
    for (size_t i = 0; i < parts; i++) {
        const hwt_perf_target *target = &m->set.targets[i];
        char path[64];
        hwt_format(path, sizeof path, "/proc/%d/comm", (int)target->thread);
        m->targets[i].id = (uint64_t)(target->cpu >= 0 ? target->cpu : target->thread);
        if (target->cpu < 0)
            hwt_os_read_text(path, m->targets[i].name, sizeof m->targets[i].name);
    }
    return HWTALLY_OK;
}

static int open_set(linux_meter *m, const hwt_perf_plan *plan, hwtally_error *err)
{
    close_set(m);
    m->set.plan = plan;
    m->set.cgroup_fd = m->subject.cgroup ? &m->cgroup_fd : NULL;
    int code = HWTALLY_OK;
    if (plan->member_count == 0)
        m->launcher = launcher_pid(m->subject.launcher);
    else if (m->subject.kind == SUBJECT_COMMAND)
        code = open_on_launcher(m, err);
    else if (m->subject.threads.count)
        code = open_on_threads(m, err);
    else if (m->subject.kind == SUBJECT_PROCESS)
        code = hwt_perf_set_add_process(&m->set, m->subject.pid, err);
    else
        code = open_on_cpus(m, -1, err);
    if (!code)
        code = allocate_readings(m, err);
    return code || m->subject.kind == SUBJECT_COMMAND ? code : hwt_perf_set_enable(&m->set, err);
}

static void copy_reading(linux_meter *m, size_t to, size_t from)
{
    memcpy(m->readings[to], m->readings[from],
           m->row_count * m->set.plan->words * sizeof(uint64_t));
}

/* The events stay open from run to run, and a run is the difference between two readings. */
static int begin(meter *base, size_t pass, hwtally_error *err)
{
    linux_meter *m = (linux_meter *)base;
    bool is_command = m->subject.kind == SUBJECT_COMMAND;
    if (m->subject.threads.count && !is_running(&m->subject))
        return fail_usage(err, "ask for fewer or shorter runs",
                          "every thread of -t has ended, so there is nothing more to count");
    if (!is_running(&m->subject))
        return fail_usage(err, "ask for fewer or shorter runs",
                          "process %d has ended, so there is nothing more to count",
                          (int)m->subject.pid);
    bool is_open = m->set.plan == &m->plans[pass] && !logs_exits(m) &&
                   (!is_command || m->launcher == launcher_pid(m->subject.launcher));
    int code = is_open ? HWTALLY_OK : open_set(m, &m->plans[pass], err);
    /* Between a command's runs, an unmeasured program may have added to the counts. */
    if (!code && (!is_command || is_open))
        code = read_set(m, AT_TAKE, err);
    if (code)
        return code;
    copy_reading(m, AT_BEGIN, AT_TAKE);
    copy_reading(m, BASELINE, AT_TAKE);
    return HWTALLY_OK;
}

/* Disabling the events would not do: a descendant's exec enables its own copies again. */
static void leave_out(meter *base)
{
    linux_meter *m = (linux_meter *)base;
    for (size_t i = 0; i < m->row_count * m->set.plan->words; i++)
        m->readings[BASELINE][i] += m->readings[AT_TAKE][i] - m->readings[AT_PREVIOUS_TAKE][i];
}

static bool poll_subject(meter *base)
{
    linux_meter *m = (linux_meter *)base;
    exit_log_drain(&m->exits);
    return is_running(&m->subject);
}

static uint64_t enabled_between(const hwt_perf_plan *plan, const uint64_t *before,
                                const uint64_t *after)
{
    uint64_t longest = 0;
    for (size_t g = 0; g < plan->group_count; g++) {
        size_t word = plan->groups[g].offset + HWT_WORD_ENABLED;
        longest = after[word] - before[word] > longest ? after[word] - before[word] : longest;
    }
    return longest;
}

static void lower_status(linux_meter *m, uint32_t status, const char *reason, const char *remedy)
{
    m->worst_status = status;
    m->reason = reason;
    m->remedy = remedy;
}

/*
 * Whether usage far exceeds the events' enabled time. Some of the kernel's work at an exec and an
 * exit is never counted, so system time gets a wider margin.
 */
static bool used_more_than(uint64_t enabled_ns, const hwt_os_usage *usage)
{
    return usage->user_ns > enabled_ns + enabled_ns / 2 + SLACK_NS ||
           usage->user_ns + usage->system_ns > 3 * enabled_ns + SLACK_NS;
}

/*
 * The kernel silently removes the events from a process that gains privileges. end is NULL in the
 * middle of a run.
 */
static void check_coverage(linux_meter *m, const program *p, const run_end *end)
{
    static const char remedy[] = "run hwtally with sudo and --keep-root";
    uint64_t enabled_ns = enabled_between(m->set.plan, row_of(m, AT_BEGIN, WHOLE_SUBJECT),
                                          row_of(m, AT_TAKE, WHOLE_SUBJECT));
    if (p->changes_identity || enabled_ns < SHORTEST_RUN_NS)
        lower_status(
            m, HWTALLY_UNAVAILABLE,
            p->changes_identity || end
                ? "Linux does not count a program that is set-uid, has capabilities or cannot be "
                  "read"
                : "the command had not started, or had gained privileges",
            remedy);
    else if (!end)
        return;
    else if (used_more_than(enabled_ns, &end->usage))
        lower_status(m, HWTALLY_PARTIAL,
                     "much of the command went uncounted, as a set-uid program does", remedy);
    else if (end->left_processes)
        lower_status(m, HWTALLY_PARTIAL, LEFT_PROCESSES_REASON, LEFT_PROCESSES_REMEDY);
}

static void collect_exits(linux_meter *m)
{
    exit_log_finish(&m->exits, launcher_pid(m->subject.launcher));
    m->base.part_count = m->exits.thread_count;
    uint64_t reported = 0;
    for (size_t i = 0; i < m->exits.thread_count; i++) {
        uint64_t *words = m->exits.threads[i].words;
        if (words)
            exit_log_merge_cpus(&m->exits, words);
        reported += words ? words[HWT_WORD_ENABLED] : 0;
    }
    uint64_t all = row_of(m, AT_TAKE, WHOLE_SUBJECT)[HWT_WORD_ENABLED];
    if (m->exits.lost_records || (m->set.plan->style.reports_exits && reported < all - all / 100))
        hwt_copy(m->base.warning, sizeof m->base.warning,
                 "some threads had not exited, or their reports were lost, so the rows do not add "
                 "up to the total");
}

static int take(meter *base, const program *p, const run_end *end, hwtally_error *err)
{
    linux_meter *m = (linux_meter *)base;
    if (m->set.plan->member_count == 0) {
        if (m->subject.in_parts)
            hwt_format(base->warning, sizeof base->warning,
                       "none of these events could be counted for each %s",
                       m->subject.kind == SUBJECT_MACHINE ? "CPU" : "thread");
        return HWTALLY_OK;
    }
    copy_reading(m, AT_PREVIOUS_TAKE, AT_TAKE);
    m->worst_status = HWTALLY_EXACT;
    int code = read_set(m, AT_TAKE, err);
    if (!code && p)
        check_coverage(m, p, end);
    if (!code && end && logs_exits(m))
        collect_exits(m);
    return code;
}

static void degrade_all(const hwt_perf_plan *plan, hwtally_value *values, uint32_t status,
                        const char *reason, const char *remedy)
{
    for (size_t i = 0; i < plan->member_count; i++)
        hwt_value_degrade(&values[plan->members[i].index], status, reason, remedy);
}

static void values_at_exit(const linux_meter *m, const exited_thread *thread, hwtally_value *values,
                           meter_part *description)
{
    const hwt_perf_plan *plan = m->set.plan;
    const uint64_t *zeros = row_of(m, AT_BEGIN, WHOLE_SUBJECT);
    description->id = (uint64_t)thread->id;
    hwt_copy(description->name, sizeof description->name, exit_log_name(&m->exits, thread));
    if (!exit_log_is_complete(&m->exits, thread)) {
        degrade_all(plan, values, HWTALLY_UNAVAILABLE,
                    plan->style.reports_exits
                        ? "a thread had not exited, or its report was lost"
                        : "a thread ended before its counters were open, or descriptors ran out",
                    "see the total");
        return;
    }
    hwt_perf_values(plan, zeros, thread->words, values);
    if (!plan->style.reports_exits)
        degrade_all(plan, values, HWTALLY_PARTIAL,
                    "this kernel does not report a thread's counts as it exits, so each thread "
                    "was counted from when it was seen",
                    "use a newer kernel, or -p once the threads have started");
    description->active_ns = enabled_between(plan, zeros, thread->words);
    if (m->worst_status == HWTALLY_UNAVAILABLE)
        degrade_all(plan, values, m->worst_status, m->reason, m->remedy);
}

static void withhold_absent(const linux_meter *m, size_t part, hwtally_value *values)
{
    size_t first = part == WHOLE_SUBJECT ? 0 : part;
    size_t end = part == WHOLE_SUBJECT ? m->set.target_count : part + 1;
    const hwt_perf_plan *plan = m->set.plan;
    size_t pmu_count = plan->cores.count ? plan->cores.count : 1;
    for (size_t i = 0; i < plan->member_count; i++) {
        bool is_open = false;
        for (size_t target = first; target < end && !is_open; target++)
            for (size_t pmu = 0; pmu < pmu_count; pmu++)
                is_open |= hwt_perf_set_fd(&m->set, target, &plan->members[i], pmu) >= 0;
        if (!is_open)
            hwt_value_degrade(&values[plan->members[i].index], HWTALLY_UNAVAILABLE,
                              "only some CPUs count this event",
                              m->subject.cpus.count ? "use -a in place of -C" : "see the total");
    }
}

static void fill_values(const meter *base, span since, size_t part, hwtally_value *values,
                        meter_part *description)
{
    const linux_meter *m = (const linux_meter *)base;
    if (part != WHOLE_SUBJECT && logs_exits(m)) {
        values_at_exit(m, &m->exits.threads[part], values, description);
        return;
    }
    const uint64_t *before = row_of(m, since == SINCE_BEGIN ? BASELINE : AT_PREVIOUS_TAKE, part);
    const uint64_t *after = row_of(m, AT_TAKE, part);
    hwt_perf_values(m->set.plan, before, after, values);
    degrade_all(m->set.plan, values, m->worst_status, m->reason, m->remedy);
    description->active_ns = enabled_between(m->set.plan, before, after);
    withhold_absent(m, part, values);
    if (part == WHOLE_SUBJECT)
        return;
    description->id = m->targets[part].id;
    hwt_copy(description->name, sizeof description->name, m->targets[part].name);
}

static void close_meter(meter *base)
{
    linux_meter *m = (linux_meter *)base;
    close_set(m);
    swap_guard_close(&m->swap_guard);
    if (m->cgroup_fd >= 0)
        close(m->cgroup_fd);
    for (size_t i = 0; i < m->plan_count; i++)
        hwt_perf_plan_free(&m->plans[i]);
    free(m->plans);
    free(m);
}

static int check_subject(const subject *what, const request *r, hwtally_error *err)
{
    if (r->options.database_path)
        return fail_usage(err, "leave out --db; `list` and `plan` take it on any system",
                          "an Apple event database cannot be counted with on Linux");
    for (size_t i = 0; i < what->threads.count; i++)
        if (!thread_is_running(what->threads.items[i]))
            return fail_usage(err, "check the thread id, with ps -eL",
                              "there is no thread %d running", what->threads.items[i]);
    char online[HWT_CPU_LIST_SIZE];
    if (what->cpus.count)
        hwt_online_cpus(online);
    for (size_t i = 0; i < what->cpus.count; i++)
        if (hwt_cpu_list_next(online, what->cpus.items[i]) != what->cpus.items[i])
            return fail_usage(err, "give -C some of those",
                              "CPU %d is not online; those that are online are %s",
                              what->cpus.items[i], online);
    if (!is_running(what))
        return fail_usage(err, "check the process id, with ps", "there is no process %d running",
                          (int)what->pid);
    int code = what->pid ? hwt_perf_check_owner(what->pid, err) : HWTALLY_OK;
    for (size_t i = 0; i < what->threads.count && !code; i++)
        code = hwt_perf_check_owner(what->threads.items[i], err);
    return code;
}

/*
 * The command's regions count the same events on the same counters. Nearly every PMU has room for
 * five, so the whole command keeps only what leaves the regions exact.
 */
static int make_room_for_regions(hwt_perf_plan *plan, hwtally_error *err)
{
    size_t spare = 5, kept = 0;
    for (size_t i = 0; i < plan->member_count; i++)
        spare -= spare > 0 && plan->members[i].native.kind == HWT_PERF_CORE;
    for (size_t i = 0; i < plan->member_count; i++) {
        const hwt_perf_member *member = &plan->members[i];
        hwt_event *event = &plan->events->items[member->index];
        bool needs_counter = member->native.kind == HWT_PERF_CORE;
        if (needs_counter && (spare == 0 || event->group)) {
            leave_to_regions(event);
            continue;
        }
        spare -= needs_counter;
        plan->members[kept++] = *member;
    }
    plan->member_count = kept;
    return hwt_perf_plan_group(plan, err);
}

/* The kernel would give it all that the package did while the cgroup ran on one of its CPUs. */
static int refuse_package_events(const hwt_perf_plan *plan, hwtally_error *err)
{
    for (size_t i = 0; i < plan->member_count; i++)
        if (*plan->members[i].native.package_cpus)
            return fail_usage(err, "count it in a run without -G",
                              "%s counts a whole package, and not a cgroup",
                              plan->events->items[plan->members[i].index].name);
    return HWTALLY_OK;
}

int meter_open(meter **result, schedule *s, const subject *what, hwtally_error *err)
{
    static const meter_ops ops = {.begin = begin,
                                  .poll = poll_subject,
                                  .take = take,
                                  .leave_out = leave_out,
                                  .values = fill_values,
                                  .close = close_meter};
    linux_meter *m = calloc(1, sizeof *m);
    if (!m)
        return hwt_fail_no_memory(err);
    *result = &m->base;
    m->base.ops = &ops;
    m->subject = *what;
    m->cgroup_fd = -1;
    m->base.poll_ns = logs_exits(m) ? EXIT_POLL_NS : what->kind == SUBJECT_PROCESS ? POLL_NS : 0;
    m->plans = calloc(s->pass_count, sizeof *m->plans);
    int code = m->plans ? check_subject(what, s->request, err) : hwt_fail_no_memory(err);
    if (!code && what->cgroup)
        code = cgroup_open(what->cgroup, &m->cgroup_fd, err);
    hwt_perf_style style = {.reach = what->kind == SUBJECT_MACHINE ? HWT_REACH_MACHINE
                                                                   : HWT_REACH_CHILDREN,
                            .from_exec = what->kind == SUBJECT_COMMAND,
                            .reports_exits = logs_exits(m) && kernel_reports_exits(),
                            .skips_grouping = what->has_regions,
                            .allow_multiplex = true,
                            .allow_missing = true};
    for (; m->plan_count < s->pass_count && !code; m->plan_count++)
        code = hwt_perf_plan_make(&m->plans[m->plan_count], &s->passes[m->plan_count].events, style,
                                  err);
    for (size_t i = 0; what->cgroup && i < m->plan_count && !code; i++)
        code = refuse_package_events(&m->plans[i], err);
    return code || !what->has_regions ? code : make_room_for_regions(m->plans, err);
}
