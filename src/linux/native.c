#include "linux/native.h"

#include "base/number.h"
#include "linux/catalog.h"
#include "linux/diagnose.h"
#include "linux/generic.h"
#include "linux/portable_names.h"
#include "linux/tracepoint.h"
#include "linux/vendor.h"
#include "linux/x86_names.h"

#include <string.h>

enum { TERMS_SIZE = 256, FIRST_SHARE = 0x8000, SHARE_INDEX_BITS = 0x700 };

bool hwt_perf_knows_kind(const hwt_event *event)
{
    return !hwt_portable_is_system(event->portable) || hwt_linux_names_of(event->portable)->generic;
}

bool hwt_perf_needs_cores(const hwt_event *event)
{
    return !hwt_portable_is_system(event->portable);
}

static uint32_t all_of(const hwt_core_pmus *cores)
{
    return (UINT32_C(1) << cores->count) - 1;
}

static void add_name(hwt_perf_native *native, const char *pmu, const char *name)
{
    hwt_append(native->name, sizeof native->name, pmu ? "%s%s/%s/" : "%s%s%s",
               *native->name ? " + " : "", pmu ? pmu : "", name);
}

/* Uses the generic event on each core PMU that has no code yet. */
static void use_generic(const hwt_generic_event *generic, const hwt_core_pmus *cores,
                        hwt_perf_native *native)
{
    hwt_perf_code code = {.type = generic->type, .config = {generic->config}};
    add_name(native, NULL, generic->name);
    if (generic->type == PERF_TYPE_SOFTWARE) {
        native->kind = HWT_PERF_SOFTWARE;
        native->ignores_modes = generic->config <= PERF_COUNT_SW_TASK_CLOCK;
        native->unit = native->ignores_modes ? HWT_UNIT_NS : HWT_UNIT_COUNT;
        native->happens_in_kernel = generic->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
                                    generic->config == PERF_COUNT_SW_CPU_MIGRATIONS;
    }
    /* With no core PMU listed, still try the event: sysfs may just not be mounted. */
    if (generic->type == PERF_TYPE_SOFTWARE || cores->count <= 1) {
        native->codes[0] = code;
        native->pmus = 1;
        return;
    }
    for (size_t i = 0; i < cores->count; i++) {
        if (native->pmus >> i & 1)
            continue;
        native->codes[i] = code;
        native->codes[i].config[0] |= (uint64_t)cores->items[i].type << 32;
    }
    native->pmus = all_of(cores);
}

/* Values are integers in a hwt_unit, so any other unit or a fractional scale leaves counts raw. */
static void read_scale_and_unit(const char *pmu, const char *event, hwt_perf_native *native)
{
    static const struct {
        const char *sysfs_name;
        hwt_unit unit;
        double factor;
    } units[] = {{"Joules", HWT_UNIT_NJ, 1e9},
                 {"MiB", HWT_UNIT_BYTES, 1 << 20},
                 {"Bytes", HWT_UNIT_BYTES, 1}};
    char file[HWT_MAX_EVENT_NAME + 8], text[64];
    double scale;
    hwt_format(file, sizeof file, "%s.scale", event);
    if (!hwt_pmu_read(pmu, "events", file, text, sizeof text) || !hwt_parse_double(text, &scale))
        return;
    hwt_format(file, sizeof file, "%s.unit", event);
    if (!hwt_pmu_read(pmu, "events", file, text, sizeof text)) {
        native->scale = scale >= 1 ? scale : 0;
        return;
    }
    for (size_t i = 0; i < HWT_LENGTH(units); i++) {
        if (hwt_equal_fold(text, units[i].sysfs_name)) {
            native->scale = scale * units[i].factor;
            native->unit = units[i].unit;
        }
    }
}

static int use_terms(const hwt_pmu *pmu, size_t slot, const char *terms, hwt_perf_native *native,
                     hwtally_error *err)
{
    hwt_term_source source = hwt_pmu_terms(pmu->name);
    native->codes[slot] = (hwt_perf_code){.type = pmu->type};
    int code = hwt_apply_terms(&source, terms, native->codes[slot].config, err);
    if (code)
        return code;
    native->pmus |= UINT32_C(1) << slot;
    add_name(native, pmu->name, terms);
    return HWTALLY_OK;
}

