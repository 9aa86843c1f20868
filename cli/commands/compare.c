/* hwtally compare: run commands in turn, and say which is better. */
#include "commands/commands.h"
#include "commands/compare_results.h"
#include "formats/exports.h"
#include "formats/results_file.h"
#include "measure/compare/lockstep.h"
#include "measure/compare/rounds.h"
#include "measure/compare/warnings.h"
#include "process/signals.h"
#include "support/files.h"
#include "views/gate.h"
#include "views/results.h"

#include <inttypes.h>
#include <unistd.h>

/* The first event that is limited and means nothing in lockstep, or NULL. */
static const char *limit_against_lockstep(const gate *g)
{
    for (size_t i = 0; i < g->count; i++)
        if (is_falsified_by_lockstep(g->limits[i].event))
            return g->limits[i].event;
    return NULL;
}

/* The first option given that does not go with --lockstep, or NULL. */
static const char *option_against_lockstep(const settings *given)
{
    return given->simulate                 ? "--simulate"
           : given->passes                 ? "--passes"
           : given->regions                ? "--regions"
           : given->benchmarks             ? "--benchmarks"
           : given->exports.hyperfine_path ? "--hyperfine"
                                           : NULL;
}

/* CPU time takes the place of the default events that mean nothing in lockstep. */
static int request_for_lockstep(request *r, const settings *given, const gate *g,
                                hwtally_error *err)
{
    const char *event = limit_against_lockstep(g);
    if (event)
        return fail_usage(err, "limit task-clock instead", "--lockstep cannot judge %.100s", event);
    size_t kept = 0;
    for (size_t i = 0; i < r->events.count; i++)
        if (!default_events(given) || !is_falsified_by_lockstep(r->events.items[i].name))
            r->events.items[kept++] = r->events.items[i];
    r->named_count -= r->events.count - kept;
    r->events.count = kept;
    return request_also(r, "task-clock", err);
}

/* What a limit needs is counted whether it was named or not. */
static int request_all_events(pairing *c, const settings *given, const gate *g, hwtally_error *err)
{
    int code = read_request(&c->request, given, default_events(given), err);
    if (!code && given->run.lockstep)
        code = request_for_lockstep(&c->request, given, g, err);
    for (size_t i = 0; i < g->count && !code; i++)
        code = request_also(&c->request, g->limits[i].event, err);
    for (size_t i = 0; is_collecting(given) && i < c->variants.count && !code; i++) {
        variant *one = &c->variants.items[i];
        code = collector_open(&one->collector, collected_kind(given), &c->request, &one->program,
                              results_report_read, err);
    }
    return code;
}

static int check_options(const settings *given, hwtally_error *err)
{
    if (given->run.runs && given->run.budget_ns)
        return fail_usage(err, "give one or the other",
                          "-r and --budget both set the number of runs");
    if (given->run.slice_ns && !given->run.lockstep)
        return fail_usage(err, "add --lockstep", "--slice goes with --lockstep");
    if (given->run.lockstep && given->benchmarks)
        return fail_usage(
            err, "leave out --lockstep: --benchmarks interleaves the programs itself",
            "--lockstep does not go with --benchmarks, whose programs time their runs "
            "by a clock that goes on while they are stopped");
    const char *other = option_against_lockstep(given);
    if (given->run.lockstep && other)
        return fail_usage(err, "run once for each", "--lockstep does not go with %s", other);
    return check_collecting(given, err);
}

static int check_files(const variants *all, const settings *given, hwtally_error *err)
{
    int code = exports_check(&given->exports, NULL, err);
    for (size_t i = 0; i < all->count && !code; i++)
        code = exports_check_name(&given->exports, all->items[i].name, err);
    for (size_t i = 0; given->variants.output && i < all->count && !code; i++)
        code = exports_check(&given->exports, all->items[i].program.output_path, err);
    return code;
}

