/* What the command line asked for, and the rows that the commands' tables of options share. */
#ifndef CLI_COMMANDS_SETTINGS_H
#define CLI_COMMANDS_SETTINGS_H

#include "formats/exports.h"
#include "formats/stat_output.h"
#include "measure/compare/git/sides.h"
#include "measure/compare/rounds.h"
#include "measure/request.h"
#include "measure/switching.h"
#include "options/command.h"
#include "support/errors.h"
#include "views/gate.h"
#include "views/profile.h"

/* Zero means that an option was not given. A lower layer is handed only its own struct. */
typedef struct settings {
    command_line line;
    request_options request;
    run_options run;
    variant_options variants;
    git_options git;
    gate_options gate;
    profile_options profile;
    bool no_inline, has_stacks_flag;
    switching_options switching;
    stat_layout layout;
    export_paths exports;

    /* What to measure. */
    const char *name, *simulator, *cpus, *threads, *cgroups;
    hwt_strings variables;
    uint64_t pid, timeout_ns, seed, ok_status;
    bool passes, strict, all_cpus, per_cpu, per_thread, regions, benchmarks, simulate, has_seed,
        keep_root, is_detailed;

    /* record, report, diff and doctor. */
    const char *unwind, *thread, *shown_events;
    uint64_t frequency, period;
    bool timeline, force, reset, selftest;
} settings;

#define HEADING(title)                                   \
    {                                                    \
        0, NULL, NULL, OPTION_HEADING, 0, title, 0, 0, 0 \
    }
#define FLAG_OPTION(letter, name, member, help)                                    \
    {                                                                              \
        letter, name, NULL, OPTION_FLAG, offsetof(settings, member), help, 0, 0, 0 \
    }
#define VALUE_OPTION(letter, name, argument, type, member, help)                \
    {                                                                           \
        letter, name, argument, type, offsetof(settings, member), help, 0, 0, 0 \
    }
#define NUMBER_OPTION(letter, name, argument, member, minimum, maximum, help)                      \
    {                                                                                              \
        letter, name, argument, OPTION_NUMBER, offsetof(settings, member), help, minimum, maximum, \
            0                                                                                      \
    }
#define NOTED_NUMBER_OPTION(name, argument, member, is_given, maximum, help)            \
    {                                                                                   \
        0, name, argument, OPTION_NUMBER, offsetof(settings, member), help, 0, maximum, \
            offsetof(settings, is_given)                                                \
    }

#define EVENTS_OPTION                                                 \
    VALUE_OPTION('e', "event", "EVENTS", OPTION_LIST, request.events, \
                 "count these events, with commas between; @FILE reads them from a file")
#define METRICS_OPTION                                                    \
    VALUE_OPTION('M', "metrics", "METRICS", OPTION_LIST, request.metrics, \
                 "work out cache, branch, tlb or topdown metrics, or NAME=FORMULA")
#define BARE_JSON_OPTION                                                \
    VALUE_OPTION(0, "json", "[FILE]", OPTION_OUTPUT, exports.json_path, \
                 "print JSON instead of text, or save it in FILE")
#define DATABASE_OPTION                                               \
    VALUE_OPTION(0, "db", "FILE", OPTION_FILE, request.database_path, \
                 "use this Apple event database instead of the machine's")
#define PASSES_OPTION \
    FLAG_OPTION(0, "passes", passes, "rerun the command for events that do not fit at once")
#define SIMULATE_OPTIONS                                                                       \
    FLAG_OPTION(0, "simulate", simulate, "count on a simulated CPU, which needs no counters"), \
        VALUE_OPTION(                                                                          \
            0, "env", "NAME[=VALUE]", OPTION_LIST, variables,                                  \
            "with --simulate, which clears the environment, pass on or set this variable")
#define SIMULATOR_OPTION                                                      \
    VALUE_OPTION(0, "simulator", "builtin|callgrind", OPTION_TEXT, simulator, \
                 "with --simulate, use this one (default builtin, if it is installed)")
#define TIME_OPTION(letter, name, member, help) \
    VALUE_OPTION(letter, name, "TIME", OPTION_DURATION, member, help)
#define SWITCHING_OPTIONS                                                                          \
    VALUE_OPTION('D', "delay", "TIME", OPTION_TEXT, switching.delay,                               \
                 "leave out this much of the start; -1 waits for --control; or ranges, as 1s-2s"), \
        VALUE_OPTION(0, "control", "CHANNEL", OPTION_TEXT, switching.control,                      \
                     "obey enable and disable from fifo:FILE[,ACK] or fd:N[,ACK], as perf does")