static void use_published_names(const hwt_linux_names *names, const hwt_core_pmus *cores,
                                hwt_perf_native *native)
{
    for (size_t i = 0; i < cores->count; i++) {
        for (size_t n = 0; n < HWT_LENGTH(names->sysfs) && names->sysfs[n]; n++) {
            const hwt_pmu *pmu = &cores->items[i];
            char terms[TERMS_SIZE];
            if (hwt_pmu_read_exact(pmu->name, "events", names->sysfs[n], terms, sizeof terms) &&
                use_terms(pmu, i, names->sysfs[n], native, NULL) == HWTALLY_OK)
                break;
        }
    }
}

static void use_vendor_name(const char *name, const hwt_core_pmus *cores, hwt_perf_native *native)
{
    hwt_perf_native found = {0};
    uint32_t added = hwt_vendor_resolve(name, cores, &found) & ~native->pmus;
    for (size_t i = 0; i < cores->count; i++)
        if (added >> i & 1)
            native->codes[i] = found.codes[i];
    if (added)
        add_name(native, NULL, name);
    native->pmus |= added;
}

static void use_x86_name(const char *name, const hwt_core_pmus *cores, hwt_perf_native *native)
{
    for (size_t i = 0; i < cores->count; i++) {
        const hwt_x86_name *entry =
            native->pmus >> i & 1 ? NULL : hwt_x86_next_name(&cores->items[i], name, NULL);
        if (entry)
            use_terms(&cores->items[i], i, entry->terms, native, NULL);
    }
}

static int resolve_portable(const hwt_event *event, const hwt_core_pmus *cores,
                            hwt_perf_native *native, hwtally_error *err)
{
    const hwt_linux_names *names = hwt_linux_names_of(event->portable);
    hwt_generic_event generic;
    /* On one kind of core, the kernel's own cycles and instructions need no look-up. */
    bool is_plain = hwt_portable_is_system(event->portable) ||
                    (event->portable <= HWT_INSTRUCTIONS && cores->count <= 1);
    /* perf's spelling of a cache event means perf's event. */
    bool is_perf_cache_name =
        hwt_generic_find(event->base, &generic) && generic.type == PERF_TYPE_HW_CACHE;
    if (!is_plain && !is_perf_cache_name) {
        use_published_names(names, cores, native);
        for (size_t n = 0; n < HWT_LENGTH(names->vendor) && names->vendor[n]; n++)
            if (native->pmus != all_of(cores))
                use_vendor_name(names->vendor[n], cores, native);
        use_x86_name(hwt_portable_get(event->portable)->name, cores, native);
    }
    bool is_complete = native->pmus && native->pmus == all_of(cores);
    if (!is_complete && names->generic && hwt_generic_find(names->generic, &generic))
        use_generic(&generic, cores, native);
    if (native->pmus)
        return HWTALLY_OK;
    if (cores->count == 0)
        return hwt_fail_no_pmu(err);
    if (!hwt_vendor_is_installed())
        return hwt_fail(err, HWTALLY_ERR_UNSUPPORTED, "install libpfm4 for the vendor's events",
                        "the kernel has no name for this event on this CPU");
    return hwt_fail(err, HWTALLY_ERR_UNSUPPORTED, "`hwtally list` shows what this CPU can count",
                    "neither the kernel nor libpfm4 knows this event on this CPU");
}

static int use_other_pmu(const hwt_pmu *pmu, const char *terms, hwt_perf_native *native,
                         hwtally_error *err)
{
    native->kind = HWT_PERF_OTHER;
    hwt_copy(native->package_cpus, sizeof native->package_cpus, pmu->cpus);
    read_scale_and_unit(pmu->name, terms, native);
    int code = use_terms(pmu, 0, terms, native, err);
    /* A software event given by number gets the same unit and mode rules as by name. */
    hwt_generic_event generic;
    if (!code && pmu->type == PERF_TYPE_SOFTWARE &&
        hwt_generic_at(native->codes[0].config[0], &generic) && generic.type == pmu->type) {
        *native = (hwt_perf_native){0};
        use_generic(&generic, &(hwt_core_pmus){0}, native);
    }
    return code;
}

