/* Gathering the runs of one subject, pass by pass, into a measurement. */
#ifndef CLI_MEASURE_SERIES_H
#define CLI_MEASURE_SERIES_H

#include "measure/runner.h"

/* What a pass gave in the run under way. */
typedef struct pending_pass {
    hwtally_value *values;
    hwtally_core_split *splits;
    meter_part whole;
} pending_pass;

typedef struct series {
    const runner *runner;
    hwt_arena *arena;
    hwt_measurement *result;
    hwt_measurement *by_pass;
    pending_pass *pending;
    char left_name[PROCESS_NAME_SIZE]; /* of the latest process that a run left; or empty */
} series;

/* Memory comes from the arena, which also reports any lack of it. */
bool series_begin(series *s, const runner *r, hwt_arena *arena, hwt_measurement *result);

/* series_begin, for a new measurement of the runner's subject, which it adds to the results. With
 * no name, that is named after the subject. NULL if memory ran out. */
hwt_measurement *series_add(series *s, const runner *r, const program *p, const char *name,
                            hwt_results *results);

/* Notes what the runner has just measured. A run counts once all its passes are committed. */
void series_note_pass(series *s);
void series_commit_run(series *s, int exit_status);

/* The runs so far of instructions, or else of the first event; NULL unless they are simulated. */
const hwt_tally *series_main_simulated_tally(const series *s);

/* Fills in the result's events and metrics. */
void series_finish(series *s);

/* Takes out of the finished result what the command's regions count instead, with its metrics. */
void series_drop_region_events(const series *s, hwt_measurement *whole);

/* Makes a measurement of the runner's latest interval. */
void series_read_interval(const runner *r, hwt_arena *arena, hwt_measurement *interval);

#endif
