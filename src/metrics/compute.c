/* Computing metrics, and the status of each. */
#include "base/sized.h"
#include "events/names.h"
#include "metrics/metrics.h"
#include "results/compare.h"

#include <math.h>
#include <string.h>

static bool depends_on_mode(const hwt_tally *tally)
{
    hwt_portable_id id = hwt_portable_of_name(tally->name);
    return !hwt_portable_is_system(id) || id == HWT_TASK_CLOCK || id == HWT_ENERGY;
}

/* Copies name without its modifier, which follows a colon or, as in cpu/event=0x3c/u, a slash. */
static void copy_base(char base[HWT_MAX_EVENT_NAME + 1], const char *name)
{
    size_t length = strlen(name), end = length;
    while (end > 0 && strchr("ukUK", name[end - 1]))
        end--;
    if (end > 0 && (name[end - 1] == ':' || name[end - 1] == '/'))
        length = end - (name[end - 1] == ':');
    hwt_copy_part(base, HWT_MAX_EVENT_NAME + 1, name, length);
}

static bool are_one_event(const hwt_tally *a, const hwt_tally *b)
{
    char a_base[HWT_MAX_EVENT_NAME + 1], b_base[HWT_MAX_EVENT_NAME + 1];
    copy_base(a_base, a->name);
    copy_base(b_base, b->name);
    return hwt_same_event_name(a_base, b_base);
}

void hwt_add_input_status(hwt_input_status *inputs, const hwt_tally *tally)
{
    hwtally_value *combined = &inputs->combined;
    if (!inputs->has_input)
        combined->status = HWTALLY_EXACT;
    inputs->has_input = true;
    if (!tally || (tally->status == HWTALLY_UNAVAILABLE && !tally->reason)) {
        hwt_value_degrade(combined, HWTALLY_UNAVAILABLE, "one of its events was not counted",
                          "count every event that hwtally_metrics_events names");
        return;
    }
    hwt_value_degrade(combined, tally->status, tally->reason, tally->remedy);
    if (inputs->pass && tally->pass && tally->pass != inputs->pass)
        hwt_value_degrade(
            combined, HWTALLY_ESTIMATED, "its events were counted in different passes",
            inputs->was_planned ? "they do not fit the counters together: use fewer or, if Linux's "
                                  "NMI watchdog is on, run `sudo sysctl kernel.nmi_watchdog=0`"
                                : "put them in {braces}, or ask for the metric with -M");
    inputs->pass = tally->pass ? tally->pass : inputs->pass;
    if (tally->status == HWTALLY_UNAVAILABLE || !depends_on_mode(tally))
        return;
    if (!inputs->first_with_modes)
        inputs->first_with_modes = tally;
    inputs->has_other_modes |= tally->modes != inputs->first_with_modes->modes;
    inputs->has_other_event |= !are_one_event(tally, inputs->first_with_modes);
    /* One event in two modes, as in cycles:k/cycles, is mixed on purpose. */
    if (inputs->has_other_modes && inputs->has_other_event)
        hwt_value_degrade(combined, HWTALLY_ESTIMATED, "its events cover different processor modes",
                          "give them the same modifier, as in instructions:u");
}

void hwt_finish_metric(hwtally_metric *metric, hwt_input_status *inputs, double value)
{
    hwtally_value *combined = &inputs->combined;
    if (!inputs->has_input)
        combined->status = HWTALLY_EXACT;
    if (isnan(value))
        hwt_value_degrade(combined, HWTALLY_UNAVAILABLE, HWT_DIVIDES_BY_ZERO,
                          "measure more work, or check the formula");
    if (isinf(value))
        hwt_value_degrade(combined, HWTALLY_UNAVAILABLE, "the formula overflows",
                          "keep every step of it below 1e308");
    metric->status = combined->status;
    metric->value = combined->status == HWTALLY_UNAVAILABLE ? NAN : value;
    metric->reason = combined->reason;
    metric->remedy = combined->remedy;
}

/* Adds the metrics that the needed ones use. Those are always earlier, so one sweep finds all. */
static void mark_needed(const hwtally_metrics *metrics, bool is_needed[HWT_MAX_METRICS])
{
    for (size_t m = metrics->count; m-- > 0;) {
        const hwt_formula *formula = &metrics->items[m].formula;
        for (size_t i = 0; is_needed[m] && i < formula->count; i++)
            if (formula->steps[i].operation == HWT_PUSH_METRIC)
                is_needed[formula->steps[i].index] = true;
    }
}

void hwt_metrics_mark_inputs(const hwtally_metrics *metrics, size_t family, bool *is_used)
{
    bool is_needed[HWT_MAX_METRICS] = {0};
    for (size_t m = 0; m < metrics->count; m++)
        is_needed[m] = metrics->items[m].family == family;
    mark_needed(metrics, is_needed);
    for (size_t m = 0; m < metrics->count; m++) {
        const hwt_formula *formula = &metrics->items[m].formula;
        for (size_t i = 0; is_needed[m] && i < formula->count; i++) {
            hwt_operation operation = formula->steps[i].operation;
            if (operation == HWT_PUSH_EVENT || operation == HWT_PUSH_EFFICIENCY)
                is_used[formula->steps[i].index] = true;
        }
    }
}

