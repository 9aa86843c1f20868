/* Warnings that a command's runs may be unreliable. */
#ifndef CLI_MEASURE_COMPARE_WARNINGS_H
#define CLI_MEASURE_COMPARE_WARNINGS_H

#include "results/results.h"

/* Warns of outliers, drift and slower cores. Nothing is dropped from the runs. */
void warn_of_unsteady_runs(hwt_arena *arena, hwt_measurement *measurement);

/* Warns if the command was off the CPU for most of the slices that it was given. */
void warn_of_waiting_in_lockstep(hwt_arena *arena, hwt_measurement *measurement, uint64_t cpu_ns,
                                 uint64_t given_ns);

void warn_of_unstopped_groups(hwt_results *results);

/* Whether noise leaves the CPU time of commands that mostly compute without a verdict. */
bool lockstep_may_help(const hwt_results *results);

/* Warns if the library's own work on regions may be a notable part of a whole command's counts. */
void warn_of_region_overhead(hwt_results *results, const hwt_measurement *command);

#endif
