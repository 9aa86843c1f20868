/*
 * What hwtally and its launcher say to each other, over a socket:
 *
 *     launch_request, then strings    ->
 *     for OUTPUT_PIPE, a descriptor   ->
 *                                     <-  launch_reply: started
 *     if held, 1 to run or 0 not to   ->
 *                                     <-  if held, launch_reply: ended
 *     if held, any byte               ->
 *                                     <-  launch_reply: reaped
 *
 * A request that adds a launcher is followed only by a socket, on which the new one replies.
 */
#ifndef CLI_PROCESS_LAUNCHER_PROTOCOL_H
#define CLI_PROCESS_LAUNCHER_PROTOCOL_H

#include "process/launcher.h"
#include "support/invoker.h"

/* Followed by an identity if has_identity; then the path, folder, input path, output path,
 * arguments and variables. */
typedef struct launch_request {
    size_t argument_count, variable_count, strings_size;
    bool is_held, has_identity, replaces_environment, discards_errors;
    output_kind output;
    size_t added_launcher; /* its number; 0 in a request to run a program */
} launch_request;

typedef struct launch_reply {
    pid_t child; /* or -1, with end.setup_error */
    pid_t launcher;
    run_end end;
} launch_reply;

/* These transfer all size bytes, or return false once the other side has closed the socket. */
bool launcher_send(int fd, const void *data, size_t size);
bool launcher_receive(int fd, void *data, size_t size);

/* Returns false if no descriptor came. */
bool launcher_receive_descriptor(int fd, int *passed);

/* In shared memory, because a launcher does not read its socket during a run. */
typedef struct launcher_memory {
    _Atomic uint64_t deadline;            /* 0 for none */
    process_groups groups[MAX_LAUNCHERS]; /* of each one's program */
} launcher_memory;

/* The launcher's main loop. */
_Noreturn void launcher_serve(int fd, launcher_memory *memory);

#endif
