/*
 * Reading a group's counters with no system call, through the pages that the kernel keeps for its
 * events. Only the counted thread may do this. Each function returns false if the counter is not on
 * the PMU right now or may not be read, and the caller then uses read().
 */
#ifndef HWT_LINUX_DIRECT_H
#define HWT_LINUX_DIRECT_H

#include "base/number.h"
#include "linux/plan.h"
#include "os/registers.h"

typedef const volatile struct perf_event_mmap_page hwt_event_page;

enum {
    HWT_CAN_TRUST_CAPABILITIES = 1 << 1,
    HWT_CAN_READ_COUNTER = 1 << 2,
    HWT_CAN_READ_TIME = 1 << 3,
    HWT_TIME_IS_SHORT = 1 << 5
};

/* Headers before Linux 5.9 lack time_cycles and time_mask. */
static inline uint64_t hwt_page_word(hwt_event_page *term, size_t byte_offset)
{
    return ((const volatile uint64_t *)(const volatile void *)term)[byte_offset / 8];
}

/* The page's times date from its last update; this is how long ago that was. */
static inline uint64_t hwt_ns_since_update(hwt_event_page *term)
{
    enum { TIME_CYCLES_OFFSET = 80, TIME_MASK_OFFSET = 88 };
    uint64_t ticks = hwt_os_read_timestamp();
    if (term->capabilities & HWT_TIME_IS_SHORT) {
        uint64_t epoch = hwt_page_word(term, TIME_CYCLES_OFFSET);
        ticks = epoch + ((ticks - epoch) & hwt_page_word(term, TIME_MASK_OFFSET));
    }
    return term->time_offset +
           (uint64_t)((hwt_u128)ticks * term->time_mult >> (term->time_shift & 63));
}

/* times is NULL, or receives the enabled and running times. */
__attribute__((always_inline)) static inline bool hwt_read_page(hwt_event_page *term,
                                                                uint64_t *count, uint64_t *times)
{
    uint32_t sequence;
    do {
        sequence = term->lock;
        uint32_t index = term->index;
        uint64_t capabilities = term->capabilities;
        if (__builtin_expect(index == 0 || !(capabilities & HWT_CAN_READ_COUNTER), 0))
            return false;
        /* The register is narrower than 64 bits, and the offset expects it sign-extended. */
        unsigned shift = (0U - term->pmc_width) & 63;
        int64_t hardware = (int64_t)(hwt_os_read_counter(index - 1) << shift) >> shift;
        *count = (uint64_t)term->offset + (uint64_t)hardware;
        if (times) {
            if (!(capabilities & HWT_CAN_READ_TIME))
                return false;
            uint64_t elapsed = hwt_ns_since_update(term);
            times[0] = term->time_enabled + elapsed;
            times[1] = term->time_running + elapsed;
        }
    } while (__builtin_expect(term->lock != sequence, 0));
    return true;
}

/* Fills a group's words as read() would, but for the times unless they are asked for. */
__attribute__((always_inline)) static inline bool
hwt_read_pages(struct perf_event_mmap_page *const *pages, size_t count, bool with_times,
               uint64_t *words)
{
    hwt_os_fence();
    if (!hwt_read_page(pages[0], &words[HWT_WORD_COUNTS],
                       with_times ? &words[HWT_WORD_ENABLED] : NULL))
        return false;
    for (size_t i = 1; i < count; i++)
        if (!hwt_read_page(pages[i], &words[HWT_WORD_COUNTS + i], NULL))
            return false;
    hwt_os_fence();
    return true;
}

#endif
