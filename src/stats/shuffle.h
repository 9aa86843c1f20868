/* Random orders of runs that can be repeated from a seed. */
#ifndef HWT_STATS_SHUFFLE_H
#define HWT_STATS_SHUFFLE_H

#include <stddef.h>
#include <stdint.h>

/*
 * Fills order with a permutation of 0 to count - 1, for a round from 0 to rounds - 1. The second
 * half of the rounds reverses the orders of the first, so each item runs before another as often as
 * after it.
 */
void hwt_balanced_order(size_t *order, size_t count, uint64_t round, uint64_t rounds,
                        uint64_t seed);

#endif
