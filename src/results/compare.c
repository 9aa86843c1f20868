#include "results/compare.h"

#include "events/names.h"
#include "stats/shift.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A count of 0 stands far below every other. Ratios out there are read back as 0 or infinity. */
#define LOG_OF_ZERO (-1000.0)

const char *hwt_verdict_name(hwt_verdict verdict)
{
    static const char *const names[] = {"inconclusive", "same", "better", "worse"};
    return names[verdict];
}

/* A rounding error must not carry a change of exactly 1% past a threshold of 1%. */
hwt_verdict hwt_verdict_of(hwt_estimate change, double threshold)
{
    threshold += 1e-12;
    if (change.low > 0 && change.value > threshold)
        return HWT_WORSE;
    if (change.high < 0 && change.value < -threshold)
        return HWT_BETTER;
    return change.low >= -threshold && change.high <= threshold ? HWT_SAME : HWT_INCONCLUSIVE;
}

double hwt_work_of(const hwt_measurement *m, const char **unit)
{
    uint64_t work = m->items ? m->items : m->bytes ? m->bytes : m->calls;
    if (unit)
        *unit = m->items ? "item" : m->bytes ? "byte" : "call";
    return m->kind == HWT_BENCHMARK && work ? (double)work : 1;
}

static size_t sample_size(const hwt_tally *tally)
{
    return tally->runs ? tally->run_count : 1;
}

/* NaN for a run that was not measured. */
static double sample_at(const hwt_measurement *m, const hwt_tally *tally, size_t run)
{
    double count = !tally->runs                       ? hwt_tally_value(tally)
                   : tally->runs[run] == HWT_NO_COUNT ? NAN
                                                      : (double)tally->runs[run];
    return count / hwt_work_of(m, NULL);
}

hwt_estimate hwt_typical_value(const hwt_measurement *measurement, const hwt_tally *tally)
{
    double *values = tally->divisor ? calloc(sample_size(tally) + 1, sizeof *values) : NULL;
    size_t count = 0;
    for (size_t run = 0; values && run < sample_size(tally); run++) {
        values[count] = sample_at(measurement, tally, run);
        count += isnan(values[count]) ? 0 : 1;
    }
    hwt_estimate median = hwt_median_of(values, count);
    free(values);
    return median;
}

typedef struct side {
    const hwt_measurement *measurement;
    const hwt_tally *tally;
    double *logs;
    size_t count;
} side;

static double log_at(const side *s, size_t run)
{
    double value = sample_at(s->measurement, s->tally, run);
    return value == 0 ? LOG_OF_ZERO : log(value);
}

static bool estimate_shift(side *a, side *b, bool is_paired, hwt_estimate *shift, uint64_t *pairs)
{
    side *sides[] = {a, b};
    for (size_t i = 0; i < HWT_LENGTH(sides); i++) {
        side *s = sides[i];
        s->logs = calloc(sample_size(s->tally) + 1, sizeof *s->logs);
        for (size_t run = 0; s->logs && run < sample_size(s->tally); run++) {
            s->logs[s->count] = log_at(s, run);
            s->count += isnan(s->logs[s->count]) ? 0 : 1;
        }
    }
    if (!a->logs || !b->logs || !hwt_unpaired_shift(a->logs, a->count, b->logs, b->count, shift))
        return false;
    /* A simulator has no noise of the kind that needs many runs: its range is all there is. */
    bool is_simulated =
        a->tally->status == HWTALLY_SIMULATED && b->tally->status == HWTALLY_SIMULATED;
    hwt_estimate range = {0, b->logs[0] - a->logs[a->count - 1],
                          b->logs[b->count - 1] - a->logs[0]};
    for (size_t run = 0; is_paired && run < sample_size(a->tally) && run < sample_size(b->tally);
         run++) {
        a->logs[*pairs] = log_at(b, run) - log_at(a, run);
        *pairs += isnan(a->logs[*pairs]) ? 0 : 1;
    }
    if (is_paired && !hwt_paired_shift(a->logs, *pairs, shift))
        return false;
    if (is_simulated && isnan(shift->low))
        *shift = (hwt_estimate){shift->value, range.low, range.high};
    return true;
}

static double change_of(double shift)
{
    return shift > -LOG_OF_ZERO / 4 ? INFINITY : shift < LOG_OF_ZERO / 4 ? -1 : expm1(shift);
}

