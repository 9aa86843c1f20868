/* hwtally stat: count a command, a running process or the machine. */
#include "commands/append.h"
#include "commands/commands.h"
#include "commands/run_profiles.h"
#include "formats/exports.h"
#include "formats/results_file.h"
#include "formats/stat_output.h"
#include "measure/collector.h"
#include "measure/series.h"
#include "process/signals.h"
#include "support/progress.h"
#include "text/quantity.h"

#include "commands/perf_options.h"
#include <inttypes.h>
#include <string.h>

enum { FAILURES_NAMED = 3 };

typedef struct stat_job {
    const settings *given;
    request request;
    schedule schedule;
    runner runner;
    program program;
    hwt_results results;
    hwt_measurement *measurement;
    series series;
    collector regions;
    simulated_sampler sampler; /* of the first run of simulated benchmarks that are saved */
    hwt_results earlier;       /* what --append adds to */
    stat_output output;
    progress bar;
    uint64_t passes_done, failed_runs;
    int exit_status; /* of the first run that failed */
} stat_job;

static bool appends_benchmarks(const settings *given)
{
    return given->layout.append && given->benchmarks && given->exports.json_path;
}

static int check_combination(const settings *given, hwtally_error *err)
{
    bool has_command = given->line.operand_count > 0, is_machine = is_of_machine(given);
    bool is_others = is_attached(given) || is_machine;
    bool repeats = given->run.runs > 1 || given->run.warmup_runs || given->passes;
    const struct {
        bool is_wrong;
        const char *cause, *remedy;
    } rules[] = {
        {!has_command && !is_others, "there is nothing to measure",
         "give a command, as in `hwtally stat ./prog`, or -p PID, or -a"},
        {given->pid && given->threads, "-p counts a whole process and -t some threads",
         "choose one"},
        {is_attached(given) && (given->cpus || given->cgroups),
         "-C and -G count whatever runs there, and -p and -t follow threads wherever they run",
         "choose one"},
        {given->threads && is_machine, "-t counts some threads and -a the whole machine",
         "choose one"},
        {given->pid && is_machine, "-p counts one process and -a the whole machine", "choose one"},
        {given->per_thread && is_machine, "--per-thread does not go with -a, -C or -G",
         "use -A for each CPU, or -p PID"},
        {repeats && !has_command && !given->timeout_ns,
         "-r, --warmup and --passes need runs that end", "add a command, or --timeout"},
        {given->per_thread && (given->run.runs > 1 || given->passes),
         "each run has threads of its own, so --per-thread does not go with -r or --passes",
         "measure one run"},
        {given->per_cpu && given->passes, "-A does not go with --passes",
         "use -a, or fewer events"},
        {given->layout.interval_ns && repeats, "-I does not go with -r, --warmup or --passes",
         "measure one run"},
        {given->layout.interval_ns && given->per_thread && !is_attached(given),
         "a command's threads are known only as they exit, so -I with --per-thread needs -p",
         "start the program, and give its process id to -p"},
        {(given->regions || given->simulate) && is_others,
         "--regions and --simulate need a command that hwtally starts",
         "leave out -p and -a, and -t, -C and -G"},
        {given->exports.hyperfine_path && is_others,
         "hyperfine's format holds the times of a command that hwtally starts",
         "leave out -p and -a, and -t, -C and -G; or use --csv"},
        {given->simulate && (given->layout.interval_ns || given->per_thread || given->passes),
         "--simulate gives every event at once, for the whole command",
         "leave out -I, --per-thread and --passes"},
        {given->layout.separator && given->layout.json_lines, "-x and -j are two layouts",
         "choose one"},
        {given->layout.separator && !*given->layout.separator, "the separator after -x is empty",
         "write -x,"},
        {given->layout.append && !given->layout.output_path && !appends_benchmarks(given),
         "--append needs a file", "add -o FILE, or --benchmarks and --json FILE"},
    };
    for (size_t i = 0; i < HWT_LENGTH(rules); i++)
        if (rules[i].is_wrong)
            return fail_usage(err, rules[i].remedy, "%s", rules[i].cause);
    int code = check_switching(given, err);
    return code ? code : check_collecting(given, err);
}

