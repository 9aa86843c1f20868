/* The variables that switch regions on. `hwtally stat --regions` sets them for its command. */
#ifndef HWT_REGIONS_ENVIRONMENT_H
#define HWT_REGIONS_ENVIRONMENT_H

#define HWT_EVENTS_VARIABLE "HWTALLY_EVENTS"
#define HWT_JSON_VARIABLE "HWTALLY_JSON"

/* A folder. Each process makes a file PID-XXXXXX in it at once, and fills it at its exit. */
#define HWT_COLLECTOR_VARIABLE "HWTALLY_COLLECTOR"

/*
 * A second folder, for a process that has changed its user or its root folder and so cannot reach
 * the first. Any user who knows its name may write there. A file that is not empty replaces the one
 * of that name in the first folder. A process that reaches neither adds 1 to the uint64_t in
 * HWT_LOST_COUNT_FILE, which it or an ancestor has mapped.
 */
#define HWT_SHARED_COLLECTOR_VARIABLE "HWTALLY_COLLECTOR_SHARED"
#define HWT_LOST_COUNT_FILE ".lost"

/* Set under Valgrind: the marks then count nothing, and do as simulated.h says. */
#define HWT_SIMULATED_VARIABLE "HWTALLY_SIMULATED"

/* What regions count if nobody says. On a Mac it depends on whether this process has root. */
const char *hwt_default_region_events(void);

#endif
