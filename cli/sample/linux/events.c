#include "sample/linux/events.h"

#include "linux/diagnose.h"
#include "support/errors.h"

#include <errno.h>
#include <sys/resource.h>
#include <unistd.h>

enum { SMALL_RING = 512 << 10, LARGE_RING = 16 << 20, ALL_LARGE_RINGS = 256 << 20 };
enum { SMALLEST_STACK_COPY = 2 << 10, USUAL_STACK_COPY = 32 << 10 };

/* The kernel quietly raises a clock's period to this. */
enum { SHORTEST_CLOCK_PERIOD_NS = 10000, NS_PER_S = 1000000000 };

/* precise_ip: 2 asks for the very instruction. 3 would leave only one counter to choose from. */
enum { USUAL_PRECISION = 2 };

enum { FORMAT_LOST = 1 << 4 };

/* Mixed cores have a PMU for each kind. */
static bool find_pmu(const sampled_events *all, const hwt_perf_native *native, int cpu, size_t *pmu)
{
    *pmu = 0;
    if (native->kind != HWT_PERF_CORE || all->plan.cores.count < 2)
        return true;
    for (; *pmu < all->plan.cores.count; ++*pmu)
        if (hwt_cpu_list_next(all->plan.cores.items[*pmu].cpus, cpu) == cpu)
            return native->pmus >> *pmu & 1;
    return false;
}

bool sampled_event_attributes(const sampled_events *all, const record_reader *reader, size_t index,
                              int cpu, struct perf_event_attr *attr)
{
    const sampled_event *e = &all->items[index];
    const hwt_perf_member dummy = {.native.codes = {{PERF_TYPE_SOFTWARE, {PERF_COUNT_SW_DUMMY}}},
                                   .modes = e->member->modes};
    const sampled_event stand_in = {&dummy, .period = 1};
    size_t pmu;
    if (!find_pmu(all, &e->member->native, cpu, &pmu)) {
        if (index > 0)
            return false;
        e = &stand_in;
        pmu = 0;
    }
    *attr = hwt_perf_attr(&all->plan, e->member, pmu);
    attr->read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING |
                        (all->counts_losses ? FORMAT_LOST : 0);
    attr->enable_on_exec = all->starts_at_exec;
    attr->freq = !e->period;
    attr->sample_period = e->period ? e->period : e->frequency;
    attr->precise_ip = e->precision & 3U;
    records_ask_for(reader, index, attr);
    return true;
}

static int list_cpus(sampled_events *all, hwtally_error *err)
{
    char online[HWT_CPU_LIST_SIZE];
    hwt_online_cpus(online);
    for (int cpu = -1; (cpu = hwt_cpu_list_next(online, cpu + 1)) >= 0;) {
        all->cpus = hwt_arena_grow(&all->list.arena, all->cpus, all->cpu_count, sizeof cpu);
        if (!all->cpus)
            return hwt_fail_no_memory(err);
        all->cpus[all->cpu_count++] = cpu;
    }
    return all->cpu_count ? HWTALLY_OK
                          : hwt_fail(err, HWTALLY_ERR_SYSTEM, "mount /sys",
                                     "the online CPUs cannot be listed");
}

/* For wall time the kernel samples CPU time and, if we may see that, each switch of threads. */
static int list_events(sampled_events *all, const hwt_event_list *asked, bool *has_waits,
                       hwtally_error *err)
{
    for (size_t i = 0; i < asked->count; i++) {
        hwt_event event = asked->items[i];
        if (is_wall_time(&event) && (*has_waits || event.asked_modes))
            return fail_usage(err, "write wall-time once, with no modifier",
                              "'%.100s' cannot be sampled", event.name);
        *has_waits |= is_wall_time(&event);
        event.base = is_wall_time(&event) ? "task-clock" : event.base;
        hwt_event *added = hwt_event_list_add(&all->list, &event);
        if (!added)
            return hwt_fail_no_memory(err);
        added->is_sampled = true;
    }
    return *has_waits ? hwt_event_list_parse(&all->list, "context-switches", SIZE_MAX, err)
                      : HWTALLY_OK;
}

/* Faults and the like are few and come in bursts, so by default every one is sampled. */
static int choose_rate(sampled_event *e, profile_event *rate, hwtally_error *err)
{
    if (!rate->frequency && !rate->period) {
        bool is_sparse = e->member->native.kind != HWT_PERF_CORE && !e->is_clock;
        rate->period = is_sparse;
        rate->frequency = is_sparse ? 0 : DEFAULT_FREQUENCY;
    }
    int most;
    if (hwt_read_kernel_setting("perf_event_max_sample_rate", &most) &&
        rate->frequency > (uint64_t)most)
        return hwt_fail(err, HWTALLY_ERR_LIMIT,
                        "lower -F, or raise kernel.perf_event_max_sample_rate",
                        "the kernel allows at most %d samples a second", most);
    e->period = e->is_clock && rate->frequency ? NS_PER_S / rate->frequency : rate->period;
    e->frequency = e->period ? 0 : rate->frequency;
    if (e->is_clock && e->period < SHORTEST_CLOCK_PERIOD_NS)
        return hwt_fail(err, HWTALLY_ERR_LIMIT, "give -c 10000 or more, or -F 100000 or less",
                        "time cannot be sampled more often than every 10,000 ns");
    return HWTALLY_OK;
}

