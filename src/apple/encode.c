#include "apple/encode.h"

#include "apple/intel_limits.h"
#include "events/terms.h"

#include <string.h>

enum { ARM_USER_MODE = 0x20000 };
enum { INTEL_USER_MODE = 1 << 16, INTEL_KERNEL_MODE = 1 << 17, INTEL_ENABLE = 1 << 22 };
/* Event, unit mask, edge, invert and counter mask. */
#define INTEL_EVENT_BITS UINT64_C(0xff84ffff)
#define INTEL_ANY_THREAD UINT64_C(0x200000)

/*
 * Names that databases have used for each portable event, the best first. Intel files alias some of
 * Apple's names to events with another meaning, so aliases are not searched.
 */
/* clang-format off */
static const char *const candidates[HWT_PORTABLE_END][5] = {
    [HWT_CYCLES] = {"FIXED_CYCLES", "CPU_CLK_UNHALTED.THREAD", "CPU_CLK_UNHALTED.CORE",
                    "CORE_ACTIVE_CYCLE"},
    [HWT_INSTRUCTIONS] = {"FIXED_INSTRUCTIONS", "INST_RETIRED.ANY", "INST_ALL"},
    [HWT_BRANCHES] = {"INST_BRANCH", "BR_INST_RETIRED.ALL_BRANCHES", "BR_INST_RETIRED.ANY"},
    [HWT_BRANCH_MISSES] = {"BRANCH_MISPRED_NONSPEC", "BRANCH_MISPREDICT", "SYNC_BR_ANY_MISP",
                           "BR_MISP_RETIRED.ALL_BRANCHES", "BR_INST_RETIRED.MISPRED"},
    [HWT_L1D_LOADS] = {"MEM_INST_RETIRED.ALL_LOADS", "MEM_UOPS_RETIRED.ALL_LOADS",
                       "MEM_UOPS_RETIRED.ALL_LOADS_PS"},
    [HWT_L1D_LOAD_MISSES] = {"L1D_CACHE_MISS_LD_NONSPEC", "SYNC_DC_LOAD_MISS",
                             "MEM_LOAD_RETIRED.L1_MISS", "MEM_LOAD_UOPS_RETIRED.L1_MISS",
                             "MEM_LOAD_UOPS_RETIRED.L1_MISS_PS"},
    [HWT_L1D_STORE_MISSES] = {"L1D_CACHE_MISS_ST_NONSPEC", "SYNC_DC_STORE_MISS"},
    [HWT_L1I_MISSES] = {"L1I_CACHE_MISS_DEMAND", "FED_IC_MISS_DEM", "ICACHE_64B.IFTAG_MISS",
                        "ICACHE.MISSES"},
    [HWT_L2_MISSES] = {"L2_RQSTS.MISS"},
    [HWT_LLC_MISSES] = {"LONGEST_LAT_CACHE.MISS"},
    [HWT_DTLB_MISSES] = {"L2_TLB_MISS_DATA", "DTLB_LOAD_MISSES.WALK_COMPLETED"},
    [HWT_ITLB_MISSES] = {"L2_TLB_MISS_INSTRUCTION", "ITLB_MISSES.WALK_COMPLETED"},
    [HWT_CACHE_REFERENCES] = {"LONGEST_LAT_CACHE.REFERENCE"},
    [HWT_CACHE_MISSES] = {"LONGEST_LAT_CACHE.MISS"},
    [HWT_REF_CYCLES] = {"CPU_CLK_UNHALTED.REF_TSC", "CPU_CLK_UNHALTED.REF"},
};
/* clang-format on */

static int find_portable(const hwtally_catalog *catalog, hwt_portable_id id,
                         const hwtally_event **entry, hwtally_error *err)
{
    for (size_t i = 0; i < HWT_LENGTH(candidates[id]) && candidates[id][i]; i++) {
        *entry = hwt_catalog_by_name(catalog, candidates[id][i]);
        if (*entry)
            return HWTALLY_OK;
    }
    const char *remedy = "`hwtally list` shows what this chip can count";
    /* These two events are only near matches, so the remedy names them and none is substituted. */
    if (id == HWT_L2_MISSES && hwt_catalog_by_name(catalog, "PL2_CACHE_MISS"))
        remedy = "PL2_CACHE_MISS counts misses of the private L2, which only some cores have";
    if (id == HWT_LLC_MISSES && hwt_catalog_by_name(catalog, "LD_SRC_MEMSYS_NONSPEC"))
        remedy = "LD_SRC_MEMSYS_NONSPEC counts loads served from beyond the shared L2";
    return hwt_fail(err, HWTALLY_ERR_UNSUPPORTED, remedy, "%s (%s) publishes no such event",
                    catalog->database.marketing_name, catalog->database.name);
}

