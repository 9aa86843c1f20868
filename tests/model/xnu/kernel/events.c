#include "events.h"

#include <stdlib.h>
#include <string.h>

#include "event_tables.h"

static const struct fixed_event apple_fixed[] = {
    {"FIXED_CYCLES", 0, 0, NULL},
    {"FIXED_INSTRUCTIONS", 1, 0, "INST_ALL"},
    {NULL, 0, 0, NULL},
};

/* Apple's Skylake database really does put reference cycles on counter 1. They count on 2. */
static const struct fixed_event intel_fixed[] = {
    {"INST_RETIRED.ANY", 0, 1, "INST_RETIRED.ANY_P"},
    {"CPU_CLK_UNHALTED.THREAD", 1, 2, "CPU_CLK_UNHALTED.THREAD_P"},
    {"CPU_CLK_UNHALTED.REF_TSC", 1, 3, NULL},
    {NULL, 0, 0, NULL},
};

static const struct alias apple_aliases[] = {
    {"Cycles", "FIXED_CYCLES"},
    {"Instructions", "FIXED_INSTRUCTIONS"},
    {NULL, NULL},
};

static const struct alias intel_aliases[] = {
    {"BRANCH_MISPRED_NONSPEC", "BR_MISP_RETIRED.ALL_BRANCHES"},
    {"CORE_ACTIVE_CYCLE", "CPU_CLK_UNHALTED.THREAD"},
    {"INST_ALL", "INST_RETIRED.ANY"},
    {"INST_BRANCH", "BR_INST_RETIRED.ALL_BRANCHES"},
    {"INST_BRANCH_COND", "BR_INST_RETIRED.CONDITIONAL"},
    {"INST_BRANCH_TAKEN", "BR_INST_RETIRED.NEAR_TAKEN"},
    {"L1D_CACHE_MISS_LD", "MEM_LOAD_RETIRED.L1_MISS"},
    {"ReferenceCycles", "CPU_CLK_UNHALTED.REF_TSC"},
    {NULL, NULL},
};

/* Every name of the work that something other than a configurable counter sees. */
static const struct {
    const char *name;
    enum work_kind kind;
} special_names[] = {
    {"cycles", WORK_CYCLES},
    {"Cycles", WORK_CYCLES},
    {"FIXED_CYCLES", WORK_CYCLES},
    {"CORE_ACTIVE_CYCLE", WORK_CYCLES},
    {"CPU_CLK_UNHALTED.THREAD", WORK_CYCLES},
    {"CPU_CLK_UNHALTED.THREAD_P", WORK_CYCLES},
    {"instructions", WORK_INSTRUCTIONS},
    {"Instructions", WORK_INSTRUCTIONS},
    {"FIXED_INSTRUCTIONS", WORK_INSTRUCTIONS},
    {"INST_ALL", WORK_INSTRUCTIONS},
    {"INST_RETIRED.ANY", WORK_INSTRUCTIONS},
    {"INST_RETIRED.ANY_P", WORK_INSTRUCTIONS},
    {"ReferenceCycles", WORK_REFERENCE_CYCLES},
    {"CPU_CLK_UNHALTED.REF_TSC", WORK_REFERENCE_CYCLES},
    {"time", WORK_TIME},
    {"energy", WORK_ENERGY},
};

const struct fixed_event *events_fixed(void)
{
    return is_intel() ? intel_fixed : apple_fixed;
}

const struct alias *events_aliases(void)
{
    return is_intel() ? intel_aliases : apple_aliases;
}

uint32_t events_any_counter(void)
{
    return ((1U << machine->platform.config_count) - 1) << machine->platform.fixed_count;
}

/* Carries a table's mask over to a machine that may have other counts than the real chip. */
static uint32_t fit_mask(uint32_t mask)
{
    const struct platform *platform = &machine->platform;
    if (mask == 0)
        return events_any_counter();
    mask = (mask >> (is_intel() ? 3 : 2) << platform->fixed_count) & events_any_counter();
    return mask ? mask : 1U << (platform->fixed_count + platform->config_count - 1);
}

