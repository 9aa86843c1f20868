/* A pipe for programs' output, which a thread of hwtally's reads and discards. */
#ifndef CLI_PROCESS_OUTPUT_PIPE_H
#define CLI_PROCESS_OUTPUT_PIPE_H

#include <hwtally/error.h>

/* Sets *fd to the writing end. The first call makes the pipe, which lasts until hwtally ends. */
int output_pipe_get(int *fd, hwtally_error *err);

#endif
