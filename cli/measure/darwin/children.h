/*
 * Whether wait4's times, faults and memory cover a command's children. XNU adds a child's usage to
 * its parent's if the child ends first, unless the parent ignores SIGCHLD, and forgets it at exec.
 */
#ifndef CLI_MEASURE_DARWIN_CHILDREN_H
#define CLI_MEASURE_DARWIN_CHILDREN_H

#include "measure/darwin/process_meter.h"

/* Whether a child of the process with that unique id has outlived it. It may miss one. */
bool has_living_orphan(uint64_t parents_id);

typedef struct usage_status {
    uint32_t status;
    const char *reason, *remedy;
} usage_status;

/* Partial if a loss is seen, exact if the trace rules it out, and otherwise estimated. */
usage_status status_of_wait4(const process_meter *m);

#endif
