/* Calibrating and running benchmarks. */
#include "bench/bench.h"

#include "counters/cores.h"
#include "counters/handle.h"
#include "os/posix.h"
#include "os/valgrind.h"
#include "results/cores.h"
#include "simulated/protocol.h"
#include "stats/shuffle.h"
#include "text/quantity.h"

#include <math.h>
#include <string.h>

/* A pause can take far longer in a measured run than in calibration, so a run has few enough. */
enum { WARMUP_RUNS = 3, ENOUGH_PAUSES = 2000 };

/* An iteration that really runs takes about a cycle, and no CPU does twenty in a nanosecond. */
#define SHORTEST_ITERATION_NS 0.05
#define MOST_ITERATIONS (UINT64_C(1) << 34)

int64_t hwtally_bench_parameter(const hwtally_bench *bench)
{
    return bench->parameter;
}

void *hwtally_bench_context(const hwtally_bench *bench)
{
    return bench->context;
}

void hwtally_bench_items(hwtally_bench *bench, uint64_t items)
{
    bench->items = items;
}

void hwtally_bench_bytes(hwtally_bench *bench, uint64_t bytes)
{
    bench->bytes = bytes;
}

uint64_t hwtally_bench_start(hwtally_bench *bench)
{
    bench->starts++;
    if (bench->is_profiled)
        hwt_os_ask_valgrind(HWT_SIMULATOR_SECTION, (uintptr_t)bench->name, strlen(bench->name));
    hwtally_read(bench->counters, bench->before);
    return bench->iterations;
}

int hwtally_bench_stop(hwtally_bench *bench)
{
    if (bench->pauses->is_paused)
        hwtally_bench_resume(bench);
    hwtally_read(bench->counters, bench->after);
    if (bench->is_profiled)
        hwt_os_ask_valgrind(HWT_SIMULATOR_SECTION, 0, 0);
    bench->stops++;
    return 0;
}

/* Passes after the first get task-clock as their last event, to show on which cores they ran. */
static int open_pass(hwt_bench_session *s, size_t index, hwtally_error *err)
{
    const hwt_pass *pass = &s->plan.passes[index];
    char *list = hwt_arena_array(&s->results.arena, pass->count + 1, HWT_MAX_EVENT_NAME + 8),
         *end = list;
    if (!list)
        return hwt_fail_no_memory(err);
    for (size_t i = 0; i < pass->count; i++)
        end = stpcpy(stpcpy(end, i ? "," : ""), s->events.items[pass->entries[i].event].spelling);
    stpcpy(end, index > 0 ? ",task-clock" : "");
    hwtally_options options = HWTALLY_OPTIONS_INIT;
    options.flags = HWTALLY_ALLOW_MISSING;
    return hwtally_open(&s->passes[index], list, &options, err);
}

/* All events go in one pass under the simulator, and with no database, which each gives as its
 * reason. */
static int plan_passes(hwt_bench_session *s, hwtally_error *err)
{
    const hwtally_options options = HWTALLY_OPTIONS_INIT;
    hwt_chip chip;
    s->plan = (hwt_pass_plan){.events = &s->events};
    if (!s->settings.is_simulated && hwt_chip_open(&chip, &options, NULL) == HWTALLY_OK) {
        int code = chip.plan(&chip, &s->plan, err);
        hwt_chip_close(&chip);
        return code;
    }
    hwt_pass_items none = {.item_of =
                               hwt_arena_array(&s->events.arena, s->events.count, sizeof(size_t))};
    if (!none.item_of)
        return hwt_fail_no_memory(err);
    memset(none.item_of, 0xff, s->events.count * sizeof(size_t));
    return hwt_plan_passes(&s->plan, &none, err);
}

static double time_empty_iteration(void)
{
    enum { TRIES = 5, ITERATIONS = 20000 };
    double shortest = INFINITY;
    for (int i = 0; i < TRIES; i++) {
        uint64_t start = hwt_os_now();
        for (uint64_t iterations = ITERATIONS; iterations > 0; iterations--)
            HWTALLY_KEEP(0);
        shortest = fmin(shortest, (double)(hwt_os_now() - start) / (double)ITERATIONS);
    }
    return shortest;
}

int hwt_bench_open_counters(hwt_bench_session *s, hwtally_error *err)
{
    int code = plan_passes(s, err);
    if (code)
        return code;
    s->empty_iteration_ns = s->settings.is_simulated ? 0 : time_empty_iteration();
    s->passes = hwt_arena_array(&s->results.arena, s->plan.pass_count, sizeof(hwtally_counters *));
    code = s->passes
               ? hwtally_open(&s->clock, s->settings.is_simulated ? "instructions" : "wall-time",
                              NULL, err)
               : hwt_fail_no_memory(err);
    for (size_t pass = 0; pass < s->plan.pass_count && !code; pass++)
        code = open_pass(s, pass, err);
    return code ? code : hwtally_start(s->clock, err);
}

