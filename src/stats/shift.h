/* How far one set of values lies from another: Hodges-Lehmann estimates with rank-test intervals.
 */
#ifndef HWT_STATS_SHIFT_H
#define HWT_STATS_SHIFT_H

#include "stats/median.h"

#include <stdbool.h>

/* The chance that the truth lies past one end of a 95% interval. */
#define HWT_TAIL 0.025

/* These sort their input, which must be finite, and return false if memory ran out. */

/* The centre of paired differences, with Wilcoxon's signed-rank interval, which needs so many pairs
 * that 2^-count is at most tail. */
bool hwt_paired_shift(double *differences, size_t count, double tail, hwt_estimate *shift);

/* The shift from a to b, with the Mann-Whitney interval, which needs about four values of each. */
bool hwt_unpaired_shift(double *a, size_t a_count, double *b, size_t b_count, hwt_estimate *shift);

#endif
