/* Describing a set of runs. */
#ifndef HWT_STATS_SUMMARY_H
#define HWT_STATS_SUMMARY_H

#include <stddef.h>
#include <stdint.h>

typedef struct hwt_summary {
    size_t count;
    uint64_t minimum, maximum;
    double mean;
    double deviation; /* the sample standard deviation; 0 for one run */
} hwt_summary;

/* Entries of UINT64_MAX were not measured, and are skipped. */
hwt_summary hwt_summarise(const uint64_t *runs, size_t count);

#endif
