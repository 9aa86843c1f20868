/* Sampling with kperf: a timer for time, and a counter's overflow for any other event. */
#include "sample/sampler.h"

#include "apple/kpc_plan.h"
#include "apple/machine.h"
#include "apple/recount.h"
#include "measure/darwin/trace.h"
#include "os/darwin.h"
#include "process/darwin/xnu.h"
#include "profile/table.h"
#include "sample/darwin/periods.h"
#include "support/errors.h"
#include "text/quantity.h"

#include <errno.h>
#include <stdlib.h>

/* A process's mappings can be asked for only while it lives, so the trace is read often. */
enum { POLL_NS = 5000000 };

#define MISS_NS UINT64_C(250000000)

typedef struct darwin_sampler {
    sampler base;
    hwt_kpc_plan plan;
    hwt_lease_share share;
    bool has_lease;
    hwt_recount recount;
    hwt_recount_reading before; /* of a running process, as sampling began */
    decoder decoder;
    hwtally_error failure; /* of the trace or the counters, during the run */
} darwin_sampler;

/* The reading has no levels if it failed. */
static bool is_running(const darwin_sampler *s, hwt_recount_reading *reading)
{
    int error = hwt_recount_read_process(&s->recount, s->base.subject.pid, reading);
    if (error)
        reading->level_count = 0;
    return error ? error != ESRCH : !reading->has_exited;
}

static int begin(meter *base, size_t pass, hwtally_error *err)
{
    (void)pass;
    darwin_sampler *s = (darwin_sampler *)base;
    int code = trace_switch(true, err);
    if (code || s->base.subject.kind == SUBJECT_COMMAND)
        return code;
    if (!is_running(s, &s->before))
        return fail_usage(err, "check the process id, with ps", "there is no process %d running",
                          (int)s->base.subject.pid);
    tree_follow(&s->decoder.tree, s->base.subject.pid, true, darwin_ticks());
    return HWTALLY_OK;
}

static int attach(meter *base, pid_t child, hwtally_error *err)
{
    (void)err;
    darwin_sampler *s = (darwin_sampler *)base;
    s->base.sink.launched_pid = (uint64_t)child;
    tree_follow(&s->decoder.tree, child, false, darwin_ticks());
    return HWTALLY_OK;
}

static void drain(darwin_sampler *s)
{
    uint64_t lost = sink_event(&s->base.sink, 0)->lost;
    if (!s->failure.code)
        trace_drain(decoder_add, &s->decoder, &s->failure);
    /* Before macOS 26.4, a buffer that fills while it is being read stops the trace. */
    if (!s->failure.code && sink_event(&s->base.sink, 0)->lost > lost)
        trace_switch(true, &s->failure);
}

static bool poll_subject(meter *base)
{
    darwin_sampler *s = (darwin_sampler *)base;
    hwt_recount_reading reading;
    drain(s);
    return s->base.subject.kind == SUBJECT_COMMAND || is_running(s, &reading);
}

/* The trace stays on, since it also brings the births of threads and their execs. */
static void note_switch(meter *base, bool is_on)
{
    (void)is_on;
    darwin_sampler *s = (darwin_sampler *)base;
    stretches_switch(&s->base.sink.kept, s->base.sink.arena,
                     hwt_recount_ns(&s->recount, darwin_ticks()));
}

/* The counters go first: with no action behind them, their overflows would still interrupt. */
static void stop(darwin_sampler *s)
{
    hwtally_error err;
    if (s->has_lease && hwt_lease_leave(&s->share, &err))
        complain(&err);
    s->has_lease = false;
    int error = trace_close();
    if (error) {
        hwt_fail_errno(&err, HWTALLY_ERR_SYSTEM, error, "run `sudo hwtally doctor --reset`",
                       "the kernel's trace could not be switched off");
        complain(&err);
    }
}

/* A sample or two of every process is in dyld, before it unmaps its own file. */
static void warn_of_unknown_code(darwin_sampler *s, uint64_t samples)
{
    hwt_arena *arena = s->base.sink.arena;
    hwt_strings *warnings = &s->base.warnings;
    if (s->decoder.too_late)
        hwt_strings_add_once(arena, warnings,
                             "some samples are " UNKNOWN_MODULE ": macOS tells what a process has "
                             "mapped only until its exit or exec");
    if (s->decoder.unloaded > 2 && s->decoder.unloaded > samples / 100)
        hwt_strings_add_once(arena, warnings,
                             "some samples are " UNKNOWN_MODULE ": their code was unloaded before "
                             "it could be looked up, as dyld's is while a program starts");
}