static int resolve_any_form(const hwt_event *event, const hwt_core_pmus *cores,
                            hwt_perf_native *native, hwtally_error *err);

/* Whether the term is the name of an event that those core PMUs have, as in cpu_core/cycles/. */
static bool use_name_on_some_cores(const hwt_pmu_event *parts, uint32_t pmus,
                                   const hwt_core_pmus *cores, hwt_perf_native *native)
{
    const char *name = parts->terms;
    hwt_event event = {.name = name, .base = name, .portable = hwt_portable_find(name)};
    hwt_perf_native found = {.kind = HWT_PERF_CORE};
    if (strpbrk(name, "=,") || !hwt_perf_needs_cores(&event) ||
        resolve_any_form(&event, cores, &found, NULL) || found.kind != HWT_PERF_CORE ||
        !(found.pmus &= pmus))
        return false;
    *native = found;
    *native->name = '\0';
    add_name(native, parts->pmu, name);
    return true;
}

/* "cpu" stands for every core PMU, whatever they are called here. */
static int resolve_terms(const hwt_pmu_event *parts, const hwt_core_pmus *cores,
                         hwt_perf_native *native, hwtally_error *err)
{
    bool any_core = hwt_equal_fold(parts->pmu, "cpu");
    int code = any_core ? hwt_fail_no_pmu(err) : HWTALLY_OK;
    uint32_t named = 0;
    for (size_t i = 0; i < cores->count; i++) {
        if (any_core || hwt_equal_fold(parts->pmu, cores->items[i].name)) {
            named |= UINT32_C(1) << i;
            read_scale_and_unit(cores->items[i].name, parts->terms, native);
            code = use_terms(&cores->items[i], i, parts->terms, native, err);
        }
    }
    if (native->pmus || (named && use_name_on_some_cores(parts, named, cores, native)))
        return HWTALLY_OK;
    if (code)
        return code;
    hwt_pmu pmu;
    if (hwt_find_pmu(parts->pmu, &pmu))
        return use_other_pmu(&pmu, parts->terms, native, err);
    hwt_generic_event generic;
    if (hwt_portable_find(parts->pmu) || hwt_generic_find(parts->pmu, &generic) ||
        strchr(parts->pmu, ':'))
        return hwt_fail(err, HWTALLY_ERR_SYNTAX,
                        "leave out the others; `hwtally record` takes a period as -c or -F",
                        "'%s' is an event, which takes no term but name=", parts->pmu);
    if (cores->count == 0 && hwt_skip_prefix_fold(parts->pmu, "cpu_"))
        return hwt_fail_no_pmu(err);
    return hwt_fail(err, HWTALLY_ERR_UNKNOWN_EVENT,
                    hwt_skip_prefix_fold(parts->pmu, "cpu_")
                        ? "only Intel's hybrid CPUs have such PMUs; write cpu in its place"
                        : "they are listed in " HWT_PMU_DIRECTORY,
                    "this machine has no PMU named '%s'", parts->pmu);
}

static int resolve_raw(uint64_t config, const char *name, const hwt_core_pmus *cores,
                       hwt_perf_native *native)
{
    native->codes[0] = (hwt_perf_code){.type = PERF_TYPE_RAW, .config = {config}};
    for (size_t i = 0; i < cores->count; i++)
        native->codes[i] = (hwt_perf_code){.type = cores->items[i].type, .config = {config}};
    native->pmus = all_of(cores) | 1;
    add_name(native, NULL, name);
    return HWTALLY_OK;
}

typedef struct pmu_search {
    const char *event;
    char pmu[HWT_PMU_NAME_SIZE];
    size_t matches;
} pmu_search;

static bool pmu_has_event(const char *pmu, const char *event)
{
    char terms[TERMS_SIZE];
    hwt_term_source source = hwt_pmu_terms(pmu);
    return source.event(&source, event, terms, sizeof terms);
}

static bool match_pmu(const char *pmu, void *context)
{
    pmu_search *search = context;
    if (pmu_has_event(pmu, search->event) && search->matches++ == 0)
        hwt_copy(search->pmu, sizeof search->pmu, pmu);
    return true;
}

