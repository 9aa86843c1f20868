/* The portable events that the simulator's costs stand for. */
#ifndef HWT_SIMULATED_EVENTS_H
#define HWT_SIMULATED_EVENTS_H

#include "events/event.h"
#include "simulated/protocol.h"

#define HWT_SIMULATED_EVENTS "instructions,branches,branch-misses,l1d-misses,l1i-misses,llc-misses"

/* As Cachegrind spells them, such as "Ir". */
extern const char *const hwt_cost_names[HWT_COST_COUNT];

/* The mask of the costs whose sum is the event; 0 if it is not simulated. */
uint32_t hwt_costs_of(const hwt_event *event);

/* Takes the events that are simulated and leaves the rest. Returns the mask of their costs. */
uint32_t hwt_simulated_take(hwt_event_list *events);

uint64_t hwt_costs_sum(const hwt_costs *costs, uint32_t mask);

/* Unavailable if hwt_simulated_take left the event. */
hwtally_value hwt_simulated_value(const hwt_event *event, const hwt_costs *counted);

#endif
