#include "sample/sampler.h"

#include "profile/table.h"
#include "sample/source_hashes.h"
#include "text/quantity.h"

int sampler_start(sampler *s, const meter_ops *ops, schedule *plan, const subject *what,
                  const sampling *how, hwtally_error *err)
{
    s->base.ops = ops;
    s->base.holds_child = what->kind == SUBJECT_COMMAND;
    s->subject = *what;
    s->events = &plan->passes[0].events;
    if (!sink_open(&s->sink, how->arena, s->events->count, how->keeps_time_order))
        return hwt_fail_no_memory(err);
    s->sink.launched_command = how->command;
    if (what->starts_off)
        stretches_switch(&s->sink.kept, how->arena, 0);
    for (size_t i = 0; i < s->events->count; i++)
        *sink_event(&s->sink, i) =
            (profile_event){.frequency = how->frequency, .period = how->period, .unwind = "fp"};
    return HWTALLY_OK;
}

/* Each CPU, and each of a few threads, may hold back most of a period. */
static bool differs_from_count(const sampler *s, size_t index)
{
    enum { PERIODS_ALLOWED = 8, PARTS = 10 };
    uint64_t counted = sink_event(&s->sink, index)->counted;
    profile_sum sum = sum_of(&s->sink.builder.profile, index);
    uint64_t gap = counted > sum.value ? counted - sum.value : sum.value - counted;
    return counted && sum.value && gap > counted / PARTS &&
           (double)gap > (double)PERIODS_ALLOWED * (double)sum.value / sum.effective_samples;
}

static bool lacks_kernel_time(const hwt_event *event)
{
    return event->unit == HWT_UNIT_NS && event->modes == HWTALLY_MODE_USER;
}

static void check_sum(sampler *s, size_t index, hwt_strings *warnings)
{
    const hwt_event *event = &s->events->items[index];
    const profile_event *sampled = sink_event(&s->sink, index);
    if (!differs_from_count(s, index))
        return;
    double sum = (double)sum_of(&s->sink.builder.profile, index).value;
    char text[640];
    hwt_format(text, sizeof text, "the samples of %.200s add up to %s, but %s was counted. %s",
               event->name, hwt_brief_quantity(sum, event->unit).number,
               hwt_brief_quantity((double)sampled->counted, event->unit).number,
               sum > (double)sampled->counted || sampled->lost || sampled->throttled
                   ? "Take the shares with care"
               : lacks_kernel_time(event)
                   ? "The rest is mostly time in the kernel; to sample that too, run with sudo"
                   : "Threads shorter than the period can escape sampling, and so can code that "
                     "holds interrupts off; sample more often, with -F or -c");
    hwt_strings_add(s->sink.arena, warnings, text);
}

static hwtally_value value_of(const sampler *s, size_t index)
{
    const profile_event *event = sink_event(&s->sink, index);
    uint64_t total = sum_of(&s->sink.builder.profile, index).value;
    hwtally_value value = hwt_event_value(&s->events->items[index], total);
    if (event->period != 1)
        hwt_value_degrade(&value, HWTALLY_ESTIMATED, "it is the sum of the samples",
                          "`hwtally stat` counts exactly");
    if (s->gap)
        hwt_value_degrade(&value, HWTALLY_PARTIAL, s->gap, s->gap_remedy);
    if (event->lost || event->throttled)
        hwt_value_degrade(&value, HWTALLY_PARTIAL,
                          event->lost ? "samples were lost, which may skew the shares"
                                      : "the kernel held sampling back, which may skew the shares",
                          "sample less often, with -F or -c");
    if (total < event->counted && !lacks_kernel_time(&s->events->items[index]) &&
        differs_from_count(s, index))
        hwt_value_degrade(&value, HWTALLY_PARTIAL, "the samples do not cover all that was counted",
                          "sample more often, with -F or -c");
    if (s->has_left_processes)
        hwt_value_degrade(&value, HWTALLY_PARTIAL, LEFT_PROCESSES_REASON, LEFT_PROCESSES_REMEDY);
    /* With every event a sample, none is a true count of 0. */
    if (total == 0 && s->gap)
        hwt_value_degrade(&value, HWTALLY_UNAVAILABLE, s->gap, s->gap_remedy);
    else if (total == 0 && (event->period != 1 || s->events->count == 1))
        hwt_value_degrade(&value, HWTALLY_UNAVAILABLE, "no sample was taken",
                          event->period == 1
                              ? "the event never happened; choose another with -e"
                              : "run for longer, or sample more often, with -F or -c");
    return value;
}

void sampler_values(const meter *m, span since, size_t part, hwtally_value *values,
                    meter_part *description)
{
    (void)since, (void)part, (void)description;
    const sampler *s = (const sampler *)m;
    for (size_t i = 0; i < s->events->count && !s->sink.arena->failed; i++)
        values[i] = value_of(s, i);
}

hwt_profile *sampler_finish(meter *m, hwt_strings *warnings)
{
    sampler *s = (sampler *)m;
    for (size_t i = 0; i < s->warnings.count; i++)
        hwt_strings_add(s->sink.arena, warnings, s->warnings.items[i]);
    for (size_t i = 0; i < s->events->count && !s->sink.arena->failed; i++)
        check_sum(s, i, warnings);
    hwt_profile *p = sink_finish(&s->sink, name_module, warnings);
    for (size_t i = p ? p->sample_count : 0; i-- > 0;)
        p->samples[i].time_ns -= p->samples[0].time_ns;
    return p && add_source_hashes(p, NULL) ? p : NULL;
}
