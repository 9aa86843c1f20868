/* --simulate: a meter that runs the command under the simulator, and needs no counters. */
#include "measure/meter.h"

#include "measure/simulated/gaps.h"
#include "measure/simulated/marked_regions.h"
#include "measure/simulated/valgrind.h"
#include "simulated/events.h"
#include "support/errors.h"

#include <stdlib.h>
#include <string.h>

typedef struct simulator {
    meter base;
    const hwt_event_list *events;
    valgrind valgrind;
    char description[128];
    char warning[256];
    hwt_arena arena;

    /* The rest describes the latest run. */
    pipes pipes;
    valgrind_log log;
    simulator_records records;
    callgrind_reader callgrind;
    process_totals dumps;
    program wrapped;
    hwt_arena words;
    hwtally_error damage; /* why neither the total nor the regions are complete */
    hwtally_error gap;    /* why the total is incomplete */
} simulator;

static bool is_builtin(const simulator *s)
{
    return s->valgrind.program.preload;
}

static const region_costs *marked_costs(const simulator *s)
{
    return is_builtin(s) ? &s->records.regions : &s->dumps.regions;
}

static void forget_run(simulator *s)
{
    pipes_close(&s->pipes);
    process_totals_free(&s->dumps);
    region_costs_free(&s->records.regions);
    hwt_arena_free(&s->words);
    s->damage.code = s->gap.code = HWTALLY_OK;
}

static int begin(meter *m, size_t pass, hwtally_error *err)
{
    (void)pass;
    simulator *s = (simulator *)m;
    forget_run(s);
    s->log = (valgrind_log){0};
    s->records = (simulator_records){.listener = m->listener};
    s->callgrind = (callgrind_reader){.on_dump = process_totals_add, .context = &s->dumps};
    s->valgrind.sends_code = m->listener;
    int code = pipes_open(&s->pipes, s->valgrind.program.preload, err);
    m->fds = s->pipes.fds;
    m->fd_count = code ? 0 : PIPE_COUNT;
    return code;
}

static int wrap(meter *m, const program *p, const program **wrapped, hwtally_error *err)
{
    simulator *s = (simulator *)m;
    s->wrapped = valgrind_wrap(&s->valgrind, p, &s->pipes, &s->words);
    *wrapped = &s->wrapped;
    return s->words.failed ? hwt_fail_no_memory(err) : HWTALLY_OK;
}

static void read_pipe(void *context, size_t which, const char *bytes, size_t size)
{
    simulator *s = context;
    if (which == PIPE_LOG)
        log_read(&s->log, bytes, size);
    else if (is_builtin(s))
        simulator_records_read(&s->records, bytes, size);
    else
        callgrind_read_dumps(&s->callgrind, bytes, size);
}

static bool drain(meter *m)
{
    simulator *s = (simulator *)m;
    pipes_drain(&s->pipes, read_pipe, s);
    return true;
}

static int take(meter *m, const program *p, const run_end *end, hwtally_error *err)
{
    (void)p;
    simulator *s = (simulator *)m;
    drain(m);
    pipes_close(&s->pipes);
    m->fd_count = 0;
    if (*s->records.valgrind_version)
        hwt_format(s->description, sizeof s->description, "builtin-%s, " SIMULATED_CACHES,
                   s->records.valgrind_version);
    if (*s->callgrind.creator)
        hwt_format(s->description, sizeof s->description, "%s, " SIMULATED_CACHES,
                   s->callgrind.creator);
    simulator_records_finish(&s->records);
    callgrind_finish(&s->callgrind);
    if (s->callgrind.is_damaged || s->records.is_damaged)
        hwt_fail(&s->damage, HWTALLY_ERR_SYSTEM, "run it again, with fewer processes at once",
                 "one of Valgrind's reports was cut short, or mixed up with another");
    if (*s->log.unknown_call)
        hwt_format(
            s->warning, sizeof s->warning,
            "system call %s failed with ENOSYS because Valgrind lacks it, so the program may "
            "have done other work than usual; a newer Valgrind may have it",
            s->log.unknown_call);
    if (is_builtin(s))
        find_simulator_gap(&s->records, &s->log, end, &s->damage, &s->gap);
    else
        find_callgrind_gap(&s->dumps, &s->log, end, &s->damage, &s->gap);
    bool has_memory = !s->dumps.arena.failed && !marked_costs(s)->arena.failed;
    return has_memory ? HWTALLY_OK : hwt_fail_no_memory(err);
}

