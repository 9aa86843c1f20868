/* Finding the program that simulates: hwtally's own simulator, or else Valgrind's Callgrind. */
#ifndef CLI_MEASURE_SIMULATED_PROGRAMS_H
#define CLI_MEASURE_SIMULATED_PROGRAMS_H

#include "base/arena.h"

#include <hwtally/error.h>

typedef struct simulator_program {
    const char *path;
    const char *preload; /* the library that comes with the simulator; NULL for Callgrind */
} simulator_program;

/* It is beside the command in a build folder, or under libexec once installed. */
int find_builtin_simulator(simulator_program *found, hwt_arena *arena, hwtally_error *err);

int find_callgrind(simulator_program *found, hwt_arena *arena, hwtally_error *err);

/* Fails on a machine that neither runs on. */
int check_machine_can_simulate(hwtally_error *err);

#endif
