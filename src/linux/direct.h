/*
 * Reading a group's counters with no system call, through the perf_event_mmap_page, or user page,
 * of each event. Only the counted thread may do this. Each function returns false if the counter is
 * not on the PMU right now or may not be read, and the caller then uses read().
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
static inline uint64_t hwt_page_word(hwt_event_page *user_page, size_t byte_offset)
{
    return ((const volatile uint64_t *)(const volatile void *)user_page)[byte_offset / 8];
}

/* Returns the ns since the kernel last updated the user page's enabled and running times. */
static inline uint64_t hwt_ns_since_update(hwt_event_page *user_page)
{
    enum { TIME_CYCLES_OFFSET = 80, TIME_MASK_OFFSET = 88 };
    uint64_t ticks = hwt_os_read_timestamp();
    if (user_page->capabilities & HWT_TIME_IS_SHORT) {
        uint64_t epoch = hwt_page_word(user_page, TIME_CYCLES_OFFSET);
        ticks = epoch + ((ticks - epoch) & hwt_page_word(user_page, TIME_MASK_OFFSET));
    }
    return user_page->time_offset +
           (uint64_t)((hwt_u128)ticks * user_page->time_mult >> (user_page->time_shift & 63));
}

/* times is NULL, or receives the enabled and running times. */
__attribute__((always_inline)) static inline bool hwt_read_page(hwt_event_page *user_page,
                                                                uint64_t *count, uint64_t *times)
{
    uint32_t sequence;
    do {
        sequence = user_page->lock;
        uint32_t index = user_page->index;
        uint64_t capabilities = user_page->capabilities;
        if (__builtin_expect(index == 0 || !(capabilities & HWT_CAN_READ_COUNTER), 0))
            return false;
        /* The register is narrower than 64 bits, and the offset expects it sign-extended. */
        unsigned shift = (0U - user_page->pmc_width) & 63;
        int64_t hardware = (int64_t)(hwt_os_read_counter(index) << shift) >> shift;
        *count = (uint64_t)user_page->offset + (uint64_t)hardware;
        if (times) {
            if (!(capabilities & HWT_CAN_READ_TIME))
                return false;
            uint64_t elapsed = hwt_ns_since_update(user_page);
            times[0] = user_page->time_enabled + elapsed;
            times[1] = user_page->time_running + elapsed;
        }
    } while (__builtin_expect(user_page->lock != sequence, 0));
    return true;
}

/* Fills a group's words as read() would, but the times only if with_times. */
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
