/*
 * Metrics: ratios and breakdowns worked out from counts.
 *
 *     hwtally_metrics *metrics;
 *     hwtally_metrics_open(&metrics, "branch,mpki=1000*l1d-misses/instructions", NULL, &err);
 *     hwtally_open(&counters, hwtally_metrics_events(metrics), NULL, &err);
 *     ... start, read twice, and hwtally_delta into values ...
 *
 *     for (size_t i = 0; i < hwtally_metrics_count(metrics); i++) {
 *         hwtally_metric metric = {.size = sizeof metric};
 *         hwtally_metrics_compute(metrics, i, counters, values, &metric, &err);
 *     }
 *     hwtally_metrics_close(metrics);
 *
 * A set of metrics never changes once open, so threads may share one.
 */
#ifndef HWTALLY_METRICS_H
#define HWTALLY_METRICS_H

#include <hwtally/counters.h>

typedef struct hwtally_metrics hwtally_metrics;

/* The strings are valid until the metrics or the counters are closed. */
typedef struct hwtally_metric {
    size_t size; /* set this to sizeof(hwtally_metric) */
    const char *name;
    const char *formula;
    const char *unit;        /* "fraction" for a share of 1, else "" */
    const char *description; /* or NULL */
    const char *caveat;      /* a limitation of the formula itself, or NULL */
    const char *reason;      /* why the status is not exact, else NULL */
    const char *remedy;      /* what would make it exact, else NULL */
    double value;            /* NaN if unavailable */
    /*
     * The worst status of the metric's inputs. Mixing processor modes makes it HWTALLY_ESTIMATED at
     * best, and dividing by 0 or overflowing HWTALLY_UNAVAILABLE. A partial metric is not a lower
     * bound.
     */
    uint32_t status;
    uint32_t reserved;
} hwtally_metric;

/*
 * Opens a comma-separated list of up to 256 metrics. Each item is one of:
 *
 *     cache, branch, tlb, topdown    a group: those of its metrics that the chip has events for
 *     ipc, l1d-mpki, ...             one of the metrics that `hwtally list` shows
 *     NAME=FORMULA                   your own, of up to 1,024 bytes
 *
 * A formula has numbers, + - * /, parentheses, min(a,b), max(a,b), events, earlier metrics, and
 * efficiency(EVENT) for the share counted on efficiency cores. Names may hold hyphens, so put
 * spaces around a minus sign. An event with other punctuation goes in brackets: [cpu/event=0x3c/].
 * A metric whose name starts with '_' is a step for later ones, and has no index.
 *
 * options may be NULL; only its paths are used.
 */
HWTALLY_API int hwtally_metrics_open(hwtally_metrics **metrics, const char *list,
                                     const hwtally_options *options, hwtally_error *err);

/* Accepts NULL. */
HWTALLY_API void hwtally_metrics_close(hwtally_metrics *metrics);

HWTALLY_API size_t hwtally_metrics_count(const hwtally_metrics *metrics);

/* The events that the metrics need, as a list for hwtally_open. Valid until they are closed. */
HWTALLY_API const char *hwtally_metrics_events(const hwtally_metrics *metrics);

/*
 * Computes the metric at index from the values that hwtally_delta gave for counters. The handle may
 * have other events too, in any order. A missing input makes the metric unavailable, and is no
 * error.
 */
HWTALLY_API int hwtally_metrics_compute(const hwtally_metrics *metrics, size_t index,
                                        const hwtally_counters *counters,
                                        const hwtally_value *values, hwtally_metric *metric,
                                        hwtally_error *err);

#endif
