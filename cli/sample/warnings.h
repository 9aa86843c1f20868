/* What a finished profile may hide from its reader. */
#ifndef CLI_SAMPLE_WARNINGS_H
#define CLI_SAMPLE_WARNINGS_H

#include "process/launcher.h"
#include "profile/profile.h"

/* For the first event, and for each other whose stacks were unwound differently. */
void warn_of_short_stacks(hwt_arena *arena, hwt_measurement *m);

/* For a command that was seldom on a CPU, unless one of the events is wall time. */
void warn_of_waiting(hwt_arena *arena, hwt_measurement *m, const run_end *end);

#endif
