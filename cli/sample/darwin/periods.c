#include "sample/darwin/periods.h"

#include "support/errors.h"

#include <inttypes.h>

enum { NS_PER_S = 1000000000 };

/* Turns -F into a period of cycles. Each sample stands for that period, whatever the real clock. */
#define NOMINAL_HZ UINT64_C(3000000000)

/* The oldest counters have 47 bits below the one that interrupts, and Intel's reload 31. */
#define LONGEST_PERIOD UINT64_C(0x7fffffff)

typedef struct period_limits {
    uint64_t per_second; /* how much of the event a second on a CPU has; 0 if that varies */
    uint64_t shortest, usual;
} period_limits;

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

/* This goes by the native name, so that events that share a counter get one period. */
static bool is_cycles(const hwt_event *event)
{
    return hwt_same_text(event->native, "CORE_ACTIVE_CYCLE") ||
           hwt_same_text(event->native, "CPU_CLK_UNHALTED.THREAD_P") ||
           hwt_same_text(event->native, "CPU_CLK_UNHALTED.CORE_P");
}

/* The timer, and each counter in use. */
static uint64_t count_sources(const hwt_event_list *events)
{
    uint64_t sources = 0;
    for (size_t i = 0; i < events->count; i++)
        sources |= is_timed(&events->items[i]) ? 1 : UINT64_C(2) << events->items[i].counter;
    return (uint64_t)__builtin_popcountll(sources);
}

/*
 * At its shortest period, an event interrupts a core that does nothing else some 20,000 times a
 * second. Several together are kept to twice that.
 */
static period_limits limits_of(const hwt_event *event, uint64_t sources)
{
    uint64_t per_second = is_timed(event) ? NS_PER_S : is_cycles(event) ? NOMINAL_HZ : 0;
    uint64_t alone = is_timed(event)          ? 100000
                     : is_cycles(event)       ? 200000
                     : is_rare(event->native) ? 20000
                                              : 1000000;
    uint64_t shortest = sources > 2 ? alone * sources / 2 : alone;
    uint64_t usual = per_second ? per_second / DEFAULT_FREQUENCY
                                : (shortest > 2 * alone ? shortest : 2 * alone) + 3;
    return (period_limits){per_second, shortest, usual};
}

static int fail_period(const hwt_event *event, uint64_t period, period_limits limits,
                       uint64_t sources, hwtally_error *err)
{
    hwt_set_error(err, HWTALLY_ERR_LIMIT, 0, "", "a period of %" PRIu64 " is too %s for %.200s%s",
                  period, period > LONGEST_PERIOD ? "long" : "short to be safe", event->name,
                  sources > 2 && period < limits.shortest ? " beside so many events" : "");
    hwt_set_remedy(err, "give -c from %" PRIu64 " to %" PRIu64, limits.shortest, LONGEST_PERIOD);
    return HWTALLY_ERR_LIMIT;
}

static void warn_of_usual_period(sampler *s, const hwtally_error *why, uint64_t period)
{
    char text[sizeof why->cause + 64];
    hwt_format(text, sizeof text, "%s, which was sampled once in %" PRIu64, why->cause, period);
    hwt_strings_add(s->sink.arena, &s->warnings, text);
}

int choose_periods(sampler *s, const sampling *how, traced_event *traced, hwtally_error *err)
{
    uint64_t sources = count_sources(s->events);
    bool is_applied = !how->period && !how->frequency;
    hwtally_error why = {0};
    for (size_t i = 0; i < s->events->count; i++) {
        const hwt_event *event = &s->events->items[i];
        period_limits limits = limits_of(event, sources);
        uint64_t asked = how->frequency ? limits.per_second / how->frequency : how->period;
        bool fits = asked >= limits.shortest && asked <= LONGEST_PERIOD;
        is_applied |= fits;
        traced[i].period = fits ? asked : limits.usual;
        if (asked && !fits) {
            fail_period(event, asked, limits, sources, &why);
            warn_of_usual_period(s, &why, limits.usual);
        }
        /* Cycles come at no fixed rate, so their period is what is true. */
        bool has_frequency = is_timed(event) && !(fits && how->period);
        profile_event *rate = sink_event(&s->sink, i);
        rate->frequency = !has_frequency ? 0 : fits ? how->frequency : DEFAULT_FREQUENCY;
        rate->period = has_frequency ? 0 : traced[i].period;
    }
    if (is_applied)
        return HWTALLY_OK;
    return why.code
               ? hwt_pass_error(err, &why)
               : fail_usage(err, "give a period, with -c",
                            "macOS cannot sample %.200s at a frequency", s->events->items->name);
}
