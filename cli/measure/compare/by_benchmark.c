#include "measure/compare/by_benchmark.h"

#include "process/signals.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct planned_benchmark {
    const char *name;
    const char *variable; /* which asks a program for it */
    bool *is_in;          /* by variant: it has the benchmark, which has not failed there */
} planned_benchmark;

typedef enum listing { REPORTED_NONE, LISTED_THEM, RAN_THEM } listing;

static void add_to_plan(pairing *c, hwt_map *by_id, const hwt_measurement *m, size_t owner)
{
    hwt_arena *arena = &c->results.arena;
    size_t index = hwt_map_get(by_id, m->id);
    if (index == HWT_ABSENT) {
        char variable[sizeof HWT_BENCHMARK_ID_VARIABLE + 24];
        hwt_format(variable, sizeof variable, HWT_BENCHMARK_ID_VARIABLE "=%" PRIu64, m->id);
        planned_benchmark added = {hwt_arena_copy(arena, m->name), hwt_arena_copy(arena, variable),
                                   hwt_arena_array(arena, c->variants.count, sizeof(bool))};
        planned_benchmark *all =
            hwt_arena_grow(arena, c->benchmarks, c->benchmark_count, sizeof added);
        arena->failed |= !hwt_map_put(by_id, m->id, c->benchmark_count);
        if (arena->failed)
            return;
        c->benchmarks = all;
        index = c->benchmark_count++;
        all[index] = added;
    }
    c->benchmarks[index].is_in[owner] = true;
}

/* Adds what the latest run listed to the plan. A harness that knows nothing of lists runs all. */
static listing take_list(pairing *c, hwt_map *by_id, size_t owner)
{
    collector *from = &c->variants.items[owner].collector;
    listing found = REPORTED_NONE;
    collector_take_part(from, c->runner.meter);
    for (size_t i = 0; i < from->benchmarks.count; i++) {
        const hwt_measurements *all = &from->benchmarks.items[i].results.measurements;
        for (size_t n = 0; n < all->count && found != RAN_THEM; n++) {
            found = all->items[n].id && all->items[n].event_count == 0 ? LISTED_THEM : RAN_THEM;
            add_to_plan(c, by_id, &all->items[n], owner);
        }
    }
    benchmarks_free(&from->benchmarks);
    return found;
}

static int run_with(pairing *c, variant *one, const char *variable, hwtally_error *err)
{
    const hwt_strings own = one->program.variables;
    const char **all = (const char **)calloc(own.count + 1, sizeof *all);
    if (!all)
        return hwt_fail_no_memory(err);
    for (size_t i = 0; i <= own.count; i++)
        all[i] = i < own.count ? own.items[i] : variable;
    one->program.variables = (hwt_strings){all, own.count + 1};
    int code = pairing_run_once(c, one, 0, err);
    one->program.variables = own;
    free((void *)all);
    return code;
}

static int fail_for_none(const variant *one, hwtally_error *err)
{
    const hwt_strings *losses = &one->collector.runs.results.warnings;
    if (losses->count)
        return hwt_fail(err, HWTALLY_ERR_SYSTEM, "--show-output shows what it prints",
                        "'%.200s' reported no benchmarks: %.250s", one->name, losses->items[0]);
    return hwt_fail(err, HWTALLY_ERR_ARGUMENT, NO_BENCHMARKS_REMEDY,
                    "'%.300s' reported no benchmarks", one->name);
}

int by_benchmark_plan(pairing *c, hwtally_error *err)
{
    hwt_map by_id = {0};
    bool can_all_list = true;
    int code = HWTALLY_OK;
    for (size_t i = 0; i < c->variants.count && !code && !signals_stop_request(); i++) {
        variant *one = &c->variants.items[i];
        code = run_with(c, one, HWT_BENCHMARK_ID_VARIABLE "=" HWT_LIST_BENCHMARKS, err);
        if (code || signals_stop_request())
            break;
        listing found = take_list(c, &by_id, i);
        if (found == REPORTED_NONE && !one->why_incomparable)
            code = fail_for_none(one, err);
        if (found == RAN_THEM && can_all_list)
            hwt_add_warning_from(&c->results.arena, &c->results.warnings, one->name,
                                 "its harness cannot run one benchmark at a time, so the programs "
                                 "took turns whole, and the intervals may be wider");
        can_all_list &= found != RAN_THEM;
    }
    hwt_map_free(&by_id);
    if (!can_all_list)
        c->benchmark_count = 0;
    return code || !c->results.arena.failed ? code : hwt_fail_no_memory(err);
}

static int run_benchmark(pairing *c, planned_benchmark *benchmark, size_t owner, hwtally_error *err)
{
    variant *one = &c->variants.items[owner];
    const char *earlier_failure = one->why_incomparable;
    one->why_incomparable = NULL;
    one->running_benchmark = benchmark->name;
    int code = run_with(c, one, benchmark->variable, err);
    const char *failure = one->why_incomparable;
    one->why_incomparable = earlier_failure;
    if (failure) {
        benchmark->is_in[owner] = false;
        one->collector.has_gap = true;
        hwt_strings_add(&c->results.arena, &one->failed_benchmarks, benchmark->name);
        hwt_add_warning_from(&c->results.arena, &c->results.warnings, NULL, failure);
    }
    if (code || failure || signals_stop_request() || !c->planned_rounds)
        collector_discard_run(&one->collector);
    else
        collector_take_part(&one->collector, c->runner.meter);
    return code;
}

int by_benchmark_run_round(pairing *c, const size_t *order, hwtally_error *err)
{
    int code = HWTALLY_OK;
    for (size_t i = 0; i < c->variants.count; i++)
        pairing_enter_round(c, &c->variants.items[i]);
    for (planned_benchmark *b = c->benchmarks; b < c->benchmarks + c->benchmark_count; b++)
        for (size_t i = 0; i < c->variants.count && !code && !signals_stop_request(); i++)
            if (b->is_in[order[i]] && c->variants.items[order[i]].is_in_round)
                code = run_benchmark(c, b, order[i], err);
    for (size_t i = 0; i < c->variants.count && !code && !signals_stop_request(); i++)
        c->variants.items[i].collector.run_count +=
            c->planned_rounds && c->variants.items[i].is_in_round;
    return code;
}
