/* What was measured: the model behind every table, export and results file. */
#ifndef HWT_RESULTS_RESULTS_H
#define HWT_RESULTS_RESULTS_H

#include "base/number.h"
#include "events/event.h"
#include "stats/median.h"

#include <hwtally/metrics.h>

enum { HWT_FORMAT_VERSION = 1 };

/* For the bits of simulated/protocol.h that say what can make counts vary, the lowest first. */
#define HWT_VARIATION_NAMES "threads", "randomness", "clock-polling", "clock", "processes"

/* Stands for a run in which the event was not measured. */
#define HWT_NO_COUNT UINT64_MAX

/*
 * One event's results. Its value is sum / divisor: the mean of the runs, or else a total. Each
 * region and each of its threads has one for every event, so it is packed into 128 bytes.
 */
typedef struct hwt_tally {
    hwt_u128 sum, efficiency_sum;
    hwt_u128 self_sum; /* regions: the part of sum outside inner regions */
    uint64_t divisor;  /* 0 while nothing has been measured */
    const char *name, *native;
    const char *reason, *remedy;
    double coverage;             /* the lowest of any run */
    struct hwt_core_sums *cores; /* or NULL; read it through hwt_tally_cores */
    uint64_t empty_cost;         /* regions: what an empty region counts */
    uint64_t *runs;
    uint32_t run_count;
    uint16_t pass;  /* from 1; 0 if there was only one pass */
    uint8_t status; /* the worst of any run */
    unsigned modes : 2;
    hwt_unit unit : 4;
    bool has_core_split : 1;
    bool is_total_only : 1; /* a thread, CPU or interval cannot have it, though their total does */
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
    uint32_t variation; /* of simulated runs: HWT_USES_THREADS and the like */
    hwt_tally *events;
    size_t event_count;
    hwtally_metric *metrics;
    size_t metric_count;
    size_t asked_metric_count; /* the first metrics were requested; the rest were derived */
    hwt_strings warnings;
    hwt_measurements threads, cpus, intervals;
    uint64_t id;     /* of a thread or a CPU */
    uint64_t end_ns; /* of an interval, from the start of the run */
    /* Summed over runs: how long the subject was measured, and how long it was on a CPU. */
    uint64_t elapsed_ns, active_ns;

    /* Commands. */
    hwt_strings command;
    int *exit_codes; /* by run */
    int ok_status;   /* an exit status that counts as success, besides 0 */
    uint32_t pass_count;
    size_t run_count;
    hwt_strings parameters; /* of a scan: names and values, alternating */
    bool timed_out, interrupted;
    bool has_failed;   /* in compare: a run failed, though perhaps only a warm-up */
    double stop_share; /* in lockstep: at most this share of its CPU time went on being stopped */

    bool is_old; /* the earlier side of a diff */

    /* Regions, and each run of a benchmark. */
    bool is_too_short, is_removed;
    bool was_left_open; /* only between a simulated program and the command */
    hwt_strings path;   /* from the outermost region to this one */
    uint64_t calls, items, bytes, thread_count;
    uint64_t pid, start_ns; /* of a region's thread, and when it first entered the region */

    hwt_measurements sources; /* once merged: each file's own totals */

    /* Profiles, which only the command makes. */
    hwt_measurements run_profiles; /* of a simulated benchmark: one run's, for each event */
    const struct hwt_profile *profile;
    size_t profile_event; /* which of the profile's events this measurement is of */
} hwt_measurement;

typedef enum hwt_verdict { HWT_INCONCLUSIVE, HWT_SAME, HWT_BETTER, HWT_WORSE } hwt_verdict;

typedef struct hwt_comparison {
    const char *baseline, *candidate, *event;
    hwt_unit unit;
    double baseline_value, candidate_value; /* medians; NaN if unavailable */
    hwt_estimate change;                    /* fractions; NaN where there is none */
    hwt_verdict verdict;
    uint32_t status;    /* the worse of the two */
    const char *reason; /* why the change is not exact, or has no interval */
    uint64_t pairs;
    const struct explanation *explanation; /* which only the command makes; or NULL */
} hwt_comparison;

typedef struct hwt_machine {
    const char *cpu, *cpu_id, *architecture, *os, *host;
    const char *simulator; /* its name and settings, if the counts are simulated */
    uint32_t cpu_count;
    bool is_virtual, has_rank;
    uint64_t rank;
} hwt_machine;

/* What compare --git compared. */
typedef struct hwt_commits {
    const char *revision, *commit; /* the baseline, as typed and in full; NULL without --git */
    const char *head;              /* the working tree's commit, or NULL if it has none */
    bool has_changes;              /* the working tree differs from head */
} hwt_commits;

