/* A program to run. */
#ifndef CLI_PROCESS_PROGRAM_H
#define CLI_PROCESS_PROGRAM_H

#include "results/results.h"

/* Where standard output goes. */
typedef enum output_kind {
    OUTPUT_SHARED, /* to ours */
    OUTPUT_FILE,   /* to output_path, which is first made or emptied */
    OUTPUT_PIPE    /* to a pipe whose contents are discarded */
} output_kind;

typedef struct program {
    const char *path;       /* set by program_find; absolute if there is a folder */
    hwt_strings arguments;  /* from argv[0] */
    hwt_strings variables;  /* NAME=VALUE is added to the environment, and NAME removed */
    const char *folder;     /* to run in, once its streams are open; or NULL for ours */
    const char *input_path; /* or NULL to share our standard input */
    const char *output_path;
    output_kind output;
    bool replaces_environment, discards_errors;
    bool is_unmeasured;    /* runs between the measured runs, unknown to the meter */
    bool runs_after_stop;  /* a clean-up, which only a signal after its start stops */
    bool changes_identity; /* set-uid or similar, so Linux does not allow counting it */
} program;

/*
 * Sets p->path from PATH, so that no run pays for the search. On failure *exit_status is 126 or
 * 127.
 */
int program_find(program *p, hwt_arena *arena, int *exit_status, hwtally_error *err);

/* Sets err and *exit_status for an exec that failed with the errno error. */
int program_fail(const program *p, int error, int *exit_status, hwtally_error *err);

#endif