/* Intervals are kept only for files that show them, so that an endless run takes no more memory. */
static bool report_interval(runner *r, void *context)
{
    stat_job *job = context;
    bool is_kept = job->given->exports.json_path || job->given->exports.csv_path ||
                   job->given->exports.html_path;
    hwt_arena scratch = {0}, *arena = is_kept ? &job->results.arena : &scratch;
    hwt_measurements unkept = {0};
    hwt_measurement *interval = hwt_measurements_add(
        arena, arena == &scratch ? &unkept : &job->measurement->intervals, NULL);
    if (interval)
        series_read_interval(r, arena, interval);
    job->results.arena.failed |= arena->failed;
    bool has_reader = !arena->failed && stat_output_interval(&job->output, interval);
    hwt_arena_free(&scratch);
    return has_reader;
}

/* perf's -n takes no value, so ours takes the command's first word. */
static void explain_name(const settings *given, hwtally_error *err)
{
    const command_line *line = &given->line;
    if (!line->option_count || line->options[line->option_count - 1].spec->letter != 'n')
        return;
    hwtally_error plain = *err;
    hwt_set_remedy(err, "%s. -n took '%.40s' as a name; for perf's -n, write -e wall-time",
                   plain.remedy, given->name);
}

static int prepare(stat_job *job, hwtally_error *err)
{
    const settings *given = job->given;
    job->runner = (runner){.schedule = &job->schedule,
                           .interval_ns = given->layout.interval_ns,
                           .on_interval = report_interval,
                           .context = job,
                           .failure_status = EXIT_OWN_FAILURE};
    job->program.arguments =
        (hwt_strings){(const char **)given->line.operands, given->line.operand_count};
    int code = exports_check(&given->exports, given->layout.output_path, err);
    if (!code)
        code = exports_check_name(&given->exports, given->name, err);
    if (!code)
        code = check_combination(given, err);
    if (!code)
        code = read_request(&job->request, given, default_events(given), err);
    if (!code)
        code = stat_output_check(&job->output, &given->layout, err);
    if (!code)
        code = switching_check_delay(given->switching.delay, err);
    if (!code && given->line.operand_count)
        code = program_find(&job->program, &job->results.arena, &job->runner.failure_status, err);
    if (!code && appends_benchmarks(given))
        code = append_read(&job->earlier, given->exports.json_path, *given->line.operands, err);
    if (!code && is_collecting(given))
        code = collector_open(&job->regions, collected_kind(given), &job->request, &job->program,
                              results_report_read, err);
    if (!code)
        code = open_runner(&job->runner, &job->request, given, err);
    if (job->runner.failure_status == EXIT_NOT_FOUND)
        request_suggest_comma(&given->request, given->line.operands[0], err);
    if (job->runner.failure_status == EXIT_NOT_FOUND ||
        (code && !given->line.operand_count && !is_attached(given) && !is_of_machine(given)))
        explain_name(given, err);
    if (code)
        return code;
    job->output.cgroup = job->runner.subject.cgroup;
    if (given->simulate && given->benchmarks && given->exports.json_path &&
        !simulated_sampler_open(&job->sampler, &job->request.events, &job->results.arena))
        return hwt_fail_no_memory(err);
    job->measurement =
        series_add(&job->series, &job->runner, &job->program, given->name, &job->results);
    return job->measurement ? HWTALLY_OK : hwt_fail_no_memory(err);
}

static void note_failure(stat_job *job, const char *which)
{
    char how[64];
    describe_end(how, sizeof how, &job->runner.end);
    if (job->runner.timed_out)
        hwt_format(how, sizeof how, "was stopped by --timeout, after %s",
                   hwt_brief_quantity((double)job->given->timeout_ns, HWT_UNIT_NS).number);
    if (++job->failed_runs <= FAILURES_NAMED)
        hwt_warn(&job->results.arena, job->measurement, "%s %s", which, how);
    if (!job->exit_status)
        job->exit_status = job->runner.end.exit_status;
}

