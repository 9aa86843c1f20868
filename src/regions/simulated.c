/*
 * Regions under `hwtally stat --simulate`. Nothing is read here: each mark asks Callgrind to report
 * what it has counted since the last, under a label that says whose that is.
 */
#include "regions/simulated.h"
#include "regions/regions.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

enum { DUMP_STATS_AT = 0x43540003 };

/* Valgrind recognises these rotations, which add up to none, and the instruction after them. */
static void ask_valgrind(const volatile uint64_t request[6])
{
#if defined(__x86_64__)
    uint64_t result = 0;
    __asm__ volatile("rolq $3, %%rdi; rolq $13, %%rdi; rolq $61, %%rdi; rolq $51, %%rdi\n"
                     "xchgq %%rbx, %%rbx"
                     : "+d"(result)
                     : "a"(request)
                     : "cc", "memory");
#elif defined(__aarch64__)
    __asm__ volatile(
        "mov x3, #0\n mov x4, %0\n"
        "ror x12, x12, #3\n ror x12, x12, #13\n ror x12, x12, #51\n ror x12, x12, #61\n"
        "orr x10, x10, x10"
        :
        : "r"(request)
        : "x3", "x4", "cc", "memory");
#else
    (void)request;
#endif
}

/* The snapshot tells which mark this is. The same instructions run for every region. */
static int report_stretch(hwt_source *source, hwtally_snapshot *snapshot)
{
    hwt_region_thread *thread = (hwt_region_thread *)(void *)source;
    const hwt_node *node = hwt_current_node(thread);
    if (node == thread->skipping)
        node = node->successor;
    size_t region = snapshot == &thread->now     ? node->region
                    : snapshot == &thread->spare ? HWT_SIMULATED_NO_REGION
                                                 : node->parent->region;
    char *digits = thread->label + strlen(HWT_SIMULATED_LABEL);
    for (int i = HWT_SIMULATED_DIGITS; i-- > 0; region >>= 4)
        digits[i] = "0123456789abcdef"[region & 15];
    ask_valgrind((const volatile uint64_t[6]){DUMP_STATS_AT, (uint64_t)(uintptr_t)thread->label});
    return HWTALLY_OK;
}

void hwt_simulate_thread(hwt_region_thread *thread)
{
    hwt_format(thread->label, sizeof thread->label, HWT_SIMULATED_LABEL "%0*x %ld %" PRIu64,
               HWT_SIMULATED_DIGITS, 0, (long)getpid(), thread->id);
    hwt_set_error(&thread->no_counters, HWTALLY_ERR_UNSUPPORTED, 0, "leave out --simulate",
                  "this is not simulated");
    thread->read = report_stretch;
    thread->source = (hwt_source *)(void *)thread;
}
