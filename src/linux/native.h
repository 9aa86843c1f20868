/* From an event's name to the numbers that perf_event_open takes. */
#ifndef HWT_LINUX_NATIVE_H
#define HWT_LINUX_NATIVE_H

#include "linux/pmu.h"

/* Parts of config on Intel's cores. */
enum {
    HWT_INTEL_EVENT_AND_UMASK = 0xffff,
    HWT_INTEL_SLOTS = 0x400,
    HWT_INTEL_ANY_THREAD = 1 << 21
};

typedef struct hwt_perf_code {
    uint32_t type;
    uint64_t config[HWT_CONFIG_WORDS];
} hwt_perf_code;

typedef enum hwt_perf_kind {
    HWT_PERF_CORE,     /* needs a counter in the core */
    HWT_PERF_SOFTWARE, /* counted by the kernel, so always running */
    HWT_PERF_OTHER     /* belongs to some other PMU */
} hwt_perf_kind;

typedef struct hwt_perf_native {
    hwt_perf_kind kind;
    uint32_t pmus; /* bit i: codes[i] is set, for core PMU i; 1 for the other kinds */
    hwt_perf_code codes[HWTALLY_MAX_CORE_TYPES];
    char name[120];
    /* For an event that counts per package: the CPUs to open it on. */
    char package_cpus[HWT_CPU_LIST_SIZE];
    double scale; /* from counts to unit; 0 means 1 */
    hwt_unit unit;
    bool happens_in_kernel; /* it reads 0 unless kernel mode is counted */
    bool ignores_modes;
    enum { HWT_TOPDOWN_NONE, HWT_TOPDOWN_SLOTS, HWT_TOPDOWN_SHARE } topdown;
} hwt_perf_native;

/* Whether perf_event may count the event. It cannot count wall-time or peak-rss, for example. */
bool hwt_perf_knows_kind(const hwt_event *event);

/* Whether the core PMUs must be found before the event can be resolved. */
bool hwt_perf_needs_cores(const hwt_event *event);

/* Fills *native from the event's name. Nothing is opened, so the kernel may still refuse it. */
int hwt_perf_resolve(const hwt_event *event, const hwt_core_pmus *cores, hwt_perf_native *native,
                     hwtally_error *err);

/* Intel's top-down events work only in a group that "slots" leads. */
static inline bool hwt_perf_is_slots(const hwt_perf_native *native)
{
    return native->topdown == HWT_TOPDOWN_SLOTS;
}

static inline bool hwt_perf_needs_slots(const hwt_perf_native *native)
{
    return native->topdown == HWT_TOPDOWN_SHARE;
}

#endif
