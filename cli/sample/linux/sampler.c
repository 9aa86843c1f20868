/* Sampling with perf_event: a ring for each CPU, and on each an inherited event per thread. */
#include "sample/sampler.h"

#include "linux/diagnose.h"
#include "linux/plan.h"
#include "measure/linux/liveness.h"
#include "measure/linux/ring.h"
#include "sample/linux/running.h"
#include "support/errors.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { POLL_NS = 20000000, RING_SIZE = 512 << 10 };
enum { FAST_POLL_NS = 2000000, DWARF_RING_SIZE = 16 << 20, DWARF_RINGS_SIZE = 256 << 20 };

/* The kernel quietly raises a clock's period to this. */
enum { SHORTEST_CLOCK_PERIOD_NS = 10000, NS_PER_S = 1000000000 };

typedef struct cpu_ring {
    int cpu, fd; /* fd is -1 until it is mapped */
    size_t pmu;
    ring_buffer ring;
} cpu_ring;

typedef struct linux_sampler {
    sampler base;
    hwt_perf_plan plan;
    record_reader reader;
    cpu_ring *rings;
    size_t ring_count;
    int *fds;
    size_t fd_count;
    bool counts_losses;  /* the kernel can be asked for them: Linux 6.0 and later */
    hwtally_error error; /* from a visit to a thread */
} linux_sampler;

enum { FORMAT_LOST = 1 << 4 };

static struct perf_event_attr attributes(const linux_sampler *s, size_t pmu)
{
    struct perf_event_attr attr = hwt_perf_attr(&s->plan, s->plan.members, pmu);
    attr.read_format = s->counts_losses ? FORMAT_LOST : 0;
    attr.enable_on_exec = s->base.subject.kind == SUBJECT_COMMAND;
    attr.freq = !s->reader.period;
    attr.sample_period = attr.freq ? sink_event(&s->base.sink, 0)->frequency : s->reader.period;
    records_ask_for(&s->reader, &attr);
    return attr;
}

static int attach_to_ring(linux_sampler *s, int fd, cpu_ring *c, hwtally_error *err)
{
    int *fds = hwt_arena_grow(s->base.sink.arena, s->fds, s->fd_count, sizeof *fds);
    if (!fds) {
        hwt_os_perf_close(fd);
        return hwt_fail_no_memory(err);
    }
    s->fds = fds;
    fds[s->fd_count++] = fd;
    if (c->fd >= 0) {
        int error = ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, c->fd) < 0 ? errno : 0;
        return error ? hwt_fail_errno(err, HWTALLY_ERR_SYSTEM, error, HWT_REPORT_BUG,
                                      "threads cannot share a buffer")
                     : HWTALLY_OK;
    }
    c->fd = fd;
    size_t share = DWARF_RINGS_SIZE / s->ring_count,
           dwarf_size = share < DWARF_RING_SIZE ? share : DWARF_RING_SIZE;
    /* An ordinary user's locked memory is shared among the CPUs. */
    struct rlimit limit;
    if (geteuid() != 0 && getrlimit(RLIMIT_MEMLOCK, &limit) == 0 &&
        limit.rlim_cur / s->ring_count / 2 < dwarf_size)
        dwarf_size = limit.rlim_cur / s->ring_count / 2;
    return ring_map(&c->ring, fd,
                    s->reader.unwinder.dw && dwarf_size > RING_SIZE ? dwarf_size : RING_SIZE, err);
}

/* A thread that has just ended is no failure. */
static int open_on_thread(linux_sampler *s, pid_t thread, hwtally_error *err)
{
    int code = HWTALLY_OK;
    for (cpu_ring *c = s->rings; c < s->rings + s->ring_count && !code; c++) {
        struct perf_event_attr attr = attributes(s, c->pmu);
        int fd = hwt_os_perf_open(&attr, thread, c->cpu, -1);
        if (fd == -ESRCH)
            break;
        code = fd < 0 ? hwt_perf_explain_open(-fd, HWT_ACCESS_OTHER_PROCESS, err)
                      : attach_to_ring(s, fd, c, err);
    }
    return code;
}

static bool visit_thread(const char *name, void *context)
{
    linux_sampler *s = context;
    uint64_t thread;
    if (!hwt_is_u64(name, 10, &thread))
        return true;
    running_read_name(&s->reader, s->base.subject.pid, (pid_t)thread);
    s->base.sink.symbols.spaces.items->thread_count++;
    return open_on_thread(s, (pid_t)thread, &s->error) == HWTALLY_OK;
}

static bool count_thread(const char *name, void *count)
{
    (void)name;
    ++*(size_t *)count;
    return true;
}