/* index is within the warm-up runs or the measured ones. Sets *status if it is still 0. */
static int run_pass(stat_job *job, bool is_warmup, uint64_t index, size_t pass, int *status,
                    hwtally_error *err)
{
    const settings *given = job->given;
    uint64_t runs = given->run.runs ? given->run.runs : 1, pass_count = job->schedule.pass_count;
    progress_draw(&job->bar, job->passes_done++, given->run.warmup_runs + runs * pass_count);
    bool has_program = job->program.path;
    job->runner.meter->listener =
        job->sampler.events && !is_warmup && index == 0 ? &job->sampler.listener : NULL;
    int code = runner_run(&job->runner, has_program ? &job->program : NULL, pass, err);
    const runner *r = &job->runner;
    if (code || !has_program || signals_stop_request() || (!r->end.exit_status && !r->timed_out))
        return code;

    char which[96] = "the command";
    if (is_warmup || runs > 1)
        hwt_format(which, sizeof which, "%srun %" PRIu64 " of %" PRIu64,
                   is_warmup ? "warm-up " : "", index + 1,
                   is_warmup ? given->run.warmup_runs : runs);
    if (!is_warmup && pass_count > 1)
        hwt_append(which, sizeof which, ", in pass %zu,", pass + 1);
    note_failure(job, which);
    job->measurement->timed_out |= r->timed_out && !is_warmup;
    *status = *status ? *status : r->end.exit_status;
    return HWTALLY_OK;
}

/* A run that was cut short would drag the mean down, so it is kept only if it is the only run. */
static int run_all_passes(stat_job *job, uint64_t index, hwtally_error *err)
{
    int status = 0;
    for (size_t pass = 0; pass < job->schedule.pass_count; pass++) {
        int code = run_pass(job, false, index, pass, &status, err);
        if (code)
            return code;
        bool is_only_run = index == 0 && job->schedule.pass_count == 1;
        if (signals_stop_request() && !is_only_run)
            return HWTALLY_OK;
        series_note_pass(&job->series);
    }
    if (is_collecting(job->given))
        collector_take_run(&job->regions, job->runner.meter);
    if (job->runner.interval_ns)
        report_interval(&job->runner, job);
    series_commit_run(&job->series, status ? status : job->runner.end.exit_status);
    return HWTALLY_OK;
}

static int run_series(stat_job *job, hwtally_error *err)
{
    const settings *given = job->given;
    int code = HWTALLY_OK, ignored = 0;
    job->bar = progress_begin();
    for (uint64_t i = 0; i < given->run.warmup_runs && !code && !signals_stop_request(); i++)
        code = run_pass(job, true, i, 0, &ignored, err);
    collector_discard_run(&job->regions);
    for (uint64_t i = 0; (i == 0 || i < given->run.runs) && !code && !signals_stop_request(); i++)
        code = run_all_passes(job, i, err);
    progress_end(&job->bar);
    return code;
}

/* A benchmark program chooses its own number of turns, so its total says nothing. */
static void drop_whole_command(hwt_results *results)
{
    const hwt_measurement *whole = results->measurements.items++;
    results->measurements.count--;
    for (size_t i = 0; i < whole->warnings.count; i++)
        hwt_strings_add(&results->arena, &results->warnings, whole->warnings.items[i]);
}

/* With no command, a signal is the ordinary way to end. */
static void sum_up(stat_job *job)
{
    hwt_measurement *m = job->measurement;
    hwt_arena *arena = &job->results.arena;
    int number = signals_stop_request();
    m->interrupted = number && (job->program.path || m->run_count < job->given->run.runs);
    if (job->failed_runs > FAILURES_NAMED)
        hwt_warn(arena, m, "%" PRIu64 " more runs failed", job->failed_runs - FAILURES_NAMED);
    if (m->run_count > 1 && hwt_first_failed_run(m) >= 0)
        hwt_warn(arena, m, "the mean includes the runs that failed");
    if (m->interrupted && m->run_count > 1)
        hwt_warn(arena, m, "stopped by %s after %zu of %" PRIu64 " runs", signal_name(number),
                 m->run_count, job->given->run.runs);
    else if (m->interrupted)
        hwt_warn(arena, m, "stopped by %s%s", signal_name(number),
                 m->exit_codes && m->exit_codes[0] ? "; the counts are of the run until then" : "");
    /* After a single run, the exit status is the command's own, since it may handle the signal. */
    if (m->interrupted)
        job->exit_status = job->passes_done == 1 && job->given->run.runs < 2 && m->run_count
                               ? job->runner.end.exit_status
                               : EXIT_SIGNAL_BASE + number;
    if (m->run_count > 0)
        series_finish(&job->series);
    if (m->run_count > 0 && is_collecting(job->given))
        collector_finish(&job->regions, &job->series, false, &job->results);
    job->measurement = job->results.measurements.items;
    if (job->given->benchmarks && job->results.measurements.count > 1)
        drop_whole_command(&job->results);
    if (job->sampler.events)
        add_run_profiles(&job->results, &job->sampler, &job->request.events);
    job->results.machine.simulator = hwt_arena_copy(arena, job->runner.meter->simulator);
    if (exports_are_wanted(&job->given->exports))
        hwt_results_describe_machine(&job->results);
}

