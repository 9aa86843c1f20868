/* hwtally record: sample where a command's events happen. */
#include "commands/commands.h"
#include "formats/exports.h"
#include "measure/runner.h"
#include "process/signals.h"
#include "profile/names.h"
#include "profile/table.h"
#include "sample/sampler.h"
#include "support/files.h"
#include "text/quantity.h"
#include "views/profile.h"

#include <stdlib.h>
#include <string.h>

#define NOTABLY_CUT_SHORT 0.2

typedef struct recording {
    const settings *given;
    request request;
    sampling sampling;
    sampler *sampler;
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
    if (given->frequency && given->period)
        return fail_usage(err, "choose one", "-F and -c are two ways to say how often to sample");
    if (given->unwind && strcmp(given->unwind, "fp") != 0 && strcmp(given->unwind, "dwarf") != 0)
        return fail_usage(err, "write fp or dwarf", "'%.60s' will not do for --unwind",
                          given->unwind);
    return HWTALLY_OK;
}

static void close_sampler(recording *r)
{
    if (r->sampler)
        r->sampler->base.ops->close(&r->sampler->base);
    r->sampler = NULL;
}

static int open_sampler(recording *r, const char *default_event, hwtally_error *err)
{
    const settings *given = r->given;
    close_sampler(r);
    request_free(&r->request);
    int code = read_request(&r->request, given, default_event, err);
    if (!code && r->request.events.count != 1)
        return fail_usage(err, "record once for each", "record samples one event at a time");
    r->sampling = (sampling){.event = &r->request.events,
                             .frequency = given->frequency,
                             .period = given->period,
                             .unwinds_dwarf = given->unwind && strcmp(given->unwind, "dwarf") == 0,
                             .subject = r->runner.subject,
                             .options = &r->request.options};
    if (!code)
        code = sampler_open(&r->sampler, &r->sampling, err);
    if (code)
        request_explain(&r->request, &r->request.events, err);
    return code;
}

/* Only the default event gives way, and never when -c has said how many cycles. */
static int choose_event(recording *r, hwtally_error *err)
{
    hwtally_error why;
    int code = open_sampler(r, "cycles", &why);
    bool lacks_cycles = code == HWTALLY_ERR_NO_PMU || code == HWTALLY_ERR_UNSUPPORTED ||
                        code == HWTALLY_ERR_REFUSED || code == HWTALLY_ERR_DATABASE;
    if (code == HWTALLY_ERR_NO_PMU)
        hwt_copy(why.remedy, sizeof why.remedy,
                 "sample time with -e task-clock, or use bare metal or a VM with a virtual PMU");
    if (!lacks_cycles || r->given->request.events.count || r->given->period)
        return code ? hwt_pass_error(err, &why) : HWTALLY_OK;
    char text[sizeof why.cause + 64];
    hwt_format(text, sizeof text, "CPU time was sampled in place of %s", why.cause);
    hwt_strings_add(&r->results.arena, &r->warnings, text);
    return open_sampler(r, "task-clock", err);
}

static int prepare(recording *r, hwtally_error *err)
{
    const settings *given = r->given;
    r->runner = (runner){.subject = {.kind = given->pid ? SUBJECT_PROCESS : SUBJECT_COMMAND,
                                     .pid = (pid_t)given->pid},
                         .timeout_ns = given->timeout_ns,
                         .failure_status = EXIT_OWN_FAILURE};
    r->program.arguments =
        (hwt_strings){(const char **)given->line.operands, given->line.operand_count};
    int code = exports_check(&given->exports, NULL, err);
    if (!code)
        code = check_combination(given, err);
    if (!code && given->line.operand_count)
        code = program_find(&r->program, &r->results.arena, &r->runner.failure_status, err);
    if (!code)
        code = choose_event(r, err);
    r->runner.meter = code ? NULL : &r->sampler->base;
    return code;
}

