/* hwtally record: sample where a command's events happen. */
#include "base/number.h"
#include "commands/commands.h"
#include "commands/remedy.h"
#include "formats/exports.h"
#include "measure/series.h"
#include "process/signals.h"
#include "profile/table.h"
#include "sample/formulas.h"
#include "sample/sampler.h"
#include "sample/simulated.h"
#include "sample/warnings.h"
#include "simulated/events.h"
#include "support/files.h"
#include "symbols/missing_maps.h"
#include "views/results.h"

#include "commands/perf_options.h"
#include <string.h>

typedef struct recording {
    const settings *given;
    request request;
    schedule schedule;
    sampling sampling;
    simulated_sampler simulated;
    runner runner;
    program program;
    hwt_results results;
    hwt_strings warnings;
} recording;

static int check_combination(const settings *given, hwtally_error *err)
{
    if (!given->line.operand_count && !given->pid)
        return fail_usage(err, "give a command, as in `hwtally record ./prog`, or -p PID",
                          "there is nothing to sample");
    if (given->simulate && given->pid)
        return fail_usage(err, "leave out -p", "--simulate needs a command that hwtally starts");
    if (given->simulate && (given->frequency || given->period || given->unwind))
        return fail_usage(err, "leave out -F, -c and --unwind",
                          "--simulate counts every event, and needs no frame pointers");
    if (given->simulate && given->timeline)
        return fail_usage(err, "leave out --timeline", "a simulated profile has no time order");
    if (given->variables.count && !given->simulate)
        return fail_usage(err, "put `env NAME=VALUE` before the command instead",
                          "--env goes with --simulate");
    if (given->frequency && given->period)
        return fail_usage(err, "choose one", "-F and -c are two ways to say how often to sample");
    int code = check_switching(given, err);
    return code ? code : check_view_options(&given->profile, err);
}

/* As in perf, dwarf may be followed by the bytes of stack to copy. */
static int read_unwind_method(const char *text, sampling *how, hwtally_error *err)
{
    const char *size = text ? hwt_skip_prefix_fold(text, "dwarf,") : NULL;
    const char *end = size ? hwt_parse_u64(size, 10, &how->least_stack_copy) : NULL;
    how->unwind = !text ? UNWIND_BEST : strcmp(text, "fp") == 0 ? UNWIND_FP : UNWIND_DWARF;
    return end && !*end ? HWTALLY_OK
                        : check_choice("--unwind or --call-graph", text, "fp", "dwarf", err);
}

static void close_sampler(recording *r)
{
    runner_close(&r->runner);
    schedule_free(&r->schedule);
    request_free(&r->request);
}

static int open_sampler(recording *r, const char *default_event, hwtally_error *err)
{
    close_sampler(r);
    int code = read_request(&r->request, r->given, default_event, err);
    if (!code && r->request.events.count > MAX_SAMPLED_EVENTS)
        return fail_usage(err,
                          "name fewer, and record again for the others; `hwtally stat` takes more",
                          "record samples at most %d events at a time, and these are %zu",
                          MAX_SAMPLED_EVENTS, r->request.events.count);
    if (!code)
        code = schedule_make(&r->schedule, &r->request, false, false, err);
    if (!code)
        code = sampler_open(&r->runner.meter, &r->schedule, &r->runner.subject, &r->sampling, err);
    if (code)
        schedule_explain(&r->schedule, err);
    return code;
}

/* A group of metrics, such as cache, keeps those that can be simulated. */
static void drop_unsimulated_inputs(request *r)
{
    size_t kept = r->named_count;
    for (size_t i = kept; i < r->events.count; i++)
        if (hwt_costs_of(&r->events.items[i]))
            r->events.items[kept++] = r->events.items[i];
    r->events.count = kept ? kept : r->events.count;
}

static int open_simulator(recording *r, hwtally_error *err)
{
    r->runner.subject = (subject){
        .is_simulated = true, .simulator = BUILTIN_SIMULATOR, .variables = r->given->variables};
    int code = read_request(&r->request, r->given, "instructions", err);
    drop_unsimulated_inputs(&r->request);
    if (!code)
        code = schedule_make(&r->schedule, &r->request, false, false, err);
    if (!code)
        code = runner_open(&r->runner, false, err);
    for (size_t i = 0; i < r->request.events.count && !code; i++) {
        const hwt_event *event = schedule_event(&r->schedule, i);
        if (!event->backend && (code = hwt_pass_error(err, &event->why_not)))
            hwt_prefix_cause(err, event->name);
    }
    if (code) {
        schedule_explain(&r->schedule, err);
        return code;
    }
    r->runner.meter->listener = &r->simulated.listener;
    return simulated_sampler_open(&r->simulated, &r->request.events, &r->results.arena)
               ? HWTALLY_OK
               : hwt_fail_no_memory(err);
}