/* These follow the machine's load and clock, which differ from one sitting to the next. */
static bool drifts(const hwt_tally *tally)
{
    hwt_portable_id id = hwt_portable_of_name(tally->name);
    return strcmp(tally->unit, "ns") == 0 || strcmp(tally->unit, "nJ") == 0 ||
           id == HWT_CONTEXT_SWITCHES || id == HWT_CPU_MIGRATIONS ||
           hwt_contains_fold(tally->name, "cycle") || hwt_contains_fold(tally->name, "stall") ||
           hwt_contains_fold(tally->name, "clk") || hwt_contains_fold(tally->name, "slots");
}

static void judge(hwt_arena *arena, hwt_comparison *c, side *a, side *b, const hwt_comparing *how)
{
    const hwt_tally *worse =
        hwt_status_is_worse(a->tally->status, b->tally->status) ? a->tally : b->tally;
    c->status = worse->status;
    c->reason = how->fault ? how->fault : worse->reason;
    if (how->fault || c->status == HWTALLY_UNAVAILABLE || c->status == HWTALLY_PARTIAL)
        return;
    hwt_estimate shift;
    if (!estimate_shift(a, b, how->is_paired, &shift, &c->pairs)) {
        arena->failed = true;
        return;
    }
    c->change = (hwt_estimate){change_of(shift.value), change_of(shift.low), change_of(shift.high)};
    if (!how->is_paired && drifts(a->tally)) {
        c->change.low = c->change.high = NAN;
        c->reason = "the runs were not interleaved, so the machine's drift can pass for a change";
    } else if (isnan(shift.low)) {
        c->reason = how->is_paired ? "there were too few runs: an interval takes 6 pairs"
                                   : "there were too few runs: an interval takes 4 on each side";
    }
    c->verdict = hwt_verdict_of(c->change, how->threshold);
}

void hwt_compare(hwt_results *results, const hwt_measurement *baseline,
                 const hwt_measurement *candidate, const hwt_comparing *how)
{
    hwt_arena *arena = &results->arena;
    const char *baseline_name = hwt_arena_copy(arena, how->baseline_name);
    const char *candidate_name = hwt_arena_copy(arena, how->candidate_name);
    for (size_t i = 0; i < baseline->event_count; i++) {
        side a = {.measurement = baseline, .tally = &baseline->events[i]};
        side b = {.measurement = candidate, .tally = hwt_find_tally(candidate, a.tally->name)};
        if (!b.tally || hwt_find_tally(baseline, a.tally->name) != a.tally)
            continue;
        hwt_comparison c = {.baseline = baseline_name,
                            .candidate = candidate_name,
                            .event = hwt_arena_copy(arena, a.tally->name),
                            .unit = a.tally->unit,
                            .baseline_value = hwt_typical_value(baseline, a.tally).value,
                            .candidate_value = hwt_typical_value(candidate, b.tally).value,
                            .change = {NAN, NAN, NAN}};
        judge(arena, &c, &a, &b, how);
        free(a.logs);
        free(b.logs);
        c.reason = hwt_arena_copy(arena, c.reason);
        hwt_comparison *all =
            hwt_arena_grow(arena, results->comparisons, results->comparison_count, sizeof c);
        if (arena->failed)
            return;
        results->comparisons = all;
        all[results->comparison_count++] = c;
    }
}

const char *hwt_fault_of(const hwt_measurement *measurement)
{
    if (measurement->timed_out)
        return "a run timed out";
    if (measurement->interrupted)
        return "the measurement was interrupted";
    if (measurement->is_removed)
        return "the compiler removed the benchmark";
    return hwt_first_failed_run(measurement) >= 0 ? "a run of the command failed" : NULL;
}

bool hwt_is_diff(const hwt_results *results)
{
    for (size_t i = 0; i < results->measurements.count; i++)
        if (results->measurements.items[i].is_old)
            return true;
    return results->added.count + results->gone.count > 0;
}

bool hwt_is_shown_by_comparisons(const hwt_results *results, const hwt_measurement *measurement)
{
    if (hwt_is_diff(results))
        return true;
    for (size_t i = 0; measurement->kind == HWT_COMMAND && i < results->comparison_count; i++) {
        const hwt_comparison *c = &results->comparisons[i];
        if (strcmp(c->baseline, measurement->name) == 0 ||
            strcmp(c->candidate, measurement->name) == 0)
            return true;
    }
    return false;
}

bool hwt_comparison_is_blank(const hwt_comparison *comparison)
{
    return isnan(comparison->baseline_value) && isnan(comparison->candidate_value);
}
