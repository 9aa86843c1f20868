#include "results/compare.h"

#include "events/names.h"
#include "simulated/protocol.h"
#include "stats/shift.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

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

typedef struct side {
    const hwt_measurement *measurement;
    const hwt_tally *tally;
    double *values; /* of the runs that were measured */
    size_t count;
    double mean;
    bool has_zero;
} side;

static bool collect_runs(side *s)
{
    s->values = calloc(sample_size(s->tally) + 1, sizeof *s->values);
    for (size_t run = 0; s->values && run < sample_size(s->tally); run++) {
        double value = sample_at(s->measurement, s->tally, run);
        if (isnan(value))
            continue;
        s->values[s->count++] = value;
        s->mean += (value - s->mean) / (double)s->count;
        s->has_zero |= value == 0;
    }
    return s->values;
}

hwt_estimate hwt_typical_value(const hwt_measurement *measurement, const hwt_tally *tally)
{
    side s = {.measurement = measurement, .tally = tally};
    if (tally->divisor)
        collect_runs(&s);
    hwt_estimate median = hwt_median_of(s.values, s.count);
    free(s.values);
    return median;
}

bool hwt_is_steady(const hwt_tally *tally)
{
    uint64_t lowest = UINT64_MAX, highest = 0;
    for (size_t run = 0; tally->runs && run < tally->run_count; run++) {
        uint64_t count = tally->runs[run];
        lowest = count < lowest ? count : lowest;
        highest = count > highest && count != HWT_NO_COUNT ? count : highest;
    }
    return highest <= lowest || highest - lowest <= highest / 10000;
}

bool hwt_may_vary(const hwt_measurement *measurement)
{
    return measurement->variation & (HWT_USES_THREADS | HWT_USES_RANDOMNESS | HWT_POLLS_CLOCK);
}

/* Values are compared as logarithms or, if any is 0, as differences over the baseline's mean. */
typedef struct scale {
    bool is_linear;
    double mean;
} scale;

static double to_scale(scale s, double value)
{
    return s.is_linear ? value : log(value);
}

static double change_of(scale s, double shift)
{
    if (!s.is_linear)
        return expm1(shift);
    if (shift == 0 || isnan(shift))
        return shift;
    return s.mean > 0 ? fmax(shift / s.mean, -1) : INFINITY;
}

/*
 * Any of the others could beat the true best by luck. They share a chance of 5%, so a ranking calls
 * the true best worse at most one time in twenty.
 */
static double tail_for(size_t ranked_count)
{
    return ranked_count > 3 ? 2 * HWT_TAIL / (double)(ranked_count - 1) : HWT_TAIL;
}

size_t hwt_pairs_needed(size_t ranked_count)
{
    return (size_t)ceil(-log2(tail_for(ranked_count)));
}

/* Sets *is_range if the interval is only the range of a few simulated runs. */
static bool estimate_change(side *a, side *b, const hwt_compare_options *how, hwt_comparison *c,
                            bool *is_range)
{
    bool is_paired = how->is_paired;
    if (!collect_runs(a) || !collect_runs(b))
        return false;
    const scale s = {a->has_zero || b->has_zero, a->mean};
    for (size_t i = 0; i < a->count; i++)
        a->values[i] = to_scale(s, a->values[i]);
    for (size_t i = 0; i < b->count; i++)
        b->values[i] = to_scale(s, b->values[i]);
    hwt_estimate shift, range = {NAN, NAN, NAN};
    if (!hwt_unpaired_shift(a->values, a->count, b->values, b->count, &shift))
        return false;
    if (a->tally->status == HWTALLY_SIMULATED && b->tally->status == HWTALLY_SIMULATED &&
        a->count && b->count && hwt_is_steady(a->tally) && hwt_is_steady(b->tally)) {
        range.low = b->values[0] - a->values[a->count - 1];
        range.high = b->values[b->count - 1] - a->values[0];
    }
    for (size_t run = 0; is_paired && run < sample_size(a->tally) && run < sample_size(b->tally);
         run++) {
        a->values[c->pairs] = to_scale(s, sample_at(b->measurement, b->tally, run)) -
                              to_scale(s, sample_at(a->measurement, a->tally, run));
        c->pairs += isnan(a->values[c->pairs]) ? 0 : 1;
    }
    if (is_paired && !hwt_paired_shift(a->values, c->pairs, tail_for(how->ranked_count), &shift))
        return false;
    *is_range = isnan(shift.low) && !isnan(range.low) && c->pairs < hwt_pairs_needed(0);
    if (!isnan(shift.low))
        range = shift;
    c->change = (hwt_estimate){change_of(s, shift.value), change_of(s, range.low),
                               change_of(s, range.high)};
    return true;
}

