/* Describing a set of runs. */
#ifndef CLI_VIEWS_SUMMARY_H
#define CLI_VIEWS_SUMMARY_H

#include <stddef.h>
#include <stdint.h>

typedef struct run_summary {
    size_t count;
    uint64_t minimum, maximum;
    double mean;
    double deviation; /* the sample standard deviation; 0 for one run */
} run_summary;

/* Entries of UINT64_MAX were not measured, and are skipped. */
run_summary summarise_runs(const uint64_t *runs, size_t count);

#endif
