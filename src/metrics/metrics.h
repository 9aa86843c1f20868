/* The inside of a hwtally_metrics, and metrics of whole measurements. */
#ifndef HWT_METRICS_METRICS_H
#define HWT_METRICS_METRICS_H

#include "events/chip.h"
#include "metrics/formula.h"
#include "results/results.h"

enum { HWT_MAX_METRICS = 256 };

#define HWT_DIVIDES_BY_ZERO "the formula divides by 0"

typedef struct hwt_metric {
    /* The public fields; a reason here means that the chip has no formula for it. */
    hwtally_metric shown;
    hwt_formula formula;
    size_t family; /* the events of metrics in one family belong in one pass */
    bool is_hidden, is_built_in;
} hwt_metric;

struct hwtally_metrics {
    hwt_event_list events; /* its arena holds all the other members' memory */
    hwt_metric *items;
    size_t count;
    size_t family_count;
    const char *events_text;
    unsigned width, efficiency_width; /* what #width and #efficiency-width stood for */
};

/* How the events will be measured, which can decide among a metric's formulas. */
typedef struct hwt_metrics_use {
    bool sums_cores; /* counts will cover all threads of each core */
    bool is_sampled;
} hwt_metrics_use;

/* Like hwtally_metrics_open. */
int hwt_metrics_open(hwtally_metrics **metrics, const char *list, const hwtally_options *options,
                     hwt_metrics_use use, hwtally_error *err);

/* Sets is_used[i] for each event i of metrics->events that the family uses. */
void hwt_metrics_mark_inputs(const hwtally_metrics *metrics, size_t family, bool *is_used);

/* Computes metrics->items[index] from the measurement's events. The texts are not copied. */
hwtally_metric hwt_metric_of(const hwtally_metrics *metrics, size_t index,
                             const hwt_measurement *measurement);

/* Appends a copy, unless the measurement has a metric of that name. */
void hwt_add_metric(hwt_arena *arena, hwt_measurement *measurement, const hwtally_metric *metric);

/* Appends every ratio whose two events the measurement has, such as instructions per cycle. */
void hwt_add_ratios(hwt_arena *arena, hwt_measurement *measurement);

/* Accumulates a metric's status from its inputs, one at a time. Start from {0}. */
typedef struct hwt_input_status {
    hwtally_value combined;
    uint32_t pass;
    const hwt_tally *first_with_modes;
    bool was_planned; /* the events were planned into one pass, if they fitted */
    bool has_input, has_other_modes, has_other_event;
} hwt_input_status;

/* Adds one input. tally is NULL for an event that was not counted. */
void hwt_add_input_status(hwt_input_status *inputs, const hwt_tally *tally);

/* Sets the metric's value, status, reason and remedy. A NaN or infinite value is unavailable. */
void hwt_finish_metric(hwtally_metric *metric, hwt_input_status *inputs, double value);

#endif