/* Every launcher is made before any meter opens, or it would inherit that meter's events. */
static int open_lanes(pairing *c, const settings *given, hwtally_error *err)
{
    size_t count = variants_per_baseline(&c->variants);
    if (count > MAX_IN_LOCKSTEP)
        return fail_usage(err, "compare fewer at a time, or leave out --lockstep",
                          "--lockstep runs at most %d commands at once", MAX_IN_LOCKSTEP);
    if (!(c->lanes = hwt_arena_array(&c->results.arena, count, sizeof *c->lanes)))
        return hwt_fail_no_memory(err);
    c->lane_count = count;
    int code = HWTALLY_OK;
    for (size_t i = 0; i < count && !code; i++)
        code = launcher_add(&c->lanes[i].runner.subject.launcher, err);
    for (lane *l = c->lanes; l < c->lanes + count && !code; l++) {
        l->runner.schedule = &l->schedule;
        if (!(code = open_runner(&l->runner, &c->request, given, err)))
            lockstep_leave_events(&l->schedule);
    }
    return code;
}

static void close_runners(pairing *c)
{
    runner_close(&c->runner);
    for (size_t i = 0; i < c->lane_count; i++)
        runner_close(&c->lanes[i].runner);
}

static int prepare(pairing *c, git_sides *sides, gate *g, settings *given, hwtally_error *err)
{
    hwt_arena *arena = &c->results.arena;
    c->runner.schedule = &c->schedule;
    c->runner.times_all_work = true;
    c->results.has_seed = true;
    c->results.is_lockstep = given->run.lockstep;
    c->results.seed =
        given->has_seed ? given->seed : (hwt_os_now() ^ (uint64_t)getpid() << 16) % UINT32_MAX;
    int code = gate_read(g, &given->gate, &given->line.arena, err);
    c->results.has_threshold = true;
    c->results.threshold = g->threshold;
    if (!code)
        code = check_options(given, err);
    if (!code)
        code = git_sides_open(sides, &given->git, &given->variants, err);
    if (!code)
        code = variants_make(&c->variants, &given->variants, arena, err);
    if (!code)
        code = request_all_events(c, given, g, err);
    if (!code)
        code = check_files(&c->variants, given, err);
    if (!code && given->run.lockstep)
        code = open_lanes(c, given, err);
    if (!code)
        code = open_runner(&c->runner, &c->request, given, err);
    for (size_t i = 0; i < c->variants.count && !code; i++) {
        variant *one = &c->variants.items[i];
        one->result = (hwt_measurement){.name = one->name,
                                        .command = one->program.arguments,
                                        .parameters = one->parameters,
                                        .ok_status = (int)given->ok_status};
        if (!series_begin(&one->series, runner_of(c, one), arena, &one->result))
            code = hwt_fail_no_memory(err);
    }
    return code ? code : git_sides_build(sides, &c->variants, &c->results, err);
}

static int fail_for_command(const pairing *c)
{
    hwtally_error err;
    hwt_fail(&err, HWTALLY_ERR_SYSTEM,
             c->results.git.commit
                 ? "--show-output shows what it prints; it runs in a copy, so name an input "
                   "that is not committed by its full path"
                 : "--show-output shows what it prints; --ok-status N accepts a status, and "
                   "--ignore-failure carries on",
             "%s", c->failure);
    return complain(&err);
}

static void suggest_lockstep(const pairing *c, const settings *given, const gate *g, FILE *out)
{
    if (c->lanes || option_against_lockstep(given) ||
        variants_per_baseline(&c->variants) > MAX_IN_LOCKSTEP || !lockstep_may_help(&c->results))
        return;
    const char *event = limit_against_lockstep(g);
    hwt_terminal term = hwt_terminal_on(out);
    hwt_paragraph(
        &term, HWT_PLAIN, "  ",
        "For less noise in CPU time, add --lockstep%s%s: the commands then run at once, in turns.",
        event ? ", and limit task-clock in place of " : "", event ? event : "");
    putc('\n', out);
}