/* Opens the event once on each kind of core that has it. Returns 0 or an errno. */
static int try_opening(const sampled_events *all, const record_reader *reader, size_t index)
{
    uint64_t tried = 0;
    for (size_t i = 0, pmu; i < all->cpu_count; i++) {
        if (!find_pmu(all, &all->items[index].member->native, all->cpus[i], &pmu) ||
            tried >> pmu & 1)
            continue;
        tried |= UINT64_C(1) << pmu;
        struct perf_event_attr attr;
        sampled_event_attributes(all, reader, index, all->cpus[i], &attr);
        int fd = hwt_os_perf_open(&attr, 0, all->cpus[i], -1);
        if (fd < 0)
            return -fd;
        hwt_os_perf_close(fd);
    }
    return tried ? 0 : EOPNOTSUPP;
}

/* A counter that counts may still have no interrupt to sample with, as in some VMs. */
static int try_sampling(sampled_events *all, record_reader *reader, size_t index,
                        hwtally_error *err)
{
    sampled_event *e = &all->items[index];
    int error = try_opening(all, reader, index);
    for (int attempt = 1; index == 0 && attempt < 3 && error == EINVAL; attempt++) {
        all->counts_losses = false;
        reader->has_build_ids = attempt == 1;
        error = try_opening(all, reader, index);
    }
    if (error == EINVAL || error == EOPNOTSUPP || hwt_perf_needs_slots(&e->member->native))
        return hwt_fail(err, HWTALLY_ERR_UNSUPPORTED, "choose another event, such as task-clock",
                        "this machine can count the event, but not sample it");
    if (error)
        return hwt_perf_explain_open(error, HWT_ACCESS_USER_MODE, err);
    if (e->member->native.kind != HWT_PERF_CORE)
        return HWTALLY_OK;
    uint8_t asked = all->list.items[index].precision;
    e->precision = asked ? asked : USUAL_PRECISION;
    while (e->precision && try_opening(all, reader, index))
        e->precision--;
    return HWTALLY_OK;
}

static void note_missing_cores(const sampled_events *all, const sampled_event *e, sampler *s)
{
    size_t pmu;
    for (size_t i = 0; i < all->cpu_count; i++) {
        if (find_pmu(all, &e->member->native, all->cpus[i], &pmu))
            continue;
        s->gap = all->asked_count > 1 ? "only one kind of core has some of the events"
                                      : "only one kind of core has this event";
        s->gap_remedy = "keep the program on that kind, with taskset";
    }
}

static int take_event(sampled_events *all, sampler *s, record_reader *reader, size_t index,
                      hwtally_error *err)
{
    hwt_event *planned = &all->list.items[index], *asked = &s->events->items[index];
    if (!planned->backend) {
        hwt_event_leave_unsupported(planned, "this cannot be sampled",
                                    "for time, sample task-clock or wall-time");
        return hwt_event_reject(asked, &planned->why_not, err);
    }
    sampled_event *e = &all->items[index];
    *e = (sampled_event){&all->plan.members[index], .is_clock = planned->unit == HWT_UNIT_NS};
    hwt_event_take(asked, planned->backend, planned->native, planned->modes);
    asked->unit = planned->unit;
    note_missing_cores(all, e, s);
    profile_event *rate = sink_event(&s->sink, index);
    bool may_speed_up = e->is_clock && !rate->frequency && !rate->period;
    int code = choose_rate(e, rate, err);
    reader->sources[index] =
        (sample_source){.period = may_speed_up ? 0 : e->period,
                        /* An event that happens in the kernel always does so at the same place. */
                        .has_kernel_stack = (planned->modes & HWTALLY_MODE_KERNEL) &&
                                            !e->member->native.happens_in_kernel,
                        .ends.period = e->period};
    return code ? code : try_sampling(all, reader, index, err);
}

/* An ordinary user's locked memory is shared among the rings. */
static size_t largest_ring(size_t ring_count)
{
    size_t share = ALL_LARGE_RINGS / ring_count, size = LARGE_RING;
    struct rlimit limit;
    if (geteuid() != 0 && getrlimit(RLIMIT_MEMLOCK, &limit) == 0 &&
        limit.rlim_cur / ring_count < share)
        share = limit.rlim_cur / ring_count;
    while (size > share && size > SMALL_RING)
        size /= 2;
    return size;
}

static bool has_known_rate(const sampled_event *e)
{
    return e->is_clock || e->frequency;
}

