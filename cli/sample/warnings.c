#include "sample/warnings.h"

#include "profile/unwinding.h"
#include "sample/sink.h"
#include "text/quantity.h"

#define NOTABLY_CUT_SHORT 0.2

static void write_cause(char *out, size_t size, const hwt_profile *p, size_t event, double share)
{
    enum { KERNELS_DEPTH_LIMIT = 127, FORCED_COPY_SIZE = 32 << 10 };
    size_t copy_size = p->events[event].stack_copy_size;
    if (p->events[event].stack_samples)
        hwt_copy(out, size, "They are over 400 calls deep, or the code has no unwind tables");
    else if (share_cut_short(p, event, MAX_RAW_DEPTH) > share / 2)
        hwt_format(out, size, "They are over %d calls deep, the most that are followed",
                   MAX_RAW_DEPTH);
    else if (copy_size >= FORCED_COPY_SIZE)
        hwt_format(out, size, "They are over %zu KiB deep, or the code has no unwind tables",
                   copy_size >> 10);
    else if (copy_size)
        hwt_format(out, size,
                   "At this rate only %zu KiB of each was copied. --unwind dwarf copies more, but "
                   "may lose samples unless -F or -c lowers the rate",
                   copy_size >> 10);
    else if (share_cut_short(p, event, KERNELS_DEPTH_LIMIT) > share / 2)
        hwt_copy(out, size,
                 "They are deeper than the kernel follows. On Linux, raise "
                 "kernel.perf_event_max_stack, or try --unwind dwarf");
    else
        hwt_copy(out, size,
                 "The program, or a library such as libc, was built without "
                 "-fno-omit-frame-pointer. On Linux, --unwind dwarf does not need it");
}

void warn_of_short_stacks(hwt_arena *arena, hwt_measurement *m)
{
    const hwt_profile *p = m->profile;
    for (size_t i = 0; i < p->event_count; i++) {
        bool is_like_first = i && p->events[i].stack_copy_size == p->events->stack_copy_size;
        double share = is_like_first ? 0 : share_cut_short(p, i, 0);
        if (share <= NOTABLY_CUT_SHORT)
            continue;
        char cause[256];
        write_cause(cause, sizeof cause, p, i, share);
        hwt_warn(arena, m,
                 "%s%s%s of the stacks look cut short, so totals and callers are too low. %s",
                 i ? m->events[i].name : "", i ? ": " : "", hwt_percentage(share, 0).number, cause);
    }
}

void warn_of_waiting(hwt_arena *arena, hwt_measurement *m, const run_end *end)
{
    enum { SHORTEST_WAIT_NS = 100000000 };
    uint64_t wall_ns = end->end_ns - end->start_ns;
    uint64_t cpu_ns = end->usage.user_ns + end->usage.system_ns;
    if (hwt_find_tally(m, "wall-time") || end->left_processes ||
        wall_ns < 2 * cpu_ns + SHORTEST_WAIT_NS)
        return;
    hwt_warn(arena, m,
             "the command mostly waited: it was on a CPU for %s of its %s. To see where it waits, "
             "or whether the machine was too busy to run it, record with -e wall-time",
             hwt_brief_quantity((double)cpu_ns, HWT_UNIT_NS).number,
             hwt_brief_quantity((double)wall_ns, HWT_UNIT_NS).number);
}