static int begin(meter *base, size_t pass, hwtally_error *err)
{
    (void)pass;
    linux_sampler *s = (linux_sampler *)base;
    pid_t pid = s->base.subject.pid;
    if (s->base.subject.kind == SUBJECT_COMMAND)
        return HWTALLY_OK;
    space *process = spaces_add(&s->base.sink.symbols.spaces, (uint64_t)pid, 0);
    if (!process)
        return hwt_fail_no_memory(err);
    char folder[64];
    size_t threads_after = 0;
    hwt_format(folder, sizeof folder, "/proc/%d/task", (int)pid);
    hwt_os_list_directory(folder, visit_thread, s);
    if (s->error.code)
        return hwt_pass_error(err, &s->error);
    if (s->fd_count == 0 || !process_is_running(pid))
        return fail_usage(err, "check the process id, with ps", "there is no process %d running",
                          (int)pid);
    for (size_t i = 0; i < s->fd_count; i++)
        hwt_os_perf_enable(s->fds[i]);
    /* The one thread that a new space starts with is spare, and keeps the space to the end. */
    hwt_os_list_directory(folder, count_thread, &threads_after);
    if (threads_after >= process->thread_count) {
        s->base.gap = "a thread that started while sampling was being set up may have been missed";
        s->base.gap_remedy = "record again";
    }
    running_read_mappings(&s->base.sink.symbols, process);
    return HWTALLY_OK;
}

static int attach(meter *base, pid_t child, hwtally_error *err)
{
    linux_sampler *s = (linux_sampler *)base;
    s->base.sink.launched_pid = (uint64_t)child;
    return open_on_thread(s, child, err);
}

static void drain(linux_sampler *s, bool is_final)
{
    for (size_t i = 0; i < s->ring_count; i++)
        if (s->rings[i].ring.control && !ring_drain(&s->rings[i].ring, records_queue, &s->reader))
            s->reader.is_garbled = true;
    records_read_queued(&s->reader, is_final);
}

static bool poll_subject(meter *base)
{
    linux_sampler *s = (linux_sampler *)base;
    drain(s, false);
    return s->base.subject.kind == SUBJECT_COMMAND || process_is_running(s->base.subject.pid);
}

/* A loss is reported only before the next record that fits, so one at the very end never is. */
static void ask_for_losses(linux_sampler *s)
{
    uint64_t lost = 0, words[2];
    for (size_t i = 0; s->counts_losses && i < s->fd_count; i++)
        if (hwt_os_perf_read(s->fds[i], words, sizeof words) == (ssize_t)sizeof words)
            lost += words[1];
    if (lost > sink_event(&s->base.sink, 0)->lost)
        sink_event(&s->base.sink, 0)->lost = lost;
}

static int take(meter *base, const program *p, const run_end *end, hwtally_error *err)
{
    (void)err;
    linux_sampler *s = (linux_sampler *)base;
    s->base.has_left_processes = end->left_processes;
    for (size_t i = 0; i < s->fd_count; i++)
        hwt_os_perf_disable(s->fds[i]);
    drain(s, true);
    ask_for_losses(s);
    if (s->reader.is_garbled) {
        s->base.gap = "some of the kernel's records made no sense";
        s->base.gap_remedy = HWT_REPORT_BUG;
    }
    if (p && p->changes_identity) {
        s->base.gap =
            "Linux stops sampling a program that gains privileges, or that cannot be read";
        s->base.gap_remedy =
            "record as the user that it runs as, or a copy without the set-uid bit";
    }
    return HWTALLY_OK;
}

static void close_sampler(meter *base)
{
    linux_sampler *s = (linux_sampler *)base;
    for (size_t i = 0; i < s->ring_count; i++)
        ring_unmap(&s->rings[i].ring);
    for (size_t i = 0; i < s->fd_count; i++)
        hwt_os_perf_close(s->fds[i]);
    records_free(&s->reader);
    images_close(&s->base.sink.symbols);
    sink_free(&s->base.sink);
    hwt_perf_plan_free(&s->plan);
    free(s);
}

/* Mixed cores have a PMU for each kind. Returns false if this CPU's lacks the event. */
static bool find_pmu(const linux_sampler *s, int cpu, size_t *pmu)
{
    const hwt_perf_native *native = &s->plan.members->native;
    *pmu = 0;
    if (native->kind != HWT_PERF_CORE || s->plan.cores.count < 2)
        return true;
    for (; *pmu < s->plan.cores.count; ++*pmu)
        if (hwt_cpu_list_next(s->plan.cores.items[*pmu].cpus, cpu) == cpu)
            return native->pmus >> *pmu & 1;
    return false;
}

static int list_cpus(linux_sampler *s, hwtally_error *err)
{
    char online[HWT_CPU_LIST_SIZE];
    hwt_online_cpus(online);
    for (int cpu = -1; (cpu = hwt_cpu_list_next(online, cpu + 1)) >= 0;) {
        size_t pmu;
        if (!find_pmu(s, cpu, &pmu)) {
            s->base.gap = "only one kind of core has this event";
            s->base.gap_remedy = "keep the program on that kind, with taskset";
            continue;
        }
        cpu_ring *rings =
            hwt_arena_grow(s->base.sink.arena, s->rings, s->ring_count, sizeof *rings);
        if (!rings)
            return hwt_fail_no_memory(err);
        s->rings = rings;
        rings[s->ring_count++] = (cpu_ring){.cpu = cpu, .fd = -1, .pmu = pmu};
    }
    return s->ring_count ? HWTALLY_OK
                         : hwt_fail(err, HWTALLY_ERR_SYSTEM, "mount /sys",
                                    "the online CPUs cannot be listed");
}

