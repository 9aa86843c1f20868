/*
 * With --regions, hwtally programs the counters as root and the command reads them as an ordinary
 * user. XNU lets root allow that to one process, which it calls blessed. Nobody can use the trace
 * while that process lives.
 */
#ifndef CLI_MEASURE_DARWIN_SHARED_COUNTERS_H
#define CLI_MEASURE_DARWIN_SHARED_COUNTERS_H

#include "measure/darwin/kpc_passes.h"
#include "process/program.h"

#include <sys/types.h>

/* A zeroed one shares no counters. */
typedef struct shared_counters {
    scheduled_pass pass; /* a copy of the events, for the command to count */
    kpc_passes kpc;
    program wrapped;
    hwtally_error refusal; /* why nothing is shared although hwtally is root */
} shared_counters;

/* If the counters are busy, nothing is shared, and the cause is written to warning. */
int shared_counters_open(shared_counters *l, const schedule *s, char *warning, size_t warning_size,
                         hwtally_error *err);
void shared_counters_close(shared_counters *l);

/* Sets why_not in each of the whole command's events that no back end took. */
void shared_counters_explain(const shared_counters *l, hwt_event_list *events);

/* Makes refusal the reason of each event that the command's regions could not count. */
void shared_counters_amend(const shared_counters *l, hwt_measurements *regions);

/* Before each run: wrap adds the counters' layout to the environment, and allow blesses the child.
 */
int shared_counters_wrap(shared_counters *l, const program *p, const program **wrapped,
                         hwtally_error *err);
int shared_counters_allow(const shared_counters *l, pid_t child, hwtally_error *err);

#endif
