/*
 * Lets Python call the statistics. Each line of input is a request, and gets one line in answer:
 *
 *     median|paired|outliers N 0 VALUES...    unpaired N M VALUES...    order N ROUNDS SEED
 */
#include "stats/median.h"
#include "stats/shift.h"
#include "stats/shuffle.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST = 1 << 17 };

static bool print_orders(size_t count, size_t rounds)
{
    static size_t order[MOST];
    uint64_t seed;
    if (scanf("%" SCNu64, &seed) != 1)
        return false;
    for (size_t round = 0; round < rounds; round++) {
        hwt_balanced_order(order, count, round, rounds, seed);
        for (size_t i = 0; i < count; i++)
            printf("%zu ", order[i]);
    }
    return true;
}

static bool print_estimate(const char *request, size_t n, size_t m)
{
    static double values[MOST];
    for (size_t i = 0; i < n + m; i++)
        if (scanf("%lf", &values[i]) != 1)
            return false;
    hwt_estimate estimate;
    if (strcmp(request, "outliers") == 0) {
        size_t low, high;
        hwt_sort_doubles(values, n);
        hwt_count_outliers(values, n, &low, &high);
        return printf("%zu %zu", low, high) > 0;
    }
    if (strcmp(request, "median") == 0)
        estimate = hwt_median_of(values, n);
    else if (strcmp(request, "paired") == 0
                 ? !hwt_paired_shift(values, n, HWT_TAIL, &estimate)
                 : !hwt_unpaired_shift(values, n, values + n, m, &estimate))
        return false;
    return printf("%.17g %.17g %.17g", estimate.value, estimate.low, estimate.high) > 0;
}

int main(void)
{
    char request[16];
    size_t n, m;
    while (scanf("%15s %zu %zu", request, &n, &m) == 3) {
        if (n + m > MOST ||
            !(strcmp(request, "order") == 0 ? print_orders(n, m) : print_estimate(request, n, m)))
            return 1;
        putchar('\n');
    }
    return 0;
}