static int add_modes(const hwtally_catalog *catalog, uint32_t asked_modes, hwt_kpc_event *encoded,
                     hwtally_error *err)
{
    if (hwt_database_is_intel(catalog)) {
        encoded->modes = asked_modes ? asked_modes : HWT_BOTH_MODES;
        encoded->word |= INTEL_ENABLE;
        encoded->word |= encoded->modes & HWTALLY_MODE_USER ? INTEL_USER_MODE : 0;
        encoded->word |= encoded->modes & HWTALLY_MODE_KERNEL ? INTEL_KERNEL_MODE : 0;
        return HWTALLY_OK;
    }
    /* Release kernels drop the kernel-mode bit silently, and then count user mode instead. */
    if (asked_modes & HWTALLY_MODE_KERNEL)
        return hwt_fail(err, HWTALLY_ERR_UNSUPPORTED,
                        "drop the modifier; bare cycles and instructions do include the kernel",
                        "macOS lets Apple Silicon's configurable counters see user mode only");
    encoded->modes = HWTALLY_MODE_USER;
    encoded->word |= ARM_USER_MODE;
    return HWTALLY_OK;
}

static int encode_configurable(const hwtally_catalog *catalog, const hwtally_event *entry,
                               uint32_t asked_modes, hwt_kpc_event *encoded, hwtally_error *err)
{
    encoded->entry = entry;
    encoded->word = entry->number;
    encoded->counters = entry->counters & catalog->database.configurable_counters;
    hwt_copy(encoded->name, sizeof encoded->name, entry->name);
    if (!encoded->counters)
        return hwt_fail(err, HWTALLY_ERR_UNSUPPORTED, "choose another event",
                        "the database gives this event no counter");
    if (hwt_database_is_intel(catalog)) {
        int code = hwt_intel_check_event(catalog, entry, err);
        if (code)
            return code;
        encoded->word |= (uint64_t)entry->umask << 8 | (uint64_t)entry->other << 16;
        encoded->word &= INTEL_EVENT_BITS;
    }
    return add_modes(catalog, asked_modes, encoded, err);
}

static int encode_fixed(const hwtally_catalog *catalog, const hwtally_event *entry,
                        const hwt_event *event, hwt_kpc_event *encoded, hwtally_error *err)
{
    uint32_t asked_modes = event->asked_modes, counter = entry->counters & (0U - entry->counters);
    /* Intel's unit mask names the fixed counter, and is right where Apple's mask is wrong. */
    if (hwt_database_is_intel(catalog) && entry->umask >= 1 && entry->umask <= HWT_MAX_COUNTERS)
        counter = UINT32_C(1) << (entry->umask - 1);
    bool is_usable = (counter & catalog->database.fixed_counters) &&
                     !((uint64_t)entry->other << 16 & INTEL_ANY_THREAD);
    /* The kernel sums Intel's first three fixed counters, and no others. */
    is_usable = is_usable && (!hwt_database_is_intel(catalog) || counter <= 4);
    if (is_usable && !event->is_sampled && (!asked_modes || asked_modes == HWT_BOTH_MODES)) {
        *encoded = (hwt_kpc_event){.entry = entry, .counters = counter, .modes = HWT_BOTH_MODES};
        hwt_copy(encoded->name, sizeof encoded->name, entry->name);
        return HWTALLY_OK;
    }
    const char *fallback_name = entry->fallback;
    if (!fallback_name && strcmp(entry->name, "FIXED_CYCLES") == 0)
        fallback_name = "CORE_ACTIVE_CYCLE";
    const hwtally_event *fallback =
        fallback_name ? hwt_catalog_by_name(catalog, fallback_name) : NULL;
    if (fallback && !fallback->is_fixed)
        return encode_configurable(catalog, fallback, asked_modes, encoded, err);
    if (event->is_sampled)
        return hwt_fail(err, HWTALLY_ERR_UNSUPPORTED, "choose another event",
                        "macOS cannot sample on the fixed counter that this event needs");
    if (!is_usable)
        return hwt_fail(err, HWTALLY_ERR_UNSUPPORTED, "choose another event",
                        "macOS does not run the fixed counter that this event needs");
    return hwt_fail(err, HWTALLY_ERR_UNSUPPORTED, "drop the modifier",
                    "a fixed counter always counts user and kernel mode together");
}

static bool look_up(const char *const table[][2], size_t count, const char *term, char *out,
                    size_t size)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(table[i][0], term) == 0)
            return hwt_copy(out, size, table[i][1]);
    return false;
}

static bool arm_format(const hwt_term_source *source, const char *term, char *out, size_t size)
{
    static const char *const terms[][2] = {{"event", "config:0-15"}};
    (void)source;
    return look_up(terms, HWT_LENGTH(terms), term, out, size);
}

