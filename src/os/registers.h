/* Reading a hardware counter and the kernel's time source without a system call. */
#ifndef HWT_OS_REGISTERS_H
#define HWT_OS_REGISTERS_H

#include <stdint.h>

#if defined(__x86_64__)

#define HWT_OS_HAS_REGISTERS 1

/* Waits for earlier instructions to finish. Stores may still be on their way to memory. */
static inline void hwt_os_fence(void)
{
    __asm__ volatile("lfence" ::: "memory");
}

/* index is as on an event's user page: one more than the counter's number. */
static inline uint64_t hwt_os_read_counter(uint32_t index)
{
    uint64_t low, high;
    __asm__ volatile("rdpmc" : "=a"(low), "=d"(high) : "c"(index - 1) : "memory");
    return high << 32 | low;
}

static inline uint64_t hwt_os_read_timestamp(void)
{
    uint64_t low, high;
    __asm__ volatile("rdtsc" : "=a"(low), "=d"(high) : : "memory");
    return high << 32 | low;
}

#elif defined(__aarch64__)

#define HWT_OS_HAS_REGISTERS 1

static inline void hwt_os_fence(void)
{
    __asm__ volatile("isb" ::: "memory");
}

/*
 * The register is part of the instruction, so this jumps into a table with one 16-byte entry for
 * each: 0 to 30 are the event counters, 31 counts cycles, and 32 counts instructions on Armv9.4.
 * "hint 36" is BTI's landing pad, and does nothing on older chips.
 */
static inline uint64_t hwt_os_read_counter(uint32_t index)
{
    uint64_t value;
    __asm__ volatile("adr %0, 1f - 16\n"
                     "add %0, %0, %w1, uxtw #4\n"
                     "br %0\n"
                     ".macro hwt_entry name\n"
                     ".balign 16\n"
                     "hint 36\n"
                     "mrs %0, \\name\n"
                     "b 2f\n"
                     ".endm\n"
                     ".balign 16\n"
                     "1:\n"
                     ".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,"
                     "26,27,28,29,30\n"
                     "hwt_entry pmevcntr\\n\\()_el0\n"
                     ".endr\n"
                     "hwt_entry pmccntr_el0\n"
                     "hwt_entry s3_3_c9_c4_0\n"
                     ".purgem hwt_entry\n"
                     "2:\n"
                     : "=&r"(value)
                     : "r"(index)
                     : "memory");
    return value;
}

static inline uint64_t hwt_os_read_timestamp(void)
{
    uint64_t ticks;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks) : : "memory");
    return ticks;
}

#else

/* Other processors read through the kernel, and never reach these. */
#define HWT_OS_HAS_REGISTERS 0
#define hwt_os_fence() ((void)0)
#define hwt_os_read_counter(index) ((void)(index), UINT64_C(0))
#define hwt_os_read_timestamp() UINT64_C(0)

#endif

#endif