static int resolve_name(const char *name, const hwt_core_pmus *cores, hwt_perf_native *native,
                        hwtally_error *err)
{
    int code = HWTALLY_OK;
    for (size_t i = 0; i < cores->count && !code; i++) {
        if (pmu_has_event(cores->items[i].name, name)) {
            read_scale_and_unit(cores->items[i].name, name, native);
            code = use_terms(&cores->items[i], i, name, native, err);
        }
    }
    if (!code && !native->pmus)
        use_x86_name(name, cores, native);
    if (!code && !native->pmus)
        use_vendor_name(name, cores, native);
    if (code || native->pmus)
        return code;

    code = hwt_tracepoint_id(name, &native->codes[0].config[0], err);
    if (code != HWTALLY_ERR_UNKNOWN_EVENT) {
        native->kind = HWT_PERF_SOFTWARE;
        native->pmus = 1;
        native->codes[0].type = PERF_TYPE_TRACEPOINT;
        native->happens_in_kernel = true;
        add_name(native, NULL, name);
        return code;
    }

    pmu_search search = {.event = name};
    hwt_pmu pmu;
    hwt_os_list_directory(HWT_PMU_DIRECTORY, match_pmu, &search);
    if (search.matches == 1 && hwt_find_pmu(search.pmu, &pmu))
        return use_other_pmu(&pmu, name, native, err);
    if (search.matches > 1) {
        hwt_set_error(err, HWTALLY_ERR_SYNTAX, 0, "", "%zu PMUs have an event named '%s'",
                      search.matches, name);
        hwt_set_remedy(err, "say which, as in %s/%s/", search.pmu, name);
        return HWTALLY_ERR_SYNTAX;
    }
    return hwt_linux_fail_unknown(name, cores, err);
}

static int resolve_any_form(const hwt_event *event, const hwt_core_pmus *cores,
                            hwt_perf_native *native, hwtally_error *err)
{
    hwt_generic_event generic;
    hwt_pmu_event parts;
    uint64_t config;
    if (event->portable)
        return resolve_portable(event, cores, native, err);
    if (hwt_generic_find(event->base, &generic)) {
        use_generic(&generic, cores, native);
        return HWTALLY_OK;
    }
    if (hwt_split_pmu_event(event->base, &parts))
        return resolve_terms(&parts, cores, native, err);
    if (hwt_tracepoint_is_pattern(event->base))
        return hwt_tracepoint_refuse_pattern(event->base, err);
    if (hwt_raw_code(event->base, &config))
        return resolve_raw(config, event->base, cores, native);
    return resolve_name(event->base, cores, native, err);
}

/*
 * The kernel recognises top-down events by code, however they were spelled. Only the first PMU can
 * have them, and a group has one PMU, so on a hybrid chip they count only on performance cores.
 */
static void classify_topdown(const hwt_core_pmus *cores, hwt_perf_native *native)
{
    const hwt_perf_code *code = &native->codes[0];
    uint64_t event = code->config[0] & HWT_INTEL_EVENT_AND_UMASK;
    bool is_share = (event & ~(uint64_t)SHARE_INDEX_BITS) == FIRST_SHARE;
    if (native->kind != HWT_PERF_CORE || !(native->pmus & 1) || code->type < PERF_TYPE_RAW ||
        (event != HWT_INTEL_SLOTS && !is_share) || cores->count == 0 ||
        !pmu_has_event(cores->items[0].name, "slots"))
        return;
    native->topdown = is_share ? HWT_TOPDOWN_SHARE : HWT_TOPDOWN_SLOTS;
    native->pmus = 1;
    char *other_names = strstr(native->name, " + ");
    if (other_names)
        *other_names = '\0';
}

int hwt_perf_resolve(const hwt_event *event, const hwt_core_pmus *cores, hwt_perf_native *native,
                     hwtally_error *err)
{
    *native = (hwt_perf_native){.kind = HWT_PERF_CORE};
    int code = resolve_any_form(event, cores, native, err);
    if (!code)
        classify_topdown(cores, native);
    return code;
}
