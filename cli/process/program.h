/* A program to run. */
#ifndef CLI_PROCESS_PROGRAM_H
#define CLI_PROCESS_PROGRAM_H

#include "results/results.h"

typedef struct program {
    const char *path;       /* set by program_find */
    hwt_strings arguments;  /* from argv[0] */
    hwt_strings variables;  /* NAME=VALUE, added to the environment */
    const char *input_path; /* or NULL to share our standard input */
    bool replaces_environment, discards_output;
    bool is_unmeasured;    /* it runs between the measured runs, and the meter never hears of it */
    bool runs_after_stop;  /* it tidies up, so only a later signal stops it */
    bool changes_identity; /* it is set-uid or the like, and Linux will not let us count it */
} program;

/* Looks along PATH now, so that no run pays for that. Sets *exit_status to 126 or 127 on failure.
 */
int program_find(program *p, hwt_arena *arena, int *exit_status, hwtally_error *err);

/* The error and the exit status for an exec that failed with this errno. */
int program_fail(const program *p, int error, int *exit_status, hwtally_error *err);

/* The words as a shell would need them typed. NULL if memory ran out. */
const char *quote_words(hwt_arena *arena, const hwt_strings *words);

#endif
