/* Sampling with perf_event. */
#include "sample/sampler.h"

#include "linux/diagnose.h"
#include "measure/linux/liveness.h"
#include "measure/linux/swap_guard.h"
#include "sample/linux/rings.h"
#include "sample/linux/running.h"
#include "support/errors.h"
#include "text/quantity.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { POLL_NS = 2000000 };

typedef struct linux_sampler {
    sampler base;
    sampled_events events;
    record_reader reader;
    sample_rings rings;
    swap_guard guard;
    struct rate_review {
        uint64_t exits, sampled; /* as of the last one */
        unsigned count;
    } reviews[MAX_SAMPLED_EVENTS];
    struct count_left_out {
        uint64_t sum, since; /* the second is the count when sampling was last switched off */
    } left_out[MAX_SAMPLED_EVENTS];
    bool cannot_look;
    hwtally_error error; /* from a visit to a thread */
} linux_sampler;

static bool watch_thread(const char *name, void *context)
{
    linux_sampler *s = context;
    uint64_t thread;
    if (!hwt_is_u64(name, 10, &thread))
        return true;
    s->base.sink.symbols.spaces.items->thread_count++;
    return rings_watch(&s->rings, (pid_t)thread, &s->error) == HWTALLY_OK;
}

typedef struct thread_reader {
    linux_sampler *sampler;
    size_t count;
} thread_reader;

static bool read_thread(const char *name, void *context)
{
    thread_reader *r = context;
    uint64_t thread;
    if (hwt_is_u64(name, 10, &thread))
        running_read_thread(&r->sampler->reader, r->sampler->base.subject.pid, (pid_t)thread);
    r->count++;
    return true;
}

static int watch_process(linux_sampler *s, pid_t pid, hwtally_error *err)
{
    space *process = spaces_add(&s->base.sink.symbols.spaces, (uint64_t)pid, 0);
    if (!process)
        return hwt_fail_no_memory(err);
    char folder[64];
    hwt_format(folder, sizeof folder, "/proc/%d/task", (int)pid);
    hwt_os_list_directory(folder, watch_thread, s);
    if (s->error.code)
        return hwt_pass_error(err, &s->error);
    if (s->rings.open_count == 0 || !process_is_running(pid))
        return fail_usage(err, "check the process id, with ps", "there is no process %d running",
                          (int)pid);
    rings_switch(&s->rings, true);
    /* The one thread that a new space starts with is spare, and keeps the space to the end. */
    thread_reader after = {s, 0};
    hwt_os_list_directory(folder, read_thread, &after);
    if (after.count >= process->thread_count) {
        s->base.gap = "a thread that started while sampling was being set up may have been missed";
        s->base.gap_remedy = "record again";
    }
    running_read_mappings(&s->base.sink.symbols, process);
    return HWTALLY_OK;
}

/*
 * A command inherits its events from the launcher, where they never run. So a change of their
 * period is for new threads alone, whose samples give it truly.
 */
static int begin(meter *base, size_t pass, hwtally_error *err)
{
    (void)pass;
    linux_sampler *s = (linux_sampler *)base;
    if (s->base.subject.kind != SUBJECT_COMMAND)
        return watch_process(s, s->base.subject.pid, err);
    int code = swap_guard_open(&s->guard, launcher_pid(0), &s->events.plan, err);
    return code ? code : rings_watch(&s->rings, launcher_pid(0), err);
}

static int attach(meter *base, pid_t child, hwtally_error *err)
{
    (void)err;
    ((linux_sampler *)base)->base.sink.launched_pid = (uint64_t)child;
    return HWTALLY_OK;
}

/*
 * Samples new threads more often while many end, and so lose half a period each. The period
 * varies, or threads that do the same work would all be sampled at the same points.
 */
static void review_rate(linux_sampler *s, size_t event)
{
    enum { EXITS_PER_REVIEW = 4, NOTABLE_PART = 16, SHORTEST_NS = 100000, RING_NS = 16000000 };
    thread_ends *ends = &s->reader.sources[event].ends;
    struct rate_review *last = &s->reviews[event];
    uint64_t exits = ends->exits - last->exits, usual = s->events.items[event].period;
    if (exits < EXITS_PER_REVIEW)
        return;
    uint64_t period = 2 * (ends->sampled - last->sampled) / exits / NOTABLE_PART;
    uint64_t shortest =
        (uint64_t)RING_NS * s->reader.sources[event].copy_size / s->events.ring_size;
    shortest = shortest > SHORTEST_NS ? shortest : SHORTEST_NS;
    period = period > shortest ? period : shortest;
    *last = (struct rate_review){ends->exits, ends->sampled, last->count + 1};
    period += period * (last->count * 37 % 64) / 128;
    ends->period = period < usual ? period : usual;
    rings_set_period(&s->rings, event, ends->period);
}

static bool poll_subject(meter *base)
{
    linux_sampler *s = (linux_sampler *)base;
    bool is_command = s->base.subject.kind == SUBJECT_COMMAND;
    s->cannot_look |= !running_look_at_waits(&s->reader);
    rings_drain(&s->rings);
    records_read_queued(&s->reader, false);
    for (size_t i = 0; is_command && i < s->events.asked_count; i++)
        if (s->events.items[i].is_clock && !s->reader.sources[i].period)
            review_rate(s, i);
    return is_command || process_is_running(s->base.subject.pid);
}