/* Falls back from cycles to task-clock, unless the events were named or -c gave a period. */
static int choose_event(recording *r, hwtally_error *err)
{
    hwtally_error why;
    const request_options *asked = &r->given->request;
    bool is_chosen = asked->events.count || asked->metrics.count || r->given->period;
    int code = open_sampler(r, "cycles", &why);
    bool lacks_cycles = code == HWTALLY_ERR_NO_PMU || code == HWTALLY_ERR_UNSUPPORTED ||
                        code == HWTALLY_ERR_REFUSED || code == HWTALLY_ERR_DATABASE;
    if (code == HWTALLY_ERR_NO_PMU)
        hwt_copy(why.remedy, sizeof why.remedy,
                 "sample time with -e task-clock, or use bare metal or a VM with a virtual PMU");
    bool can_simulate = suggest_simulation(r->given, &r->request, &why);
    if (can_simulate && is_chosen)
        hwt_append(why.remedy, sizeof why.remedy, ", or sample time with -e task-clock");
    if (!lacks_cycles || is_chosen)
        return code ? hwt_pass_error(err, &why) : HWTALLY_OK;
    char text[sizeof why + 64];
    hwt_format(text, sizeof text, "CPU time was sampled in place of %s", why.cause);
    if (can_simulate)
        hwt_append(text, sizeof text, ". For exact counts, %s", why.remedy);
    hwt_strings_add(&r->results.arena, &r->warnings, text);
    return open_sampler(r, "task-clock", err);
}

static int prepare(recording *r, hwtally_error *err)
{
    const settings *given = r->given;
    r->runner = (runner){.schedule = &r->schedule,
                         .subject = {.kind = given->pid ? SUBJECT_PROCESS : SUBJECT_COMMAND,
                                     .pid = (pid_t)given->pid},
                         .timeout_ns = given->timeout_ns,
                         .failure_status = EXIT_OWN_FAILURE};
    r->program.arguments =
        (hwt_strings){(const char **)given->line.operands, given->line.operand_count};
    r->sampling = (sampling){.frequency = given->frequency,
                             .period = given->period,
                             .keeps_time_order = given->timeline || given->exports.firefox_path,
                             .command = r->program.arguments,
                             .arena = &r->results.arena};
    int code = exports_check(&given->exports, NULL, err);
    if (!code)
        code = check_combination(given, err);
    if (!code)
        code = read_unwind_method(given->unwind, &r->sampling, err);
    if (!code)
        code = runner_set_switching(&r->runner, &given->switching, err);
    if (!code && given->line.operand_count)
        code = program_find(&r->program, &r->results.arena, &r->runner.failure_status, err);
    if (!code)
        code = given->simulate ? open_simulator(r, err) : choose_event(r, err);
    return code ? code : check_formulas(r->request.metrics, &r->results.arena, &r->warnings, err);
}

static void warn_of_end(recording *r, hwt_measurement *m)
{
    char how[64];
    describe_end(how, sizeof how, &r->runner.end);
    m->timed_out = r->runner.timed_out;
    m->interrupted = signals_stop_request();
    if (m->interrupted || m->timed_out)
        hwt_warn(&r->results.arena, m, "stopped by %s; the profile is of the run until then",
                 m->timed_out ? "--timeout" : signal_name(signals_stop_request()));
    else if (r->runner.end.exit_status)
        hwt_warn(&r->results.arena, m, "the command %s", how);
}

/* A process that is killed has sent most of its counts by instruction, but not its total. */
static void take_profiles_sum(hwt_measurement *m)
{
    hwt_tally *tally = m->events;
    uint64_t sum = sum_of(m->profile, m->profile_event).value;
    hwtally_value value = hwt_tally_get(tally);
    if (sum == value.count)
        return;
    if (value.status == HWTALLY_UNAVAILABLE)
        value.status = HWTALLY_PARTIAL;
    hwt_value_degrade(&value, HWTALLY_PARTIAL,
                      "the counts by instruction do not add up to the total", HWT_REPORT_BUG);
    value.count = sum;
    value.coverage = 1;
    hwt_tally_set(tally, &value);
}

/* A profile's value is a total that merging adds to, not a mean of runs with ratios. */
static void split_by_event(hwt_results *results)
{
    const hwt_measurement whole = *results->measurements.items;
    for (size_t i = 0; i < whole.event_count; i++) {
        hwt_measurement *m = i ? hwt_measurements_add(&results->arena, &results->measurements, NULL)
                               : results->measurements.items;
        if (!m)
            return;
        *m = whole;
        m->events += i;
        m->event_count = 1;
        m->profile_event = i;
        m->events->runs = NULL;
        m->events->run_count = 0;
        m->metric_count = m->asked_metric_count = 0;
        take_profiles_sum(m);
    }
}

