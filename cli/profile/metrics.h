/* The counts of several events in each function or line, and the metrics that follow from them. */
#ifndef CLI_PROFILE_METRICS_H
#define CLI_PROFILE_METRICS_H

#include "base/map.h"
#include "metrics/metrics.h"
#include "profile/table.h"

/* Fewer samples than this say too little to divide by. */
enum { FEWEST_SAMPLES = 10 };

/* value is NaN where there are too few samples, or the formula divides by 0. */
typedef struct estimate {
    double value;
    double error; /* the 95% sampling error */
} estimate;

typedef struct metric_row {
    profile_row place; /* its values are not set */
    uint64_t *counts;  /* by event: in the function or line itself */
    uint64_t waiting;  /* the part of its wall time that was off the CPU */
    estimate *metrics; /* by column of the table */
    double cost;       /* its share of the time, or of the best stand-in for that */
} metric_row;

/* A lack of memory shows in the arena, and leaves no rows. */
typedef struct metric_table {
    hwt_measurements events;
    profile_sum *sums;       /* by event */
    hwtally_metric *metrics; /* of the whole profile; those that its events are enough for */
    size_t metric_count;
    hwt_strings left_out;      /* the names of the other metrics */
    metric_row *rows;          /* the costliest first */
    size_t count, whole_count; /* the latter with those that were left out */
    hwtally_error error;       /* if the profile's formulas cannot be read */
    hwt_arena arena;
} metric_table;

/* The measurements are the events of one profile. The metrics are those of -M, and usual ratios. */
metric_table table_of_metrics(hwt_measurements events, bool is_by_line, size_t most_rows);

estimate count_in_row(const metric_table *t, const metric_row *row, size_t event);

/* The index of the first event that is this portable one, or HWT_ABSENT. */
size_t find_portable_event(const metric_table *t, hwt_portable_id id);

/* A kind of miss, and about how many cycles one costs. */
typedef struct miss_kind {
    hwt_portable_id event;
    double cycles;
    const char *words, *advice;
} miss_kind;

/* NULL past the last. */
const miss_kind *miss_kind_at(size_t index);

#endif
