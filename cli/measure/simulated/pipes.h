/*
 * The folder of one run, with the named pipes that Valgrind writes to. A file would be overwritten
 * by each exec, and would grow with the run. Valgrind stops while a pipe is full.
 */
#ifndef CLI_MEASURE_SIMULATED_PIPES_H
#define CLI_MEASURE_SIMULATED_PIPES_H

#include <hwtally/error.h>

enum { PIPE_COUNTS, PIPE_LOG, PIPE_COUNT };

/* Zeroed pipes are closed. */
typedef struct pipes {
    char folder[32], paths[PIPE_COUNT][48];
    char link[80]; /* or empty */
    int fds[PIPE_COUNT];
} pipes;

/*
 * Unless preload is NULL, the folder gets a link to that file. A program sees the path of the link,
 * whose length is the same wherever hwtally is installed.
 */
int pipes_open(pipes *p, const char *preload, hwtally_error *err);

/* Hands over at most one pipe's worth from each, so that a busy process cannot keep it going. */
typedef void pipe_reader(void *context, size_t which, const char *bytes, size_t size);
void pipes_drain(const pipes *p, pipe_reader *reader, void *context);

/* Removes the folder. Accepts closed pipes. */
void pipes_close(pipes *p);

#endif