static int sum_up(recording *r, hwtally_error *err)
{
    hwt_arena *arena = &r->results.arena;
    series run;
    hwt_measurement *m = series_add(&run, &r->runner, &r->program, r->given->name, &r->results);
    if (!m)
        return hwt_fail_no_memory(err);
    m->kind = HWT_PROFILE;
    m->warnings = r->warnings;
    series_note_pass(&run);
    series_commit_run(&run, r->runner.end.exit_status);
    series_finish(&run);
    /* A signal during naming stops that, and not the run. */
    if (r->program.path)
        warn_of_end(r, m);
    hwt_profile *p = r->given->simulate ? simulated_sampler_finish(&r->simulated, &m->warnings)
                                        : sampler_finish(r->runner.meter, &m->warnings);
    if (!p)
        return hwt_fail_no_memory(err);
    p->formulas = list_formulas(r->request.metrics, arena);
    m->profile = p;
    warn_of_missing_maps(p, arena, &m->warnings);
    warn_of_short_stacks(arena, m);
    if (!r->given->simulate && !r->given->pid && !r->runner.subject.is_switched)
        warn_of_waiting(arena, m, &r->runner.end);
    split_by_event(&r->results);
    r->results.machine.simulator = hwt_arena_copy(arena, r->runner.meter->simulator);
    hwt_results_describe_machine(&r->results);
    return arena->failed ? hwt_fail_no_memory(err) : HWTALLY_OK;
}

static int run_record(settings *given)
{
    given->request.is_for_sampling = true;
    recording r = {.given = given};
    hwtally_error err;
    int code = prepare(&r, &err);
    if (!code)
        code = runner_run(&r.runner, r.program.path ? &r.program : NULL, 0, &err);
    if (!code)
        code = sum_up(&r, &err);
    close_sampler(&r);
    control_close(&r.runner.switching.control);
    simulated_sampler_close(&r.simulated);
    if (!code) {
        int print_code = print_results(stderr, &r.results, &given->profile, &err);
        code = exports_save(&given->exports, &r.results, &given->profile, &err);
        code = code ? code : print_code;
        code = code ? code : flush_standard_error(&err);
    }
    if (code)
        complain(&err);
    hwt_arena_free(&r.results.arena);
    return code ? r.runner.failure_status : r.runner.end.exit_status;
}

static const option_spec options[] = {
    HEADING("Sampling"),
    VALUE_OPTION('e', "event", "EVENTS", OPTION_LIST, request.events,
                 "sample these; wall-time includes waiting (default cycles, task-clock if there "
                 "are no counters, and instructions with --simulate)"),
    METRICS_OPTION,
    SIMULATE_OPTIONS,
    NUMBER_OPTION('F', "freq", "HZ", frequency, 1, 1000000,
                  "take this many samples for each second on a CPU (default 997)"),
    NUMBER_OPTION('c', "count", "PERIOD", period, 1, INT64_MAX,
                  "take one sample in this many events, or nanoseconds of task-clock"),
    VALUE_OPTION(0, "unwind", "fp|dwarf", OPTION_TEXT, unwind,
                 "find callers by frame pointers alone or, on Linux, by DWARF tables at any rate"),
    VALUE_OPTION(0, "call-graph", "fp|dwarf", OPTION_TEXT, unwind, "perf's name for --unwind"),
    FLAG_OPTION('g', "stacks", has_stacks_flag, "as in perf; stacks are always recorded"),
    NUMBER_OPTION('p', "pid", "PID", pid, 1, INT32_MAX, "sample a running process"),
    TIME_OPTION(0, "timeout", timeout_ns, "stop after this long"),
    SWITCHING_OPTIONS,

    HEADING("Printing"),
    TOP_OPTION,
    LINES_OPTION,
    VIEW_OPTIONS,

    SAVE_PROFILE_OPTIONS,
    NO_SOURCE_OPTION,
    FLAG_OPTION(0, "timeline", timeline, "keep time order in the JSON, for `report --firefox`"),
    VALUE_OPTION('n', "name", "NAME", OPTION_TEXT, name, "give the profile this name"),

    HEADING("Other options"),
    DATABASE_OPTION,
    KEEP_ROOT_OPTION,
};

const command record_command = {
    .name = "record",
    .summary = "Sample where events happen",
    .usages = {"[options] [--] COMMAND [ARGUMENT...]", "[options] -p PID [COMMAND...]"},
    .about = "Samples call stacks over a command's threads and children, and prints the hottest "
             "functions. A saved profile holds their names, so `hwtally report` reads it on any "
             "machine. Ctrl-C keeps what was gathered. On macOS it needs sudo.",
    .exit_status =
        "That of the command; 128 + N if signal N killed it. 126 if it cannot be run, 127 if it is "
        "not found, and 125 if hwtally fails.",
    .options = options,
    .option_count = HWT_LENGTH(options),
    .perf_options = perf_record_options,
    .examples = {{"Where does the time go?", "hwtally record --html flame.html ./prog"},
                 {"What limits each function?",
                  "hwtally record -e cycles,instructions,l1d-misses,branch-misses ./prog"},
                 {"Exact counts for each line, on a machine with no counters",
                  "hwtally record --simulate -e instructions,l1d-misses --lines ./prog"},
                 {"What does it wait for?", "hwtally record -e wall-time ./prog"},
                 {"Ten seconds of a server", "hwtally record -p 4242 --timeout 10s"}},
    .operands = OPERANDS_PROGRAM,
    .runs_programs = true,
    .run = run_record,
};
