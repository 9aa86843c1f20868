/* Random orders of runs that can be repeated from a seed. */
#ifndef HWT_STATS_SHUFFLE_H
#define HWT_STATS_SHUFFLE_H

#include <stddef.h>
#include <stdint.h>

/*
 * Fills order with a permutation of 0 to count - 1; call it for rounds 0, 1, 2... with the same
 * array. An odd round reverses the one before, so each item runs before another as often as after
 * it. *state starts as the seed.
 */
void hwt_balanced_order(size_t *order, size_t count, uint64_t round, uint64_t *state);

#endif
