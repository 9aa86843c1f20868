/* The PMUs that Linux publishes in sysfs. */
#ifndef HWT_LINUX_PMU_H
#define HWT_LINUX_PMU_H

#include "events/terms.h"
#include "os/linux.h"

#include <hwtally/events.h>

#define HWT_PMU_DIRECTORY "/sys/bus/event_source/devices"

enum { HWT_PMU_NAME_SIZE = 56, HWT_CPU_LIST_SIZE = 256 };

typedef struct hwt_pmu {
    char name[HWT_PMU_NAME_SIZE];
    char cpus[HWT_CPU_LIST_SIZE]; /* a list such as "0-3,8"; empty means every CPU */
    uint32_t type;
    bool is_efficiency;
} hwt_pmu;

/* The PMUs inside the cores: one for each kind of core. */
typedef struct hwt_core_pmus {
    hwt_pmu items[HWTALLY_MAX_CORE_TYPES];
    size_t count;
    bool miss_some_cpus; /* some CPUs belong to none of these PMUs, or sysfs cannot rule that out */
} hwt_core_pmus;

/* Fills *cores, with the efficiency cores' PMUs last. count is 0 if sysfs lists none. */
void hwt_find_core_pmus(hwt_core_pmus *cores);

/* Whether one event opened once would miss time spent on some cores. */
static inline bool hwt_cores_are_mixed(const hwt_core_pmus *cores)
{
    return cores->count > 1 || cores->miss_some_cpus;
}

/* Finds any PMU by name, in any letter case. pmu->cpus is set only if it counts per package. */
bool hwt_find_pmu(const char *name, hwt_pmu *pmu);

/* Reads a PMU's file folder/name; the first ignores the case of name. False if there is none. */
bool hwt_pmu_read(const char *pmu, const char *folder, const char *name, char *out, size_t size);
bool hwt_pmu_read_exact(const char *pmu, const char *folder, const char *name, char *out,
                        size_t size);

/* Visits the names of a PMU's events. */
void hwt_pmu_list_events(const char *pmu, hwt_os_visitor *visit, void *context);

hwt_term_source hwt_pmu_terms(const char *pmu);

/* Finds the entry of a directory that matches name in any letter case. */
bool hwt_find_entry(const char *directory, const char *name, char *entry, size_t size);

/* Returns the first CPU of a list such as "0-3,8" that is at least from, or -1. */
int hwt_cpu_list_next(const char *list, int from);
uint32_t hwt_cpu_list_count(const char *list);
void hwt_online_cpus(char list[HWT_CPU_LIST_SIZE]);

#endif
