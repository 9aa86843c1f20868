/* The profiles that a simulated benchmark is saved with, from which diff explains a change. */
#ifndef CLI_COMMANDS_RUN_PROFILES_H
#define CLI_COMMANDS_RUN_PROFILES_H

#include "sample/simulated.h"
#include "views/gate.h"

/* Gives each benchmark its section of the sampler's profile, which has these events. */
void add_run_profiles(hwt_results *results, simulated_sampler *sampler,
                      const hwt_event_list *events);

/* Explains the comparisons from first on, which are of these two, where both have a profile. */
void explain_by_run_profiles(hwt_results *results, size_t first, const hwt_measurement *old,
                             const hwt_measurement *new, const gate *g);

#endif