void hwt_bench_close_counters(hwt_bench_session *s)
{
    hwtally_close(s->clock);
    for (size_t pass = 0; s->passes && pass < s->plan.pass_count; pass++)
        hwtally_close(s->passes[pass]);
    hwt_event_list_free(&s->events);
}

static int run_once(hwt_bench_session *s, hwtally_bench *bench, hwtally_counters *counters,
                    hwtally_value values[HWTALLY_MAX_EVENTS], hwtally_error *err)
{
    bench->counters = counters;
    bench->before = &s->before;
    bench->after = &s->after;
    bench->starts = bench->stops = 0;
    bench->pauses = &s->pauses;
    s->pauses = (hwt_bench_pauses){.are_counted_through = counters == s->clock};
    bench->definition->function(bench);
    if (bench->starts != 1 || bench->stops != 1)
        return hwt_fail(
            err, HWTALLY_ERR_ARGUMENT,
            "run HWTALLY_BENCH_LOOP, or in Rust the Bencher's iter, once and to its end",
            "%.300s started its loop %u times and finished it %u times", bench->name, bench->starts,
            bench->stops);
    int code = hwtally_delta(counters, &s->before, &s->after, values, HWTALLY_MAX_EVENTS, err);
    return code ? code : hwt_bench_add_earlier(bench, values, err);
}

/*
 * Simulated counts of a run are those of twice its turns less those of its turns. That leaves out
 * exactly what it costs to read them, and to enter and leave the loop.
 */
static int run_for_counts(hwt_bench_session *s, hwtally_bench *bench, hwtally_counters *counters,
                          hwtally_value values[HWTALLY_MAX_EVENTS], hwtally_error *err)
{
    int code = run_once(s, bench, counters, values, err);
    if (code || !s->settings.is_simulated)
        return code;
    hwtally_value longer[HWTALLY_MAX_EVENTS];
    bench->iterations *= 2;
    code = run_once(s, bench, counters, longer, err);
    bench->iterations /= 2;
    for (size_t i = 0; i < hwtally_event_count(counters) && !code; i++)
        if (values[i].status == HWTALLY_SIMULATED)
            values[i].count =
                longer[i].count > values[i].count ? longer[i].count - values[i].count : 0;
    return code;
}

/* Powers of ten keep the turns of two builds the same. The first run only warms up. */
static int calibrate_simulated(hwt_bench_session *s, hwtally_bench *bench, hwtally_error *err)
{
    enum { ENOUGH_INSTRUCTIONS = 100000, MOST_TURNS = 1000 };
    hwtally_value values[HWTALLY_MAX_EVENTS];
    bench->iterations = 1;
    int code = run_once(s, bench, s->clock, values, err);
    while (!code && !(code = run_for_counts(s, bench, s->clock, values, err)) &&
           values->count < ENOUGH_INSTRUCTIONS && bench->iterations < MOST_TURNS)
        bench->iterations *= 10;
    bench->is_removed = !code && values->count == 0;
    return code;
}

/* One more run, under the benchmark's name, for the simulator's profile. */
static int run_for_profile(hwt_bench_session *s, hwtally_bench *bench, hwtally_error *err)
{
    hwtally_value values[HWTALLY_MAX_EVENTS];
    bench->is_profiled = hwt_os_ask_valgrind(HWT_SIMULATOR_SECTION, 0, 0);
    int code = bench->is_profiled ? run_once(s, bench, s->clock, values, err) : HWTALLY_OK;
    bench->is_profiled = false;
    return code;
}

/* Sets bench->iterations. A number is accepted after a few long enough runs, which also warm up. */
static int calibrate(hwt_bench_session *s, hwtally_bench *bench, hwtally_error *err)
{
    const double wanted = (double)s->settings.run_ns;
    double shortest = INFINITY;
    bench->iterations = 1;
    for (int long_enough = 0; long_enough < WARMUP_RUNS;) {
        hwtally_value values[HWTALLY_MAX_EVENTS];
        int code = run_once(s, bench, s->clock, values, err);
        if (code)
            return code;
        double took = (double)values[0].count + 1;
        bench->is_removed = took < SHORTEST_ITERATION_NS * (double)bench->iterations;
        if (took >= 0.8 * wanted || bench->iterations >= MOST_ITERATIONS ||
            s->pauses.count >= ENOUGH_PAUSES) {
            long_enough += took > 10 * wanted ? 2 : 1;
            shortest = fmin(shortest, took);
            continue;
        }
        double growth = wanted / took < 10 ? wanted / took : 10;
        bench->iterations = (uint64_t)((double)bench->iterations * growth) + 1;
        long_enough = 0;
        shortest = INFINITY;
    }
    /* Between two builds, time is better spent on more rounds than on more long runs. */
    if (s->settings.only_id && !s->settings.has_runs && shortest > 10 * wanted)
        s->settings.runs = 1;
    return HWTALLY_OK;
}

static void add_cores(hwt_bench_session *s, const hwtally_bench *bench, hwt_tally *tally,
                      const hwtally_value *values, size_t index)
{
    /* The snapshots span only the last stretch. */
    if (s->pauses.count)
        return;
    hwtally_core_split split;
    hwt_handle_split(bench->counters, &s->before, &s->after, index, &split);
    hwt_tally_add_cores(&s->results.arena, tally, &values[index], &split);
}

