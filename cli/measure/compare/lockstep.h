/* Running commands at once in alternating slices, so that all meet the same noise. */
#ifndef CLI_MEASURE_COMPARE_LOCKSTEP_H
#define CLI_MEASURE_COMPARE_LOCKSTEP_H

#include "measure/runner.h"

enum { MAX_IN_LOCKSTEP = MAX_LAUNCHERS - 1, DEFAULT_SLICE_NS = 1000000 };

/* What a command's processes have been seen to do, from the least to the most. */
typedef enum parallelism { NOT_SEEN, SERIAL, PARALLEL } parallelism;

typedef struct sliced_command {
    runner *runner; /* with a launcher of its own; it has the run's end and values afterwards */
    const program *program;
    double length;        /* how long it is expected to take, beside the others; 0 if unknown */
    uint64_t given_ns;    /* set by the run: the sum of its slices */
    uint64_t stopping_ns; /* set by the run: the most CPU time that it may have spent on stops */
    parallelism seen;     /* in earlier runs; the run adds to it */
    bool has_too_many_groups; /* set by the run: some of its processes were not stopped */
    bool was_pinned;          /* set by the run */
} sliced_command;

/*
 * The commands start in their order. Each gets slices in proportion to its length, so that they end
 * together. A runner's timeout applies to the sum of its slices.
 *
 * Two CPUs meet different noise, so where the system allows it, commands that have all been seen to
 * be serial are pinned to one.
 *
 * A stop request or Ctrl-Z ends them all. No process is left when it returns, even after an error.
 */
int lockstep_run(sliced_command *commands, size_t count, uint64_t slice_ns, hwtally_error *err);

/* Makes unavailable the events that being stopped would falsify. Call it after runner_open. */
void lockstep_leave_events(schedule *s);

/* Whether it is one of those. */
bool is_falsified_by_lockstep(const char *event);

#endif
