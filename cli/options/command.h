/* A command and its options, as a table that drives the parsing, the help and the manual. */
#ifndef CLI_OPTIONS_COMMAND_H
#define CLI_OPTIONS_COMMAND_H

#include "results/results.h"

#include <stdio.h>

#define ABOUT_TIMES "TIME is as in 250ms, 2.5s, 10m or 1h; a bare number is in milliseconds."

/* Defined in commands/settings.h. The parser only writes to it at the options' offsets. */
struct settings;

typedef enum option_type {
    OPTION_HEADING, /* not an option: its help is the title of the options that follow */
    OPTION_HELP,    /* sets wants_help, and ends the parsing */
    OPTION_FLAG,    /* bool */
    OPTION_TEXT,    /* const char * */
    OPTION_FILE,    /* const char *, naming a file */
    OPTION_OUTPUT,  /* like OPTION_FILE, with %p, %h and %r expanded */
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
    size_t offset; /* in the settings */
    const char *help;
    uint64_t minimum, maximum;
    size_t given_offset; /* of a bool that is set when the option is given; 0 for none */
} option_spec;

/* Options of perf's that a command refuses. A table of them ends with {0}. */
typedef struct perf_option {
    const char *names; /* with their dashes, and spaces between */
    const char *value; /* NULL; or, for a number option of ours, a pattern of perf's other values */
    const char *reason, *remedy;
} perf_option;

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
    const perf_option *perf_options; /* or NULL */
    example examples[8];
    operand_type operands;
    bool runs_programs;                 /* the launcher must be started for it */
    int (*run)(struct settings *given); /* returns the exit status */
} command;

/* Ends with NULL. */
typedef const command *const command_list[];

typedef struct given_option {
    const option_spec *spec;
    const char *value; /* as typed; NULL for a flag */
} given_option;

/* What is left of a command line once its options are stored. Start from {0}. */
typedef struct command_line {
    const command *command;
    given_option *options;
    size_t option_count;
    char **operands; /* ends with NULL */
    size_t operand_count;
    bool wants_help;
    hwt_arena arena; /* holds operands, and the settings' lists and paths */
} command_line;

/* Returns the rows of cmd->options, headings included, then --help, then NULL. */
const option_spec *option_at(const command *cmd, size_t index);

bool takes_a_time(const command *cmd);

/* Stores the options in *given, stopping at -h or --help. argv[0] is the command's name. */
int parse_options(const command *cmd, int argc, char **argv, struct settings *given,
                  command_line *line, hwtally_error *err);

void print_overview(FILE *out, command_list commands);
void print_help(const command *cmd, FILE *out);

#endif
