/* The events and metrics that -e, -M and --db ask for. */
#ifndef CLI_MEASURE_REQUEST_H
#define CLI_MEASURE_REQUEST_H

#include "metrics/metrics.h"

enum { MAX_EVENTS = 4096 };

typedef struct request_options {
    hwt_strings events, metrics; /* the text of each -e and -M */
    const char *database_path;   /* or NULL */
    const char *default_events;  /* for when both lists are empty */
    bool sums_cores;             /* a value will cover several cores */
    size_t detail;               /* the number of -d's */
    bool is_for_sampling, is_simulated;
} request_options;

typedef struct request {
    hwt_event_list events;    /* those of -e, then any others that the metrics need */
    size_t named_count;       /* of the former */
    hwtally_metrics *metrics; /* or NULL */
    hwtally_options options;
} request;

/* Free the request even after a failure. */
int request_read(request *r, const request_options *given, hwtally_error *err);

/* Adds one event, unless it is there already. */
int request_also(request *r, const char *name, hwtally_error *err);

void request_free(request *r);

/* Plans passes that keep each family of metrics together. The bundles are in the families' order.
 */
int request_plan_passes(request *r, bool for_machine, hwt_pass_plan *plan, hwtally_error *err);

/* Writes the indexes in r->events of what a family of metrics needs, and returns how many. */
size_t request_family_events(const request *r, size_t family, size_t *events);

/*
 * Gives an error about an unknown event a better remedy, if a metric was meant or mistyped. tried
 * is the request's events, or the copy of them that the back ends were offered.
 */
void request_explain(const request *r, const hwt_event_list *tried, hwtally_error *err);

/* For an error about a word that is no program: changes the remedy if it belongs after -e or -M. */
void request_suggest_comma(const request_options *given, const char *word, hwtally_error *err);

#endif
