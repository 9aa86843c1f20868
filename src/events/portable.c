#include "events/portable.h"

#include "base/text.h"

#include <hwtally/counters.h>

/* clang-format off */
static const hwt_portable portables[HWT_PORTABLE_END] = {
    [HWT_NOT_PORTABLE] = {"", HWT_UNIT_COUNT, "", {0}},
    [HWT_CYCLES] = {"cycles", HWT_UNIT_COUNT, "Core clock cycles", {"cpu-cycles"}},
    [HWT_INSTRUCTIONS] = {"instructions", HWT_UNIT_COUNT, "Instructions retired", {0}},
    [HWT_BRANCHES] = {"branches", HWT_UNIT_COUNT, "Branches retired", {"branch-instructions"}},
    [HWT_BRANCH_MISSES] = {"branch-misses", HWT_UNIT_COUNT, "Mispredicted branches", {0}},
    [HWT_L1D_LOADS] = {"l1d-loads", HWT_UNIT_COUNT,
                       "Loads from the L1 data cache", {"L1-dcache-loads"}},
    [HWT_L1D_LOAD_MISSES] = {"l1d-misses", HWT_UNIT_COUNT, "Loads that missed the L1 data cache",
                             {"l1d-load-misses", "L1-dcache-load-misses"}},
    [HWT_L1D_STORE_MISSES] = {"l1d-store-misses", HWT_UNIT_COUNT,
                              "Stores that missed the L1 data cache", {"L1-dcache-store-misses"}},
    [HWT_L1I_MISSES] = {"l1i-misses", HWT_UNIT_COUNT,
                        "Fetches that missed the L1 instruction cache", {"L1-icache-load-misses"}},
    [HWT_L2_MISSES] = {"l2-misses", HWT_UNIT_COUNT, "Requests that missed the L2 cache", {0}},
    [HWT_LLC_MISSES] = {"llc-misses", HWT_UNIT_COUNT, "Misses in the last-level cache",
                        {"LLC-load-misses"}},
    [HWT_DTLB_MISSES] = {"dtlb-misses", HWT_UNIT_COUNT, "Data misses in the last-level TLB",
                         {"dTLB-load-misses"}},
    [HWT_ITLB_MISSES] = {"itlb-misses", HWT_UNIT_COUNT, "Instruction misses in the last-level TLB",
                         {"iTLB-load-misses"}},
    [HWT_CACHE_REFERENCES] = {"cache-references", HWT_UNIT_COUNT,
                              "Cache accesses; the level differs between chips", {0}},
    [HWT_CACHE_MISSES] = {"cache-misses", HWT_UNIT_COUNT,
                          "Cache misses; the level differs between chips", {0}},
    [HWT_REF_CYCLES] = {"ref-cycles", HWT_UNIT_COUNT, "Cycles at a fixed reference rate", {0}},
    [HWT_BUS_CYCLES] = {"bus-cycles", HWT_UNIT_COUNT, "Bus clock cycles", {0}},
    [HWT_STALLED_FRONTEND] = {"stalled-cycles-frontend", HWT_UNIT_COUNT,
                              "Cycles with no instruction delivered", {"idle-cycles-frontend"}},
    [HWT_STALLED_BACKEND] = {"stalled-cycles-backend", HWT_UNIT_COUNT,
                             "Cycles waiting for execution resources", {"idle-cycles-backend"}},
    [HWT_WALL_TIME] = {"wall-time", HWT_UNIT_NS, "Elapsed time", {"duration_time"}},
    [HWT_TASK_CLOCK] = {"task-clock", HWT_UNIT_NS, "Time on a CPU, in user and kernel mode", {0}},
    [HWT_USER_TIME] = {"user-time", HWT_UNIT_NS, "Time on a CPU in user mode", {"user_time"}},
    [HWT_SYSTEM_TIME] = {"system-time", HWT_UNIT_NS,
                         "Time on a CPU in kernel mode", {"system_time"}},
    [HWT_PAGE_FAULTS] = {"page-faults", HWT_UNIT_COUNT, "Page faults", {"faults"}},
    [HWT_MINOR_FAULTS] = {"minor-faults", HWT_UNIT_COUNT, "Page faults served from memory", {0}},
    [HWT_MAJOR_FAULTS] = {"major-faults", HWT_UNIT_COUNT,
                          "Page faults that waited for storage", {0}},
    [HWT_CONTEXT_SWITCHES] = {"context-switches", HWT_UNIT_COUNT, "Times taken off a CPU", {"cs"}},
    [HWT_CPU_MIGRATIONS] = {"cpu-migrations", HWT_UNIT_COUNT,
                            "Moves to another CPU", {"migrations"}},
    [HWT_PEAK_RSS] = {"peak-rss", HWT_UNIT_BYTES, "High-water mark of resident memory", {0}},
    [HWT_ENERGY] = {"energy", HWT_UNIT_NJ, "Energy used by the CPU", {0}},
};
/* clang-format on */

const hwt_portable *hwt_portable_get(hwt_portable_id id)
{
    return &portables[id];
}

uint32_t hwt_portable_modes(hwt_portable_id id)
{
    return (id != HWT_SYSTEM_TIME ? HWTALLY_MODE_USER : 0U) |
           (id != HWT_USER_TIME ? HWTALLY_MODE_KERNEL : 0U);
}

hwt_portable_id hwt_portable_find(const char *name)
{
    for (hwt_portable_id id = HWT_CYCLES; id < HWT_PORTABLE_END; id++) {
        const hwt_portable *portable = &portables[id];
        if (hwt_equal_fold(name, portable->name))
            return id;
        for (size_t i = 0; i < HWT_LENGTH(portable->spellings); i++)
            if (portable->spellings[i] && hwt_equal_fold(name, portable->spellings[i]))
                return id;
    }
    return HWT_NOT_PORTABLE;
}

void hwt_portable_suggest(hwt_suggestions *suggestions)
{
    for (hwt_portable_id id = HWT_CYCLES; id < HWT_PORTABLE_END; id++) {
        const hwt_portable *portable = &portables[id];
        hwt_suggest(suggestions, portable->name);
        /* If the main name is suggested, its other spellings would only crowd the list. */
        hwt_suggestions alone = {.wanted = suggestions->wanted};
        hwt_suggest(&alone, portable->name);
        for (size_t i = 0; i < HWT_LENGTH(portable->spellings) && alone.count == 0; i++)
            if (portable->spellings[i])
                hwt_suggest(suggestions, portable->spellings[i]);
    }
}
