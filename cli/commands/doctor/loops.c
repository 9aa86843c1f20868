/* In assembly, so that no compiler changes what is counted. */
#include "commands/doctor/loops.h"

#if defined(__x86_64__)
#define NEXT_ITERATION "dec %0\n jnz 1b\n"
#define BRANCH_ON_SIGN "test %0, %0\n js 1f\n nop\n 1:\n"
#elif defined(__aarch64__)
#define NEXT_ITERATION "subs %0, %0, #1\n b.ne 1b\n"
#define BRANCH_ON_SIGN "tbnz %0, #63, 1f\n nop\n 1:\n"
#else
#define NEXT_ITERATION ""
#define BRANCH_ON_SIGN ""
#endif

bool loops_exist(void)
{
    return sizeof NEXT_ITERATION > 1;
}

void loop_count_down(uint64_t iterations)
{
    __asm__ volatile("1:\n" NEXT_ITERATION : "+r"(iterations) : : "cc", "memory");
}

void loop_branch_at_random(uint64_t iterations)
{
    /* The sequence goes on from call to call, so that no predictor can learn it. */
    static uint64_t bits = 1;
    for (uint64_t i = 0; i < iterations; i++) {
        bits = bits * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
        __asm__ volatile(BRANCH_ON_SIGN : : "r"(bits) : "cc");
    }
}

void loop_follow_chain(void *const *link, uint64_t iterations)
{
    while (iterations--)
        link = *(void *const volatile *)link;
}
