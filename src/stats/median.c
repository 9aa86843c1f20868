#include "stats/median.h"

#include <math.h>
#include <stdlib.h>

static int compare_doubles(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

void hwt_sort_doubles(double *values, size_t count)
{
    if (count > 1)
        qsort(values, count, sizeof *values, compare_doubles);
}

/* The largest k for which fewer than k heads in n tosses has a chance of at most 2.5%. */
static size_t sign_test_rank(size_t n)
{
    double log_chance = -(double)n * log(2), tail = 0;
    for (size_t k = 0;; k++) {
        tail += exp(log_chance);
        if (tail > 0.025)
            return k;
        log_chance += log((double)(n - k) / (double)(k + 1));
    }
}

hwt_estimate hwt_median_of(double *values, size_t count)
{
    hwt_estimate median = {NAN, NAN, NAN};
    if (count == 0)
        return median;
    hwt_sort_doubles(values, count);
    median.value = (values[(count - 1) / 2] + values[count / 2]) / 2;
    size_t rank = sign_test_rank(count);
    if (rank > 0) {
        median.low = values[rank - 1];
        median.high = values[count - rank];
    }
    return median;
}

/*
 * Uses Tukey's outer fences, but at least 10% of the median from the quartiles, since very steady
 * runs have almost no spread.
 */
void hwt_count_outliers(const double *sorted, size_t count, size_t *low, size_t *high)
{
    *low = *high = 0;
    if (count < 5)
        return;
    double first = sorted[count / 4], third = sorted[count - 1 - count / 4];
    double margin = fmax(3 * (third - first), sorted[count / 2] / 10);
    for (size_t i = 0; i < count; i++) {
        *low += sorted[i] < first - margin;
        *high += sorted[i] > third + margin;
    }
}