/* How many samples a ring must hold while we are kept from reading it, of one sort of event. */
static size_t samples_at_once(const sampled_events *all, bool of_known_rates)
{
    enum { PARTS_OF_A_SECOND = 32, AT_AN_UNKNOWN_RATE = 4096 };
    size_t count = 0;
    for (const sampled_event *e = all->items; e < all->items + all->asked_count; e++)
        if (has_known_rate(e) == of_known_rates)
            count += e->is_clock    ? NS_PER_S / e->period / PARTS_OF_A_SECOND + 1
                     : e->frequency ? e->frequency / PARTS_OF_A_SECOND + 1
                                    : AT_AN_UNKNOWN_RATE;
    return count;
}

/*
 * By default as much of the stack is copied as leaves room for every sample. If only some events
 * have a known rate, those get half of the ring.
 */
static uint32_t choose_copy_size(const sampled_events *all, const sampled_event *e, size_t ring,
                                 const sampling *how)
{
    size_t room = samples_at_once(all, !has_known_rate(e)) ? ring / 2 : ring;
    size_t samples = samples_at_once(all, has_known_rate(e));
    size_t size = room / (samples ? samples : 1) / 1024 * 1024;
    if (how->unwind == UNWIND_DWARF && size < USUAL_STACK_COPY)
        size = USUAL_STACK_COPY;
    while (size < how->least_stack_copy && size < LARGEST_STACK_COPY)
        size += 1024;
    return size < SMALLEST_STACK_COPY  ? 0
           : size < LARGEST_STACK_COPY ? (uint32_t)size
                                       : LARGEST_STACK_COPY;
}

static int choose_unwinding(sampled_events *all, record_reader *reader, const sampling *how,
                            hwtally_error *err)
{
    unwind_method method = how->unwind;
    const libdw *dw = method == UNWIND_FP || !UNWIND_REGISTERS ? NULL : libdw_load();
    if (method == UNWIND_DWARF && !UNWIND_REGISTERS)
        return fail_usage(err, "leave it out", "--unwind dwarf works on x86-64 and arm64");
    if (method == UNWIND_DWARF && !dw)
        return hwt_fail(err, HWTALLY_ERR_SYSTEM, LIBDW_REMEDY, "--unwind dwarf needs libdw");
    reader->rules = (frame_rules){dw, .reads_debug_frame = method == UNWIND_DWARF};
    size_t ring = largest_ring(all->cpu_count * (1 + all->count - all->asked_count));
    all->ring_size = SMALL_RING;
    for (size_t i = 0; dw && i < all->asked_count; i++) {
        uint32_t size = choose_copy_size(all, &all->items[i], ring, how);
        if (!size)
            continue;
        profile_event *event = sink_event(reader->sink, i);
        event->unwind = "dwarf";
        event->stack_copy_size = reader->sources[i].copy_size = size;
        all->ring_size = ring;
    }
    if (all->count > all->asked_count)
        reader->sources[all->asked_count].copy_size =
            reader->sources[reader->waits.event].copy_size;
    return HWTALLY_OK;
}

static void add_switch_stacks(sampled_events *all, record_reader *reader)
{
    if (all->plan.member_count == all->asked_count)
        return;
    all->items[all->count] = (sampled_event){&all->plan.members[all->count], .period = 1};
    reader->sources[all->count] = (sample_source){.period = 1};
    reader->source_count = ++all->count;
}

int sampled_events_plan(sampled_events *all, sampler *s, record_reader *reader, const sampling *how,
                        hwtally_error *err)
{
    size_t count = s->events->count;
    *all = (sampled_events){.count = count,
                            .asked_count = count,
                            .counts_losses = true,
                            .starts_at_exec = s->subject.kind == SUBJECT_COMMAND};
    all->items = hwt_arena_array(&all->list.arena, count + 1, sizeof *all->items);
    reader->sources = hwt_arena_array(s->sink.arena, count + 1, sizeof *reader->sources);
    if (!all->items || !reader->sources)
        return hwt_fail_no_memory(err);
    reader->source_count = count;
    reader->has_build_ids = true;
    const hwt_perf_style style = {
        .reach = HWT_REACH_CHILDREN, .allow_missing = true, .skips_grouping = true};
    bool has_waits = false;
    int code = list_events(all, s->events, &has_waits, err);
    if (!code)
        code = list_cpus(all, err);
    if (code)
        return code;
    code = hwt_perf_plan_make(&all->plan, &all->list, style, err);
    for (size_t i = 0; i < count; i++) {
        s->events->items[i].why_not = all->list.items[i].why_not;
        if (is_wall_time(&s->events->items[i]))
            reader->waits = (wait_log){&s->sink, .event = (uint16_t)i};
        if (!code && (code = take_event(all, s, reader, i, err)) && code != HWTALLY_ERR_LIMIT)
            hwt_prefix_cause(err, s->events->items[i].name);
    }
    if (code)
        return code;
    add_switch_stacks(all, reader);
    return choose_unwinding(all, reader, how, err);
}

void sampled_events_free(sampled_events *all)
{
    hwt_perf_plan_free(&all->plan);
    hwt_event_list_free(&all->list);
}