static void warn_of_waits(darwin_sampler *s, uint64_t total_ns)
{
    hwt_strings_add_once(
        s->base.sink.arena, &s->base.warnings,
        "wall-time leaves out waits of under 50 us, which macOS is not asked to log");
    if (s->decoder.stackless_ns <= total_ns / 100)
        return;
    char text[300];
    hwt_format(text, sizeof text,
               "%s of wall-time is in waits with no stack, shown as " WAITING_MODULE
               ". They lasted "
               "until their thread or the recording ended, and macOS gives such a stack only "
               "after 0.2 to 0.8 s",
               hwt_percentage((double)s->decoder.stackless_ns / (double)total_ns, 0).number);
    hwt_strings_add_once(s->base.sink.arena, &s->base.warnings, text);
}

static void warn_of_slower_cores(darwin_sampler *s)
{
    const decoder *d = &s->decoder;
    if (s->base.events->count < 2 || !s->recount.has_levels ||
        d->fastest_cycles >= d->cycles - d->cycles / 10)
        return;
    char text[200];
    hwt_format(
        text, sizeof text,
        "%s of the cycles ran on slower cores, so a function's ratios may mix kinds of core. "
        "Top-down shares hold only for the fastest",
        hwt_percentage(1 - (double)d->fastest_cycles / (double)d->cycles, 0).number);
    hwt_strings_add(s->base.sink.arena, &s->base.warnings, text);
}

/* A capture can fail, as when two overflows coincide. */
static void judge_precision(darwin_sampler *s, size_t index, uint64_t samples)
{
    const hwt_event *event = &s->base.events->items[index];
    uint64_t exact = s->decoder.events[index].exact_samples;
    bool is_precise = exact && exact >= samples - samples / 10;
    sink_event(&s->base.sink, index)->is_precise = is_precise;
    if (is_precise || !samples || !event->precision)
        return;
    char text[400];
    hwt_format(text, sizeof text,
               "despite :p, the CPU captured the address of only %s of the samples of %.200s",
               hwt_percentage((double)exact / (double)samples, 0).number, event->name);
    hwt_strings_add(s->base.sink.arena, &s->base.warnings, text);
}

/* A running process's threads have counts from before, but the kernel keeps its own CPU time. */
static uint64_t counted_total(const darwin_sampler *s, const traced_event *event,
                              bool have_all_exited)
{
    if (s->decoder.has_lost || s->failure.code || s->base.sink.kept.count)
        return 0;
    if (event->has_waits || (s->base.subject.kind == SUBJECT_COMMAND && have_all_exited))
        return event->counted;
    if (event->counter != BY_TIMER || !s->before.level_count || s->decoder.tree.process_count > 1)
        return 0;
    hwt_recount_reading now;
    is_running(s, &now);
    return now.level_count ? hwt_recount_count(&s->recount, HWT_TASK_CLOCK, &s->before, &now) : 0;
}

static void sum_up(darwin_sampler *s, uint64_t end_ticks)
{
    bool have_all_exited = decoder_finish(&s->decoder, end_ticks);
    uint64_t samples = 0;
    for (size_t i = 0; i < s->base.events->count && !s->base.sink.arena->failed; i++) {
        const traced_event *event = &s->decoder.events[i];
        profile_sum sum = sum_of(&s->base.sink.builder.profile, i);
        sink_event(&s->base.sink, i)->counted = counted_total(s, event, have_all_exited);
        judge_precision(s, i, sum.samples);
        if (event->has_waits)
            warn_of_waits(s, sum.value);
        samples += sum.samples;
    }
    warn_of_unknown_code(s, samples);
    warn_of_slower_cores(s);
}

static int take(meter *base, const program *p, const run_end *end, hwtally_error *err)
{
    (void)p, (void)err;
    darwin_sampler *s = (darwin_sampler *)base;
    s->base.has_left_processes = end->left_processes;
    if (!s->failure.code)
        trace_switch(false, &s->failure);
    uint64_t end_ticks = darwin_ticks();
    if (!s->failure.code)
        trace_drain(decoder_add, &s->decoder, &s->failure);
    if (!s->failure.code && s->has_lease)
        hwt_lease_check(&s->share, &s->failure);
    sum_up(s, end_ticks);
    if (s->failure.code) {
        s->base.gap = s->failure.cause;
        s->base.gap_remedy = s->failure.remedy;
    }
    /* Naming takes a while, and the machine should not be interrupted meanwhile. */
    stop(s);
    return HWTALLY_OK;
}

