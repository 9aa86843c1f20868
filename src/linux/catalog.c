#include "linux/catalog.h"

#include "events/catalog.h"
#include "linux/cpu.h"
#include "linux/generic.h"
#include "linux/tracepoint.h"
#include "linux/vendor.h"
#include "linux/x86_names.h"

#include <stdlib.h>
#include <string.h>

typedef struct catalog_builder {
    hwtally_catalog *catalog;
    const hwt_core_pmus *cores;
    const char *pmu;
} catalog_builder;

static hwtally_event *add_to_catalog(hwtally_catalog *catalog, uint32_t origin, const char *name,
                                     const char *description)
{
    hwtally_event *event = hwt_catalog_add(catalog);
    if (event)
        *event = (hwtally_event){.name = hwt_arena_copy(&catalog->arena, name),
                                 .description = hwt_arena_copy(&catalog->arena, description),
                                 .origin = origin};
    return catalog->arena.failed ? NULL : event;
}

static bool add_numbered(hwtally_catalog *catalog, uint32_t origin, const char *name,
                         const char *description, uint64_t number)
{
    hwtally_event *event = add_to_catalog(catalog, origin, name, description);
    if (event) {
        event->number = number;
        event->has_number = 1;
    }
    return event != NULL;
}

static const char *describe_software_event(const hwt_generic_event *generic)
{
    switch (generic->config) {
    case PERF_COUNT_SW_CPU_CLOCK:
        return "Time on a CPU, by that CPU's own timer";
    case PERF_COUNT_SW_ALIGNMENT_FAULTS:
        return "Unaligned accesses that the kernel had to mend";
    case PERF_COUNT_SW_EMULATION_FAULTS:
        return "Instructions that the kernel had to emulate";
    default:
        return hwt_portable_get(hwt_portable_find(generic->name))->description;
    }
}

/* The config has a byte each for the cache, the operation and the result. */
static void describe_cache_event(char *out, size_t size, uint64_t config)
{
    static const char *const caches[] = {
        "the L1 data cache",   "the L1 instruction cache", "the last-level cache", "the data TLB",
        "the instruction TLB", "the branch predictor",     "this node's memory"};
    static const char *const operations[] = {"Loads", "Stores", "Prefetches"};
    hwt_format(out, size, "%s that %s %s", operations[config >> 8 & 0xff],
               config >> 16 ? "missed" : "went to", caches[config & 0xff]);
}

static void add_generic_events(const catalog_builder *b)
{
    hwt_generic_event generic;
    for (size_t i = 0; hwt_generic_at(i, &generic); i++) {
        char text[128];
        if (generic.type == PERF_TYPE_HW_CACHE)
            describe_cache_event(text, sizeof text, generic.config);
        else if (generic.type == PERF_TYPE_SOFTWARE)
            hwt_copy(text, sizeof text, describe_software_event(&generic));
        else
            hwt_copy(text, sizeof text,
                     hwt_portable_get(hwt_portable_find(generic.name))->description);
        if (generic.type != PERF_TYPE_SOFTWARE)
            hwt_append(text, sizeof text, " (generic)");
        if (generic.type == PERF_TYPE_SOFTWARE || b->cores->count > 0)
            add_numbered(b->catalog, HWTALLY_ORIGIN_KERNEL, generic.name, text, generic.config);
    }
}

static bool add_sysfs_event(const char *name, void *context)
{
    const catalog_builder *b = context;
    char full_name[HWT_MAX_EVENT_NAME + 1], terms[256];
    if (!hwt_format(full_name, sizeof full_name, "%s/%s/", b->pmu, name) ||
        !hwt_pmu_read_exact(b->pmu, "events", name, terms, sizeof terms))
        return true;
    hwtally_event *event = add_to_catalog(b->catalog, HWTALLY_ORIGIN_SYSFS, full_name, terms);
    if (!event)
        return false;
    uint64_t config[HWT_CONFIG_WORDS] = {0};
    hwt_term_source source = hwt_pmu_terms(b->pmu);
    event->has_number = hwt_apply_terms(&source, terms, config, NULL) == HWTALLY_OK;
    event->number = event->has_number ? config[0] : 0;
    if (!hwt_portable_find(name))
        event->alias = hwt_arena_copy(&b->catalog->arena, name);
    return true;
}

static bool add_pmu(const char *pmu, void *context)
{
    catalog_builder *b = context;
    b->pmu = pmu;
    hwt_pmu_list_events(pmu, add_sysfs_event, b);
    return !b->catalog->arena.failed;
}

