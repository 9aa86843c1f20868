/*
 * What Linux says of its PMUs. The first line is a list of events, and the rest is the files that
 * support/sysfs.h describes.
 */
#include "support/sysfs.h"
#include "linux/native.h"
#include "support/fuzz.h"

#include <inttypes.h>
#include <math.h>

static void check_cpu_list(const char *list)
{
    uint32_t count = 0;
    int cpu = hwt_cpu_list_next(list, 0);
    for (int next; cpu >= 0 && count < 100; cpu = next, count++) {
        CHECK(hwt_cpu_list_next(list, cpu) == cpu);
        next = hwt_cpu_list_next(list, cpu + 1);
        CHECK(next < 0 || next > cpu);
    }
    CHECK(cpu >= 0 || hwt_cpu_list_count(list) == count);
}

static void check_cores(const hwt_core_pmus *cores)
{
    CHECK(cores->count <= HWTALLY_MAX_CORE_TYPES && (cores->count || cores->miss_some_cpus));
    for (size_t i = 0; i < cores->count; i++) {
        check_cpu_list(cores->items[i].cpus);
        CHECK(i == 0 || cores->items[i - 1].is_efficiency <= cores->items[i].is_efficiency);
    }
}

static bool apply(const hwt_term_source *source, const char *terms, uint64_t *config)
{
    hwtally_error err = {0};
    return succeeded(hwt_apply_terms(source, terms, config, &err), &err);
}

/* Terms set the same bits whatever was there before, and leave all others alone. */
static void check_terms(const char *pmu, const char *terms)
{
    hwt_term_source source = hwt_pmu_terms(pmu);
    uint64_t on_zeros[HWT_CONFIG_WORDS] = {0}, on_ones[HWT_CONFIG_WORDS], again[HWT_CONFIG_WORDS];
    memset(on_ones, 0xff, sizeof on_ones);
    bool is_valid = apply(&source, terms, on_zeros);
    CHECK(apply(&source, terms, on_ones) == is_valid);
    if (!is_valid)
        return;
    memcpy(again, on_zeros, sizeof again);
    CHECK(apply(&source, terms, again) && memcmp(again, on_zeros, sizeof again) == 0);
    for (size_t i = 0; i < HWT_CONFIG_WORDS; i++)
        CHECK((on_zeros[i] & ~on_ones[i]) == 0);
}

/* A value that a term takes loses no bit on the way. */
static bool check_format(const char *term, void *pmu)
{
    hwt_term_source source = hwt_pmu_terms(pmu);
    for (unsigned shift = 1; shift < 64 && !strpbrk(term, ",="); shift += 9) {
        char terms[300];
        uint64_t config[HWT_CONFIG_WORDS] = {0}, value = UINT64_C(0xd5a5a5a5a5a5a5a5) >> shift;
        hwt_format(terms, sizeof terms, "%s=0x%" PRIx64, term, value);
        if (!apply(&source, terms, config))
            continue;
        int bits = 0;
        for (size_t i = 0; i < HWT_CONFIG_WORDS; i++)
            bits += __builtin_popcountll(config[i]);
        CHECK(bits == __builtin_popcountll(value));
    }
    return true;
}

static void check_event(const hwt_event *event, const hwt_core_pmus *cores)
{
    hwt_pmu_event parts;
    if (hwt_split_pmu_event(event->base, &parts))
        check_terms(parts.pmu, parts.terms);
    hwt_perf_native native;
    hwtally_error err = {0};
    if (!hwt_perf_knows_kind(event) ||
        !succeeded(hwt_perf_resolve(event, cores, &native, &err), &err))
        return;
    CHECK(native.pmus &&
          native.pmus < 1U << (native.kind == HWT_PERF_CORE && cores->count ? cores->count : 1));
    CHECK(isfinite(native.scale) && native.scale >= 0);
    check_cpu_list(native.package_cpus);
}

static void check_catalog(void)
{
    hwtally_catalog *catalog;
    CHECK(hwtally_catalog_open(&catalog, NULL, NULL) == HWTALLY_OK);
    for (size_t i = 0; i < hwtally_catalog_count(catalog); i++) {
        const hwtally_event *event = hwtally_catalog_event(catalog, i), *found;
        if (event->origin == HWTALLY_ORIGIN_SYSFS)
            CHECK(!hwtally_catalog_find(catalog, event->name, &found, NULL));
    }
    hwtally_catalog_close(catalog);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = copy_input(data, size), *files = text;
    const char *list = strsep(&files, "\n");
    sysfs_set(files);
    hwt_core_pmus cores;
    hwt_find_core_pmus(&cores);
    check_cores(&cores);
    hwt_os_list_directory(HWT_PMU_DIRECTORY "/cpu/format", check_format, "cpu");
    check_catalog();

    hwt_event_list events = {0};
    hwt_event_list_parse(&events, list, 8, NULL);
    for (size_t i = 0; i < events.count; i++)
        check_event(&events.items[i], &cores);
    hwt_event_list_free(&events);
    sysfs_set(NULL);
    free(text);
    return 0;
}