static hwt_profile *make_profile(recording *r)
{
    const sample_store *store = &r->sampler->store;
    profile_builder b = builder_start(&r->results.arena, 1);
    if (b.arena->failed)
        return NULL;
    b.profile.events[0] = (profile_event){r->sampling.frequency, r->sampling.period, 0, 0};
    b.profile.unwind = r->sampling.unwinds_dwarf ? "dwarf" : "fp";
    naming *names = calloc(store->locations.count + 1, sizeof *names);
    b.arena->failed |= !names || store->arena.failed || store->spaces.is_out_of_memory;
    if (!b.arena->failed)
        sampler_name(r->sampler, names, &b, &r->warnings);
    if (!b.arena->failed)
        store_build(store, names, &b);
    free(names);
    return builder_finish(&b);
}

/* Threads start in these, and in the C library even if its own functions have no names. */
static bool is_whole(const hwt_profile *p, const profile_stack *stack)
{
    static const char *const roots[] = {
        "main",  "_start",       "__libc_start_main", "_dl_start",      "_dl_init",
        "start", "start_thread", "thread_start",      "start_wqthread", "runtime.goexit"};
    static const char *const starters[] = {"libc.",      "libc-", "ld-",
                                           "libpthread", "dyld",  "libsystem_pthread"};
    for (size_t i = stack->depth; i-- > 0;)
        for (size_t root = 0; function_of(p, stack->frames[i])->name && root < HWT_LENGTH(roots);
             root++)
            if (strcmp(function_of(p, stack->frames[i])->name, roots[root]) == 0)
                return true;
    const char *outermost = module_of(p, function_of(p, stack->frames[stack->depth - 1]));
    bool has_left_it = false;
    for (size_t i = 0; i < stack->depth; i++)
        has_left_it |= module_of(p, function_of(p, stack->frames[i])) != outermost &&
                       *module_of(p, function_of(p, stack->frames[i])) != '[';
    for (size_t i = 0; i < HWT_LENGTH(starters); i++)
        if (has_left_it && hwt_skip_prefix_fold(base_name(outermost), starters[i]))
            return true;
    /* Frame pointers would not help a thread that is starting or ending, or unmapped code. */
    return strcmp(outermost, KERNEL_MODULE) == 0 || strcmp(outermost, UNKNOWN_MODULE) == 0;
}

static void warn_of_short_stacks(recording *r, hwt_measurement *m, uint64_t total)
{
    uint64_t cut = 0;
    for (size_t i = 0; i < m->profile->stack_count; i++)
        cut += is_whole(m->profile, &m->profile->stacks[i])
                   ? 0
                   : m->profile->stacks[i].weights[0].value;
    if ((double)cut > NOTABLY_CUT_SHORT * (double)total)
        hwt_warn(&r->results.arena, m,
                 "%s of the stacks look cut short, so totals and callers are too low. %s",
                 hwt_percentage((double)cut / (double)total, 0).number,
                 r->sampling.unwinds_dwarf
                     ? "They are over 32 KiB deep, or the code has no unwind tables"
                     : "The program, or a library such as libc, was built without "
                       "-fno-omit-frame-pointer. On Linux, --unwind dwarf does not need it");
}

static void set_value(recording *r, hwt_measurement *m)
{
    const profile_event *p = m->profile->events;
    uint64_t total = sum_of(m->profile, 0).value;
    hwtally_value value = hwt_event_value(r->request.events.items, total);
    if (p->period != 1)
        hwt_value_degrade(&value, HWTALLY_ESTIMATED, "it is the sum of the samples",
                          "`hwtally stat` counts exactly");
    if (r->sampler->gap)
        hwt_value_degrade(&value, HWTALLY_PARTIAL, r->sampler->gap, r->sampler->gap_remedy);
    if (p->lost || p->throttled)
        hwt_value_degrade(&value, HWTALLY_PARTIAL,
                          p->lost ? "samples were lost, which may skew the shares"
                                  : "the kernel held sampling back, which may skew the shares",
                          "sample less often, with -F or -c");
    if (r->runner.end.left_processes)
        hwt_value_degrade(&value, HWTALLY_PARTIAL, LEFT_PROCESSES_REASON, LEFT_PROCESSES_REMEDY);
    if (total == 0)
        hwt_value_degrade(&value, HWTALLY_UNAVAILABLE,
                          r->sampler->gap ? r->sampler->gap : "no sample was taken",
                          r->sampler->gap ? r->sampler->gap_remedy
                                          : "run for longer, or sample more often, with -F or -c");
    hwt_tally_add_part(&r->results.arena, m->events, &value);
    warn_of_short_stacks(r, m, total);
}

