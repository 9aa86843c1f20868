/* How far one set of values lies from another: Hodges-Lehmann estimates with rank-test intervals.
 */
#ifndef HWT_STATS_SHIFT_H
#define HWT_STATS_SHIFT_H

#include "stats/median.h"

#include <stdbool.h>

/* These sort their input, which must be finite, and return false if memory ran out. */

/* The centre of paired differences, with Wilcoxon's signed-rank interval. It takes six pairs. */
bool hwt_paired_shift(double *differences, size_t count, hwt_estimate *shift);

/* What to add to a to get b, with the Mann-Whitney interval. It takes four of each, or so. */
bool hwt_unpaired_shift(double *a, size_t a_count, double *b, size_t b_count, hwt_estimate *shift);

#endif
