/* The median, with an interval that assumes nothing about the distribution. */
#ifndef HWT_STATS_MEDIAN_H
#define HWT_STATS_MEDIAN_H

#include <stddef.h>

/* An estimate and its 95% interval. The ends are NaN if there are too few values for one. */
typedef struct hwt_estimate {
    double value, low, high;
} hwt_estimate;

void hwt_sort_doubles(double *values, size_t count);

/* Sorts values, and returns their median: NaN if there are none. An interval needs six values. */
hwt_estimate hwt_median_of(double *values, size_t count);

/* Sets *low and *high to the numbers of values far below and far above the rest. */
void hwt_count_outliers(const double *sorted, size_t count, size_t *low, size_t *high);

#endif
