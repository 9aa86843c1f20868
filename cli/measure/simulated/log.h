/* Reading Valgrind's log, which every process of a run writes to. */
#ifndef CLI_MEASURE_SIMULATED_LOG_H
#define CLI_MEASURE_SIMULATED_LOG_H

#include "measure/simulated/lines.h"

/* The most that one process may have at once. Room for each costs every process 7 KiB. */
#define SIMULATED_MAX_THREADS 2000

/* A zeroed one is ready. */
typedef struct valgrind_log {
    char first_error[200];
    uint64_t programs;        /* how many Valgrind started, unless it was told to be quiet */
    bool has_refused_program; /* one that would gain privileges */
    char unknown_call[24];    /* the number of the first system call that Valgrind lacked */
    bool has_too_many_threads;
    bool is_error_next; /* the last line only announced one */
    line_buffer line;
} valgrind_log;

void log_read(valgrind_log *log, const char *bytes, size_t size);

#endif