/* An event that name= has renamed is known only by its native name. */
static hwt_portable_id portable_of_tally(const hwt_tally *tally)
{
    hwt_portable_id id = hwt_portable_of_name(tally->name);
    return id || !tally->native ? id : hwt_portable_of_name(tally->native);
}

/* Whether the event follows the machine's load and clock rate, which vary over time. */
static bool drifts(const hwt_tally *tally)
{
    static const char *const keywords[] = {"cycle", "clk", "clock", "stall", "slot", "bubble"};
    for (size_t i = 0; i < HWT_LENGTH(keywords); i++)
        if (hwt_contains_fold(tally->name, keywords[i]) ||
            (tally->native && hwt_contains_fold(tally->native, keywords[i])))
            return true;
    hwt_portable_id id = portable_of_tally(tally);
    return tally->unit == HWT_UNIT_NS || tally->unit == HWT_UNIT_NJ || id == HWT_CONTEXT_SWITCHES ||
           id == HWT_CPU_MIGRATIONS;
}

/*
 * In lockstep, a command that has more threads or waits more spends more on being stopped. The
 * interval then reaches to the change that would be left without that, if it is notable.
 */
static void allow_for_stops(hwt_comparison *c, const side *a, const side *b, double threshold)
{
    const double notable = 0.005, largest_share = 0.99;
    double in_a = a->measurement->stop_share, in_b = b->measurement->stop_share;
    double whole = fmax(1, fmax(in_a, in_b) / largest_share);
    double factor = (whole - in_b) / (whole - in_a);
    if (fabs(factor - 1) < notable)
        return;
    hwt_verdict verdict = hwt_verdict_of(c->change, threshold);
    double *end = factor < 1 ? &c->change.low : &c->change.high;
    *end = (1 + *end) * factor - 1;
    if (hwt_verdict_of(c->change, threshold) != verdict)
        c->reason = "one command has more threads or waits more, so being stopped for each turn "
                    "costs it more. Give a longer --slice, or leave out --lockstep";
}

#define NOT_INTERLEAVED(option)                                                                    \
    "the runs were not interleaved, so the machine's drift can pass for a change. For a verdict, " \
    "give both programs to `hwtally compare " option "OLD NEW`"

static void set_verdict(hwt_arena *arena, hwt_comparison *c, side *a, side *b,
                        const hwt_compare_options *how)
{
    const hwt_tally *worse =
        hwt_status_is_worse(a->tally->status, b->tally->status) ? a->tally : b->tally;
    c->status = worse->status;
    bool is_instructions = portable_of_tally(a->tally) == HWT_INSTRUCTIONS, is_range;
    const char *why_not = how->why_incomparable || is_instructions ? how->why_incomparable
                                                                   : how->why_only_instructions;
    c->reason = why_not ? why_not : worse->reason;
    if (why_not || c->status == HWTALLY_UNAVAILABLE || c->status == HWTALLY_PARTIAL)
        return;
    if (!estimate_change(a, b, how, c, &is_range)) {
        arena->failed = true;
        return;
    }
    if (drifts(a->tally) || (is_instructions && a->tally->modes != HWTALLY_MODE_USER))
        allow_for_stops(c, a, b, how->threshold);
    if (!how->is_paired && drifts(a->tally)) {
        c->change.low = c->change.high = NAN;
        c->reason = a->measurement->kind == HWT_BENCHMARK ? NOT_INTERLEAVED("--benchmarks ")
                    : a->measurement->kind == HWT_REGION  ? NOT_INTERLEAVED("--regions ")
                                                          : NOT_INTERLEAVED("");
    } else if (is_range && (hwt_may_vary(a->measurement) || hwt_may_vary(b->measurement))) {
        c->reason = "the program uses threads, randomness or the clock, so its counts may not "
                    "repeat, and there were too few runs to tell. `compare --simulate` with no -r "
                    "finds out, and so do files saved with `stat -r 4`";
        if (fabs(c->change.value) > how->threshold)
            c->change.low = c->change.high = NAN;
    } else if (isnan(c->change.low)) {
        c->reason = how->is_paired ? "there were too few runs: an interval takes 6 pairs"
                                   : "there were too few runs: an interval takes 4 on each side";
    }
    c->verdict = hwt_verdict_of(c->change, how->threshold);
    if (is_range && (a->count == 1 || b->count == 1) && c->change.low * c->change.high > 0 &&
        fabs(c->change.value) > how->threshold)
        c->reason =
            "one run cannot show that counts repeat, and they do not if the work depends on "
            "the time or the process id. `stat -r 2` finds out";
}

