/* What a finished profile may hide from its reader. */
#ifndef CLI_SAMPLE_WARNINGS_H
#define CLI_SAMPLE_WARNINGS_H

#include "process/launcher.h"
#include "profile/profile.h"

/* stack_copy_size is as sampler_stack_copy_size gives it. */
void warn_of_short_stacks(hwt_arena *arena, hwt_measurement *m, size_t stack_copy_size);

/* For a command that was seldom on a CPU, unless one of the events is wall time. */
void warn_of_waiting(hwt_arena *arena, hwt_measurement *m, const run_end *end);

#endif