static void note_end(recording *r, hwt_measurement *m)
{
    hwt_arena *arena = &r->results.arena;
    char how[64];
    describe_end(how, sizeof how, &r->runner.end);
    m->run_count = 1;
    m->elapsed_ns = r->runner.take_ns - r->runner.begun_ns;
    if (!r->program.path)
        return;
    m->command = r->program.arguments;
    m->exit_codes = &r->runner.end.exit_status;
    m->timed_out = r->runner.timed_out;
    m->interrupted = signals_stop_request();
    if (m->interrupted || m->timed_out)
        hwt_warn(arena, m, "stopped by %s; the profile is of the run until then",
                 m->timed_out ? "--timeout" : signal_name(signals_stop_request()));
    else if (r->runner.end.exit_status)
        hwt_warn(arena, m, "the command %s", how);
}

static int sum_up(recording *r, hwtally_error *err)
{
    hwt_arena *arena = &r->results.arena;
    char process[32];
    hwt_format(process, sizeof process, "process %d", (int)r->given->pid);
    const char *name = r->given->name  ? r->given->name
                       : r->given->pid ? process
                                       : quote_words(arena, &r->program.arguments);
    hwt_measurement *m = hwt_measurements_add(arena, &r->results.measurements, name);
    if (!m || !hwt_measurement_set_events(arena, m, &r->request.events) ||
        !(m->profile = make_profile(r)))
        return hwt_fail_no_memory(err);
    m->kind = HWT_PROFILE;
    m->warnings = r->warnings;
    set_value(r, m);
    note_end(r, m);
    hwt_results_describe_machine(&r->results);
    return arena->failed ? hwt_fail_no_memory(err) : HWTALLY_OK;
}

static int run_record(settings *given)
{
    recording r = {.given = given};
    hwtally_error err;
    int code = prepare(&r, &err);
    if (!code)
        code = runner_run(&r.runner, r.program.path ? &r.program : NULL, 0, &err);
    if (!code)
        code = sum_up(&r, &err);
    close_sampler(&r);
    if (!code) {
        putc('\n', stderr);
        int print_code = print_profiles(stderr, &r.results, &given->profile, &err);
        code = exports_save(&given->exports, &r.results, &given->profile, &err);
        code = code ? code : print_code;
        code = code ? code : flush_standard_error(&err);
    }
    if (code)
        complain(&err);
    request_free(&r.request);
    hwt_arena_free(&r.results.arena);
    return code ? r.runner.failure_status : r.runner.end.exit_status;
}

static const option_spec options[] = {
    HEADING("Sampling"),
    VALUE_OPTION('e', "event", "EVENT", OPTION_LIST, request.events,
                 "sample this event (default cycles, or task-clock if there are no counters)"),
    NUMBER_OPTION('F', "freq", "HZ", frequency, 1, 1000000,
                  "take this many samples for each second on a CPU (default 997)"),
    NUMBER_OPTION('c', "count", "PERIOD", period, 1, INT64_MAX,
                  "take one sample in this many events, or nanoseconds of task-clock"),
    VALUE_OPTION(0, "unwind", "fp|dwarf", OPTION_TEXT, unwind,
                 "find callers by frame pointers (the default) or, on Linux, by DWARF tables"),
    NUMBER_OPTION('p', "pid", "PID", pid, 1, INT32_MAX, "sample a running process"),
    TIME_OPTION(0, "timeout", timeout_ns, "stop after this long"),

    HEADING("Printing"),
    TOP_OPTION,
    LINES_OPTION,

    SAVE_PROFILE_OPTIONS,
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
    .examples = {{"Where does the time go?", "hwtally record --html flame.html ./prog"},
                 {"Which lines miss the cache?", "hwtally record -e l1d-misses --lines ./prog"},
                 {"A program built without frame pointers",
                  "hwtally record --unwind dwarf --json out.json xz -k big"},
                 {"Ten seconds of a server", "hwtally record -p 4242 --timeout 10s"}},
    .operands = OPERANDS_PROGRAM,
    .runs_programs = true,
    .run = run_record,
};
