/* --regions: each process of the command leaves its regions in a folder, and they are added up. */
#ifndef CLI_MEASURE_COLLECTOR_H
#define CLI_MEASURE_COLLECTOR_H

#include "measure/series.h"
#include "regions/protocol.h"
#include "results/merge.h"

typedef int results_reader(const char *path, hwt_results *results, hwtally_error *err);

/* A zeroed one may be discarded and closed. */
typedef struct collector {
    char folder[64];    /* or empty */
    char shared[96];    /* the second folder, inside one that cannot be listed; or empty */
    uint64_t loss_word; /* as last read from there */
    pid_t cleaner;      /* or 0; it removes the folder if hwtally dies */
    int cleaner_pipe;   /* the end whose closing wakes it */
    results_reader *read;
    const request *request;
    hwt_merger runs; /* each tally has a value for every run */
    hwt_map seen;    /* the names of the files of every run so far */
    size_t run_count;
    bool has_gap; /* some process never reported */
} collector;

/* Makes the folder, and tells the program of it and of the events. */
int collector_open(collector *c, request *r, program *p, results_reader *reader,
                   hwtally_error *err);
void collector_close(collector *c);

/* Fails, before any run, if neither the command nor its regions can count some event. */
int collector_check_strict(const schedule *s, hwtally_error *err);

/* These empty the folder. */
void collector_take_run(collector *c, const meter *m);
void collector_discard_run(collector *c);

/* Appends the regions to results whose first measurement is the whole command. */
void collector_finish(collector *c, const series *whole, hwt_results *results);

#endif
