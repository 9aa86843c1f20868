/*
 * Measuring a command or a running process on macOS. The kernel's own accounting needs no root but
 * covers one process and few events; with root, the trace gives any event over all descendants.
 */
#ifndef CLI_MEASURE_DARWIN_PROCESS_METER_H
#define CLI_MEASURE_DARWIN_PROCESS_METER_H

#include "measure/darwin/kpc_passes.h"
#include "measure/darwin/shared_counters.h"
#include "measure/darwin/threads.h"
#include "measure/meter.h"

/* What is known of the run in hand. */
typedef struct darwin_run {
    const hwt_event_list *events;
    pid_t pid;
    uint64_t unique_id;
    const run_end *end;      /* NULL until it has ended */
    const char *new_program; /* its path, if it has never been launched before; or NULL */
    int fork_watch;          /* or -1 */
    readings whole;
    thread_table threads;
    thread_totals totals;
    trace_gaps gaps;
    hwtally_error trace_failure, disturbance;
    bool is_tracing; /* it is owed the trace's records */
    bool has_forked;
    pid_t orphan; /* a child that outlived the command, or 0 */
    char left_name[PROCESS_NAME_SIZE];
    bool is_zombie, is_lost; /* lost: reaped by its parent before we could read it */
} darwin_run;

typedef struct process_meter {
    meter base;
    subject subject;
    schedule *schedule;
    hwt_recount recount;
    kpc_passes kpc;
    shared_counters shared; /* with regions, it has the counters instead */
    darwin_run run;
    hwt_map launched;   /* by the hash of a path */
    hwt_arena *reasons; /* for texts that must outlive their run */
} process_meter;

/* The meter's values operation, which is where each value gets its status. */
void process_meter_values(const meter *base, span since, size_t part, hwtally_value *values,
                          meter_part *description);
void process_meter_split(const meter *base, span since, size_t part, size_t index,
                         hwtally_value *value, hwtally_core_split *split);

#define MEASURE_INNER_PROGRAM "measure the inner program itself"

#endif
