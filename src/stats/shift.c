/*
 * Both estimates are the median of a table with about n^2 entries, and each interval ends at the
 * k-th entry from either end of it. The table is never built: its entries are found by counting.
 * Ties only make the intervals a little wider than they need be.
 */
#include "stats/shift.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* Up to these sizes the exact distributions are cheap, and past them the normal one is as good. */
enum { EXACT_PAIRS = 200, EXACT_PRODUCT = 2500 };

/* The entries are the averages of all pairs of a or, if b is not NULL, each b minus each a. */
typedef struct table {
    const double *a, *b;
    size_t a_count, b_count;
} table;

static uint64_t count_at_most(const table *t, double limit)
{
    uint64_t count = 0;
    for (size_t i = 0, end = t->a_count; !t->b && i < end; i++) {
        while (end > i && (t->a[i] + t->a[end - 1]) / 2 > limit)
            end--;
        count += end - i;
    }
    for (size_t i = 0, end = 0; t->b && i < t->a_count; i++) {
        while (end < t->b_count && t->b[end] - t->a[i] <= limit)
            end++;
        count += end;
    }
    return count;
}

/* Maps integers to doubles in order: 0.0 is in the middle, and the infinities are near the ends. */
static double double_at(uint64_t position)
{
    uint64_t sign = UINT64_C(1) << 63, bits = position & sign ? position ^ sign : ~position;
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Returns the rank-th smallest entry, counting from 1. */
static double entry_of_rank(const table *t, uint64_t rank)
{
    uint64_t low = UINT64_C(1) << 52, high = ~low;
    while (low < high) {
        uint64_t middle = low + (high - low) / 2;
        if (count_at_most(t, double_at(middle)) >= rank)
            high = middle;
        else
            low = middle + 1;
    }
    return double_at(low) + 0.0;
}

static hwt_estimate estimate_from(const table *t, uint64_t size, uint64_t rank)
{
    hwt_estimate shift = {NAN, NAN, NAN};
    if (size > 0)
        shift.value = (entry_of_rank(t, (size + 1) / 2) + entry_of_rank(t, size / 2 + 1)) / 2;
    if (rank > 0) {
        shift.low = entry_of_rank(t, rank);
        shift.high = entry_of_rank(t, size + 1 - rank);
    }
    return shift;
}

/* The largest k for which a statistic below k has a chance of at most tail. Frees the weights. */
static uint64_t exact_rank(double *weights, uint64_t size, double tail)
{
    double total = 0, below = 0;
    uint64_t rank = 0;
    for (uint64_t i = 0; i <= size; i++)
        total += weights[i];
    while ((below += weights[rank]) <= tail * total)
        rank++;
    free(weights);
    return rank;
}

/* The number of standard deviations past which this share of a normal distribution lies. */
static double normal_quantile(double tail)
{
    double low = 0, high = 16;
    for (int i = 0; i < 56; i++) {
        double middle = (low + high) / 2;
        *(erfc(middle / sqrt(2)) / 2 > tail ? &low : &high) = middle;
    }
    return low;
}

static uint64_t normal_rank(uint64_t size, double variance, double tail)
{
    return (uint64_t)fmax(0,
                          floor((double)size / 2 - normal_quantile(tail) * sqrt(variance) + 0.5));
}

bool hwt_paired_shift(double *differences, size_t count, double tail, hwt_estimate *shift)
{
    uint64_t size = (uint64_t)count * (count + 1) / 2;
    uint64_t rank = normal_rank(size, (double)size * (2 * (double)count + 1) / 12, tail);
    if (count <= EXACT_PAIRS) {
        double *ways = calloc(size + 1, sizeof *ways);
        if (!ways)
            return false;
        ways[0] = 1;
        for (size_t r = 1; r <= count; r++)
            for (uint64_t sum = (uint64_t)r * (r + 1) / 2; sum >= r; sum--)
                ways[sum] += ways[sum - r];
        rank = exact_rank(ways, size, tail);
    }
    hwt_sort_doubles(differences, count);
    *shift = estimate_from(&(table){.a = differences, .a_count = count}, size, rank);
    return true;
}

/* The ways to reach each statistic are the coefficients of a Gaussian binomial. */
static double *mann_whitney_ways(size_t fewer, size_t more)
{
    size_t size = fewer * more;
    double *ways = calloc(size + 1, sizeof *ways);
    if (!ways)
        return NULL;
    ways[0] = 1;
    for (size_t i = 1; i <= fewer; i++) {
        for (size_t u = size; u >= more + i; u--)
            ways[u] -= ways[u - more - i];
        for (size_t u = i; u <= size; u++)
            ways[u] += ways[u - i];
    }
    /* The upper half has lost precision to cancellation, so it is mirrored from the lower half. */
    for (size_t u = 0; u < size - u; u++)
        ways[size - u] = ways[u];
    return ways;
}

bool hwt_unpaired_shift(double *a, size_t a_count, double *b, size_t b_count, hwt_estimate *shift)
{
    uint64_t size = (uint64_t)a_count * b_count;
    uint64_t rank =
        normal_rank(size, (double)size * (double)(a_count + b_count + 1) / 12, HWT_TAIL);
    if (size <= EXACT_PRODUCT) {
        double *ways = mann_whitney_ways(a_count < b_count ? a_count : b_count,
                                         a_count < b_count ? b_count : a_count);
        if (!ways)
            return false;
        rank = exact_rank(ways, size, HWT_TAIL);
    }
    hwt_sort_doubles(a, a_count);
    hwt_sort_doubles(b, b_count);
    *shift = estimate_from(&(table){a, b, a_count, b_count}, size, rank);
    return true;
}
