/* arm64 loops whose instruction counts are known. turns must not be 0. */
#ifndef GUEST_WORKLOADS_H
#define GUEST_WORKLOADS_H

#include <stdint.h>

/* QEMU runs with -icount shift=1. */
#define CYCLES_PER_INSTRUCTION UINT64_C(2)

#define SPIN_LENGTH UINT64_C(2)
#define SPRINT_LENGTH UINT64_C(256)

static inline void spin(uint64_t turns)
{
    __asm__ volatile("1: subs %0, %0, #1\n"
                     "b.ne 1b\n"
                     : "+r"(turns)
                     :
                     : "cc", "memory");
}

/* QEMU counts a nop but translates it to nothing, so billions of these take under a second. */
static inline void sprint(uint64_t turns)
{
    __asm__ volatile("1: .rept 254\n"
                     "nop\n"
                     ".endr\n"
                     "subs %0, %0, #1\n"
                     "b.ne 1b\n"
                     : "+r"(turns)
                     :
                     : "cc", "memory");
}

#endif
