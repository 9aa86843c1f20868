#include "stats/shuffle.h"

/* SplitMix64. */
static uint64_t next_random(uint64_t *state)
{
    uint64_t bits = *state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

static void swap(size_t *a, size_t *b)
{
    size_t kept = *a;
    *a = *b;
    *b = kept;
}

/*
 * A reversed round must be far from its original. In A B B A, noise that lasts two runs moves both
 * pairs the same way, and a 95% interval then misses one time in ten.
 */
void hwt_balanced_order(size_t *order, size_t count, uint64_t round, uint64_t rounds, uint64_t seed)
{
    uint64_t half = rounds - rounds / 2, state = next_random(&seed) + round % half;
    for (size_t i = 0; i < count; i++) {
        order[i] = i;
        swap(&order[i], &order[next_random(&state) % (i + 1)]);
    }
    for (size_t i = 0; round >= half && i < count / 2; i++)
        swap(&order[i], &order[count - 1 - i]);
}