/* Faults and the like are few and come in bursts, so by default every one is sampled. */
static int choose_rate(linux_sampler *s, hwtally_error *err)
{
    profile_event *rate = sink_event(&s->base.sink, 0);
    bool is_clock = s->base.events->items->unit == HWT_UNIT_NS;
    if (!rate->frequency && !rate->period) {
        bool is_sparse = s->plan.members->native.kind != HWT_PERF_CORE && !is_clock;
        rate->period = is_sparse;
        rate->frequency = is_sparse ? 0 : DEFAULT_FREQUENCY;
    }
    int most;
    if (hwt_read_kernel_setting("perf_event_max_sample_rate", &most) &&
        rate->frequency > (uint64_t)most)
        return hwt_fail(err, HWTALLY_ERR_LIMIT,
                        "lower -F, or raise kernel.perf_event_max_sample_rate",
                        "the kernel allows at most %d samples a second", most);
    s->reader.period = is_clock && rate->frequency ? NS_PER_S / rate->frequency : rate->period;
    if (is_clock && s->reader.period < SHORTEST_CLOCK_PERIOD_NS)
        return hwt_fail(err, HWTALLY_ERR_LIMIT, "give -c 10000 or more, or -F 100000 or less",
                        "time cannot be sampled more often than every 10,000 ns");
    return HWTALLY_OK;
}

/* A counter that counts may still have no interrupt to sample with, as in some VMs. */
static int try_sampling(linux_sampler *s, hwtally_error *err)
{
    int fd = -EINVAL;
    for (int attempt = 0; attempt < 3 && fd == -EINVAL; attempt++) {
        s->counts_losses = attempt == 0;
        s->reader.has_build_ids = attempt <= 1;
        struct perf_event_attr attr = attributes(s, s->rings->pmu);
        fd = hwt_os_perf_open(&attr, 0, s->rings->cpu, -1);
    }
    if (fd == -EINVAL || fd == -EOPNOTSUPP)
        return hwt_fail(err, HWTALLY_ERR_UNSUPPORTED, "choose another event, such as task-clock",
                        "this machine can count the event, but not sample it");
    if (fd < 0)
        return hwt_perf_explain_open(-fd, HWT_ACCESS_USER_MODE, err);
    hwt_os_perf_close(fd);
    return HWTALLY_OK;
}

static int plan_event(linux_sampler *s, hwtally_error *err)
{
    hwt_event *event = s->base.events->items;
    const hwt_perf_style style = {
        .reach = HWT_REACH_CHILDREN, .allow_missing = true, .skips_grouping = true};
    int code = hwt_perf_plan_make(&s->plan, s->base.events, style, err);
    if (code)
        return code;
    if (!event->backend) {
        hwt_event_leave_unsupported(event, "this cannot be sampled", "for time, sample task-clock");
        code = hwt_pass_error(err, &event->why_not);
    }
    /* A clock always counts both modes, but samples only those that it was opened for. */
    if (!code)
        event->modes = s->plan.members->modes;
    if (!code)
        code = choose_rate(s, err);
    if (!code)
        code = list_cpus(s, err);
    if (!code)
        code = try_sampling(s, err);
    if (code && code != HWTALLY_ERR_LIMIT)
        hwt_prefix_cause(err, event->name);
    return code;
}

int sampler_open(meter **result, schedule *plan, const subject *what, const sampling *how,
                 hwtally_error *err)
{
    static const meter_ops ops = {.begin = begin,
                                  .attach = attach,
                                  .poll = poll_subject,
                                  .take = take,
                                  .values = sampler_values,
                                  .close = close_sampler};
    linux_sampler *s = calloc(1, sizeof *s);
    if (!s)
        return hwt_fail_no_memory(err);
    *result = &s->base.base;
    int code = sampler_start(&s->base, &ops, plan, what, how, err);
    if (code)
        return code;
    s->base.sink.read_command = running_read_command;
    s->base.base.poll_ns = how->unwinds_dwarf ? FAST_POLL_NS : POLL_NS;
    s->reader.sink = &s->base.sink;
    if (plan->request->options.database_path)
        return fail_usage(err, "leave out --db",
                          "an Apple event database cannot be sampled with on Linux");
    if (how->unwinds_dwarf && !UNWIND_REGISTERS)
        return fail_usage(err, "leave it out", "--unwind dwarf works on x86-64 and arm64");
    if (how->unwinds_dwarf && !(s->reader.unwinder.dw = libdw_load()))
        return hwt_fail(err, HWTALLY_ERR_SYSTEM, LIBDW_REMEDY, "--unwind dwarf needs libdw");
    code = plan_event(s, err);
    /* Every event may be a sample, so they can come far faster than at any frequency. */
    if (sink_event(&s->base.sink, 0)->period)
        s->base.base.poll_ns = FAST_POLL_NS;
    return code;
}
