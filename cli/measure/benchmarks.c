#include "measure/benchmarks.h"

#include "profile/intern.h"
#include "results/compare.h"
#include "results/merge.h"

#include <math.h>
#include <string.h>

void benchmarks_add(benchmark_reports *all, hwt_results *report, size_t run)
{
    benchmark_report *items = hwt_arena_grow(&all->arena, all->items, all->count, sizeof *items);
    if (!items) {
        hwt_arena_free(&report->arena);
        return;
    }
    all->items = items;
    items[all->count++] = (benchmark_report){*report, run};
}

static void start_without_runs(hwt_arena *arena, hwt_measurement *m)
{
    hwt_tally *events = hwt_arena_array(arena, m->event_count, sizeof *events);
    for (size_t i = 0; events && i < m->event_count; i++)
        events[i] = (hwt_tally){
            .name = m->events[i].name, .native = m->events[i].native, .unit = m->events[i].unit};
    m->events = events;
    m->run_count = 0;
}

static void pad_to(hwt_arena *arena, hwt_measurement *m, size_t run_count)
{
    static const hwtally_value absent = {.reason = "a run of the command did not report this",
                                         .remedy = "run the same benchmarks and events each time"};
    for (hwt_tally *tally = m->events; tally && tally < m->events + m->event_count; tally++)
        while (tally->run_count < run_count && !arena->failed)
            hwt_tally_add_run(arena, tally, &absent);
    m->run_count = run_count;
}

/* Each process chose its own number of turns, so the median is scaled to the first one's work. */
static void add_medians(hwt_arena *arena, hwt_measurement *sum, const hwt_measurement *m)
{
    for (hwt_tally *tally = sum->events; tally && tally < sum->events + sum->event_count; tally++) {
        const hwt_tally *own = hwt_find_tally(m, tally->name);
        if (!own)
            continue;
        hwtally_value value = hwt_tally_get(own);
        double median = hwt_typical_value(m, own).value * hwt_work_of(sum, NULL);
        value.count = median < 0x1p63 ? (uint64_t)llround(median) : 0;
        value.has_core_split = false;
        hwt_tally_add_run(arena, tally, &value);
    }
    sum->is_removed |= m->is_removed;
}

static void keep_comparisons(hwt_results *results, const hwt_results *report)
{
    for (size_t i = 0; i < report->comparison_count; i++) {
        hwt_comparison *all = hwt_arena_grow(&results->arena, results->comparisons,
                                             results->comparison_count, sizeof *all);
        if (!all)
            return;
        results->comparisons = all;
        all[results->comparison_count++] = report->comparisons[i];
    }
}

static void add_benchmark(hwt_results *results, interner *names, const hwt_measurement *m,
                          size_t run, bool takes_medians)
{
    hwt_arena *arena = &results->arena;
    size_t known = names->count, index = intern(names, arena, m->name, strlen(m->name));
    if (arena->failed ||
        (index == known && !hwt_measurements_add(arena, &results->measurements, NULL)))
        return;
    hwt_measurement *sum = &results->measurements.items[index];
    if (index == known) {
        *sum = *m;
        sum->metrics = NULL;
        sum->metric_count = 0;
        if (takes_medians)
            start_without_runs(arena, sum);
    } else if (!takes_medians || sum->run_count > run) {
        char text[400];
        hwt_format(text, sizeof text,
                   "the command ran two benchmarks named '%.200s', and only the first is kept",
                   m->name);
        hwt_add_warning_from(arena, &results->warnings, NULL, text);
        hwt_mark_partial(arena, sum, "another benchmark of this name was left out",
                         "give each benchmark a name of its own, or repeat the program with -r");
        return;
    }
    if (!takes_medians || arena->failed)
        return;
    pad_to(arena, sum, run);
    add_medians(arena, sum, m);
    pad_to(arena, sum, run + 1);
}

void benchmarks_finish(const benchmark_reports *all, size_t run_count, hwt_results *results)
{
    interner names = {0};
    results->arena.failed |= all->arena.failed;
    for (const benchmark_report *report = all->items; report && report < all->items + all->count;
         report++) {
        const hwt_measurements *own = &report->results.measurements;
        for (size_t i = 0; i < own->count && !results->arena.failed; i++)
            if (own->items[i].kind == HWT_BENCHMARK && (!run_count || report->run < run_count))
                add_benchmark(results, &names, &own->items[i], report->run, run_count > 0);
        if (!run_count)
            keep_comparisons(results, &report->results);
    }
    for (size_t i = 0; run_count && i < names.count && !results->arena.failed; i++)
        pad_to(&results->arena, &results->measurements.items[i], run_count);
    interner_free(&names);
}

void benchmarks_free(benchmark_reports *all)
{
    for (size_t i = 0; i < all->count; i++)
        hwt_arena_free(&all->items[i].results.arena);
    hwt_arena_free(&all->arena);
    *all = (benchmark_reports){0};
}