/* Simulated counts are the best that --simulate can give, so they pass. */
static int check_strict(const hwt_results *results, hwtally_error *err)
{
    const hwt_measurements *all = &results->measurements;
    for (const hwt_measurement *m = all->items; m < all->items + all->count; m++) {
        char place[128] = "";
        if (m->kind != HWT_COMMAND)
            hwt_format(place, sizeof place, " in '%.100s'", m->name);
        for (const hwt_tally *tally = m->events; m->events && tally < m->events + m->event_count;
             tally++)
            if (tally->status != HWTALLY_EXACT && tally->status != HWTALLY_SIMULATED)
                return hwt_fail(err, HWTALLY_ERR_UNSUPPORTED, tally->remedy,
                                "--strict: %s%s is %s: %s", tally->name, place,
                                hwtally_status_name(tally->status), tally->reason);
    }
    if (results->has_lost_regions)
        return hwt_fail(err, HWTALLY_ERR_UNSUPPORTED, "see the warning about that process",
                        "--strict: a process of the command never reported its regions");
    return HWTALLY_OK;
}

static int save(stat_job *job, hwtally_error *err)
{
    const settings *given = job->given;
    if (!appends_benchmarks(given))
        return exports_save(&given->exports, &job->results, &given->profile, err);
    if (job->exit_status || job->results.has_lost_regions)
        return fail_usage(err, "run it again once it works",
                          "the command did not finish its benchmarks, so nothing was appended");
    int code = append_results(&job->earlier, &job->results, &job->program.arguments, err);
    return code ? code : exports_save(&given->exports, &job->earlier, &given->profile, err);
}

/* Runs that finished before an error are still reported. */
static int measure_and_report(stat_job *job)
{
    hwtally_error err, run_error;
    int run_code = run_series(job, &run_error);
    sum_up(job);
    launchers_close(); /* they exit while the report is made */
    runner_close(&job->runner);
    const hwt_measurement *m = job->measurement;
    int status = job->exit_status;
    if (m->run_count > 0 && stat_output_finish(&job->output, &job->results, &err))
        status = complain(&err);
    if (m->run_count > 0 && save(job, &err))
        status = complain(&err);
    if (m->run_count == 0 && !run_code)
        fprintf(stderr, "hwtally: stopped by %s before a run had finished\n",
                signal_name(signals_stop_request()));
    if (job->given->strict && check_strict(&job->results, &err) && complain(&err) && !status)
        status = EXIT_OWN_FAILURE;
    return run_code && complain(&run_error) ? job->runner.failure_status : status;
}

static int run_stat(settings *given)
{
    stat_job job = {.given = given};
    hwtally_error err;
    int status;
    if (prepare(&job, &err) || stat_output_begin(&job.output, &err)) {
        complain(&err);
        status = job.runner.failure_status;
    } else {
        status = measure_and_report(&job);
    }
    runner_close(&job.runner);
    control_close(&job.runner.switching.control);
    collector_close(&job.regions);
    simulated_sampler_close(&job.sampler);
    hwt_arena_free(&job.earlier.arena);
    stat_output_free(&job.output);
    schedule_free(&job.schedule);
    request_free(&job.request);
    hwt_arena_free(&job.results.arena);
    return status;
}

