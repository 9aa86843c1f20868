/* The portable events that Callgrind's costs can stand for. */
#ifndef CLI_MEASURE_SIMULATED_EVENTS_H
#define CLI_MEASURE_SIMULATED_EVENTS_H

#include "measure/simulated/valgrind.h"

/* Takes or leaves each event, and switches on the parts of the simulator that they need. */
int simulated_events_take(hwt_event_list *events, const hwtally_options *options, valgrind *v,
                          hwtally_error *err);

/* Returns the event's simulated count; unavailable if simulated_events_take left the event. */
hwtally_value simulated_value(const hwt_event *event, const costs *counted);

#endif
