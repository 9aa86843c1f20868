/*
 * What hwtally and its launcher say to each other, over a socket:
 *
 *     launch_order, then its strings  ->
 *                                     <-  launch_report: started
 *     if held, 1 to run or 0 not to   ->
 *                                     <-  if held, launch_report: ended
 *     if held, any byte               ->
 *                                     <-  launch_report: reaped
 */
#ifndef CLI_PROCESS_LAUNCHER_PROTOCOL_H
#define CLI_PROCESS_LAUNCHER_PROTOCOL_H

#include "process/launcher.h"
#include "support/invoker.h"

/* An identity follows if has_identity; then the path, the input, the arguments and the variables.
 */
typedef struct launch_order {
    size_t argument_count, variable_count, strings_size;
    bool is_held, has_identity, replaces_environment, discards_output;
} launch_order;

typedef struct launch_report {
    pid_t child; /* or -1, with end.setup_error */
    pid_t launcher;
    run_end end;
} launch_report;

/* These return false once the other side has gone. */
bool launcher_send(int fd, const void *data, size_t size);
bool launcher_receive(int fd, void *data, size_t size);

/* The deadline is in shared memory, since the launcher does not listen during a run. 0 is none. */
_Noreturn void launcher_serve(int fd, const _Atomic uint64_t *deadline);

#endif
