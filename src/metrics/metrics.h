/* The inside of a hwtally_metrics, and metrics of whole measurements. */
#ifndef HWT_METRICS_METRICS_H
#define HWT_METRICS_METRICS_H

#include "events/chip.h"
#include "metrics/formula.h"
#include "results/results.h"

enum { HWT_MAX_METRICS = 256 };

#define HWT_DIVIDES_BY_ZERO "the formula divides by 0"

typedef struct hwt_metric {
    hwtally_metric shown; /* its texts; a reason here means that the chip has no formula for it */
    hwt_formula formula;
    size_t family; /* metrics of one family belong in one pass */
    bool is_hidden, is_built_in;
} hwt_metric;

struct hwtally_metrics {
    hwt_event_list events; /* its arena holds everything */
    hwt_metric *items;
    size_t count;
    size_t family_count;
    const char *events_text;
};

/* As hwtally_metrics_open. With sums_cores, the counts will be sums over all threads of each core.
 */
int hwt_metrics_open(hwtally_metrics **metrics, const char *list, const hwtally_options *options,
                     bool sums_cores, hwtally_error *err);

/* Sets the entries, by event of the metrics, of those that a family uses. */
void hwt_metrics_mark_inputs(const hwtally_metrics *metrics, size_t family, bool *is_used);

/* Works out metrics->items[index] from the measurement's events. */
hwtally_metric hwt_metric_of(const hwtally_metrics *metrics, size_t index,
                             const hwt_measurement *measurement);

/* Appends a copy, unless the measurement has a metric of that name. */
void hwt_add_metric(hwt_arena *arena, hwt_measurement *measurement, const hwtally_metric *metric);

/* Appends every ratio whose two events the measurement has, such as instructions per cycle. */
void hwt_add_ratios(hwt_arena *arena, hwt_measurement *measurement);

/* What a metric's inputs, given one at a time, do to its status. Start from zero. */
typedef struct hwt_input_status {
    hwtally_value verdict;
    uint32_t pass;
    const hwt_tally *first_with_modes;
    bool was_planned; /* its events were put in one pass, if they fitted */
    bool has_input, has_other_modes, has_other_event;
} hwt_input_status;

/* A NULL tally was not counted. */
void hwt_add_input_status(hwt_input_status *inputs, const hwt_tally *tally);
void hwt_finish_metric(hwtally_metric *metric, hwt_input_status *inputs, double value);

#endif
