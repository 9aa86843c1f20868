/* --simulate: a meter that runs the command under Valgrind's Callgrind, and needs no counters. */
#ifndef CLI_MEASURE_SIMULATED_SIMULATOR_H
#define CLI_MEASURE_SIMULATED_SIMULATOR_H

#include "measure/meter.h"

#define SIMULATED_EVENTS "instructions,branches,branch-misses,l1d-misses,l1i-misses,llc-misses"

/* As meter_open. It leaves, with a reason, every event that it does not simulate. */
int simulator_open(meter **result, schedule *plan, const subject *what, hwtally_error *err);

#endif
