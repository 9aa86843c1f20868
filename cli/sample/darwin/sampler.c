/* Sampling with kperf: a timer for time, and a counter's overflow for any other event. */
#include "sample/sampler.h"

#include "apple/kpc_plan.h"
#include "apple/machine.h"
#include "apple/recount.h"
#include "measure/darwin/trace.h"
#include "os/darwin.h"
#include "profile/table.h"
#include "sample/darwin/decoder.h"
#include "support/errors.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A process's mappings can be asked for only while it lives, so the trace is read often. */
enum { POLL_NS = 5000000, NS_PER_S = 1000000000 };

/* Turns -F into a period of cycles. Each sample stands for that period, whatever the real clock. */
#define NOMINAL_HZ UINT64_C(3000000000)

/* The oldest counters have 47 bits below the one that interrupts, and Intel's reload 31. */
#define LONGEST_PERIOD UINT64_C(0x7fffffff)

#define MISS_NS UINT64_C(250000000)

typedef struct darwin_sampler {
    sampler base;
    hwt_kpc_plan plan;
    hwt_lease_share share;
    bool has_lease;
    hwt_recount recount;
    decoder decoder;
    hwtally_error failure; /* of the trace or the counters, during the run */
} darwin_sampler;

static bool is_running(const darwin_sampler *s)
{
    hwt_recount_reading reading;
    int error = hwt_recount_read_process(&s->recount, s->base.subject.pid, &reading);
    return error ? error != ESRCH : !reading.has_exited;
}

static int begin(meter *base, size_t pass, hwtally_error *err)
{
    (void)pass;
    darwin_sampler *s = (darwin_sampler *)base;
    int code = trace_switch(true, err);
    if (code || s->base.subject.kind == SUBJECT_COMMAND)
        return code;
    if (!is_running(s))
        return fail_usage(err, "check the process id, with ps", "there is no process %d running",
                          (int)s->base.subject.pid);
    decoder_follow(&s->decoder, s->base.subject.pid, true);
    return HWTALLY_OK;
}