static void close_sampler(meter *base)
{
    darwin_sampler *s = (darwin_sampler *)base;
    stop(s);
    hwt_kpc_plan_free(&s->plan);
    decoder_free(&s->decoder);
    sink_free(&s->base.sink);
    free(s);
}

static void take_timed(hwt_event *event)
{
    if (event->precision)
        hwt_event_leave_unsupported(event, "a timer's sample has no instruction that caused it",
                                    "leave out :p");
    else if (hwt_event_accepts_modes(event, HWT_BOTH_MODES))
        hwt_event_take(event, HWTALLY_BACKEND_SYSTEM, "kperf timer", HWT_BOTH_MODES);
}

static int refuse(hwt_event *event, hwtally_error *err)
{
    hwt_event_leave_unsupported(event, "macOS cannot sample this",
                                "sample task-clock, wall-time or an event of the CPU");
    int code = hwt_pass_error(err, &event->why_not);
    if (code == HWTALLY_ERR_PERMISSION)
        return hwt_fail(err, code, "run with sudo", "macOS lets only root sample other processes");
    hwt_prefix_cause(err, event->name);
    return code;
}

/* What sudo would not mend is reported first. */
static int plan_events(darwin_sampler *s, hwtally_options options, hwtally_error *err)
{
    hwt_event_list *events = s->base.events;
    options.backend = HWTALLY_BACKEND_KPC;
    options.flags &= ~(uint32_t)HWTALLY_ALLOW_MISSING;
    for (size_t i = 0; i < events->count; i++) {
        events->items[i].is_sampled = true;
        if (is_timed(&events->items[i]))
            take_timed(&events->items[i]);
    }
    int code = hwt_kpc_plan_make(&s->plan, events, &options, err);
    hwt_event *left = NULL;
    for (size_t i = 0; i < events->count; i++)
        if (!events->items[i].backend && (!left || left->why_not.code == HWTALLY_ERR_PERMISSION))
            left = &events->items[i];
    return code || !left ? code : refuse(left, err);
}

static int start(darwin_sampler *s, hwtally_error *err)
{
    const hwt_event_list *events = s->base.events;
    traced_event *traced = s->decoder.events;
    hwt_lease_request *lease = &s->plan.request;
    stack_setup setup = {.has_counters = lease->counters != 0};
    for (size_t i = 0; i < events->count; i++) {
        traced[i].counter = BY_TIMER;
        traced[i].has_waits = is_wall_time(&events->items[i]);
        setup.has_waits |= traced[i].has_waits;
        if (is_timed(&events->items[i]))
            setup.timer_ns = traced[i].period;
        else
            lease->overflow.periods[s->plan.counter_of[i] - (int)lease->fixed_count] =
                traced[i].period;
    }
    int code = trace_open_for_stacks(setup, err);
    if (code || !setup.has_counters)
        return code;
    lease->overflow.action = ACTION_OF_OTHERS;
    code = hwt_kpc_plan_start(&s->plan, &s->share, err);
    s->has_lease = !code;
    for (size_t i = 0; i < events->count && !code; i++)
        if (!is_timed(&events->items[i]))
            traced[i].counter = s->share.slots[s->plan.counter_of[i]];
    return code;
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
    darwin_sampler *s = calloc(1, sizeof *s);
    if (!s)
        return hwt_fail_no_memory(err);
    *result = &s->base.base;
    int code = sampler_start(&s->base, &ops, plan, what, how, err);
    if (code)
        return code;
    s->base.base.poll_ns = POLL_NS;
    traced_event *traced = hwt_arena_array(how->arena, s->base.events->count, sizeof *traced);
    if (!traced)
        return hwt_fail_no_memory(err);
    s->decoder = decoder_start(&s->base.sink, traced);
    if (how->unwind == UNWIND_DWARF)
        return fail_usage(err, "leave it out: code for macOS keeps its frame pointers",
                          "--unwind dwarf is for Linux");
    hwt_apple_is_arm(&s->decoder.finder.has_link_register);
    code = hwt_recount_probe(&s->recount, true, err);
    s->decoder.tick_numerator = s->recount.tick_numerator;
    s->decoder.tick_denominator = s->recount.tick_denominator;
    s->decoder.finder.miss_ticks =
        hwt_scale(MISS_NS, s->recount.tick_denominator, s->recount.tick_numerator);
    if (!code)
        code = plan_events(s, plan->request->options, err);
    if (!code)
        code = choose_periods(&s->base, how, traced, err);
    return code ? code : start(s, err);
}
