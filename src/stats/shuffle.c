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

void hwt_balanced_order(size_t *order, size_t count, uint64_t round, uint64_t *state)
{
    for (size_t i = 0; round % 2 == 0 && i < count; i++) {
        order[i] = i;
        swap(&order[i], &order[next_random(state) % (i + 1)]);
    }
    for (size_t i = 0; round % 2 == 1 && i < count / 2; i++)
        swap(&order[i], &order[count - 1 - i]);
}
