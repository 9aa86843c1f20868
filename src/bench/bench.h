/* The inside of the benchmark harness. */
#ifndef HWT_BENCH_BENCH_H
#define HWT_BENCH_BENCH_H

#include "events/passes.h"
#include "results/results.h"

#include <hwtally/bench.h>

#define HWT_SLOWER_SHARE_TO_WARN 0.05

/* The pauses of the run under way. */
typedef struct hwt_bench_pauses {
    uint64_t count;
    bool is_paused;
    bool are_counted_through;                  /* calibration goes by the whole loop's length */
    hwtally_value earlier[HWTALLY_MAX_EVENTS]; /* what was counted up to the latest pause */
    hwtally_error error;
} hwt_bench_pauses;

/* A case: one benchmark at one parameter. */
struct hwtally_bench {
    const hwtally_benchmark *definition;
    const char *name;
    uint64_t id; /* the same in every build, and not 0 */
    int64_t parameter;
    struct hwtally_bench *baseline; /* or NULL */
    bool is_selected;

    void *context;
    uint64_t iterations, items, bytes; /* items and bytes are per iteration */
    hwtally_counters *counters;
    unsigned starts, stops; /* in the run under way */
    bool is_removed;
    bool is_profiled;   /* the run under way is for the simulator's profile */
    hwt_tally cpu_time; /* of the current pass, unless that is the first */
    hwt_measurement result;
    hwtally_snapshot *before, *after;
    hwt_bench_pauses *pauses;
};

typedef struct hwt_bench_settings {
    const char *filter, *json_path;
    const char *collector; /* the folder of `hwtally stat --benchmarks`, or NULL */
    uint64_t only_id;      /* of the one benchmark that the collector wants, or 0 */
    uint64_t runs, run_ns, seed;
    bool has_runs;      /* they were given with -r */
    bool reports_names; /* the collector wants names and ids, and no runs */
    bool lists, wants_help, is_simulated;
} hwt_bench_settings;

typedef struct hwt_bench_session {
    hwt_bench_settings settings;
    hwtally_bench *cases;
    size_t case_count;
    hwtally_bench **family; /* room for a baseline and its variants */
    hwt_event_list events;
    hwt_pass_plan plan;
    hwtally_counters *clock;   /* for calibrating */
    hwtally_counters **passes; /* a stopped handle for each pass */
    double empty_iteration_ns; /* of a loop with an empty body */
    hwtally_snapshot before, after;
    hwt_bench_pauses pauses;
    hwt_results results; /* its arena also holds the arrays above */
} hwt_bench_session;

/* arguments.c: fills session->settings and session->events. */
int hwt_bench_parse(hwt_bench_session *session, int argc, char **argv, hwtally_error *err);
void hwt_bench_print_help(const char *program);

/* registry.c: expands parameters, links variants to their baselines, and applies the filter. */
int hwt_bench_list_cases(hwt_bench_session *session, hwtally_error *err);

/* measure.c: plans the passes and opens their handles. Close them even after a failure. */
int hwt_bench_open_counters(hwt_bench_session *session, hwtally_error *err);
void hwt_bench_close_counters(hwt_bench_session *session);

/* Measures a baseline and its variants, interleaved, into their results. */
int hwt_bench_measure(hwt_bench_session *session, hwtally_bench **family, size_t count,
                      hwtally_error *err);

/* pauses.c: adds what was counted before the run's pauses to the values of its last stretch. */
int hwt_bench_add_earlier(const hwtally_bench *bench, hwtally_value *values, hwtally_error *err);

/* signals.c: while is_on, a signal that would end the program restores the counters first. */
void hwt_bench_restore_on_signals(bool is_on);

#endif