/* The events stay enabled, since they also bring the records of mappings, threads and waits. */
static void note_switch(meter *base, bool is_on)
{
    linux_sampler *s = (linux_sampler *)base;
    for (size_t i = 0; i < s->events.asked_count; i++) {
        uint64_t count = rings_read_totals(&s->rings, i).count;
        s->left_out[i].sum += is_on ? count - s->left_out[i].since : 0;
        s->left_out[i].since = count;
    }
    stretches_switch(&s->base.sink.kept, s->base.sink.arena, hwt_os_now());
}

static void warn(linux_sampler *s, size_t event, const char *format, ...) HWT_PRINTF(3, 4);
static void warn(linux_sampler *s, size_t event, const char *format, ...)
{
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    hwt_add_warning_from(s->base.sink.arena, &s->base.warnings,
                         s->events.asked_count > 1 ? s->base.events->items[event].name : NULL,
                         text);
}

static void tell_of_waits(linux_sampler *s)
{
    const wait_log *waits = &s->reader.waits;
    bool has_switch_stacks = s->events.count > s->events.asked_count;
    if (!has_switch_stacks)
        warn(
            s, waits->event,
            "every wait is timed, but an ordinary user gets no stack from the kernel when a thread "
            "blocks. %s. For every stack, run with sudo or set kernel.perf_event_paranoid=1",
            s->cannot_look ? "Nor may this user read the stacks of the process"
                           : "Blocked threads were looked at every 2 ms instead, which finds no "
                             "callers past a function that keeps a frame pointer");
    else if (waits->stackless_ns > waits->total_ns / 20)
        warn(s, waits->event,
             "%s of the waiting has no stack: the threads blocked too often for all to be kept, or "
             "before the recording began",
             hwt_percentage((double)waits->stackless_ns / (double)waits->total_ns, 0).number);
}

static void take_totals(linux_sampler *s, size_t index)
{
    const double least_coverage = 0.97;
    const sampled_event *e = &s->events.items[index];
    sample_source *source = &s->reader.sources[index];
    profile_event *event = sink_event(&s->base.sink, index);
    event_totals totals = rings_read_totals(&s->rings, index);
    bool ended_on = stretches_have(&s->base.sink.kept, UINT64_MAX);
    totals.count = (ended_on ? totals.count : s->left_out[index].since) - s->left_out[index].sum;
    /* A loss is reported only before the next record that fits, so one at the very end never is. */
    event->lost = s->events.counts_losses ? totals.lost : s->reader.lost;
    event->throttled = e->period == 1 ? 0 : s->reader.throttled;
    bool is_in_core = e->member->native.kind == HWT_PERF_CORE;
    event->is_precise = is_in_core ? !source->inexact_count : !e->is_clock;
    if (s->base.events->items[index].precision && !event->is_precise)
        warn(s, index,
             "the samples are not precise here, so despite :p they may land a few instructions "
             "late");
    event->counted =
        samples_part_of_count(e) && s->base.events->items[index].asked_modes ? 0 : totals.count;
    uint64_t added =
        event->lost || event->throttled || samples_part_of_count(e)
            ? 0
            : ends_add_rest(&source->ends, &s->base.sink, (uint16_t)index, totals.count);
    if (added > totals.count / 20)
        warn(s, index,
             "%s of the total came after the last samples of short threads and processes, and is "
             "charged to the stacks of those samples",
             hwt_percentage((double)added / (double)totals.count, 0).number);
    if (s->reader.waits.sink && index == s->reader.waits.event)
        event->counted += s->reader.waits.total_ns;
    if (!is_in_core || totals.coverage >= least_coverage || s->base.gap)
        return;
    warn(s, index,
         "it had a counter for %s of the time, and is scaled up from that; record fewer events",
         hwt_percentage(totals.coverage, 0).number);
    if (totals.coverage > 0)
        sink_scale(&s->base.sink, index, 1 / totals.coverage);
}

static int take(meter *base, const program *p, const run_end *end, hwtally_error *err)
{
    (void)err;
    linux_sampler *s = (linux_sampler *)base;
    s->base.has_left_processes = end->left_processes;
    rings_switch(&s->rings, false);
    uint64_t end_ns = hwt_os_now();
    rings_drain(&s->rings);
    records_read_queued(&s->reader, true);
    waits_finish(&s->reader.waits, end_ns);
    for (size_t i = 0; i < s->events.asked_count; i++)
        take_totals(s, i);
    if (s->reader.waits.sink)
        tell_of_waits(s);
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
    rings_close(&s->rings);
    swap_guard_close(&s->guard);
    records_free(&s->reader);
    images_close(&s->base.sink.symbols);
    sink_free(&s->base.sink);
    sampled_events_free(&s->events);
    free(s);
}

int sampler_open(meter **result, schedule *plan, const subject *what, const sampling *how,
                 hwtally_error *err)
{
    static const meter_ops ops = {.begin = begin,
                                  .attach = attach,
                                  .poll = poll_subject,
                                  .take = take,
                                  .note_switch = note_switch,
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
    s->base.base.poll_ns = POLL_NS;
    s->reader.sink = &s->base.sink;
    s->rings = (sample_rings){.events = &s->events, .reader = &s->reader};
    if (plan->request->options.database_path)
        return fail_usage(err, "leave out --db",
                          "an Apple event database cannot be sampled with on Linux");
    code = what->pid ? hwt_perf_check_owner(what->pid, err) : HWTALLY_OK;
    if (!code)
        code = sampled_events_plan(&s->events, &s->base, &s->reader, how, err);
    s->reader.waits.look_ns = POLL_NS;
    return code;
}