#define KEEP_ROOT_OPTION \
    FLAG_OPTION(0, "keep-root", keep_root, "under sudo, run the command and write files as root")

#define GATE_OPTIONS                                                                           \
    VALUE_OPTION(0, "fail-if", "LIMIT", OPTION_LIST, gate.limits,                              \
                 "fail if a change is past this, such as 'instructions>1%'; may be repeated"), \
        VALUE_OPTION(0, "threshold", "PERCENT", OPTION_TEXT, gate.threshold,                   \
                     "take smaller changes for noise (default 1%)")

#define GATE_EXIT_STATUS                                                             \
    "0; or with --fail-if, 1 if a limit is exceeded and 2 if that is inconclusive. " \
    "125 if hwtally fails"

#define TOP_OPTION                                           \
    NUMBER_OPTION(0, "top", "N", profile.top, 1, UINT32_MAX, \
                  "show this many rows of a profile (default 20)")

#define LINES_OPTION \
    FLAG_OPTION(0, "lines", profile.lines, "show the hottest lines, with their source")

#define VIEW_OPTIONS                                                      \
    FLAG_OPTION(0, "tree", profile.tree, "show the call tree"),           \
        FLAG_OPTION(0, "inverted", profile.inverted,                      \
                    "show the hottest functions, each with its callers"), \
        VALUE_OPTION(0, "by", "process|module", OPTION_TEXT, profile.by,  \
                     "show the total of each"),                           \
        VALUE_OPTION(0, "sort", "self|total", OPTION_TEXT, profile.sort,  \
                     "order the functions by this (default self)")

#define NO_SOURCE_OPTION \
    FLAG_OPTION(0, "no-source", profile.no_source, "leave the program's source out of the page")

/* The heading "Saving", and each export whose scope suits the command's results. */
#define SAVE_ANY_OPTIONS HEADING("Saving") EXPORTS(EXPORT_OPTION)
#define SAVE_COUNTS_OPTIONS HEADING("Saving") EXPORTS(COUNTS_OPTION)
#define SAVE_PROFILE_OPTIONS HEADING("Saving") EXPORTS(PROFILE_OPTION)

#define EXPORT_OPTION(name, option, scope, help) \
    , VALUE_OPTION(0, option, "FILE", OPTION_OUTPUT, exports.name##_path, help)
#define NO_OPTION(name, option, scope, help)
#define COUNTS_OPTION(name, option, scope, help) \
    SELECT_##scope(EXPORT_OPTION, EXPORT_OPTION, NO_OPTION)(name, option, scope, help)
#define PROFILE_OPTION(name, option, scope, help) \
    SELECT_##scope(EXPORT_OPTION, NO_OPTION, EXPORT_OPTION)(name, option, scope, help)
#define SELECT_ANY_RESULTS(any, counts, profile) any
#define SELECT_COUNTS(any, counts, profile) counts
#define SELECT_WALL_TIMES(any, counts, profile) counts
#define SELECT_ONE_PROFILE(any, counts, profile) profile

/* Whether the command's own processes report: with --regions or --benchmarks. */
static inline bool is_collecting(const settings *given)
{
    return given->regions || given->benchmarks;
}

static inline hwt_kind collected_kind(const settings *given)
{
    return given->benchmarks ? HWT_BENCHMARK : HWT_REGION;
}

static inline bool is_attached(const settings *given)
{
    return given->pid || given->threads;
}

static inline bool is_of_machine(const settings *given)
{
    return given->all_cpus || given->per_cpu || given->cpus || given->cgroups;
}

static inline bool is_switched(const settings *given)
{
    return given->switching.control ||
           (given->switching.delay && !hwt_same_text(given->switching.delay, "0"));
}

/* Fails for options that do not go with --delay and --control. */
int check_switching(const settings *given, hwtally_error *err);

/* Fails for options that do not go with --regions and --benchmarks. */
int check_collecting(const settings *given, hwtally_error *err);

/* Reads -e, -M and --db, with these events if none was named. Free r even after a failure. */
int read_request(request *r, const settings *given, const char *default_events, hwtally_error *err);

/* The events of stat and compare, or NULL if some were named. */
const char *default_events(const settings *given);

/*
 * For stat and compare: adds to asked the events that regions and exports need, makes r->schedule
 * from it, and opens r on the subject that was given, keeping its launcher. Close and free both
 * even after a failure.
 */
int open_runner(runner *r, request *asked, const settings *given, hwtally_error *err);

#endif
