/*
 * Writing a file so that the old one is replaced only by a whole new one. "-" is standard output;
 * devices and pipes are written in place. Under sudo, paths are used with the invoker's rights.
 */
#ifndef HWT_RESULTS_OUTPUT_H
#define HWT_RESULTS_OUTPUT_H

#include "os/signal_hold.h"
#include "results/destination.h"

#include <hwtally/error.h>

#include <stdbool.h>
#include <stdio.h>

typedef enum hwt_output_mode {
    HWT_REPLACE_WHEN_WHOLE,
    HWT_REPLACE_AS_SELF,   /* the same, but never as the invoker */
    HWT_OVERWRITE_AT_ONCE, /* for output that is read while it grows */
    HWT_APPEND
} hwt_output_mode;

typedef struct hwt_output {
    FILE *stream;
    const char *name;
    hwt_output_mode mode;
    int error; /* the first errno */
    hwt_os_signal_hold hold;
    void (*fatal_handler)(int); /* the program's, if it has one that ends the process */
    bool has_old_data;
    bool is_nameless;              /* the temporary file gets its name only once it is whole */
    bool lacked_memory;            /* set by the writer, to make the close fail */
    char target[HWT_PATH_SIZE];    /* with symbolic links followed */
    char temporary[HWT_PATH_SIZE]; /* empty when writing in place */
} hwt_output;

/* Finds out now whether the file could be written later. It leaves nothing behind. */
int hwt_output_check(const char *path, hwtally_error *err);

/* The same, for a file that will be opened in another mode than HWT_REPLACE_WHEN_WHOLE. */
int hwt_output_check_for(const char *path, hwt_output_mode mode, hwtally_error *err);

/*
 * path must outlive the output. After a failure its stream is NULL. Until the close, which the same
 * thread must make, no write raises a signal; and if a file is being replaced, other signals wait.
 * One that will end the process leaves the old file in place. macOS may still hand SIGXFSZ to
 * another thread.
 */
int hwt_output_open(hwt_output *output, const char *path, hwt_output_mode mode, hwtally_error *err);

/* Returns false once any write has failed. */
bool hwt_output_flush(hwt_output *output);

/* Reports any failure since the open, in which case an old file is still whole. */
int hwt_output_close(hwt_output *output, hwtally_error *err);

#endif
