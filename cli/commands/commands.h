/* Commands and their options, as tables that drive the parsing, the help and the manual. */
#ifndef CLI_COMMANDS_COMMANDS_H
#define CLI_COMMANDS_COMMANDS_H

#include "results/results.h"

#include <stdio.h>

enum {
    EXIT_OWN_FAILURE = 125,
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127,
    EXIT_SIGNAL_BASE = 128
};

enum { MAX_RUNS = 1000000 };

#define ABOUT_TIMES "TIME is as in 250ms, 2.5s, 10m or 1h; a bare number is in milliseconds."
#define TOPDOWN_SHARES "useful, delivery, processing and discarded"

/* What the command line asked for. Zero means that an option was not given. */
typedef struct settings {
    hwt_strings events, metrics;
    const char *json_path, *output_path, *database_path, *separator, *name;
    uint64_t runs, warmup_runs, pid, interval_ns, timeout_ns;
    bool passes, strict, all_cpus, per_cpu, per_thread, json_lines, append, keep_root;
    bool regions, reset, selftest, wants_help;

    /* Simulation. */
    hwt_strings variables;
    bool simulate;

    /* Comparisons. */
    hwt_strings names, setups, prepares, cleanups, limits;
    const char *scan, *input_path, *threshold;
    uint64_t budget_ns, seed, ok_status;
    bool has_seed, has_warmup, shell, show_output, ignore_failure, force;

    /* Profiles. */
    const char *unwind, *callers, *thread, *folded_path, *pprof_path;
    uint64_t frequency, period, top;
    bool lines;

    /* Exports. */
    const char *csv_path, *markdown_path, *html_path, *hyperfine_path, *bencher_path, *github_path;

    char **operands; /* ends with NULL */
    size_t operand_count;
    hwt_arena arena;
} settings;

typedef enum option_type {
    OPTION_HEADING, /* no option: its help is the title of those that follow */
    OPTION_FLAG,    /* bool */
    OPTION_TEXT,    /* const char * */
    OPTION_FILE,    /* the same, naming a file */
    OPTION_OUTPUT,  /* the same, with %p, %h and %r filled in */
    OPTION_LIST,    /* hwt_strings; it may be repeated */
    OPTION_NUMBER,  /* uint64_t, from minimum to maximum */
    OPTION_DURATION /* uint64_t, in ns; a bare number is in ms, as in perf */
} option_type;

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): in the order that tables read best */
typedef struct option_spec {
    char letter; /* or 0 */
    const char *name;
    const char *argument; /* NULL for a flag; in brackets if "-" is implied. See manual/values.c */
    option_type type;
    size_t offset; /* in settings */
    const char *help;
    uint64_t minimum, maximum;
    size_t given_offset; /* of a bool that is set too, where 0 is a value like any other; or 0 */
} option_spec;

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

#define EVENTS_OPTION                                         \
    VALUE_OPTION('e', "event", "EVENTS", OPTION_LIST, events, \
                 "count these events, with commas between; @FILE reads them from a file")
#define METRICS_OPTION                                            \
    VALUE_OPTION('M', "metrics", "METRICS", OPTION_LIST, metrics, \
                 "work out cache, branch, tlb or topdown metrics, or NAME=FORMULA")
#define JSON_OPTION                                           \
    VALUE_OPTION(0, "json", "FILE", OPTION_OUTPUT, json_path, \
                 "save the results as JSON; - is standard output")
#define BARE_JSON_OPTION                                        \
    VALUE_OPTION(0, "json", "[FILE]", OPTION_OUTPUT, json_path, \
                 "print JSON instead of text, or save it in FILE")
#define DATABASE_OPTION                                       \
    VALUE_OPTION(0, "db", "FILE", OPTION_FILE, database_path, \
                 "use this Apple event database instead of the machine's")
#define PASSES_OPTION \
    FLAG_OPTION(0, "passes", passes, "rerun the command for events that do not fit at once")
#define SIMULATE_OPTIONS                                                                  \
    FLAG_OPTION(0, "simulate", simulate, "count with Valgrind, which needs no counters"), \
        VALUE_OPTION(                                                                     \
            0, "env", "NAME[=VALUE]", OPTION_LIST, variables,                             \
            "with --simulate, which clears the environment, pass on or set this variable")
#define TIME_OPTION(letter, name, member, help) \
    VALUE_OPTION(letter, name, "TIME", OPTION_DURATION, member, help)
#define KEEP_ROOT_OPTION \
    FLAG_OPTION(0, "keep-root", keep_root, "under sudo, run the command and write files as root")

typedef struct example {
    const char *purpose, *line;
} example;

typedef enum operand_type {
    NO_OPERANDS,
    OPERANDS_PROGRAM, /* the rest of the line is another program's */
    OPERANDS_COMMANDS,
    OPERANDS_FILES,
    OPERANDS_PATTERN
} operand_type;

typedef struct command {
    const char *name, *summary;
    const char *usages[4];
    const char *about;
    const char *exit_status;
    const option_spec *options;
    size_t option_count;
    example examples[8];
    operand_type operands;
    bool runs_programs;          /* it needs the launcher */
    int (*run)(settings *given); /* returns the exit status */
} command;

extern const command stat_command, compare_command, diff_command, record_command, report_command;
extern const command list_command, plan_command, doctor_command;

/* NULL after the last. */
const command *command_at(size_t index);

/* The rows of its table, headings included, then --help, then NULL. */
const option_spec *option_at(const command *cmd, size_t index);

bool takes_a_time(const command *cmd);

/* argv starts with the command's name. It stops at -h or --help. */
int parse_options(const command *cmd, int argc, char **argv, settings *given, hwtally_error *err);

void print_overview(FILE *out);
void print_help(const command *cmd, FILE *out);

/* Prints the cause and the remedy, and returns EXIT_OWN_FAILURE. */
int complain(const hwtally_error *err);

#define fail_usage(err, ...) hwt_fail(err, HWTALLY_ERR_ARGUMENT, __VA_ARGS__)

#endif