static int attach(meter *base, pid_t child, hwtally_error *err)
{
    (void)err;
    darwin_sampler *s = (darwin_sampler *)base;
    s->base.sink.launched_pid = (uint64_t)child;
    decoder_follow(&s->decoder, child, false);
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
    drain(s);
    return s->base.subject.kind == SUBJECT_COMMAND || is_running(s);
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
static void warn_of_unknown_code(darwin_sampler *s)
{
    hwt_arena *arena = s->base.sink.arena;
    hwt_strings *warnings = &s->base.warnings;
    uint64_t samples = arena->failed ? 0 : sum_of(&s->base.sink.builder.profile, 0).samples;
    if (s->decoder.too_late)
        hwt_strings_add_once(arena, warnings,
                             "some samples are " UNKNOWN_MODULE ": macOS tells what a process has "
                             "mapped only until its exit or exec");
    if (s->decoder.unloaded > 2 && s->decoder.unloaded > samples / 100)
        hwt_strings_add_once(arena, warnings,
                             "some samples are " UNKNOWN_MODULE ": their code was unloaded before "
                             "it could be looked up, as dyld's is while a program starts");
}

static int take(meter *base, const program *p, const run_end *end, hwtally_error *err)
{
    (void)p, (void)err;
    darwin_sampler *s = (darwin_sampler *)base;
    s->base.has_left_processes = end->left_processes;
    if (!s->failure.code)
        trace_switch(false, &s->failure);
    if (!s->failure.code)
        trace_drain(decoder_add, &s->decoder, &s->failure);
    if (!s->failure.code && s->has_lease)
        hwt_lease_check(&s->share, &s->failure);
    decoder_finish(&s->decoder);
    warn_of_unknown_code(s);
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

/* Misses are rare, but the cycles spent waiting for them are not. */
static bool is_rare(const char *name)
{
    static const char *const durations[] = {"CYCLE",    "UNIT_",  "STALL",      "PEND",
                                            "DURATION", "ACTIVE", "OUTSTANDING"};
    for (size_t i = 0; i < HWT_LENGTH(durations); i++)
        if (hwt_contains_fold(name, durations[i]))
            return false;
    return hwt_contains_fold(name, "MISS") || hwt_contains_fold(name, "MISP");
}

/* The kernel has no floor, and interrupts that come too fast hang the machine. These keep a core
 * that does nothing else to some 20,000 a second. */
static uint64_t shortest_period(const hwt_event *event)
{
    if (event->portable == HWT_TASK_CLOCK)
        return 100000;
    if (event->portable == HWT_CYCLES)
        return 200000;
    return is_rare(event->native) ? 20000 : 1000000;
}

static int choose_period(darwin_sampler *s, hwtally_error *err)
{
    profile_event *rate = sink_event(&s->base.sink, 0);
    const hwt_event *event = s->base.events->items;
    uint64_t per_second = event->portable == HWT_TASK_CLOCK ? NS_PER_S
                          : event->portable == HWT_CYCLES   ? NOMINAL_HZ
                                                            : 0;
    if (rate->frequency && !per_second)
        return fail_usage(err, "give a period, with -c",
                          "macOS cannot sample %.200s at a frequency", event->name);
    if (!rate->frequency && !rate->period) {
        rate->frequency = per_second ? DEFAULT_FREQUENCY : 0;
        rate->period = per_second ? 0 : 2 * shortest_period(event) + 3;
    }
    s->decoder.period = rate->period ? rate->period : per_second / rate->frequency;
    if (s->decoder.period < shortest_period(event) || s->decoder.period > LONGEST_PERIOD) {
        hwt_set_error(err, HWTALLY_ERR_LIMIT, 0, "", "a period of %" PRIu64 " is too %s for %.200s",
                      s->decoder.period,
                      s->decoder.period > LONGEST_PERIOD ? "long" : "short to be safe",
                      event->name);
        hwt_set_remedy(err, "give -c from %" PRIu64 " to %" PRIu64, shortest_period(event),
                       LONGEST_PERIOD);
        return HWTALLY_ERR_LIMIT;
    }
    /* Cycles come at no fixed rate, so the period is what is true. */
    if (event->portable == HWT_CYCLES) {
        rate->period = s->decoder.period;
        rate->frequency = 0;
    }
    return HWTALLY_OK;
}

static int plan_event(darwin_sampler *s, hwtally_options options, hwtally_error *err)
{
    hwt_event *event = s->base.events->items;
    options.backend = HWTALLY_BACKEND_KPC;
    options.flags &= ~(uint32_t)HWTALLY_ALLOW_MISSING;
    event->is_sampled = true;
    int code = HWTALLY_OK;
    if (event->portable != HWT_TASK_CLOCK)
        code = hwt_kpc_plan_make(&s->plan, s->base.events, &options, err);
    else if (hwt_event_accepts_modes(event, HWT_BOTH_MODES))
        hwt_event_take(event, HWTALLY_BACKEND_SYSTEM, "kperf timer", HWT_BOTH_MODES);
    if (code || event->backend)
        return code;
    hwt_event_leave_unsupported(event, "macOS cannot sample this",
                                "sample task-clock, or an event of the CPU");
    code = hwt_pass_error(err, &event->why_not);
    if (code == HWTALLY_ERR_PERMISSION)
        return hwt_fail(err, code, "run with sudo", "macOS lets only root sample other processes");
    hwt_prefix_cause(err, event->name);
    return code;
}

static int start(darwin_sampler *s, hwtally_error *err)
{
    bool is_timed = !s->plan.request.counters;
    int code = trace_open(
        (trace_setup){.takes_stacks = true, .timer_ns = is_timed ? s->decoder.period : 0}, err);
    if (code || is_timed)
        return code;
    s->plan.request.overflow = (hwt_kpc_overflow){s->decoder.period, TRACE_ACTION};
    code = hwt_kpc_plan_start(&s->plan, &s->share, err);
    s->has_lease = !code;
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
    darwin_sampler *s = calloc(1, sizeof *s);
    if (!s)
        return hwt_fail_no_memory(err);
    *result = &s->base.base;
    int code = sampler_start(&s->base, &ops, plan, what, how, err);
    if (code)
        return code;
    s->base.base.poll_ns = POLL_NS;
    s->decoder.sink = &s->base.sink;
    if (how->unwinds_dwarf)
        return fail_usage(err, "leave it out: code for macOS keeps its frame pointers",
                          "--unwind dwarf is for Linux");
    hwt_apple_is_arm(&s->decoder.has_link_register);
    code = hwt_recount_probe(&s->recount, true, err);
    s->decoder.tick_numerator = s->recount.tick_numerator;
    s->decoder.tick_denominator = s->recount.tick_denominator;
    s->decoder.miss_ticks =
        hwt_scale(MISS_NS, s->recount.tick_denominator, s->recount.tick_numerator);
    if (!code)
        code = plan_event(s, plan->request->options, err);
    if (!code)
        code = choose_period(s, err);
    return code ? code : start(s, err);
}