typedef struct evaluation {
    const hwtally_metrics *metrics;
    const hwt_measurement *measurement;
    hwt_input_status inputs;
    double values[HWT_MAX_METRICS];
} evaluation;

static double read_step(void *context, const hwt_step *step)
{
    evaluation *e = context;
    if (step->operation == HWT_PUSH_METRIC)
        return e->values[step->index];
    const hwt_tally *tally =
        hwt_find_tally(e->measurement, e->metrics->events.items[step->index].name);
    const hwt_tally *first_with_modes = e->inputs.first_with_modes;
    if (step->operation == HWT_PUSH_EVENT) {
        hwt_add_input_status(&e->inputs, tally);
        /* A benchmark chooses its own number of turns, so its totals say nothing. */
        return tally ? hwt_tally_value(tally) / hwt_work_of(e->measurement, NULL) : NAN;
    }
    /* An efficiency share is much the same in any mode, so its modes need not match the others'. */
    e->inputs.first_with_modes = NULL;
    hwt_add_input_status(&e->inputs, tally);
    e->inputs.first_with_modes = first_with_modes;
    if (!tally || !tally->divisor)
        return NAN;
    if (tally->has_core_split)
        return tally->sum ? (double)tally->efficiency_sum / (double)tally->sum : 0;
    hwt_value_degrade(&e->inputs.combined, HWTALLY_ESTIMATED,
                      "the kinds of core were not told apart, so performance cores are assumed",
                      "on a Mac, use `hwtally stat` on a command that starts no others");
    return 0;
}

hwtally_metric hwt_metric_of(const hwtally_metrics *metrics, size_t index,
                             const hwt_measurement *measurement)
{
    evaluation e = {
        .metrics = metrics, .measurement = measurement, .inputs = {.was_planned = true}};
    bool is_needed[HWT_MAX_METRICS] = {0};
    is_needed[index] = true;
    mark_needed(metrics, is_needed);
    for (size_t m = 0; m <= index; m++) {
        const hwt_metric *metric = &metrics->items[m];
        if (is_needed[m] && metric->shown.reason) {
            hwt_add_input_status(&e.inputs, hwt_find_tally(measurement, "cycles"));
            hwt_value_degrade(&e.inputs.combined, HWTALLY_UNAVAILABLE, metric->shown.reason,
                              metric->shown.remedy);
        } else if (is_needed[m]) {
            e.values[m] = hwt_formula_value(&metric->formula, read_step, &e);
        }
    }
    hwtally_metric result = metrics->items[index].shown;
    hwt_finish_metric(&result, &e.inputs, e.values[index]);
    return result;
}

void hwt_add_metric(hwt_arena *arena, hwt_measurement *measurement, const hwtally_metric *metric)
{
    if (hwt_find_metric(measurement, metric->name))
        return;
    hwtally_metric *all =
        hwt_arena_grow(arena, measurement->metrics, measurement->metric_count, sizeof *all);
    if (!all)
        return;
    measurement->metrics = all;
    hwtally_metric copy = *metric;
    const char **texts[] = {&copy.name, &copy.formula, &copy.reason, &copy.remedy};
    for (size_t i = 0; i < HWT_LENGTH(texts); i++)
        *texts[i] = hwt_arena_share(arena, *texts[i]);
    if (!arena->failed)
        all[measurement->metric_count++] = copy;
}

int hwtally_metrics_compute(const hwtally_metrics *metrics, size_t index,
                            const hwtally_counters *counters, const hwtally_value *values,
                            hwtally_metric *metric, hwtally_error *err)
{
    if (!counters || !values || index >= hwtally_metrics_count(metrics))
        return hwt_fail(err, HWTALLY_ERR_ARGUMENT,
                        "pass a handle, its values, and an index below hwtally_metrics_count",
                        "hwtally_metrics_compute was given NULL, or there is no metric %zu", index);
    hwt_tally tallies[HWTALLY_MAX_EVENTS];
    hwt_measurement measurement = {.events = tallies, .event_count = hwtally_event_count(counters)};
    for (size_t i = 0; i < measurement.event_count; i++) {
        hwtally_event_info info = {.size = sizeof info};
        hwtally_describe(counters, i, &info, NULL);
        tallies[i] = (hwt_tally){.name = info.name};
        hwt_tally_set(&tallies[i], &values[i]);
    }
    size_t item = 0;
    while (metrics->items[item].is_hidden || index-- > 0)
        item++;
    hwtally_metric result = hwt_metric_of(metrics, item, &measurement);
    return hwt_sized_export(metric, &result, sizeof result, "hwtally_metric", err);
}