static int measure_and_report(pairing *c, git_sides *sides, const settings *given, const gate *g)
{
    hwtally_error run_error, err;
    variant_profile *profiles = open_profiles(c);
    int run_code = pairing_run(c, &run_error), status = 0;
    git_sides_check_programs(sides, &c->variants, &c->results);
    make_compare_results(c, g, profiles, given->exports.html_path);
    close_profiles(c, profiles);
    close_runners(c);
    FILE *out = exports_text_stream(&given->exports);
    if (c->results.measurements.count > 0 && !c->results.arena.failed) {
        if (c->finished_rounds > 1)
            fprintf(out, "\n  Medians of %" PRIu64 " rounds, in the order of seed %" PRIu64 "\n",
                    c->finished_rounds, c->results.seed);
        print_results(out, &c->results, NULL, NULL);
        suggest_lockstep(c, given, g, out);
        status = gate_judge(g, &c->results, out);
    }
    if ((c->results.measurements.count > 0 || c->results.arena.failed) &&
        exports_save(&given->exports, &c->results, &given->profile, &err))
        status = complain(&err);
    if (out == stderr && flush_standard_error(&err))
        status = complain(&err);
    if (run_code && !c->variants.items->program.path)
        request_suggest_comma(&given->request, given->line.operands[0], &run_error);
    if (run_code)
        return complain(&run_error);
    if (signals_stop_request())
        return EXIT_SIGNAL_BASE + signals_stop_request();
    return c->failure ? fail_for_command(c) : status;
}

static int run_compare(settings *given)
{
    pairing c = {.given = given->run};
    given->variants.commands =
        (hwt_strings){(const char **)given->line.operands, given->line.operand_count};
    git_sides sides = {0};
    gate g;
    hwtally_error err;
    int status = prepare(&c, &sides, &g, given, &err) ? complain(&err)
                                                      : measure_and_report(&c, &sides, given, &g);
    close_runners(&c);
    for (size_t i = 0; i < c.lane_count; i++)
        schedule_free(&c.lanes[i].schedule);
    for (size_t i = 0; i < c.variants.count; i++)
        collector_close(&c.variants.items[i].collector);
    git_sides_close(&sides);
    schedule_free(&c.schedule);
    request_free(&c.request);
    hwt_arena_free(&c.results.arena);
    return status;
}

#define ONE_OR_EACH "; give one for all commands, or one for each"