static const option_spec options[] = {
    HEADING("What to count"),
    EVENTS_OPTION,
    METRICS_OPTION,
    FLAG_OPTION('d', "detailed", is_detailed,
                "add data caches; -dd also instruction caches and TLBs; -ddd also prefetches"),
    FLAG_OPTION(0, "regions", regions, "switch on the program's named regions, and report them"),
    FLAG_OPTION(0, "benchmarks", benchmarks,
                "the command is a benchmark program: report its benchmarks"),
    PASSES_OPTION,
    SIMULATE_OPTIONS,
    SIMULATOR_OPTION,
    FLAG_OPTION(0, "strict", strict, "fail unless every event is exact"),

    HEADING("Where to count"),
    NUMBER_OPTION('p', "pid", "PID", pid, 1, INT32_MAX, "count a running process"),
    VALUE_OPTION('t', "tid", "IDS", OPTION_TEXT, threads, "on Linux, count these running threads"),
    FLAG_OPTION('a', "all-cpus", all_cpus, "count the whole machine"),
    FLAG_OPTION('A', "no-aggr", per_cpu, "count the whole machine, and show each CPU"),
    VALUE_OPTION('C', "cpu", "CPUS", OPTION_TEXT, cpus,
                 "count all that runs on these CPUs, such as 0,2-3"),
    VALUE_OPTION('G', "cgroup", "NAME", OPTION_TEXT, cgroups,
                 "on Linux, count all that runs in this cgroup"),
    FLAG_OPTION(0, "per-thread", per_thread, "show each thread"),

    HEADING("Runs"),
    NUMBER_OPTION('r', "repeat", "N", run.runs, 1, MAX_RUNS,
                  "run N times, and give the mean, spread and range"),
    NUMBER_OPTION(0, "warmup", "N", run.warmup_runs, 0, MAX_RUNS,
                  "first run N times without counting"),
    TIME_OPTION(0, "timeout", timeout_ns, "stop each run after this long"),
    SWITCHING_OPTIONS,

    HEADING("Printing"),
    TIME_OPTION('I', "interval-print", layout.interval_ns, "print counts this often"),
    VALUE_OPTION('x', "field-separator", "SEP", OPTION_TEXT, layout.separator,
                 "print fields with SEP between, as perf stat -x does"),
    FLAG_OPTION('j', "json-output", layout.json_lines, "print lines of JSON, as perf stat -j does"),
    VALUE_OPTION('o', "output", "FILE", OPTION_OUTPUT, layout.output_path,
                 "print to this file instead of standard error"),
    FLAG_OPTION(0, "append", layout.append,
                "add to the file of -o, or with --benchmarks to that of --json"),

    SAVE_COUNTS_OPTIONS,
    VALUE_OPTION('n', "name", "NAME", OPTION_TEXT, name,
                 "give the measurement this name, which diff goes by"),

    HEADING("Other options"),
    DATABASE_OPTION,
    KEEP_ROOT_OPTION,
};

const command stat_command = {
    .name = "stat",
    .summary = "Count a command, a running process or the machine",
    .usages = {"[options] [--] COMMAND [ARGUMENT...]", "[options] -p PID [COMMAND...]",
               "[options] -a [COMMAND...]"},
    .about =
        "Counts events over a command, its threads and its children. With -p or -a it counts "
        "until the command ends or, with none, until Ctrl-C. A value that is not exact says so.",
    .exit_status = "That of the command, or of its first run that failed; 128 + N if signal N "
                   "killed it. 126 if it cannot be run, 127 if it is not found, and 125 if hwtally "
                   "fails, nothing can be measured or --strict is not met.",
    .options = options,
    .option_count = HWT_LENGTH(options),
    .perf_options = perf_stat_options,
    .examples = {{"Times, faults, cycles, instructions and branches", "hwtally stat gzip -9k big"},
                 {"Ten runs of chosen events, saved",
                  "hwtally stat -r 10 -e cycles,l1d-misses --json out.json ./prog"},
                 {"What limits this program?", "sudo hwtally stat -M topdown ./prog"},
                 {"More events than counters", "hwtally stat --passes -M cache,branch,tlb ./prog"},
                 {"A formula of your own",
                  "hwtally stat -M 'mpki=1000*l1d-misses/instructions' ./prog"},
                 {"The regions of each rank of a job",
                  "mpirun hwtally stat --regions --json out.%r.json ./prog"},
                 {"Watch a server, thread by thread", "hwtally stat -p 4242 --per-thread -I 1s"}},
    .operands = OPERANDS_PROGRAM,
    .runs_programs = true,
    .run = run_stat,
};
