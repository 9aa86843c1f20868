/* A temporary folder that goes however hwtally ends, and the shell scripts that work in it. */
#ifndef CLI_MEASURE_COMPARE_GIT_WORKSPACE_H
#define CLI_MEASURE_COMPARE_GIT_WORKSPACE_H

#include "process/launcher.h"
#include "process/tool.h"

/* A zeroed one may be closed. */
typedef struct workspace {
    const char *folder;    /* with no symbolic link in its path */
    hwt_strings variables; /* for every script, as in a program */
    bool shows_output;     /* scripts write to hwtally's own streams, and nothing is kept */
    hwtally_error error;   /* the first; no script runs after it, or after a stop request */
    hwt_arena arena;
    size_t launcher;
    tool cleaner;

    /* Of the latest script. */
    run_end end;
    const char *output, *output_end;     /* without its last newline; it may hold NULs */
    const char *messages, *messages_end; /* its standard error */
} workspace;

/* Call it before any meter is open. Close it even after a failure. */
bool workspace_open(workspace *w);
void workspace_close(workspace *w);

/* Writes the latest script's messages to standard error. */
void workspace_show(const workspace *w);

/* Whether there has been no error and no stop request. */
bool workspace_is_sound(workspace *w);

/* Returns the text in the arena, or "" if memory ran out. */
const char *workspace_text(workspace *w, const char *format, ...) HWT_PRINTF(2, 3);

/* A script's $1, $2 and so on. */
#define ARGUMENTS(...) ((const char *const[]){__VA_ARGS__, NULL})

/*
 * Runs the script with `sh -e`, as the invoker, in hwtally's own folder. Returns whether it
 * succeeded; its failure is not an error. Nothing that it starts outlives it, or hwtally.
 */
bool workspace_run(workspace *w, const char *script, const char *const *arguments);

#endif
