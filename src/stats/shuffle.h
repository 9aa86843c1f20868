/* Orders of running that a seed repeats. */
#ifndef HWT_STATS_SHUFFLE_H
#define HWT_STATS_SHUFFLE_H

#include <stddef.h>
#include <stdint.h>

/*
 * Gives the order of count things in one round; call it for rounds 0, 1, 2... with the same array.
 * Rounds come in twos, a random order and then its reverse, so that each thing runs before each
 * other as often as after it. *state starts as the seed.
 */
void hwt_balanced_order(size_t *order, size_t count, uint64_t round, uint64_t *state);

#endif
