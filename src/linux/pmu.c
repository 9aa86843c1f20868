#include "linux/pmu.h"

#include "base/number.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { SYSFS_PATH_SIZE = 512 };

int hwt_cpu_list_next(const char *list, int from)
{
    for (const char *at = list; at && *at; at += at && *at == ',') {
        uint64_t low = 0, high = 0;
        at = hwt_parse_u64(at, 10, &low);
        high = low;
        if (at && *at == '-')
            at = hwt_parse_u64(at + 1, 10, &high);
        if (!at || high > SHRT_MAX || low > high)
            break;
        if (from <= (int)high)
            return from > (int)low ? from : (int)low;
    }
    return -1;
}

uint32_t hwt_cpu_list_count(const char *list)
{
    uint32_t count = 0;
    for (int cpu = -1; (cpu = hwt_cpu_list_next(list, cpu + 1)) >= 0;)
        count++;
    return count;
}

void hwt_online_cpus(char list[HWT_CPU_LIST_SIZE])
{
    if (hwt_os_read_text("/sys/devices/system/cpu/online", list, HWT_CPU_LIST_SIZE) < 0)
        list[0] = '\0';
}

typedef struct entry_search {
    const char *wanted;
    char *entry;
    size_t size;
    bool found;
} entry_search;

static bool match_entry(const char *name, void *context)
{
    entry_search *search = context;
    if (hwt_equal_fold(name, search->wanted))
        search->found = hwt_copy(search->entry, search->size, name);
    return !search->found;
}

bool hwt_find_entry(const char *directory, const char *name, char *entry, size_t size)
{
    entry_search search = {.wanted = name, .entry = entry, .size = size};
    hwt_os_list_directory(directory, match_entry, &search);
    return search.found;
}

static bool read_attribute(const char *pmu, const char *name, char *out, size_t size)
{
    char path[SYSFS_PATH_SIZE];
    return hwt_format(path, sizeof path, HWT_PMU_DIRECTORY "/%s/%s", pmu, name) &&
           hwt_os_read_text(path, out, size) == 0;
}

bool hwt_pmu_read_exact(const char *pmu, const char *folder, const char *name, char *out,
                        size_t size)
{
    char path[SYSFS_PATH_SIZE];
    return !strchr(name, '/') && hwt_format(path, sizeof path, "%s/%s", folder, name) &&
           read_attribute(pmu, path, out, size);
}

bool hwt_pmu_read(const char *pmu, const char *folder, const char *name, char *out, size_t size)
{
    if (hwt_pmu_read_exact(pmu, folder, name, out, size))
        return true;
    char directory[SYSFS_PATH_SIZE], entry[HWT_MAX_EVENT_NAME + 1];
    hwt_format(directory, sizeof directory, HWT_PMU_DIRECTORY "/%s/%s", pmu, folder);
    return hwt_find_entry(directory, name, entry, sizeof entry) &&
           hwt_pmu_read_exact(pmu, folder, entry, out, size);
}

/* Files such as "energy-pkg.scale" describe an event and are not events. */
static bool is_event_file(const char *name)
{
    return !hwt_ends_with_fold(name, ".scale") && !hwt_ends_with_fold(name, ".unit") &&
           !hwt_ends_with_fold(name, ".per-pkg") && !hwt_ends_with_fold(name, ".snapshot");
}

typedef struct event_walk {
    hwt_os_visitor *visit;
    void *context;
} event_walk;

static bool visit_event_file(const char *name, void *context)
{
    const event_walk *walk = context;
    return !is_event_file(name) || walk->visit(name, walk->context);
}

void hwt_pmu_list_events(const char *pmu, hwt_os_visitor *visit, void *context)
{
    char directory[SYSFS_PATH_SIZE];
    event_walk walk = {visit, context};
    hwt_format(directory, sizeof directory, HWT_PMU_DIRECTORY "/%s/events", pmu);
    hwt_os_list_directory(directory, visit_event_file, &walk);
}

static bool look_up_format(const hwt_term_source *source, const char *term, char *out, size_t size)
{
    return hwt_pmu_read(source->pmu, "format", term, out, size);
}

static bool look_up_event(const hwt_term_source *source, const char *name, char *out, size_t size)
{
    return is_event_file(name) && hwt_pmu_read(source->pmu, "events", name, out, size);
}

hwt_term_source hwt_pmu_terms(const char *pmu)
{
    return (hwt_term_source){.pmu = pmu, .format = look_up_format, .event = look_up_event};
}

static bool read_pmu(const char *name, hwt_pmu *pmu)
{
    char text[32];
    uint64_t type;
    *pmu = (hwt_pmu){0};
    if (!read_attribute(name, "type", text, sizeof text) || !hwt_is_u64(text, 10, &type) ||
        type > UINT32_MAX)
        return false;
    pmu->type = (uint32_t)type;
    return hwt_copy(pmu->name, sizeof pmu->name, name);
}

