/* Comparing how hwtally and kperfdata would program the counters. It needs no root. */
#include "apple/encode.h"
#include "commands/doctor/findings.h"

#include <hwtally/apple.h>

#include <stdlib.h>

#define TOPIC "config words"

/* The selector and the two mode bits that matter; kperfdata's other bits vary between releases. */
enum { ARM_BITS = 0x6ffff, INTEL_BITS = 0x43ffff, USER_MODE_ONLY = 1 };

typedef struct comparison {
    hwtally_kperfdata *kperfdata;
    struct kpep_db *db;
    hwtally_catalog *catalog;
} comparison;

static int ask_kperfdata(const comparison *c, const hwt_kpc_event *events, size_t count,
                         uint64_t words[HWTALLY_KPC_MAX_COUNTERS], hwtally_error *err)
{
    const hwtally_kperfdata *k = c->kperfdata;
    struct kpep_config *config = NULL;
    int result = k->kpep_config_create(c->db, &config);
    if (!result)
        result = k->kpep_config_force_counters(config);
    for (size_t i = 0; i < count && !result; i++) {
        struct kpep_event *event;
        uint32_t conflicts;
        result = k->kpep_db_event(c->db, events[i].name, &event);
        if (!result)
            result = k->kpep_config_add_event(config, &event, USER_MODE_ONLY, &conflicts);
    }
    if (!result)
        result = k->kpep_config_kpc(config, words, HWTALLY_KPC_MAX_COUNTERS * sizeof *words);
    int code = hwtally_kpep_error(result, err);
    if (config)
        k->kpep_config_free(config);
    return code;
}

/* The events must fit together, and be sorted by compare_by_demand: kperfdata never moves one. */
static int compare(const comparison *c, const hwt_kpc_event *events, size_t count,
                   hwtally_error *err)
{
    hwt_demand demands[HWT_MAX_COUNTERS];
    uint64_t theirs[HWTALLY_KPC_MAX_COUNTERS] = {0};
    uint64_t bits = hwt_database_is_intel(c->catalog) ? INTEL_BITS : ARM_BITS;
    uint32_t contested;
    for (size_t i = 0; i < count; i++)
        demands[i] = hwt_kpc_demand(&events[i]);
    hwt_place(demands, count, &contested);
    int code = ask_kperfdata(c, events, count, theirs, err);
    for (size_t i = 0; i < count && !code; i++) {
        size_t place = (size_t)demands[i].counter - c->catalog->database.fixed_count;
        uint64_t word = theirs[place % HWTALLY_KPC_MAX_COUNTERS];
        if ((word ^ events[i].word) & bits)
            code = hwt_fail(err, HWTALLY_ERR_FRAMEWORK, HWT_REPORT_BUG,
                            "for %s hwtally puts 0x%llx on counter %d, where kperfdata has 0x%llx",
                            events[i].name, (unsigned long long)events[i].word, demands[i].counter,
                            (unsigned long long)word);
    }
    return code;
}

static int compare_by_demand(const void *a, const void *b)
{
    hwt_demand left = hwt_kpc_demand(a), right = hwt_kpc_demand(b);
    return hwt_demand_compare(&left, &right);
}

/* Sorts the events, and returns whether first fit, which kperfdata uses, can place them all. */
static bool fits_by_first_fit(hwt_kpc_event *events, size_t count)
{
    uint32_t taken = 0;
    qsort(events, count, sizeof *events, compare_by_demand);
    for (size_t i = 0; i < count; i++) {
        uint32_t available = events[i].counters & ~taken;
        if (!available || (i > 0 && compare_by_demand(&events[i - 1], &events[i]) == 0))
            return false;
        taken |= available & (0U - available);
    }
    return true;
}

/* Compares each event alone, and then with as many of the preceding events as fit. */
static int compare_all(const comparison *c, size_t *compared, hwtally_error *err)
{
    hwt_kpc_event set[HWT_MAX_COUNTERS + 1], trial[HWT_MAX_COUNTERS + 1];
    size_t set_size = 0;
    int code = HWTALLY_OK;
    for (size_t i = 0; i < c->catalog->count && !code; i++) {
        const hwtally_event *entry = &c->catalog->events[i];
        hwt_event event = {
            .name = entry->name, .base = entry->name, .asked_modes = HWTALLY_MODE_USER};
        hwt_kpc_event encoded;
        if (entry->is_fixed || hwt_kpc_encode(c->catalog, &event, &encoded, NULL))
            continue;
        ++*compared;
        code = compare(c, &encoded, 1, err);
        set[set_size] = encoded;
        for (size_t j = 0; j <= set_size; j++)
            trial[j] = set[j];
        if (!fits_by_first_fit(trial, ++set_size))
            set_size = 0;
        else if (!code)
            code = compare(c, trial, set_size, err);
    }
    return code;
}

void selftest_system(findings *results)
{
    comparison c = {0};
    hwtally_error err;
    size_t compared = 0;
    int code = hwtally_catalog_open(&c.catalog, NULL, &err);
    if (!code)
        code = hwtally_kperfdata_open(&c.kperfdata, NULL, &err);
    if (!code)
        code = hwtally_kpep_error(c.kperfdata->kpep_db_create(NULL, &c.db), &err);
    if (code)
        add_finding(results, VERDICT_NOT_AVAILABLE, TOPIC, err.remedy, "%s", err.cause);
    else if (compare_all(&c, &compared, &err))
        add_finding(results, VERDICT_FAIL, TOPIC, HWT_REPORT_BUG, "%s", err.cause);
    else
        add_finding(results, compared ? VERDICT_PASS : VERDICT_NOT_AVAILABLE, TOPIC, NULL,
                    "%zu events get the words and counters that kperfdata gives", compared);
    if (c.db)
        c.kperfdata->kpep_db_free(c.db);
    hwtally_kperfdata_close(c.kperfdata);
    hwtally_catalog_close(c.catalog);
}
