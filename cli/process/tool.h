/* Running a program that helps hwtally, such as atos or c++filt. */
#ifndef CLI_PROCESS_TOOL_H
#define CLI_PROCESS_TOOL_H

#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

typedef struct tool {
    pid_t pid;
    FILE *stream; /* a socket that is its standard input and output; NULL if it did not start */
} tool;

/* It reads the user's files, so under sudo it runs as the user. Its errors are discarded. */
tool tool_start(char *const *arguments);

/* For one that must outlive a signal to hwtally's process group, or the terminal's closing. */
tool tool_start_in_own_session(char *const *arguments);

/* Closes the stream and waits. Returns whether the tool exited with status 0. */
bool tool_finish(tool *t);

#endif