/* An event that two passes have is taken from the first. */
static void add_run(hwt_bench_session *s, hwtally_bench *bench, size_t index,
                    const hwtally_value *values)
{
    const hwt_pass *pass = &s->plan.passes[index];
    for (size_t i = 0; i < pass->count; i++) {
        hwt_tally *tally = &bench->result.events[pass->entries[i].event];
        hwtally_event_info info = {.size = sizeof info};
        if (tally->run_count >= s->settings.runs)
            continue;
        if (tally->run_count == 0 &&
            hwtally_describe(s->passes[index], i, &info, NULL) == HWTALLY_OK)
            tally->native = hwt_arena_copy(&s->results.arena, info.native);
        tally->pass = s->plan.pass_count > 1 ? (uint16_t)(index + 1) : 0;
        hwt_tally_add_run(&s->results.arena, tally, &values[i]);
        add_cores(s, bench, tally, values, i);
    }
    if (index == 0)
        return;
    hwt_tally_add_part(&s->results.arena, &bench->cpu_time, &values[pass->count]);
    add_cores(s, bench, &bench->cpu_time, values, pass->count);
}

static int measure_run(hwt_bench_session *s, hwtally_bench *bench, size_t pass, hwtally_error *err)
{
    hwtally_value values[HWTALLY_MAX_EVENTS];
    uint64_t items = bench->items, bytes = bench->bytes;
    int code = run_for_counts(s, bench, s->passes[pass], values, err);
    if (code)
        return code;
    if (bench->items != items || bench->bytes != bytes)
        return hwt_fail(err, HWTALLY_ERR_ARGUMENT,
                        "give the work of one turn, the same in each run",
                        "%.300s changed its number of %s between runs", bench->name,
                        bench->items != items ? "items" : "bytes");
    add_run(s, bench, pass, values);
    return HWTALLY_OK;
}

/* For the first pass, warn_of_slower_cores does this. */
static void warn_of_later_pass(hwt_arena *arena, hwtally_bench *bench, size_t pass)
{
    char kinds[96];
    double share = hwt_slower_share(&bench->cpu_time, kinds, sizeof kinds);
    if (share > HWT_SLOWER_SHARE_TO_WARN)
        hwt_warn(arena, &bench->result, "%s of pass %zu ran on %s cores, which are slower",
                 hwt_percentage(share, 0).number, pass + 1, kinds);
    bench->cpu_time = (hwt_tally){0};
}

static int run_pass(hwt_bench_session *s, hwtally_bench **family, size_t count, size_t pass,
                    size_t *order, hwtally_error *err)
{
    hwtally_counters *counters = s->passes[pass];
    bool holds_counters = hwtally_backend(counters) == HWTALLY_BACKEND_KPC;
    if (holds_counters)
        hwt_bench_restore_on_signals(true);
    int code = hwtally_start(counters, err);
    for (uint64_t round = 0; round < s->settings.runs && !code; round++) {
        hwt_balanced_order(order, count, round, s->settings.runs, s->settings.seed + pass);
        for (size_t i = 0; i < count && !code; i++)
            code = measure_run(s, family[order[i]], pass, err);
    }
    int stop_code = hwtally_stop(counters, code ? NULL : err);
    if (holds_counters)
        hwt_bench_restore_on_signals(false);
    for (size_t i = 0; i < count; i++)
        warn_of_later_pass(&s->results.arena, family[i], pass);
    return code ? code : stop_code;
}

static int measure_prepared(hwt_bench_session *s, hwtally_bench **family, size_t count,
                            hwtally_error *err)
{
    size_t *order = hwt_arena_array(&s->results.arena, count, sizeof *order);
    int code = order ? HWTALLY_OK : hwt_fail_no_memory(err);
    for (size_t i = 0; i < count && !code; i++) {
        if (!hwt_measurement_set_events(&s->results.arena, &family[i]->result, &s->events))
            return hwt_fail_no_memory(err);
        for (size_t event = 0; event < s->events.count; event++)
            family[i]->result.events[event].native = NULL;
        code = (s->settings.is_simulated ? calibrate_simulated : calibrate)(s, family[i], err);
    }
    for (size_t pass = 0; pass < s->plan.pass_count && !code; pass++)
        code = run_pass(s, family, count, pass, order, err);
    for (size_t i = 0; s->settings.is_simulated && i < count && !code; i++)
        code = run_for_profile(s, family[i], err);
    return code;
}

int hwt_bench_measure(hwt_bench_session *session, hwtally_bench **family, size_t count,
                      hwtally_error *err)
{
    for (size_t i = 0; i < count; i++)
        if (family[i]->definition->set_up)
            family[i]->context = family[i]->definition->set_up(family[i]->parameter);
    int code = measure_prepared(session, family, count, err);
    for (size_t i = count; i-- > 0;)
        if (family[i]->definition->tear_down)
            family[i]->definition->tear_down(family[i]->context);
    return code;
}
