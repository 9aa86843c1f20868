/* The hardware that the scripted kernel can boot on. */
#ifndef PERF_MODEL_MACHINES_H
#define PERF_MODEL_MACHINES_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>

/* Something that a PMU can count. Lists of these end with one whose counters is 0. */
typedef struct pm_source {
    const char *portable; /* the name in scripts that moves it, if any */
    const char *name;     /* its name in the events directory, if any */
    const char *terms;    /* the text of that file, if it is not plain "event=code" */
    uint64_t code;
    uint64_t config1;
    uint64_t generic;  /* the generic event that the driver maps to it, as PM_GENERIC; or 0 */
    uint32_t counters; /* where it may go: a bit for each counter, fixed ones first */
} pm_source;

#define PM_GENERIC(type, config) (((uint64_t)(type) + 1) << 32 | (config))
#define PM_HARDWARE(id) PM_GENERIC(PERF_TYPE_HARDWARE, PERF_COUNT_HW_##id)
#define PM_CACHE(cache, operation, result)                                       \
    PM_GENERIC(PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_##cache |                 \
                                       PERF_COUNT_HW_CACHE_OP_##operation << 8 | \
                                       PERF_COUNT_HW_CACHE_RESULT_##result << 16)
#define PM_ANY_GENERAL (UINT32_C(1) << 31) /* in counters: every general counter */

/* The codes of Intel's top-down events. */
#define PM_SLOTS 0x0400
#define PM_SHARE_OF_SLOTS(index) (0x8000 + 0x100 * (index))

#define PM_ANY_THREAD 0x200000 /* the bit of an Intel code that counts both threads of a core */

/* The counters of x86 codes whose masked bits lie in a range. The first rule that matches holds. */
typedef struct pm_constraint {
    uint64_t mask, first, last;
    uint32_t fixed, general; /* a bit for each counter of that kind */
    bool is_pair;            /* the event also takes the next counter */
} pm_constraint;

/* An Intel event whose config1 goes into a register, which events share if their values agree. */
typedef struct pm_extra_register {
    uint64_t code, valid_bits;
    enum { PM_OFFCORE, PM_LOAD_LATENCY, PM_FRONTEND } kind;
} pm_extra_register;

typedef struct pm_file {
    const char *path; /* below the PMU's directory */
    const char *text;
} pm_file;

typedef struct pm_format {
    const char *term;
    const char *bits;
} pm_format;

typedef enum { PM_X86, PM_ARM, PM_APPLE } pm_driver;

typedef struct pm_pmu {
    const char *name;
    const char *cpus; /* NULL where sysfs has no such file */
    uint32_t type;
    unsigned fixed_counters;
    unsigned general_counters;
    unsigned width;
    uint64_t code_mask;    /* the bits of config that choose the event */
    uint64_t config1_mask; /* likewise for config1 */
    const pm_format *formats;
    const pm_source *sources;
    const pm_source *own_sources; /* those of this kind of core alone, or NULL */

    /* Each list is NULL, or ends with zeros. */
    const pm_constraint *constraints; /* these override the counters of a source */
    const pm_extra_register *extra_registers;
    const uint64_t *invalid_generic; /* generic events that give EINVAL, not ENOENT */
    const pm_file *files;
    unsigned slot_shares; /* how many top-down events need slots as their leader */
} pm_pmu;

enum { PM_PERFORMANCE, PM_EFFICIENCY, PM_CORE_KINDS };

typedef struct pm_machine {
    const char *name;
    const char *cpuinfo;
    pm_driver driver;
    bool has_extended_type; /* a generic event may name its PMU in the top half of config */
    unsigned pmu_count;
    pm_pmu pmus[PM_CORE_KINDS];
} pm_machine;

/* Every machine has these, and x86 machines with a PMU have the three that are not a core's. */
enum { PM_CPU_COUNT = 8, PM_MSR_TYPE = 14, PM_UNCORE_TYPE = 15, PM_POWER_TYPE = 16 };

/* An event that the kernel counts by itself. Lists end with a NULL name. */
typedef struct pm_kernel_event {
    const char *name;
    uint64_t config;
    uint32_t type;
    bool only_in_kernel;
} pm_kernel_event;

extern const pm_kernel_event pm_kernel_events[];

extern const pm_format pm_amd_formats[];
extern const pm_machine pm_x86_machines[]; /* ends with a NULL name */

const pm_machine *pm_find_machine(const char *name);

/* The index-th source of a PMU, or NULL past the last. */
const pm_source *pm_source_at(const pm_pmu *pmu, unsigned index);

#endif
