#include "commands/compare_results.h"

#include "measure/compare/regions.h"
#include "measure/compare/warnings.h"
#include "process/signals.h"
#include "results/compare.h"

#include <inttypes.h>

static void finish_variant(pairing *c, const gate *g, variant *one)
{
    hwt_arena *arena = &c->results.arena;
    one->result.has_failed = one->why_incomparable;
    one->result.interrupted = signals_stop_request();
    if (one->why_incomparable)
        hwt_warn(arena, &one->result, "%s, so it gets no ratio", one->why_incomparable);
    if (one->result.run_count == 0) {
        if (one->result.warnings.count)
            hwt_strings_add_once(arena, &c->results.warnings, one->result.warnings.items[0]);
        return;
    }
    series_finish(&one->series);
    if (c->lanes) {
        one->result.elapsed_ns = 0; /* it would include the other commands' turns */
        one->result.stop_share = one->cpu_ns ? (double)one->stopping_ns / (double)one->cpu_ns : 0;
    }
    if (c->runner.subject.has_regions && !arena->failed)
        regions_gather(one, &c->results);
    if (one->collector.kind == HWT_REGION && g->count)
        warn_of_region_overhead(&c->results, &one->result);
    if (!one->why_incomparable && !c->runner.subject.is_simulated &&
        one->collector.kind != HWT_BENCHMARK)
        warn_of_unsteady_runs(arena, &one->result);
    if (c->lanes && !one->why_incomparable)
        warn_of_waiting_in_lockstep(arena, &one->result, one->cpu_ns, one->given_ns);
    hwt_measurement *saved = hwt_measurements_add(arena, &c->results.measurements, NULL);
    if (saved)
        *saved = one->result;
    regions_save(one, &c->results);
}

void make_compare_results(pairing *c, const gate *g, variant_profile *profiles, bool has_page)
{
    hwt_results *results = &c->results;
    for (size_t i = 0; i < c->variants.count && !results->arena.failed; i++)
        finish_variant(c, g, &c->variants.items[i]);
    for (size_t i = 0; i < c->variants.count && !results->arena.failed; i++) {
        const variant *b = &c->variants.items[i], *a = &c->variants.items[b->baseline];
        hwt_compare_options how = {a->name, b->name, true, g->threshold,
                                   .why_incomparable = a->why_incomparable ? a->why_incomparable
                                                                           : b->why_incomparable};
        if (a == b || !a->result.run_count || !b->result.run_count)
            continue;
        size_t first = results->comparison_count;
        /* A benchmark program chooses its own number of turns, so its total says nothing. */
        if (b->collector.kind != HWT_BENCHMARK)
            hwt_compare(results, &a->result, &b->result, &how);
        regions_compare(a, b, how, results);
        if (profiles && !results->arena.failed)
            explain_variants(results, first, &profiles[b->baseline], &profiles[i], g, has_page);
    }
    char stopped[128];
    hwt_format(stopped, sizeof stopped, "stopped by %s after %" PRIu64 " of %" PRIu64 " rounds",
               signal_name(signals_stop_request()), c->finished_rounds, c->planned_rounds);
    if (signals_stop_request())
        hwt_strings_add(&results->arena, &results->warnings, stopped);
    results->machine.simulator = hwt_arena_copy(&results->arena, c->runner.meter->simulator);
    hwt_results_describe_machine(results);
}
