#include "metrics/derived.h"

#include "events/names.h"
#include "metrics/metrics.h"
#include "metrics/recipes.h"
#include "results/compare.h"
#include "results/cores.h"

#include <hwtally/regions.h>

#include <math.h>
#include <stdlib.h>

const hwt_tally *hwt_primary_tally(const hwt_measurement *measurement)
{
    static const hwt_portable_id preferred[] = {HWT_WALL_TIME, HWT_TASK_CLOCK, HWT_CYCLES,
                                                HWT_INSTRUCTIONS};
    for (size_t p = 0; p <= HWT_LENGTH(preferred); p++) {
        for (size_t i = 0; i < measurement->event_count; i++) {
            const hwt_tally *tally = &measurement->events[i];
            if (tally->divisor &&
                (p == HWT_LENGTH(preferred) || hwt_portable_of_name(tally->name) == preferred[p]))
                return tally;
        }
    }
    return NULL;
}

static void add_derived(hwt_arena *arena, hwt_measurement *m, const char *name,
                        const hwt_tally *input, const char *formula, double value)
{
    const hwt_metric_label *label = hwt_metric_label_of(name);
    hwtally_metric metric = {
        .name = name, .formula = formula, .unit = label->unit, .description = label->description};
    hwt_input_status inputs = {0};
    hwt_add_input_status(&inputs, input);
    hwt_finish_metric(&metric, &inputs, isfinite(value) ? value : NAN);
    hwt_add_metric(arena, m, &metric);
}

static double value_in(const hwt_measurement *row, const hwt_tally *like)
{
    const hwt_tally *tally = hwt_find_tally(row, like->name);
    return tally && tally->divisor ? hwt_tally_value(tally) : 0;
}

static void add_imbalance(hwt_arena *arena, hwt_measurement *m, const char *name,
                          const hwt_measurements *rows)
{
    const hwt_tally *primary = hwt_primary_tally(m);
    if (!primary || rows->count < 2)
        return;
    double sum = 0, largest = 0;
    for (size_t i = 0; i < rows->count; i++) {
        double value = value_in(&rows->items[i], primary);
        sum += value;
        largest = fmax(largest, value);
    }
    char formula[2 * HWT_MAX_EVENT_NAME + 32];
    hwt_format(formula, sizeof formula, "largest %s/mean %s - 1", primary->name, primary->name);
    add_derived(arena, m, name, primary, formula, largest * (double)rows->count / sum - 1);
}

typedef struct time_interval {
    double start, length;
} time_interval;