/* Appends a comparison with no change yet; NULL if memory ran out. One side may have no tally. */
static hwt_comparison *add_comparison(hwt_results *results, const side *a, const side *b,
                                      const hwt_compare_options *how)
{
    hwt_arena *arena = &results->arena;
    const hwt_tally *tally = a->tally ? a->tally : b->tally;
    hwt_comparison c = {
        .baseline = hwt_arena_copy(arena, how->baseline_name),
        .candidate = hwt_arena_copy(arena, how->candidate_name),
        .event = hwt_arena_copy(arena, tally->name),
        .unit = tally->unit,
        .baseline_value = a->tally ? hwt_typical_value(a->measurement, a->tally).value : NAN,
        .candidate_value = b->tally ? hwt_typical_value(b->measurement, b->tally).value : NAN,
        .change = {NAN, NAN, NAN}};
    hwt_comparison *all =
        hwt_arena_grow(arena, results->comparisons, results->comparison_count, sizeof c);
    if (arena->failed)
        return NULL;
    results->comparisons = all;
    all[results->comparison_count] = c;
    return &all[results->comparison_count++];
}

void hwt_compare(hwt_results *results, const hwt_measurement *baseline,
                 const hwt_measurement *candidate, const hwt_compare_options *how)
{
    for (size_t i = 0; i < baseline->event_count; i++) {
        side a = {.measurement = baseline, .tally = &baseline->events[i]};
        side b = {.measurement = candidate, .tally = hwt_find_tally(candidate, a.tally->name)};
        if (!b.tally || hwt_find_tally(baseline, a.tally->name) != a.tally)
            continue;
        hwt_comparison *c = add_comparison(results, &a, &b, how);
        if (!c)
            return;
        set_verdict(&results->arena, c, &a, &b, how);
        free(a.values);
        free(b.values);
        c->reason = hwt_arena_copy(&results->arena, c->reason);
    }
}

void hwt_compare_unmatched(hwt_results *results, const hwt_measurement *baseline,
                           const hwt_measurement *candidate, const hwt_compare_options *how)
{
    for (size_t s = 0; s < 2; s++) {
        side sides[] = {{.measurement = baseline}, {.measurement = candidate}};
        for (size_t i = 0; i < sides[s].measurement->event_count; i++) {
            sides[s].tally = &sides[s].measurement->events[i];
            if (hwt_find_tally(sides[!s].measurement, sides[s].tally->name))
                continue;
            hwt_comparison *c = add_comparison(results, &sides[0], &sides[1], how);
            if (c)
                c->reason = s ? "it is only in the new results" : "it is only in the old results";
        }
    }
}

const char *hwt_why_incomparable(const hwt_measurement *measurement)
{
    if (measurement->timed_out)
        return "a run timed out";
    if (measurement->interrupted)
        return "the measurement was interrupted";
    if (measurement->is_removed)
        return "the compiler removed the benchmark";
    return measurement->has_failed || hwt_first_failed_run(measurement) >= 0
               ? "a run of the command failed"
               : NULL;
}

bool hwt_is_diff(const hwt_results *results)
{
    for (size_t i = 0; i < results->measurements.count; i++)
        if (results->measurements.items[i].is_old)
            return true;
    return results->added.count + results->gone.count > 0;
}

bool hwt_compares_regions(const hwt_results *results)
{
    unsigned kinds = 0;
    for (size_t i = 0; i < results->measurements.count; i++)
        kinds |= 1U << results->measurements.items[i].kind;
    bool has_parts = kinds & (1U << HWT_REGION | 1U << HWT_BENCHMARK);
    return has_parts && (kinds & 1U << HWT_COMMAND) && results->has_seed &&
           results->comparison_count > 0;
}

bool hwt_is_compared_command(const hwt_results *results, const hwt_measurement *measurement)
{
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
