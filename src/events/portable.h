/* The event names that mean the same on every system. Each back end maps them to native events. */
#ifndef HWT_EVENTS_PORTABLE_H
#define HWT_EVENTS_PORTABLE_H

#include "base/suggest.h"
#include "events/unit.h"

#include <stdint.h>

typedef enum hwt_portable_id {
    HWT_NOT_PORTABLE,
    HWT_CYCLES,
    HWT_INSTRUCTIONS,
    HWT_BRANCHES,
    HWT_BRANCH_MISSES,
    HWT_L1D_LOADS,
    HWT_L1D_LOAD_MISSES,
    HWT_L1D_STORE_MISSES,
    HWT_L1I_MISSES,
    HWT_L2_MISSES,
    HWT_LLC_MISSES,
    HWT_DTLB_MISSES,
    HWT_ITLB_MISSES,
    HWT_CACHE_REFERENCES,
    HWT_CACHE_MISSES,
    HWT_REF_CYCLES,
    HWT_BUS_CYCLES,
    HWT_STALLED_FRONTEND,
    HWT_STALLED_BACKEND,
    /* The operating system counts the rest, with no hardware counter. */
    HWT_WALL_TIME,
    HWT_TASK_CLOCK,
    HWT_USER_TIME,
    HWT_SYSTEM_TIME,
    HWT_PAGE_FAULTS,
    HWT_MINOR_FAULTS,
    HWT_MAJOR_FAULTS,
    HWT_CONTEXT_SWITCHES,
    HWT_CPU_MIGRATIONS,
    HWT_PEAK_RSS,
    HWT_ENERGY,
    HWT_PORTABLE_END
} hwt_portable_id;

typedef struct hwt_portable {
    const char *name;
    hwt_unit unit;
    const char *description;
    const char *spellings[2]; /* other names, mostly perf's */
} hwt_portable;

const hwt_portable *hwt_portable_get(hwt_portable_id id);
hwt_portable_id hwt_portable_find(const char *name);
void hwt_portable_suggest(hwt_suggestions *suggestions);

static inline bool hwt_portable_is_system(hwt_portable_id id)
{
    return id >= HWT_WALL_TIME;
}

static inline bool hwt_portable_is_cpu_time(hwt_portable_id id)
{
    return id == HWT_TASK_CLOCK || id == HWT_USER_TIME || id == HWT_SYSTEM_TIME;
}

/* The HWTALLY_MODE_* bits that the operating system's own total for the event covers. */
uint32_t hwt_portable_modes(hwt_portable_id id);

#endif
