/*
 * The named pipes that Valgrind writes to. A file would be overwritten by each exec, and would grow
 * with every mark. Valgrind stops while a pipe is full, so a thread keeps them empty.
 */
#ifndef CLI_MEASURE_SIMULATED_PIPES_H
#define CLI_MEASURE_SIMULATED_PIPES_H

#include "measure/simulated/callgrind.h"

#include <hwtally/error.h>

#include <pthread.h>

enum { PIPE_DUMPS, PIPE_LOG, PIPE_COUNT };

/* Zeroed pipes are closed. */
typedef struct pipes {
    char folder[32], paths[PIPE_COUNT][48];
    int fds[PIPE_COUNT];
    callgrind_reader *reader;
    pthread_t thread;
    bool has_thread;
    _Atomic bool is_closing;
} pipes;

/* Starts the thread. Only that thread may use reader until pipes_close returns. */
int pipes_open(pipes *p, callgrind_reader *reader, hwtally_error *err);

/* Reads what is left in the pipes, and removes them. Accepts closed pipes. */
void pipes_close(pipes *p);

#endif
