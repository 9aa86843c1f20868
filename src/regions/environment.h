/* The variables that switch regions on. `hwtally stat --regions` sets them for its command. */
#ifndef HWT_REGIONS_ENVIRONMENT_H
#define HWT_REGIONS_ENVIRONMENT_H

#define HWT_EVENTS_VARIABLE "HWTALLY_EVENTS"
#define HWT_JSON_VARIABLE "HWTALLY_JSON"

/* A folder. Each process makes a file PID-XXXXXX in it at once, and fills it at its exit. */
#define HWT_COLLECTOR_VARIABLE "HWTALLY_COLLECTOR"

/* Set under Valgrind: the marks then count nothing, and do as simulated.h says. */
#define HWT_SIMULATED_VARIABLE "HWTALLY_SIMULATED"

#define HWT_DEFAULT_REGION_EVENTS \
    "wall-time,task-clock,page-faults,cycles,instructions,branch-misses"

#endif