/* A zeroed hwt_results is empty. Everything in it belongs to the arena, or is a string literal. */
typedef struct hwt_results {
    hwt_machine machine;
    const char *created; /* when it was measured, as in 2025-03-01T14:05:09Z; or NULL */
    hwt_commits git;
    hwt_measurements measurements;
    hwt_comparison *comparisons;
    size_t comparison_count;
    hwt_strings added, gone; /* in a diff: names that only the new or only the old side has */
    hwt_strings warnings;
    hwt_strings gate_warnings; /* those of the warnings that are outcomes of --fail-if */
    uint64_t seed;             /* of the order of runs */
    double threshold;          /* of compare's verdicts, as a fraction */
    bool has_seed, has_threshold;
    bool was_pinned;           /* in lockstep: they were kept on one CPU */
    bool is_lockstep;          /* the commands of a round ran at once, in alternating slices */
    bool has_lost_regions;     /* some process never reported its regions */
    hwt_strings limits;        /* those of --fail-if; limits and outcome are not saved */
    const char *why_undecided; /* keeps any limit from passing; not saved */
    const char *outcome;
    hwt_arena arena;
} hwt_results;

/*
 * If memory runs out, the functions below set arena->failed, and return NULL or false if they can.
 */

/* Writes seconds since 1970 as ISO 8601. */
enum { HWT_UTC_SIZE = 32 };
void hwt_format_utc(char out[HWT_UTC_SIZE], uint64_t seconds);

/* Also sets created to the present time. */
void hwt_results_describe_machine(hwt_results *results);

/* Appends a measurement with a copy of name. Pointers to earlier ones become invalid. */
hwt_measurement *hwt_measurements_add(hwt_arena *arena, hwt_measurements *list, const char *name);

/* The same with no name, for a list that may be long: its old array may be freed at once. */
hwt_measurement *hwt_measurements_extend(hwt_arena *arena, hwt_measurements *list);

/* Gives a measurement one empty tally for each event. */
bool hwt_measurement_set_events(hwt_arena *arena, hwt_measurement *measurement,
                                const hwt_event_list *events);

/* These append a copy of text; the second only if the list lacks it. */
void hwt_strings_add(hwt_arena *arena, hwt_strings *list, const char *text);

bool hwt_strings_have(const hwt_strings *list, const char *text);

void hwt_strings_add_once(hwt_arena *arena, hwt_strings *list, const char *text);

/*
 * Appends "source: text", or text if source is NULL, once. A list keeps only its first few dozen.
 */
void hwt_add_warning_from(hwt_arena *arena, hwt_strings *list, const char *source,
                          const char *text);

/* Adds a warning to the measurement, unless it has the same one. */
void hwt_warn(hwt_arena *arena, hwt_measurement *measurement, const char *format, ...)
    HWT_PRINTF(3, 4);

/* Adds one more run to the mean, or one more part to the total. */
void hwt_tally_add_run(hwt_arena *arena, hwt_tally *tally, const hwtally_value *value);
void hwt_tally_add_part(hwt_arena *arena, hwt_tally *tally, const hwtally_value *value);

/* Convert between a tally and one value, its rounded mean. Neither copies reason or remedy. */
void hwt_tally_set(hwt_tally *tally, const hwtally_value *value);
hwtally_value hwt_tally_get(const hwt_tally *tally);

/* Returns sum / divisor, or NaN if the tally is unavailable. */
double hwt_tally_value(const hwt_tally *tally);

/* Whether the tally covers only user mode although its name does not say so. */
bool hwt_is_user_only_unasked(const hwt_tally *tally);

/* Writes sum / divisor with every digit and up to six decimals. divisor must not be 0. */
void hwt_format_mean(char out[HWT_NUMBER_SIZE], hwt_u128 sum, uint64_t divisor);

/* The event of this name, in any letter case and under any of its portable spellings; or NULL. */
const hwt_tally *hwt_find_tally(const hwt_measurement *measurement, const char *name);

const hwtally_metric *hwt_find_metric(const hwt_measurement *measurement, const char *name);

/* Returns a region's path, as in "probe > hash", or else the name. NULL if memory ran out. */
const char *hwt_full_name(hwt_arena *arena, const hwt_measurement *measurement);

/* Sorts by pid, then by id. */
void hwt_sort_rows(hwt_measurements *rows);

/* Returns the index of the first run that exited with neither 0 nor ok_status, or -1. */
long hwt_first_failed_run(const hwt_measurement *measurement);

const char *hwt_kind_name(hwt_kind kind);

#endif