static bool add_vendor_event(const char *name, const char *description, uint64_t config,
                             void *catalog)
{
    return add_numbered(catalog, HWTALLY_ORIGIN_VENDOR, name, description, config);
}

static void add_x86_names(hwtally_catalog *catalog, const hwt_pmu *pmu)
{
    hwt_term_source source = hwt_pmu_terms(pmu->name);
    for (const hwt_x86_name *entry = NULL; (entry = hwt_x86_next_name(pmu, NULL, entry));) {
        uint64_t config[HWT_CONFIG_WORDS] = {0};
        if (entry->description &&
            hwt_apply_terms(&source, entry->terms, config, NULL) == HWTALLY_OK)
            add_vendor_event(entry->name, entry->description, config[0], catalog);
    }
}

static bool add_tracepoint(const char *name, void *catalog)
{
    return add_to_catalog(catalog, HWTALLY_ORIGIN_TRACEPOINT, name, NULL) != NULL;
}

/* libpfm4 lists an event once for each kind of core. */
static void drop_repeats(hwtally_catalog *catalog)
{
    size_t kept = 0;
    for (size_t i = 0; i < catalog->count; i++)
        if (kept == 0 || !hwt_equal_fold(catalog->events[i].name, catalog->events[kept - 1].name))
            catalog->events[kept++] = catalog->events[i];
    catalog->count = kept;
}

static hwtally_catalog *build(const hwt_core_pmus *cores)
{
    catalog_builder b = {.catalog = calloc(1, sizeof *b.catalog), .cores = cores};
    if (!b.catalog)
        return NULL;
    add_generic_events(&b);
    hwt_os_list_directory(HWT_PMU_DIRECTORY, add_pmu, &b);
    for (size_t i = 0; i < cores->count; i++)
        add_x86_names(b.catalog, &cores->items[i]);
    if (cores->count > 0)
        hwt_vendor_list(add_vendor_event, b.catalog);
    hwt_tracepoint_list(add_tracepoint, b.catalog);
    if (b.catalog->arena.failed) {
        hwtally_catalog_close(b.catalog);
        return NULL;
    }
    hwt_catalog_sort(b.catalog);
    drop_repeats(b.catalog);
    return b.catalog;
}

int hwt_linux_open_catalog(hwtally_catalog **result, const hwtally_options *options,
                           hwtally_error *err)
{
    (void)options;
    hwt_core_pmus cores;
    hwt_find_core_pmus(&cores);
    hwtally_catalog *catalog = build(&cores);
    if (!catalog)
        return hwt_fail_no_memory(err);

    hwtally_cpu cpu = {0};
    char pmus[sizeof cores.items] = "";
    hwt_linux_identify_cpu(&cpu);
    for (size_t i = 0; i < cores.count; i++)
        hwt_append(pmus, sizeof pmus, "%s%s", i ? "," : "", cores.items[i].name);
    catalog->database = (hwtally_database){
        .name = hwt_arena_copy(&catalog->arena, cores.count ? pmus : "linux"),
        .marketing_name = hwt_arena_copy(&catalog->arena, cpu.name),
        .architecture = hwt_arena_copy(&catalog->arena, cpu.architecture),
        .path = HWT_PMU_DIRECTORY,
    };
    if (catalog->arena.failed) {
        hwtally_catalog_close(catalog);
        return hwt_fail_no_memory(err);
    }
    *result = catalog;
    return HWTALLY_OK;
}

int hwt_linux_fail_unknown(const char *name, const hwt_core_pmus *cores, hwtally_error *err)
{
    if (!err)
        return HWTALLY_ERR_UNKNOWN_EVENT;
    hwtally_catalog *catalog = build(cores);
    hwt_suggestions suggestions = {.wanted = name};
    for (size_t i = 0; catalog && i < catalog->count; i++) {
        const hwtally_event *event = &catalog->events[i];
        if (!hwt_portable_find(event->name))
            hwt_suggest(&suggestions, event->alias ? event->alias : event->name);
    }
    hwtally_catalog_close(catalog);
    int code = hwt_fail_unknown_event(err, &suggestions);
    if (suggestions.count == 0 && hwt_tracepoint_could_be(name))
        hwt_set_remedy(err, "`hwtally list :` shows the tracepoints");
    else if (suggestions.count == 0 && cores->count == 0)
        hwt_set_remedy(err, "this machine has no hardware counters, so their names are not known; "
                            "`hwtally list` shows what is");
    else if (suggestions.count == 0 && !hwt_vendor_is_installed())
        hwt_set_remedy(err, "install libpfm4 for vendors' names; `hwtally list` shows the others");
    return code;
}