bool events_next(size_t *cursor, struct event *event)
{
    if (is_intel()) {
        if (*cursor == intel_event_count)
            return false;
        const struct intel_event *row = &intel_events[(*cursor)++];
        uint16_t selector = (uint16_t)(row->umask << 8 | row->number);
        *event = (struct event){row->name, selector, fit_mask(row->mask)};
        return true;
    }
    unsigned series = machine->platform.series;
    while (*cursor < apple_event_count) {
        const struct apple_event *row = &apple_events[(*cursor)++];
        uint32_t selector = row->selector[series < 6 ? series - 1 : 4];
        if (selector == 0 || selector & (is_gen_b() ? ONLY_GEN_A : ONLY_GEN_B) ||
            selector & (series < 6 ? FROM_M6 : BEFORE_M6))
            continue;
        uint32_t mask = series < 4 ? row->mask_before_m4 : row->mask_from_m4;
        *event = (struct event){row->name, (uint16_t)selector, fit_mask(mask)};
        return true;
    }
    return false;
}

bool events_find_selector(uint16_t selector, struct event *event)
{
    for (size_t cursor = 0; events_next(&cursor, event);)
        if (event->selector == selector)
            return true;
    return false;
}

/* As reported of an M5 Pro: mispredictions, first-level and TLB misses, and sources of loads. */
uint32_t events_capturing_counters(const struct event *event)
{
    const char *name = event->name;
    bool captures = strstr(name, "_NONSPEC") && (strstr(name, "_MISPRED_") ||
                                                 strstr(name, "_MISS_") || strstr(name, "LD_SRC_"));
    return captures ? 0xe0 & event->mask : 0;
}

static bool find_name(const char *name, struct event *event)
{
    for (size_t cursor = 0; events_next(&cursor, event);)
        if (strcmp(event->name, name) == 0)
            return true;
    return false;
}

/* Generation B allows a few selectors for which no database has a name. */
static bool allowed_without_name(uint16_t selector)
{
    unsigned series = machine->platform.series;
    return is_gen_b() &&
           (selector == (series < 3 ? 0x3c : 0x73c) || (series >= 5 && selector == 0x9e0));
}

bool events_allowed(uint16_t selector)
{
    for (uint32_t i = 0; i < machine->faults.refused_count; i++)
        if (machine->faults.refused[i] == selector)
            return false;
    if (machine->faults.no_allow_list)
        return selector == 0;
    struct event event;
    return is_intel() || machine->platform.macos < 14 || selector == 0 ||
           events_find_selector(selector, &event) || allowed_without_name(selector);
}

static bool some_chip_has(const char *name)
{
    for (size_t i = 0; i < apple_event_count; i++)
        if (strcmp(apple_events[i].name, name) == 0)
            return true;
    for (size_t i = 0; i < intel_event_count; i++)
        if (strcmp(intel_events[i].name, name) == 0)
            return true;
    return false;
}

static struct work special_work(enum work_kind kind)
{
    struct work work = {.kind = kind};
    if (kind == WORK_CYCLES)
        find_name(is_intel() ? "CPU_CLK_UNHALTED.THREAD_P" : "CORE_ACTIVE_CYCLE", &work.event);
    if (kind == WORK_INSTRUCTIONS)
        find_name(is_intel() ? "INST_RETIRED.ANY_P" : "INST_ALL", &work.event);
    return work;
}

struct work events_resolve(const char *name)
{
    struct work work = {.kind = WORK_EVENT};
    if (strncmp(name, "0x", 2) == 0) {
        uint16_t selector = (uint16_t)strtoul(name, NULL, 16);
        if (!events_find_selector(selector, &work.event))
            return (struct work){WORK_EVENT, {name, selector, events_any_counter()}};
        name = work.event.name;
    }
    for (size_t i = 0; i < LENGTH(special_names); i++)
        if (strcmp(special_names[i].name, name) == 0)
            return special_work(special_names[i].kind);
    for (const struct alias *alias = events_aliases(); alias->name; alias++)
        if (strcmp(alias->alias, name) == 0)
            name = alias->name;
    if (find_name(name, &work.event))
        return work;
    if (!some_chip_has(name))
        fatal("no chip has an event called \"%s\"", name);
    return (struct work){.kind = WORK_NOTHING};
}