static bool intel_format(const hwt_term_source *source, const char *term, char *out, size_t size)
{
    static const char *const terms[][2] = {{"event", "config:0-7"},
                                           {"umask", "config:8-15"},
                                           {"edge", "config:18"},
                                           {"inv", "config:23"},
                                           {"cmask", "config:24-31"}};
    (void)source;
    return look_up(terms, HWT_LENGTH(terms), term, out, size);
}

/* A raw code may use only the counters of the database's events with that number, if any. */
static int encode_raw(const hwtally_catalog *catalog, const hwt_event *event,
                      const uint64_t config[HWT_CONFIG_WORDS], hwt_kpc_event *encoded,
                      hwtally_error *err)
{
    bool is_intel = hwt_database_is_intel(catalog);
    uint64_t usable_bits = is_intel ? INTEL_EVENT_BITS : 0xff;
    *encoded =
        (hwt_kpc_event){.word = config[0], .counters = catalog->database.configurable_counters};
    hwt_format(encoded->name, sizeof encoded->name, "r%llx", (unsigned long long)config[0]);
    for (size_t i = 0; i < catalog->count; i++) {
        const hwtally_event *entry = &catalog->events[i];
        /* Older chips have 8-bit selectors, and their kernels silently drop higher bits. */
        usable_bits |= entry->number > 0xff ? 0xffff : 0;
        if (entry->is_fixed || (entry->number | entry->umask << 8) != (config[0] & 0xffff))
            continue;
        encoded->counters &= entry->counters;
        if (!is_intel) {
            encoded->entry = entry;
            hwt_copy(encoded->name, sizeof encoded->name, entry->name);
        }
    }
    if ((config[0] & ~usable_bits) || config[1] || config[2] || config[3] || !encoded->counters ||
        !(config[0] & 0xffff))
        return hwt_fail(err, HWTALLY_ERR_UNSUPPORTED,
                        "give an event's number alone; `hwtally list` shows them",
                        "%s has no such code: it takes a non-zero value within the bits 0x%llx",
                        catalog->database.marketing_name, (unsigned long long)usable_bits);
    return add_modes(catalog, event->asked_modes, encoded, err);
}

static int encode_any(const hwtally_catalog *catalog, const hwt_event *event,
                      hwt_kpc_event *encoded, hwtally_error *err)
{
    uint64_t config[HWT_CONFIG_WORDS] = {0};
    hwt_pmu_event parts;
    if (hwt_split_pmu_event(event->base, &parts)) {
        if (!hwt_equal_fold(parts.pmu, "cpu"))
            return hwt_fail(err, HWTALLY_ERR_UNKNOWN_EVENT,
                            hwt_skip_prefix_fold(parts.pmu, "cpu_")
                                ? "write the event's name alone; cycles and instructions then show "
                                  "each kind of core's share"
                                : "write cpu/event=NUMBER/",
                            "a Mac has no PMU named '%s'", parts.pmu);
        hwt_term_source source = {
            .pmu = "cpu", .format = hwt_database_is_intel(catalog) ? intel_format : arm_format};
        int code = hwt_apply_terms(&source, parts.terms, config, err);
        return code ? code : encode_raw(catalog, event, config, encoded, err);
    }
    if (hwt_raw_code(event->base, &config[0]))
        return encode_raw(catalog, event, config, encoded, err);
    if (strchr(event->base, ':') && strpbrk(event->base, "*?["))
        return hwt_fail(err, HWTALLY_ERR_UNKNOWN_EVENT, "`hwtally list` shows this Mac's events",
                        "'%s' is a pattern of tracepoints, which only Linux has", event->base);

    const hwtally_event *entry;
    int code = event->portable ? find_portable(catalog, event->portable, &entry, err)
                               : hwtally_catalog_find(catalog, event->base, &entry, err);
    if (code)
        return code;
    return entry->is_fixed ? encode_fixed(catalog, entry, event, encoded, err)
                           : encode_configurable(catalog, entry, event->asked_modes, encoded, err);
}

int hwt_kpc_encode(const hwtally_catalog *catalog, const hwt_event *event, hwt_kpc_event *encoded,
                   hwtally_error *err)
{
    int code = encode_any(catalog, event, encoded, err);
    if (code)
        return code;
    const hwtally_event *entry = encoded->entry;
    encoded->capturing_counters =
        entry && catalog->capturing_counters
            ? catalog->capturing_counters[entry - catalog->events] & encoded->counters
            : 0;
    if (event->precision && !encoded->capturing_counters)
        return hwt_fail(err, HWTALLY_ERR_UNSUPPORTED, "leave out :p", "it cannot be precise: %s",
                        hwt_database_is_intel(catalog)
                            ? "macOS captures no event's address on an Intel CPU"
                            : "this chip captures the address only of some misses and "
                              "mispredictions, such as l1d-misses and branch-misses");
    return HWTALLY_OK;
}
