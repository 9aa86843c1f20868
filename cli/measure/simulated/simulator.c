/* --simulate: a meter that runs the command under Valgrind's Callgrind, and needs no counters. */
#include "measure/meter.h"

#include "measure/simulated/events.h"
#include "measure/simulated/regions.h"

#include <stdlib.h>

typedef struct simulator {
    meter base;
    const hwt_event_list *events;
    valgrind valgrind;
    char description[128];
    hwt_arena arena;

    /* The rest describes the latest run. */
    pipes pipes;
    callgrind_reader reader;
    process_totals process_totals;
    program wrapped;
    hwt_arena words;
    hwtally_error damage; /* why neither the total nor the regions are complete */
    hwtally_error gap;    /* why the total is incomplete */
} simulator;

static void forget_run(simulator *s)
{
    pipes_close(&s->pipes);
    process_totals_free(&s->process_totals);
    hwt_arena_free(&s->words);
    s->damage.code = s->gap.code = HWTALLY_OK;
}

static int begin(meter *m, size_t pass, hwtally_error *err)
{
    (void)pass;
    simulator *s = (simulator *)m;
    forget_run(s);
    s->reader = (callgrind_reader){.on_dump = process_totals_add, .context = &s->process_totals};
    return pipes_open(&s->pipes, &s->reader, err);
}

static int wrap(meter *m, const program *p, const program **wrapped, hwtally_error *err)
{
    simulator *s = (simulator *)m;
    s->wrapped = valgrind_wrap(&s->valgrind, p, &s->pipes, &s->words);
    *wrapped = &s->wrapped;
    return s->words.failed ? hwt_fail_no_memory(err) : HWTALLY_OK;
}

static void explain_gap(simulator *s, const run_end *end)
{
    static const char *const texts[][2] = {
        [GAP_UNSEEN_CALL] = {"a fork or an exec bypassed the C library, so some counts were lost",
                             "simulate the program that does the work by itself"},
        [GAP_NO_END] = {"a process was killed before it could report its counts, or a fork failed",
                        "let each process exit, or stop it with a signal other than SIGKILL"},
        [GAP_THREADS] = {"with --regions, the total misses threads around a fork or an exec",
                         "leave out --regions for the total"}};
    const int code = HWTALLY_ERR_SYSTEM;
    dump_gap gap = process_totals_find_gap(&s->process_totals, s->reader.programs);
    if (s->reader.is_damaged)
        hwt_fail(&s->damage, code, "run it again, with fewer processes at once",
                 "one of Valgrind's reports was cut short, or mixed up with another");
    if (end->left_processes)
        hwt_fail(&s->gap, code, LEFT_PROCESSES_REMEDY, LEFT_PROCESSES_REASON);
    else if (*s->reader.first_error)
        hwt_fail(&s->gap, code, "use a newer Valgrind, or build without -march=native and -g",
                 "Valgrind could not run all of the command: %s", s->reader.first_error);
    else if (s->damage.code)
        s->gap = s->damage;
    else if (!s->process_totals.dump_count && !end->signal)
        hwt_fail(&s->gap, code, "see what `valgrind --tool=callgrind` says about it",
                 "Valgrind did not run the command");
    else if (gap)
        hwt_fail(&s->gap, code, texts[gap][1], "%s", texts[gap][0]);
}

static int take(meter *m, const program *p, const run_end *end, hwtally_error *err)
{
    (void)p;
    simulator *s = (simulator *)m;
    pipes_close(&s->pipes);
    if (*s->reader.creator)
        hwt_format(s->description, sizeof s->description, "%s, " SIMULATED_CACHES,
                   s->reader.creator);
    explain_gap(s, end);
    return s->process_totals.arena.failed ? hwt_fail_no_memory(err) : HWTALLY_OK;
}

static void values(const meter *m, span since, size_t part, hwtally_value *out,
                   meter_part *description)
{
    (void)since, (void)part, (void)description;
    const simulator *s = (const simulator *)m;
    uint32_t status = s->process_totals.total.of[COST_IR] ? HWTALLY_PARTIAL : HWTALLY_UNAVAILABLE;
    for (size_t i = 0; i < s->events->count; i++) {
        out[i] = simulated_value(&s->events->items[i], &s->process_totals.total);
        if (s->gap.code)
            hwt_value_degrade(&out[i], status, s->gap.cause, s->gap.remedy);
    }
}

static void amend_regions(const meter *m, pid_t pid, hwt_results *regions)
{
    const simulator *s = (const simulator *)m;
    simulated_regions_fill(regions, (uint64_t)pid, &s->process_totals, s->events, &s->damage);
}

static void close_simulator(meter *m)
{
    simulator *s = (simulator *)m;
    forget_run(s);
    hwt_arena_free(&s->arena);
    free(s);
}

int simulator_open(meter **result, schedule *plan, const subject *what, hwtally_error *err)
{
    static const meter_ops ops = {.begin = begin,
                                  .wrap = wrap,
                                  .take = take,
                                  .values = values,
                                  .amend_regions = amend_regions,
                                  .close = close_simulator};
    simulator *s = calloc(1, sizeof *s);
    if (!s)
        return hwt_fail_no_memory(err);
    s->base = (meter){.ops = &ops, .simulator = s->description};
    s->events = &plan->passes[0].events;
    s->valgrind.separates_threads = what->has_regions;
    hwt_copy(s->description, sizeof s->description, "callgrind, " SIMULATED_CACHES);
    *result = &s->base;
    int code =
        simulated_events_take(&plan->passes[0].events, &plan->request->options, &s->valgrind, err);
    return code ? code : valgrind_find(&s->valgrind, &what->variables, &s->arena, err);
}
