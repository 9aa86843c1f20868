/* A command that does a chosen amount of work, a few calls deep: bench_work TURNS. */
#include <stdint.h>
#include <stdlib.h>

__attribute__((noinline)) static uint64_t stir(uint64_t state, uint64_t turns)
{
    while (turns--) {
        state = state * UINT64_C(6364136223846793005) + 1;
        __asm__ volatile("" : "+r"(state));
    }
    return state;
}

int main(int argc, char **argv)
{
    uint64_t turns = argc > 1 ? strtoull(argv[1], NULL, 10) : 0;
    return stir(stir(1, turns / 4), turns - turns / 4) == 0;
}
