#include "regions/simulated.h"

#include "os/valgrind.h"
#include "simulated/protocol.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

/* The snapshot tells which mark this is. The same instructions run for every region. */
static int report_stretch(hwt_source *source, hwtally_snapshot *snapshot)
{
    hwt_region_thread *thread = (hwt_region_thread *)(void *)source;
    const hwt_node *node = hwt_innermost_node(thread);
    size_t region = snapshot == &thread->now     ? node->region
                    : snapshot == &thread->spare ? HWT_SIMULATED_NO_REGION
                                                 : node->parent->region;
    char *digits = thread->label + strlen(HWT_SIMULATED_LABEL);
    for (int i = HWT_SIMULATED_DIGITS; i-- > 0; region >>= 4)
        digits[i] = "0123456789abcdef"[region & 15];
    hwt_os_ask_valgrind(HWT_SIMULATOR_MARK, (uintptr_t)thread->label, 0);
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
