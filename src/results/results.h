/* What was measured: the model behind every table, export and results file. */
#ifndef HWT_RESULTS_RESULTS_H
#define HWT_RESULTS_RESULTS_H

#include "base/number.h"
#include "events/event.h"

#include <hwtally/metrics.h>

enum { HWT_FORMAT_VERSION = 1 };

/* Stands for a run in which the event was not measured. */
#define HWT_NO_COUNT UINT64_MAX

/* One event's results. Its value is sum / divisor: the mean of the runs, or else a total. */
typedef struct hwt_tally {
    hwt_u128 sum, efficiency_sum;
    uint64_t divisor; /* 0 while nothing has been measured */
    const char *name, *native, *unit;
    const char *reason, *remedy;
    uint32_t status, modes; /* the status is the worst of any run */
    uint32_t pass;          /* from 1; 0 if there was only one */
    bool has_core_split;
    double coverage; /* the lowest of any run */
    uint64_t *runs;
    size_t run_count;
    uint64_t self; /* regions: the part of the total outside inner regions */
} hwt_tally;

typedef enum hwt_kind { HWT_COMMAND, HWT_REGION, HWT_BENCHMARK, HWT_PROFILE } hwt_kind;

typedef struct hwt_strings {
    const char **items;
    size_t count;
} hwt_strings;

typedef struct hwt_measurements {
    struct hwt_measurement *items;
    size_t count;
} hwt_measurements;

/* A measurement's threads, CPUs and intervals are measurements too, with the same events. */
typedef struct hwt_measurement {
    const char *name;
    hwt_kind kind;
    hwt_tally *events;
    size_t event_count;
    hwtally_metric *metrics;
    size_t metric_count;
    size_t asked_metric_count; /* the rest are ratios that come unasked */
    hwt_strings warnings;
    hwt_measurements threads, cpus, intervals;
    uint64_t id;     /* of a thread or a CPU */
    uint64_t end_ns; /* of an interval, from the start */
    /* Summed over runs: how long the subject was watched, and how long it was on a CPU. */
    uint64_t elapsed_ns, active_ns;

    /* Commands. */
    hwt_strings command;
    int *exit_codes; /* by run */
    size_t run_count;
    uint32_t pass_count;
    bool timed_out, interrupted;
} hwt_measurement;

typedef struct hwt_machine {
    const char *cpu, *cpu_id, *architecture, *os, *host;
    uint32_t cpu_count;
    bool is_virtual;
} hwt_machine;

/* A zeroed one is empty. Everything in it belongs to the arena, or is a string literal. */
typedef struct hwt_results {
    hwt_machine machine;
    hwt_measurements measurements;
    hwt_arena arena;
} hwt_results;

/* What follows reports a lack of memory through arena->failed, and NULL where it returns one. */

void hwt_results_describe_machine(hwt_results *results);

/* Appends a zeroed measurement. Pointers to the earlier ones are then out of date. */
hwt_measurement *hwt_measurements_add(hwt_arena *arena, hwt_measurements *list, const char *name);

/* Gives a measurement one empty tally for each event. */
bool hwt_measurement_set_events(hwt_arena *arena, hwt_measurement *measurement,
                                const hwt_event_list *events);

void hwt_strings_add(hwt_arena *arena, hwt_strings *list, const char *text);

/* The same warning is kept once. */
void hwt_warn(hwt_arena *arena, hwt_measurement *measurement, const char *format, ...)
    HWT_PRINTF(3, 4);

/* Adds one more run to the mean, or one more part to the total. */
void hwt_tally_add_run(hwt_arena *arena, hwt_tally *tally, const hwtally_value *value);
void hwt_tally_add_part(hwt_arena *arena, hwt_tally *tally, const hwtally_value *value);

/* NaN if it is unavailable. */
double hwt_tally_value(const hwt_tally *tally);

/* Whether it covers user mode alone although its name does not say so. */
bool hwt_is_user_only_unasked(const hwt_tally *tally);

/* The value with every digit, and up to six decimals. The tally must be available. */
void hwt_format_mean(char out[HWT_NUMBER_SIZE], hwt_u128 sum, uint64_t divisor);

/* The event of this name, in any letter case and under any of its portable spellings; or NULL. */
const hwt_tally *hwt_find_tally(const hwt_measurement *measurement, const char *name);

/* The first run that did not exit with 0, or -1. */
long hwt_first_failed_run(const hwt_measurement *measurement);

const char *hwt_kind_name(hwt_kind kind);

#endif
