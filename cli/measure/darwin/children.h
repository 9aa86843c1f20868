/*
 * Whether wait4's times, faults and memory cover a command's children. XNU adds a child's usage to
 * its parent's if the child ends first, unless the parent ignores SIGCHLD, and forgets it at exec.
 */
#ifndef CLI_MEASURE_DARWIN_CHILDREN_H
#define CLI_MEASURE_DARWIN_CHILDREN_H

#include "measure/darwin/process_meter.h"

/* A child that has outlived the process with that unique id, or 0. It may miss one. */
pid_t find_living_orphan(uint64_t parents_id);

/* Whether the command, which has ended, is known to have left a process running. */
bool has_left_process(const process_meter *m);

typedef struct usage_status {
    uint32_t status;
    const char *reason, *remedy;
} usage_status;

/* Partial if a loss is seen, exact if the trace rules it out, and otherwise estimated. */
usage_status status_of_wait4(const process_meter *m);

#endif