bool hwt_find_pmu(const char *name, hwt_pmu *pmu)
{
    char entry[HWT_PMU_NAME_SIZE];
    if (!hwt_find_entry(HWT_PMU_DIRECTORY, name, entry, sizeof entry) || !read_pmu(entry, pmu))
        return false;
    if (!read_attribute(entry, "cpumask", pmu->cpus, sizeof pmu->cpus))
        pmu->cpus[0] = '\0';
    return true;
}

/* A core PMU is one with a "cpus" file. The file is empty if all its cores are offline. */
static bool collect_core_pmu(const char *name, void *context)
{
    hwt_core_pmus *cores = context;
    hwt_pmu *pmu = &cores->items[cores->count];
    char cpus[HWT_CPU_LIST_SIZE];
    if (read_attribute(name, "cpus", cpus, sizeof cpus) && *cpus && read_pmu(name, pmu)) {
        hwt_copy(pmu->cpus, sizeof pmu->cpus, cpus);
        cores->count++;
    }
    return cores->count < HWT_LENGTH(cores->items);
}

static bool has_efficiency_name(const hwt_pmu *pmu)
{
    static const char *const endings[] = {
        "cpu_atom",   "cpu_lowpower", "icestorm_pmu", "blizzard_pmu", "sawtooth_pmu",
        "cortex_a35", "cortex_a53",   "cortex_a55",   "cortex_a510",  "cortex_a520"};
    for (size_t i = 0; i < HWT_LENGTH(endings); i++)
        if (hwt_ends_with_fold(pmu->name, endings[i]))
            return true;
    return false;
}

/* Returns the scheduler's cpu_capacity for the PMU's cores, or 0. */
static uint64_t capacity_of(const hwt_pmu *pmu)
{
    char path[SYSFS_PATH_SIZE], text[32];
    uint64_t capacity = 0;
    hwt_format(path, sizeof path, "/sys/devices/system/cpu/cpu%d/cpu_capacity",
               hwt_cpu_list_next(pmu->cpus, 0));
    if (hwt_os_read_text(path, text, sizeof text) == 0)
        hwt_is_u64(text, 10, &capacity);
    return capacity;
}

/* Under ACPI the PMUs are only numbered, so there the weakest cores count as efficiency cores. */
static void mark_efficiency_cores(hwt_core_pmus *cores)
{
    bool any_named = false;
    for (size_t i = 0; i < cores->count; i++)
        any_named |= cores->items[i].is_efficiency = has_efficiency_name(&cores->items[i]);
    if (any_named)
        return;
    uint64_t capacities[HWTALLY_MAX_CORE_TYPES], lowest = UINT64_MAX, highest = 0;
    for (size_t i = 0; i < cores->count; i++) {
        capacities[i] = capacity_of(&cores->items[i]);
        lowest = capacities[i] < lowest ? capacities[i] : lowest;
        highest = capacities[i] > highest ? capacities[i] : highest;
    }
    for (size_t i = 0; i < cores->count; i++)
        cores->items[i].is_efficiency = lowest > 0 && lowest < highest && capacities[i] == lowest;
}

static int compare_pmus(const void *left, const void *right)
{
    const hwt_pmu *a = left, *b = right;
    int by_kind = a->is_efficiency - b->is_efficiency;
    return by_kind ? by_kind : strcmp(a->name, b->name);
}

/* Whether some online CPU belongs to no PMU of cores. True if the online CPUs are unknown. */
static bool miss_some_cpus(const hwt_core_pmus *cores)
{
    char online[HWT_CPU_LIST_SIZE];
    hwt_online_cpus(online);
    for (int cpu = -1; (cpu = hwt_cpu_list_next(online, cpu + 1)) >= 0;) {
        bool covered = false;
        for (size_t i = 0; i < cores->count; i++)
            covered |= hwt_cpu_list_next(cores->items[i].cpus, cpu) == cpu;
        if (!covered)
            return true;
    }
    return !*online;
}

void hwt_find_core_pmus(hwt_core_pmus *cores)
{
    cores->count = 0;
    cores->miss_some_cpus = false;
    /* Look for "cpu" first, because servers list hundreds of uncore PMUs. */
    if (read_pmu("cpu", &cores->items[0])) {
        cores->count = 1;
        return;
    }
    hwt_os_list_directory(HWT_PMU_DIRECTORY, collect_core_pmu, cores);
    if (cores->count > 1) {
        mark_efficiency_cores(cores);
        qsort(cores->items, cores->count, sizeof cores->items[0], compare_pmus);
    }
    cores->miss_some_cpus = cores->count == 0 || miss_some_cpus(cores);
}