static void values(const meter *m, span since, size_t part, hwtally_value *out,
                   meter_part *description)
{
    (void)since, (void)part;
    const simulator *s = (const simulator *)m;
    const hwt_costs *total = is_builtin(s) ? &s->records.total : &s->dumps.total;
    uint32_t status = total->of[HWT_COST_INSTRUCTIONS] ? HWTALLY_PARTIAL : HWTALLY_UNAVAILABLE;
    for (size_t i = 0; i < s->events->count; i++) {
        out[i] = hwt_simulated_value(&s->events->items[i], total);
        if (s->gap.code)
            hwt_value_degrade(&out[i], status, s->gap.cause, s->gap.remedy);
    }
    description->variation = s->records.variation;
    description->warning = *s->log.unknown_call ? s->warning : NULL;
}

static void amend_regions(const meter *m, pid_t pid, hwt_results *regions)
{
    const simulator *s = (const simulator *)m;
    fill_marked_regions(regions, (uint64_t)pid, marked_costs(s), s->events, &s->damage);
}

static void close_simulator(meter *m)
{
    simulator *s = (simulator *)m;
    forget_run(s);
    hwt_arena_free(&s->arena);
    free(s);
}

/* Only hwtally_open knows native names, and it programs no counter. */
static int check_spelling(hwt_event_list *events, const hwtally_options *options,
                          hwtally_error *err)
{
    for (hwt_event *event = events->items; event < events->items + events->count; event++) {
        hwtally_counters *counters = NULL;
        hwtally_error why;
        int code =
            event->portable ? HWTALLY_OK : hwtally_open(&counters, event->spelling, options, &why);
        hwtally_close(counters);
        if (code == HWTALLY_ERR_UNKNOWN_EVENT || code == HWTALLY_ERR_SYNTAX)
            return hwt_event_reject(event, &why, err);
    }
    return HWTALLY_OK;
}

/* With no choice made, Callgrind stands in for a simulator that is missing, but not a broken one.
 */
static int choose_program(simulator *s, const char *choice, hwtally_error *err)
{
    simulator_program *found = &s->valgrind.program;
    bool wants_callgrind = hwt_same_text(choice, "callgrind");
    hwtally_error why;
    int code = check_choice("--simulator", choice, BUILTIN_SIMULATOR, "callgrind", err);
    if (!code)
        code = check_machine_can_simulate(err);
    if (code || wants_callgrind)
        return code ? code : find_callgrind(found, &s->arena, err);
    code = find_builtin_simulator(found, &s->arena, &why);
    if (choice || code != HWTALLY_ERR_UNSUPPORTED)
        return code ? hwt_pass_error(err, &why) : HWTALLY_OK;
    hwt_format(s->base.warning, sizeof s->base.warning,
               "Callgrind stood in, which is slower and cannot say where a count came from: %s; %s",
               why.cause, why.remedy);
    return find_callgrind(found, &s->arena, err);
}

int simulator_open(meter **result, schedule *plan, const subject *what, hwtally_error *err)
{
    static const meter_ops ops = {.begin = begin,
                                  .wrap = wrap,
                                  .poll = drain,
                                  .take = take,
                                  .values = values,
                                  .amend_regions = amend_regions,
                                  .close = close_simulator};
    simulator *s = calloc(1, sizeof *s);
    if (!s)
        return hwt_fail_no_memory(err);
    hwt_event_list *events = &plan->passes[0].events;
    s->base = (meter){.ops = &ops, .simulator = s->description};
    s->events = events;
    *result = &s->base;
    int code = check_spelling(events, &plan->request->options, err);
    if (!code)
        code = choose_program(s, what->simulator, err);
    if (code)
        return code;
    s->valgrind.costs = hwt_simulated_take(events);
    s->valgrind.separates_threads = what->has_regions;
    s->base.has_records = is_builtin(s);
    hwt_format(s->description, sizeof s->description, "%s, " SIMULATED_CACHES,
               is_builtin(s) ? BUILTIN_SIMULATOR : "callgrind");
    return valgrind_choose_variables(&s->valgrind, &what->variables, &s->arena, err);
}
