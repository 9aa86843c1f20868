/* The back end of a program that `hwtally stat --simulate` runs. It reads by client requests. */
#ifndef HWT_SIMULATED_SOURCE_H
#define HWT_SIMULATED_SOURCE_H

#include "events/source.h"

/* The command sets this for every program that it simulates. */
#define HWT_SIMULATED_VARIABLE "HWTALLY_SIMULATED"

/* An internal flag of hwtally_options: times and faults, which include Valgrind's, are left. */
#define HWT_ONLY_SIMULATED (UINT32_C(1) << 27)

typedef enum hwt_simulation {
    HWT_NOT_SIMULATED,
    HWT_UNDER_SIMULATOR,
    HWT_UNDER_CALLGRIND /* which stands in for the simulator, and answers no read */
} hwt_simulation;

hwt_simulation hwt_current_simulation(void);

/*
 * For events that were left for lack of counters, and that could be simulated, makes the remedy the
 * command that would simulate this program.
 */
void hwt_suggest_simulation(hwt_event_list *events);

/* Outside the simulator it leaves every event. */
hwt_source_opener hwt_simulated_open;

#endif