static const option_spec options[] = {
    HEADING("What to count"),
    EVENTS_OPTION,
    METRICS_OPTION,
    FLAG_OPTION(0, "regions", regions, "compare the programs' named regions too"),
    FLAG_OPTION(0, "benchmarks", benchmarks,
                "the commands are benchmark programs: compare each benchmark, running one at a "
                "time in each program in turn"),
    PASSES_OPTION,
    SIMULATE_OPTIONS,
    SIMULATOR_OPTION,

    HEADING("How many runs"),
    FLAG_OPTION(0, "lockstep", run.lockstep,
                "run the commands at once, in alternating slices, so that noise cancels; they "
                "share caches and files, and only CPU time and counters are judged"),
    TIME_OPTION(0, "slice", run.slice_ns, "with --lockstep, the length of a slice (default 1ms)"),
    NUMBER_OPTION('r', "repeat", "N", run.runs, 1, MAX_RUNS, "run each command N times"),
    TIME_OPTION(0, "budget", run.budget_ns,
                "without -r, run as often as fits in this long (default 5s, or up to 1m to get 6 "
                "runs, and that for every 3 benchmarks; 15s for simulated counts that vary)"),
    NOTED_NUMBER_OPTION("warmup", "N", run.warmup_runs, run.has_warmup, MAX_RUNS,
                        "first run each command N times without counting (default 1)"),
    NOTED_NUMBER_OPTION("seed", "N", seed, has_seed, UINT32_MAX,
                        "repeat the order of runs that had this seed"),

    HEADING("The commands"),
    VALUE_OPTION('n', "name", "NAME", OPTION_LIST, variants.names,
                 "name a command; give one for each, in order"),
    VALUE_OPTION(0, "scan", "NAME=VALUES", OPTION_LIST, variants.scans,
                 "put each of 1,2,4 or 1..8 or 0..100..25 in place of {NAME} in the commands; "
                 "several scans give every combination"),
    FLAG_OPTION(0, "shell", variants.shell, "run the commands with sh, which is then counted too"),
    VALUE_OPTION(0, "setup", "COMMAND", OPTION_LIST, variants.setups,
                 "run this with sh before the first run" ONE_OR_EACH),
    VALUE_OPTION(0, "prepare", "COMMAND", OPTION_LIST, variants.prepares,
                 "run this with sh before every run" ONE_OR_EACH),
    VALUE_OPTION(0, "cleanup", "COMMAND", OPTION_LIST, variants.cleanups,
                 "run this with sh after the last run" ONE_OR_EACH),
    VALUE_OPTION(0, "input", "FILE", OPTION_FILE, variants.input_path,
                 "give this file to each run as standard input"),
    VALUE_OPTION(0, "stdout", "null|pipe|FILE", OPTION_FILE, variants.output,
                 "send output to /dev/null (the default), to a pipe that is read and discarded, or "
                 "to a file; some programs, such as grep, skip work for /dev/null"),
    FLAG_OPTION(0, "show-output", variants.show_output, "do not discard what the commands print"),
    TIME_OPTION(0, "timeout", timeout_ns, "fail a run that takes longer than this"),
    FLAG_OPTION('i', "ignore-failure", run.ignore_failure,
                "keep running a command that fails; it gets no ratio"),
    NUMBER_OPTION(0, "ok-status", "N", ok_status, 1, 255,
                  "take this exit status for success, as well as 0"),

    HEADING("Two versions of a project"),
    VALUE_OPTION(0, "git", "REVISION", OPTION_TEXT, git.revision,
                 "run the one command in a copy of this revision, and in a copy of the working "
                 "tree with its uncommitted changes"),
    VALUE_OPTION(0, "build", "COMMAND", OPTION_TEXT, git.build,
                 "with --git, first run this with sh in each copy"),

    HEADING("Verdicts"),
    GATE_OPTIONS,

    SAVE_COUNTS_OPTIONS,

    HEADING("Other options"),
    DATABASE_OPTION,
    KEEP_ROOT_OPTION,
};

const command compare_command = {
    .name = "compare",
    .summary = "Run commands in turn, and say which is better",
    .usages = {"[options] 'COMMAND A' 'COMMAND B'...",
               "[options] --git REVISION [--build COMMAND] 'COMMAND'"},
    .about =
        "Runs the commands in pairs, in balanced random order, and compares each with the first. "
        "Every event gets a change, a 95% interval and a verdict: better, worse, same or "
        "inconclusive. Three or more commands are also ranked. Commands are split into words and "
        "run with no shell.",
    .exit_status = GATE_EXIT_STATUS " or a command does.",
    .options = options,
    .option_count = HWT_LENGTH(options),
    .examples = {{"Is the new build faster?", "hwtally compare './old input' './new input'"},
                 {"Gate CI on a machine with no counters",
                  "hwtally compare --simulate --fail-if 'instructions>1%' ./old ./new"},
                 {"Find a small change on a noisy machine",
                  "hwtally compare --lockstep -r 10 './old input' './new input'"},
                 {"Compare two builds of a benchmark program",
                  "hwtally compare --benchmarks ./old-bench ./new-bench"},
                 {"Did my changes since the last commit help?",
                  "hwtally compare --git HEAD --build make './app input'"},
                 {"Try each level", "hwtally compare --scan n=1..9 'gzip -{n} -c big'"}},
    .operands = OPERANDS_COMMANDS,
    .runs_programs = true,
    .run = run_compare,
};