static int earliest_first(const void *left, const void *right)
{
    const time_interval *a = left, *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

/*
 * Returns the ns in which any thread was in the region, or NaN. Each thread's time is treated as
 * one interval from its first call. Hosts' clocks differ, so merged sources are assumed to start
 * together.
 */
static double time_in_region(hwt_arena *arena, const hwt_measurement *m, const hwt_tally *wall)
{
    const hwt_measurements *rows = &m->threads;
    if (rows->count == 0 || rows->count != m->thread_count)
        return NAN;
    time_interval *intervals = calloc(rows->count, sizeof *intervals);
    arena->failed |= !intervals;
    if (!intervals)
        return NAN;
    for (size_t i = 0; i < rows->count; i++)
        intervals[i] = (time_interval){m->sources.count > 1 ? 0 : (double)rows->items[i].start_ns,
                                       value_in(&rows->items[i], wall)};
    qsort(intervals, rows->count, sizeof *intervals, earliest_first);
    double total = 0, covered_to = 0;
    for (size_t i = 0; i < rows->count; i++) {
        double end = intervals[i].start + intervals[i].length;
        total += fmax(0, end - fmax(covered_to, intervals[i].start));
        covered_to = fmax(covered_to, end);
    }
    free(intervals);
    return total;
}

/* Whether each thread's time is one interval, and all were timed by one clock. */
static bool has_known_overlap(const hwt_measurement *m)
{
    for (size_t i = 0; i < m->threads.count; i++)
        if (m->threads.items[i].calls != 1)
            return false;
    return m->sources.count <= 1;
}

static void add_joint_rate(hwt_arena *arena, hwt_measurement *m, const hwt_tally *wall)
{
    double ns = time_in_region(arena, m, wall);
    if (isnan(ns))
        return;
    hwtally_value combined = hwt_tally_get(wall);
    if (!has_known_overlap(m))
        hwt_value_degrade(&combined, HWTALLY_ESTIMATED,
                          "how far the threads' calls overlapped is not known",
                          "use items/s/thread, or mark one region around all the threads");
    hwt_tally input = *wall;
    hwt_tally_set(&input, &combined);
    add_derived(arena, m, "items/s", &input, NULL, (double)m->items / (ns / 1e9));
}

static void add_rates(hwt_arena *arena, hwt_measurement *m)
{
    const hwt_tally *wall = hwt_find_tally(m, "wall-time");
    if (!wall || !wall->divisor)
        return;
    double seconds = hwt_tally_value(wall) / 1e9;
    if (m->items && m->thread_count > 1)
        add_joint_rate(arena, m, wall);
    if (m->items)
        add_derived(arena, m, m->thread_count > 1 ? "items/s/thread" : "items/s", wall, NULL,
                    (double)m->items / seconds);
    if (m->bytes)
        add_derived(arena, m, "bytes/s", wall, NULL, (double)m->bytes / seconds);
}

const hwt_tally *hwt_tally_by_core(const hwt_measurement *measurement)
{
    const hwt_tally *best = NULL;
    for (size_t i = 0; i < measurement->event_count; i++) {
        const hwt_tally *tally = &measurement->events[i];
        if (tally->divisor && (tally->has_core_split || hwt_tally_cores(tally)) && tally->sum &&
            (!best || hwt_portable_of_name(tally->name) == HWT_CYCLES))
            best = tally;
    }
    return best;
}

/* If the only kinds are performance and efficiency cores, the e-cores share alone is added. */
static void add_core_shares(hwt_arena *arena, hwt_measurement *m)
{
    const hwt_tally *best = hwt_tally_by_core(m);
    if (!best)
        return;
    char text[HWT_MAX_EVENT_NAME + 32];
    const hwt_core_sums *cores = hwt_tally_cores(best);
    for (size_t i = 0; cores && (cores->count > 2 || !best->has_core_split) && i < cores->count;
         i++) {
        hwt_format(text, sizeof text, "%s-cores", cores->kinds[i].name);
        const hwt_metric_label *label = hwt_metric_label_of(text);
        if (label)
            add_derived(arena, m, label->name, best, NULL,
                        (double)cores->kinds[i].sum / (double)best->sum);
    }
    hwt_format(text, sizeof text, "efficiency(%s)", best->name);
    if (best->has_core_split)
        add_derived(arena, m, "e-cores", best, text,
                    (double)best->efficiency_sum / (double)best->sum);
}

/*
 * Whether the marks' own cost exceeds a tenth of the region's count. A region counts about half of
 * its own two marks, and all of the marks inside it.
 */
static bool is_too_short(const hwt_measurement *region, uint64_t inner_calls)
{
    double half_pairs = (double)region->calls + 2 * (double)inner_calls;
    for (size_t i = 0; i < region->event_count; i++) {
        const hwt_tally *tally = &region->events[i];
        hwt_portable_id id = hwt_portable_of_name(tally->name);
        /* Waiting for a CPU lengthens wall time, so CPU time is checked too. */
        if (tally->divisor &&
            half_pairs * (double)tally->empty_cost > hwt_tally_value(tally) / 10 &&
            (id == HWT_INSTRUCTIONS || id == HWT_TASK_CLOCK || tally == hwt_primary_tally(region)))
            return true;
    }
    return false;
}

static void flag_short_regions(hwt_measurements *all)
{
    /* By depth: the calls of the regions, at that depth and below, since the last one above it. */
    uint64_t calls_below[HWTALLY_MAX_REGION_DEPTH + 2] = {0};
    for (size_t i = all->count; i-- > 0;) {
        hwt_measurement *region = &all->items[i];
        size_t depth = region->path.count;
        if (region->kind != HWT_REGION || depth > HWTALLY_MAX_REGION_DEPTH)
            continue;
        region->is_too_short = is_too_short(region, calls_below[depth + 1]);
        calls_below[depth] += region->calls + calls_below[depth + 1];
        calls_below[depth + 1] = 0;
    }
}

/* Returns m's tallies with medians for values, so that one slow run does not move the rates. */
static hwt_tally *medians_of(hwt_arena *arena, const hwt_measurement *m)
{
    hwt_tally *medians = hwt_arena_array(arena, m->event_count, sizeof *medians);
    for (size_t i = 0; medians && i < m->event_count; i++) {
        double median = hwt_typical_value(m, &m->events[i]).value * hwt_work_of(m, NULL);
        medians[i] = m->events[i];
        if (m->events[i].runs && !isnan(median)) {
            medians[i].sum = (hwt_u128)round(2 * median);
            medians[i].divisor = 2;
        }
    }
    return medians ? medians : m->events;
}

void hwt_derive_metrics(hwt_results *results)
{
    hwt_arena *arena = &results->arena;
    for (size_t i = 0; i < results->measurements.count && !arena->failed; i++) {
        hwt_measurement *m = &results->measurements.items[i];
        if (m->kind == HWT_PROFILE || (m->kind == HWT_COMMAND && m->sources.count == 0))
            continue;
        hwt_tally *means = m->events;
        if (m->kind == HWT_BENCHMARK)
            m->events = medians_of(arena, m);
        hwt_add_ratios(arena, m);
        add_rates(arena, m);
        m->events = means;
        add_imbalance(arena, m, "imbalance", &m->threads);
        /* A benchmark chooses its own number of turns, so its totals say nothing of balance. */
        if (m->kind != HWT_BENCHMARK)
            add_imbalance(arena, m, "rank-imbalance", &m->sources);
        add_core_shares(arena, m);
        if (m->thread_count > m->threads.count && m->threads.count > 0)
            hwt_strings_add_once(
                arena, &results->warnings,
                "a region lists only its first 1,024 threads, and its imbalance is "
                "between those; its totals cover them all");
    }
    flag_short_regions(&results->measurements);
}
